"""The optimiser inside someone else's program."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from placeopt.optimizer import loading, optimize
from tests.optimizer.cases import random_case

PRELUDE = """
import os, sys, numpy as np
from placeopt.optimizer import Problem, optimize
def problem(n, k): return Problem.from_matrix(np.random.default_rng(0).random((n + k, n + k)), n)
"""


def run_python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + code], env=os.environ | environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_usual_problems_load_no_compiler_and_no_solver():
    run_python("""
assert optimize(problem(50, 12), top=3).status == "optimal"
assert optimize(problem(50, 12)).status == "optimal"
assert not {"numba", "ortools", "scipy", "deap", "pyswarms"} & sys.modules.keys()
""")


def test_the_first_call_answers_without_waiting_for_the_compiler_and_still_fills_the_cache(tmp_path):
    code = """
before = dict(os.environ)
solution = optimize(problem(40, 30), "local", time_limit=0.05)
assert (solution.status, solution.stop_reason) == ("feasible", "time_limit")
assert not hasattr(sys.modules.get("placeopt.optimizer.kernels.ruin"), "anneal")
assert os.environ == before
"""
    run_python(code, NUMBA_CACHE_DIR=str(tmp_path))
    assert list(tmp_path.rglob("ruin.anneal*.nbi"))


def test_a_kernel_is_compiled_even_where_it_cannot_be_cached():
    from placeopt.optimizer.kernels.jit import kernel

    assert kernel("i8(i8)")(eval("lambda x: x + 1"))(1) == 2  # code that has no file has no cache


def test_a_failed_import_reaches_the_caller():
    with pytest.raises(ImportError):
        loading.load(loading.Run(random_case(0, 1, 1).problem(), "test"), "missing")


def test_eight_threads_give_the_answers_that_one_gives():
    jobs = [(random_case(seed, 12, 10).problem(), name) for seed in range(4) for name in ("dp", "local", "columns")]

    def solve(job):
        return replace(optimize(*job, top=2), runtime=0)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(solve, jobs)) == list(map(solve, jobs))


@pytest.mark.parametrize("strategy", ["local", "columns"])
def test_a_real_interrupt_ends_a_long_search_and_leaves_the_handler(strategy):
    def press(progress):
        if progress.evaluations > 20_000:
            signal.raise_signal(signal.SIGINT)

    host = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        solution = optimize(random_case(2, 3, 80, rules=False).problem(), strategy, time_limit=60, progress=press)
    finally:
        handler = signal.signal(signal.SIGINT, host)
    assert (solution.status, solution.stop_reason) == ("feasible", "interrupted")
    assert handler is signal.default_int_handler
