import csv
import json

import pytest
from click.testing import CliRunner

from experiments.compare import __main__ as compare
from experiments.compare import cases, methods, summary
from placeopt import Solver
from placeopt.files import Script
from placeopt.optimizer import Problem

TINY = cases.Plan(200, {1: 1, 2: 1}, {2: 1}, {2: 3}, 1, 0, 1, 1, 0.2)
# Taken first, event 0 settles in gap 0, where event 1 would gain more and the two cannot be neighbours.
LURE = Problem.from_matrix([[0, 0, 0], [0, 0, -9], [0, -9, 0]], 1, gap=[[1, 0], [5, 0]])


@pytest.fixture(autouse=True)
def tiny_plan(monkeypatch):
    monkeypatch.setattr(cases, "QUICK", TINY)


def invoke(folder, *options):
    return CliRunner().invoke(compare.main, ["--quick", "--output", str(folder), *map(str, options)])


def read_rows(folder):
    with (folder / "runs.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_paper_has_340_cases():
    found = compare.chosen_cases(cases.FULL, None, None, None)
    assert sum((case.suite, case.evaluator) == ("paper", "glove") for case in found) == 340


def test_rows_tell_the_optimum_from_a_miss():
    task = cases.Task(LURE, fits=[0.1, 0.9], is_right=lambda order: order == (2, 0, 1))
    rows = {row.method: row for row in methods.measure(0, cases.Case("scripts", "", 0, 1, lambda: task))}
    given, fit = rows["greedy, given"], rows["greedy, fit"]
    assert (given.score, given.best, given.proved, given.reached, given.right) == (1, 5, True, False, False)
    assert given.gap > 0
    assert (fit.score, fit.gap, fit.reached, fit.right) == (5, 0, True, True)
    assert rows["random, as ga"].evaluations == rows["ga"].evaluations
    assert rows["random, as pso"].evaluations == rows["pso"].evaluations
    table = summary.headlines([row._replace(suite="sequential") for row in rows.values()])
    assert "| 0 / 100 / 100 |" in table


@pytest.mark.parametrize(("edges", "right"), [(None, 1), (((0, 1), (0, 2), (0, 3)), 3)])
def test_any_order_that_a_scripts_edges_allow_is_right(edges, right):
    script = Script(("wake up", "wash", "eat", "dress"), edges=edges)
    task = cases._restoring(Solver("overlap").evaluator, script, [3], "new")
    assert sum(task.is_right([*range(at), 3, *range(at, 3)]) for at in range(4)) == right


def test_a_stopped_run_goes_on_and_writes_everything(tmp_path, monkeypatch):
    measured = []

    def measure(number, case):
        measured.append(number)
        if measured == [0, 1, 2]:
            raise KeyboardInterrupt
        return methods.measure(number, case)

    monkeypatch.setattr(compare, "measure", measure)
    assert invoke(tmp_path).exit_code == 1
    (journal,) = tmp_path.iterdir()
    journal.write_text(journal.read_text()[:-20])
    result = invoke(tmp_path)
    assert result.exit_code == 0, result.output
    assert measured == [0, 1, 2, *range(1, max(measured) + 1)]
    assert {path.name for path in tmp_path.iterdir()} == {
        "README.md",
        "runs.csv",
        "accuracy.png",
        "runtime.png",
        "gap.png",
    }
    assert "| ga, polish | glove | 1 (1) |" in result.stdout
    rows = read_rows(tmp_path)
    assert {int(row["case"]) for row in rows} == set(measured)
    assert {row["evaluator"] for row in rows} == {"glove", "order", "nnsm"}
    assert all(row["reached"] == "True" for row in rows if row["status"] == "optimal")


def test_a_users_own_scripts_replace_all_others(tmp_path):
    own = tmp_path / "own.jsonl"
    own.write_text(json.dumps({"events": ["wake up", "wash", "dress", "eat", "leave home", "take the bus"]}))
    result = invoke(tmp_path, "--scripts", own)
    assert result.exit_code == 0, result.output
    rows = read_rows(tmp_path)
    assert {(row["evaluator"], int(row["n"]) + int(row["k"])) for row in rows} == {("order", 6), ("nnsm", 6)}


def test_a_folder_without_the_data_is_refused(tmp_path):
    result = invoke(tmp_path, "--data", tmp_path)
    assert result.exit_code == 2
    assert "descript-dev.jsonl" in result.stderr
