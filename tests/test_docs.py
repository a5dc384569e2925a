"""The manual's examples run, and print what it says that they print."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def without_decimals(text):
    """Timings vary, and a model's last digits vary with the processor."""
    return re.sub(r"\d+\.\d+|\d+%", "#", text)


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_blocks_run(page, examples):
    exec("\n".join(blocks(page, "python")), {"__name__": __name__})


@pytest.mark.parametrize("block", [b for page in PAGES for b in blocks(page, "console")], ids=lambda block: block[2:40])
def test_commands_print_what_is_shown(block, examples):
    command, _, shown = block.removeprefix("$ ").partition("\n")
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    assert without_decimals(done.stdout) == without_decimals(shown)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("story_engine.py", "knight draws sword > knight fights dragon > dragon dies"),
        ("rank_blends.py", "filtering=False"),
        ("own_fitness.py", "['calm', 'rumour', 'quarrel', 'duel', 'war']"),
        ("child_process.py", "'alarm rings', 'police arrive', 'police arrest thief'"),
        ("dask_cluster.py", "['guest orders wine', 'host pours wine', 'guest drinks wine']"),
    ],
)
def test_examples_run(name, expected, examples):
    assert expected in subprocess.check_output([sys.executable, name], text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
