"""`placeopt chains`, `placeopt cloze` and `placeopt train --model nnsm`."""

import json

import pytest
from click.testing import CliRunner

from placeopt.cli import main

STEPS = ["boil water", "add pasta", "drain pasta", "add sauce", "eat dinner"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scripts.jsonl").write_text((json.dumps({"title": "pasta", "events": STEPS}) + "\n") * 30)
    (tmp_path / "gap.txt").write_text("1. boil water\n2. ?\n3. drain pasta\n")
    (tmp_path / "one.txt").write_text("boil water\nadd pasta\nadd salt\n")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "placeopt.json").write_text('{"kind": "order", "version": 1}')
    return lambda command, *more: CliRunner().invoke(main, [*command.split(), *more])


def test_chains_writes_rare_words_as_unk(run):
    result = run("chains one.txt --min-count 2")
    assert result.stdout.splitlines()[-1] == "UNK->subj(UNK,NULL) add->subj(UNK,NULL) add->subj(UNK,NULL)"
    assert "1 rare verbs and 3 rare arguments" in result.stderr


def test_cloze_ranks_candidates_or_guesses(run):
    ranked = json.loads(run("cloze gap.txt --json", "--candidate=Park the car", "--candidate=Add the pasta").stdout)
    assert ranked["gap"] == 1
    assert [candidate["text"] for candidate in ranked["candidates"]] == ["Add the pasta", "Park the car"]
    assert len(run("cloze gap.txt --top 3").stdout.splitlines()) == 3


def test_cloze_measures_the_model_and_the_baselines(run):
    results = json.loads(run("cloze --test one.txt --train scripts.jsonl --json").stdout)
    assert list(results) == ["Most frequent", "Unigram", "M-Pr", "NNSM"]
    assert results["Most frequent"]["perplexity"] is None
    assert results["Unigram"]["recall"] == pytest.approx(2 / 3)


def test_a_model_trained_on_written_chains_fills_gaps_and_places_events(run):
    pytest.importorskip("torch")
    run("chains scripts.jsonl --output pasta.chains")
    trained = run("train pasta.chains --model nnsm --output model --param batch_size=30 --param epochs=15")
    assert "NNSM" in trained.stdout
    assert run("cloze gap.txt --model model --top 1").stdout.endswith("add pasta\n")
    script = "\n".join(STEPS[:3] + STEPS[4:])
    solved = CliRunner().invoke(main, ["solve", "-", "--insert", "add sauce", "--evaluator", "model"], input=script)
    assert solved.stdout.splitlines() == STEPS


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("chains empty.txt", "no chain"),
        ("chains missing.xml.gz", "cannot read"),
        ("chains one.txt --output one.txt", "replace"),
        ("cloze one.txt", "must be ?"),
        ("cloze", "either"),
        ("cloze gap.txt --test one.txt", "either"),
        ("cloze gap.txt --model other", "kind 'order'"),
        ("train one.txt --model nnsm --output m", "at least two"),
        ("train scripts.jsonl --model nnsm --output m --param dropout=2", "dropout"),
        ("train scripts.jsonl --model nnsm --output m --param preset=fast", "best, paper"),
    ],
)
def test_bad_input_is_explained(run, command, message):
    result = run(command)
    assert result.exit_code == 2
    assert message in result.stderr
