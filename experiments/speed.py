"""The speed targets, with the peers beside them on one core each: `python -m experiments.speed --data DIR`."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median

import click

from experiments.instances import atsp_instances, dev_scripts, load_evaluator, script_problem
from experiments.peers import plain_cpsat, vehicle_routing
from placeopt.evaluators.base import Evaluator
from placeopt.optimizer import Problem, Solution, Status, optimize

Row = tuple[str, str, str]
"""What is measured, its target, and the result."""
Draw = Callable[[int, int, int], list[Problem]]
"""From n, k and a count to that many problems."""

_ALONE = """
import pickle, re, sys, placeopt.optimizer
solution = placeopt.optimizer.optimize(pickle.load(sys.stdin.buffer), "local", 10)
pickle.dump((solution, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])), sys.stdout.buffer)
"""
"""A process of its own, so that the peak memory, as Linux reports it, is the search's alone."""


def _proved(solutions: Sequence[Solution]) -> str:
    return f"{sum(solution.status == Status.OPTIMAL for solution in solutions)} of {len(solutions)}"


def _milliseconds(solutions: Sequence[Solution]) -> str:
    return f"{1000 * median(solution.runtime for solution in solutions):,.1f} ms"


def _shortfall(solution: Solution, reference: float | None) -> float:
    """In percent of the reference."""
    if solution.score is None or reference is None:
        return float("inf")
    return 100 * (reference - solution.score) / abs(reference)


def small_proofs(draw: Draw) -> Iterator[Row]:
    problems = draw(20, 10, 8)
    peer = [plain_cpsat(problem, 4) for problem in problems]
    yield "n = 20, k = 10: plain CP-SAT, given 4 s", "", f"{_proved(peer)} proved, median {_milliseconds(peer)}"
    for strategy, target in (("auto", "5 ms; 200 times as fast"), ("cp", "5 times as fast")):
        ours = [optimize(problem, strategy) for problem in problems]
        ratio = median(theirs.runtime / own.runtime for theirs, own in zip(peer, ours, strict=True))
        result = f"{_proved(ours)} proved, median {_milliseconds(ours)}; {ratio:,.0f} times as fast"
        yield f"n = 20, k = 10: `{strategy}`", target, result


def large_proofs(draw: Draw) -> Iterator[Row]:
    for n, k in ((50, 30), (100, 50)):
        ours = [optimize(problem, time_limit=2) for problem in draw(n, k, 20)]
        yield f"n = {n}, k = {k}: `auto`, given 2 s", "9 in 10 proved", f"{_proved(ours)}, median {_milliseconds(ours)}"
    ours = [optimize(problem, time_limit=10) for problem in draw(300, 100, 10)]
    worst = max(_shortfall(solution, solution.bound) for solution in ours)
    result = f"at worst {worst:.3f}%; {_proved(ours)} proved, median {_milliseconds(ours)}"
    yield "n = 300, k = 100: `auto`, given 10 s", "within 0.05% of its bound", result
    for n, k in ((100, 50), (300, 100)):
        peer = [plain_cpsat(problem, 10) for problem in draw(n, k, 2)]
        found = sum(solution.order is not None for solution in peer)
        yield f"n = {n}, k = {k}: plain CP-SAT, given 10 s", "", f"{_proved(peer)} proved, {found} with a placement"


def against_routing(draw: Draw) -> Iterator[Row]:
    for n, k in ((100, 50), (300, 100)):
        problems = draw(n, k, 8)
        behind = [_shortfall(optimize(one, "local", 0.2), vehicle_routing(one, 2).score) for one in problems]
        ahead, worse = sum(gap < -1e-7 for gap in behind), sum(gap > 1e-7 for gap in behind)
        result = f"{ahead} better, {len(behind) - ahead - worse} equal, {worse} worse"
        result += f" (by {max(behind):.3f}% at most)" if worse else ""
        yield f"n = {n}, k = {k}: `local` in 0.2 s", "PyVRP's score after 2 s", result


def huge(draw: Draw) -> Iterator[Row]:
    [problem] = draw(5000, 200, 1)
    answer = subprocess.run(
        [sys.executable, "-c", _ALONE], input=pickle.dumps(problem), capture_output=True, check=True
    )
    ours, kilobytes = pickle.loads(answer.stdout)
    proof = optimize(problem, time_limit=20, warm_start=ours.order)
    result = f"{_shortfall(ours, proof.bound):.4f}% below `auto`'s bound; {ours.runtime:.1f} s, {kilobytes // 1024} MB"
    yield "n = 5,000, k = 200: `local`", "a good answer in 10 s and 500 MB", result
    chain = [(event, event + 1) for event in range(5000, 5199)]
    ordered = [optimize(Problem(problem.fitness, precedes=chain))]
    yield (
        "n = 5,000, k = 200, in a given order: `auto`",
        "exact",
        f"{_proved(ordered)} proved, {_milliseconds(ordered)}",
    )


def salesmen(data: Path, count: int) -> Iterator[Row]:
    instances = list(atsp_instances(data))[:count]
    for label, half in (("10", False), ("half the nodes", True)):
        ours = [optimize(one.problem(len(one.tour) // 2 if half else 10, 0)) for one in instances]
        found = sum(solution.score == -one.optimum for solution, one in zip(ours, instances, strict=True))
        slowest = max(solution.runtime for solution in ours)
        result = f"{found} of {len(ours)} found, {_proved(ours)} proved; {slowest:.2f} s at most"
        yield f"k = {label}: `auto`", "the known optimum", result


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--evaluator", "evaluators", multiple=True, default=("glove", "order"), show_default=True)
@click.option("--quick", is_flag=True, help="Two problems of each size, and none of 5,000 events.")
def main(data: Path, evaluators: tuple[str, ...], quick: bool) -> None:
    """Prints a Markdown table. The problems are DeScript dev scripts, drawn with the seeds from 0 up."""
    scripts = dev_scripts(data)
    click.echo("| Fitness | Problem | Target | Measured |\n| --- | --- | --- | --- |")
    for name in evaluators:
        evaluator = load_evaluator(name, data)

        def draw(n: int, k: int, count: int, evaluator: Evaluator = evaluator) -> list[Problem]:
            seeds = range(min(count, 2) if quick else count)
            return [script_problem(evaluator, scripts, n, k, seed) for seed in seeds]

        for strategy in ("columns", "cp", "dp"):  # importing and compiling are paid once, and not measured
            optimize(script_problem(evaluator, scripts, 8, 10, 0), strategy)
        for table in (small_proofs, large_proofs, against_routing, huge)[: 3 if quick else 4]:
            for row in table(draw):
                click.echo(f"| `{name}` | {' | '.join(row)} |")
    for row in salesmen(data, 2 if quick else 14):
        click.echo(f"| ATSP | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
