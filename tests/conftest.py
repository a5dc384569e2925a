import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import placeopt
from placeopt.cli import main

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PLACEOPT_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def solver():
    return placeopt.Solver()


@pytest.fixture(scope="session")
def paper():
    """The paper's four scripts, by title."""
    return {s.title: list(s.events) for s in placeopt.read_scripts(ROOT / "experiments" / "data" / "paper.jsonl")}


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, stdin=None: CliRunner().invoke(main, arguments, stdin, catch_exceptions=False)


@pytest.fixture
def spawn(tmp_path):
    """Starts a command as a process of its own, with pipes, in an empty folder."""
    started = []

    def start(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [str(Path(sys.executable).with_name("placeopt")), *arguments]
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
