"""DEAP, pyswarms and CP-SAT do the work, and leave the host program as they found it."""

import os
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from placeopt.optimizer import PlaceoptError, isolated, optimize
from tests.optimizer.cases import random_case

# In a fresh process, because most of the damage would be done by the first import.
HOST = """
import io, logging, os, random, signal, sys, time, warnings
import numpy as np
from placeopt.optimizer import Problem, optimize

def state():
    return logging.root.handlers[:], logging.root.level, random.getstate(), str(np.random.get_state()), dict(os.environ)

log = io.StringIO()
logging.basicConfig(stream=log, level=logging.DEBUG, format="%(message)s")
warnings.filterwarnings("error", category=RuntimeWarning)
caught = []
signal.signal(signal.SIGINT, lambda *_: caught.append(True))
problem = Problem.from_matrix(np.random.default_rng(0).random((9, 9)), 5)
before = state()
for _ in range(2):
    assert optimize(problem, sys.argv[1]).order
assert state() == before
logging.info("still heard")
assert log.getvalue() == "still heard\\n"
signal.raise_signal(signal.SIGINT)
assert caught
assert not {"numba", "deap.creator", "pyswarms"} & set(sys.modules)
"""


@pytest.mark.parametrize("strategy", ["ga", "pso", "cp"])
def test_the_host_keeps_its_logging_random_state_signals_and_folder(strategy, tmp_path):
    done = subprocess.run([sys.executable, "-c", HOST, strategy], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("strategy", "params"), [("ga", {"generations": 15}), ("pso", {"generations": 15}), ("cp", {})]
)
def test_eight_threads_give_the_answers_that_one_gives(strategy, params):
    problem = random_case(5, 8, 7, rules=False).problem()

    def solve(seed):
        random.random()  # the host's own draws must not matter either
        return replace(optimize(problem, strategy, seed=seed, top=3, params=params), runtime=0)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(solve, range(8))) == list(map(solve, range(8)))


@pytest.mark.parametrize(
    ("strategy", "library", "wanted"),
    [
        ("ga", "deap", {"varAnd", "selTournament", "selBest", "setValues"}),
        ("pso", "pyswarms", {"compute_velocity", "compute_position", "compute_pbest"}),
    ],
)
def test_the_libraries_own_operators_run(strategy, library, wanted):
    called = set()
    sys.setprofile(lambda frame, *_: called.add(frame.f_code))
    try:
        optimize(random_case(0, 4, 3, rules=False).problem(), strategy, params={"generations": 3})
    finally:
        sys.setprofile(None)
    assert wanted <= {code.co_name for code in called if library in Path(code.co_filename).parts}


def test_a_missing_library_is_named():
    with pytest.raises(PlaceoptError, match="pip install absent_library"):
        isolated._load("absent_library.operators")


def test_ctrl_c_stops_cp_sat_itself():
    sent = []

    def interrupt(progress):
        searching = [frame.f_code.co_filename for frame in sys._current_frames().values()]
        if not sent and any(name.endswith("cp_model.py") for name in searching):
            sent.append(os.kill(os.getpid(), signal.SIGINT))

    problem = random_case(1, 40, 40, rules=False).problem()
    solution = optimize(problem, "cp", params={"work": 1000}, progress=interrupt)
    assert (solution.stop_reason, solution.status) == ("interrupted", "feasible")
    assert not any(thread.name.startswith("placeopt-cp") for thread in threading.enumerate())
