"""`placeopt batch`."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from queue import Queue
from typing import Any

import click

from placeopt import PlaceoptError, Solver
from placeopt.cli import options as shared
from placeopt.cli.terminal import progress_bar, remark, say, to_json
from placeopt.files.jobs import read_job, read_lines
from placeopt.rules import checked_rules
from placeopt.streaming import JOBS_PER_WORKER, cores

_Answer = tuple[str, bool]
"""A line of output, and whether it is an error."""


@click.command()
@click.argument("file", metavar="FILE|-")
@click.option("--jobs", "-j", type=click.IntRange(1, 256), metavar="N", help="Processes to use.  [default: all cores]")
@shared.evaluator
@shared.search
@shared.keep_order
@shared.opposite
def batch(file: str, jobs: int | None, **options: Any) -> None:
    """Solve one problem for each line of JSON.

    A line is {"id", "script", "events"}, with any "rules" or options of its own. Its answer, in the same order and as
    soon as it is ready, is the id and the result's fields, or the id and an "error".

    \b
    Examples:
      placeopt batch problems.jsonl > answers.jsonl
      echo '{"id": 1, "script": ["wake up", "go to work"], "events": ["get dressed"]}' | placeopt batch -
    """
    rules, solver = shared.take_rules(options), shared.take_solver(options)
    settings = shared.given(options)
    solver.solve([], [], rules=rules, **settings)  # A bad option is one error, not one for every line.
    workers, lines, errors = jobs or cores(), 0, 0
    # On a terminal the answers themselves show the progress, and a bar would run into them.
    with progress_bar(None, "Solving", " problems") as bar:
        bar.disable = bar.disable or sys.stdout.isatty()
        for text, failed in _answers(partial(_answer, solver, rules, settings), read_lines(file), workers):
            say(text)
            bar.update()
            lines, errors = lines + 1, errors + failed
    if errors:
        remark(f"{errors:,} of {lines:,} lines were answered with an error.")


def _answer(solver: Solver, rules: list[Any], settings: dict[str, Any], number: int, line: bytes) -> _Answer:
    job: dict[str, Any] = {}
    try:
        job = read_job(line)
        own = {name: value for name, value in job.items() if name in ("script", "events", *shared.PROBLEM_OPTIONS)}
        own["rules"] = [*rules, *checked_rules(job.get("rules", ()))]
        result = solver.solve_job(own, **settings).to_dict()
        error = result.pop("error")
    except PlaceoptError as problem:
        error = str(problem)
    answer = {"id": job.get("id"), **({"error": error, "line": number} if error else result)}
    return to_json(answer), bool(error)


def _answers(
    work: Callable[[int, bytes], _Answer], lines: Iterator[tuple[int, bytes]], workers: int
) -> Iterator[_Answer]:
    """A thread does the reading, so that an answer never waits for the next line to arrive."""
    pool: Executor = ThreadPoolExecutor(1)
    if workers > 1:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    waiting: Queue[Future[_Answer] | BaseException | None] = Queue(2 * JOBS_PER_WORKER * workers)

    def read() -> None:
        if hasattr(signal, "pthread_sigmask"):  # Workers inherit this, and so are deaf to Ctrl-C from their start.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            for number, line in lines:
                waiting.put(pool.submit(work, number, line))
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        while (item := waiting.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item.result()
    except BrokenExecutor:
        raise PlaceoptError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """The parent answers Ctrl-C for all, and a worker must not outlive a parent that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
