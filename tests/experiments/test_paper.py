import sys

import pytest
from click.testing import CliRunner

from experiments import paper, vectors
from placeopt.evaluators.glove import Glove

SCRIPTS = paper.load(paper.HERE / "data" / "paper.jsonl")


@pytest.fixture(scope="module")
def glove():
    return Glove(paper.HERE / "data" / "glove.840B.paper.txt")


@pytest.mark.parametrize(("k", "published"), [(1, [80.99, 88.19, 84.02, 92.86]), (2, [88.76, 93.50, 90.87, 97.04])])
def test_tables_3_and_4_reproduce(glove, k, published):
    assert [round(paper.phase_two(glove, events, k)[0], 2) for events in SCRIPTS.values()] == published


def test_9_of_14_swaps_score_lower(glove):
    assert paper.swap_test(glove, SCRIPTS) == (9, 14)


def test_phase_one_has_the_papers_cases_but_other_cells(glove):
    cells = paper.phase_one(glove, SCRIPTS)
    assert (cells["TP"] + cells["FN"], cells["FP"] + cells["TN"]) == (507 + 60, 139 + 1392)
    assert [cells[name] for name in ("TP", "FN", "FP", "TN")] == [404, 163, 0, 1531]


def test_the_command_needs_only_the_committed_data(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    result = CliRunner().invoke(paper.main, ["--output", str(tmp_path / "paper.md")])
    assert "| GloVe | placeopt | 80.99 | 88.19 | 84.02 | 92.86 | 86.52 | 29.71 |" in result.stdout
    assert "| paper | 507 | 60 | 139 | 1392 | 89.42 | 90.92 | 90.51 |" in result.stdout
    assert "USE was skipped" in result.stdout
    assert (tmp_path / "paper.md").read_text() == result.stdout


def test_the_vector_benchmark_runs():
    assert "| third |" in CliRunner().invoke(vectors.main, ["--words", "1000"]).stdout
