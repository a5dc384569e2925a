import json
import os
import signal
from pathlib import Path

import pytest

import placeopt
from placeopt.cli.showing import _marked

SCRIPT = "wake up\neat breakfast\ngo to work\n"


@pytest.mark.parametrize("strategy", placeopt.STRATEGIES)
def test_every_strategy_runs_the_example_and_leaves_no_file(cli, strategy):
    done = cli("solve", "--strategy", strategy)
    assert (done.exit_code, len(done.stdout.splitlines()), list(Path().iterdir())) == (0, 11, [])
    assert "bundled example" in done.stderr
    assert 'Rejected "pilot lands plane": fit 0.0' in done.stderr


def test_piped_output_is_the_bare_script_and_json_has_the_results_fields(cli):
    arguments = ("solve", "-", "--insert", "get out of bed")
    assert cli(*arguments, stdin=SCRIPT).stdout == SCRIPT.replace("eat", "get out of bed\neat")
    result = json.loads(cli(*arguments, "--json", "--top", "2", stdin=SCRIPT).stdout)
    assert (result["positions"], result["status"], len(result["alternatives"])) == ([1], "optimal", 2)
    assert 0.5 < result["confidence"][0] <= 1


def test_on_a_terminal_new_events_are_marked_and_control_characters_spelled_out(solver):
    result = solver.solve(["a\x1b[2Jb"], ["c"], filtering=False, rules=[placeopt.Gaps("c", [1])])
    old, new = _marked(result, result.script, ["a\x1b[2Jb"])
    assert old == "  a\\x1b[2Jb"
    assert "+ c" in new and "100% sure" in new


def test_rules_come_from_options_and_from_a_problem_file(cli):
    Path("p.json").write_text(json.dumps({"script": ["a", "b"], "events": ["c"], "rules": [{"gaps": ["c", [0]]}]}))
    done = cli("solve", "p.json", "-i", "d", "--gaps", "d", "1-2", "--apart", "a", "d", "--evaluator", "overlap")
    assert done.stdout.split() == ["c", "a", "b", "d"]
    done = cli("solve", "p.json", "--before", "b", "c", "--no-filter")
    assert (done.exit_code, done.stdout) == (1, "")
    assert '"b" must come before "c"' in done.stderr


def test_the_output_may_be_the_input_and_is_untouched_without_a_placement(cli):
    Path("a.md").write_text("# Morning\n1. wake up\n2. light on\n")
    options = ("a.md", "--no-filter", "--output", "a.md")
    assert cli("solve", *options, "-i", "light off", "--gaps", "light off", "2").exit_code == 1
    assert cli("solve", *options, "-i", "yawn", "--gaps", "yawn", "1").exit_code == 0
    assert Path("a.md").read_text() == "# Morning\n1. wake up\n2. yawn\n3. light on\n"


def test_a_plot_shows_events_as_text(cli):
    done = cli("solve", "-", "-i", "pay $5 or $\\bad{", "-i", "猫", "--no-filter", "--plot", "a.svg", stdin=SCRIPT)
    assert done.exit_code == 0
    assert "pay $5 or $\\bad{" in Path("a.svg").read_text()


def test_blend_accounts_for_every_base_event_and_score_reports(cli):
    Path("a.txt").write_text(SCRIPT)
    done = cli("blend", "a.txt", "-", "--map", "school=work", stdin="wake up\nget dressed\ngo to school\n")
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["Shared", "Placed", "Shared", "Optimal:"]
    report = json.loads(cli("score", "-", "--json", stdin=done.stdout).stdout)
    assert len(report["links"]) == 3
    assert cli("score", "-", stdin=done.stdout).stdout.startswith(f"Coherence {report['coherence']:.4f}\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "missing.txt"], "cannot read missing.txt"),
        (["solve", "empty.txt"], "holds no events"),
        (["solve", "empty.txt", "-i", "a"], "holds no events"),
        (["score", "empty.txt"], "holds no events"),
        (["solve", "."], "cannot read ."),
        (["solve", "--strategy", "gaa"], "Did you mean 'ga'"),
        (["solve", "--param", "population"], "NAME=VALUE"),
        (["solve", "--plot", "a.bmp"], "must end in"),
        (["solve", "--output", "no/such.txt"], "does not exist"),
        (["solve", "--evaluator", "."], "not a model folder"),
        (["batch", "missing.jsonl"], "cannot read"),
        (["batch", "empty.txt", "--top", "0"], "top must be"),
        (["train", "empty.txt", "--output", "model"], "nothing to train on"),
        (["slove"], "'solve'"),
    ],
)
def test_bad_input_ends_with_status_two_and_its_cause(cli, arguments, message):
    Path("empty.txt").touch()
    done = cli(*arguments)
    assert done.exit_code == 2
    assert message in done.stderr


def job(number):
    return json.dumps({"id": number, "script": [f"box {number}", "van"], "events": ["box"]}) + "\n"


def test_batch_answers_each_line_in_order_and_goes_on_after_a_bad_one(cli):
    bad = ["{oops\n", "[1]\n", '{"id": "x", "script": "a", "events": []}\n', "\n", "x" * 9_000_000 + "\n"]
    Path("jobs.jsonl").write_bytes(("\ufeff" + job(0) + "".join(bad)).encode() + b"\xff\n" + job(1).encode())
    done = cli("batch", "jobs.jsonl", "--jobs", "1", "--evaluator", "overlap")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(answer["id"], "error" in answer) for answer in answers] == [
        (number, not isinstance(number, int)) for number in (0, None, None, "x", None, None, 1)
    ]
    assert (answers[-1]["script"], answers[-2]["line"], done.exit_code) == (["box", "box 1", "van"], 7, 0)


@pytest.mark.parametrize(("ending", "status"), [("end of input", 0), ("Ctrl-C", 130), ("closed pipe", 141)])
def test_batch_answers_as_lines_arrive_and_ends_cleanly(spawn, ending, status):
    process = spawn("batch", "-", "--jobs", "2", "--evaluator", "overlap")
    for number in range(3):
        print(job(number), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["id"] == number
    if ending == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    elif ending == "closed pipe":
        process.stdout.close()
        print(job(3), file=process.stdin, flush=True)
    else:
        process.stdin.close()
    assert process.wait(30) == status
    assert process.stderr.read() == ("Interrupted.\n" if ending == "Ctrl-C" else "")
