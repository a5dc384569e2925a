"""The installed package is whole. After `pip install .`, as in CI, that is the built wheel."""

import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("folder", ["placeopt", "optimizer", "evaluators"])
def test_every_module_and_data_file_is_installed(folder, tmp_path):
    name = "placeopt" if folder == "placeopt" else f"placeopt.{folder}"
    program = f"import {name}; print({name}.__path__[0])"
    installed = Path(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).strip())
    sources = [path for path in (ROOT / folder).rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts]
    assert len(sources) > 10
    assert [path for path in sources if not (installed / str(path.relative_to(ROOT / folder))).is_file()] == []


def test_only_one_name_reaches_site_packages():
    assert distribution("placeopt").read_text("top_level.txt").split() == ["placeopt"]


def test_the_command_runs_in_an_empty_folder_and_leaves_it_empty(spawn, tmp_path):
    process = spawn("solve", "--strategy", "pso")
    printed, _ = process.communicate()
    assert (process.returncode, len(printed.splitlines()), list(tmp_path.iterdir())) == (0, 11, [])
