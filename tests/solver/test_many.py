import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice

import pytest

from placeopt import PlaceoptError, Solver

JOBS = [([f"box {i} arrives", "van leaves"], [f"man opens box {i}"]) for i in range(12)]


def answers(results):
    return [(result.script, result.score, result.error) for result in results]


@pytest.mark.parametrize("workers", [1, 3])
def test_results_keep_their_order_and_a_bad_job_does_not_stop_the_rest(workers):
    solver = Solver("overlap")
    own = {"script": ["a"], "events": ["b"], "rules": [{"before": ["b", "a"]}]}
    *good, text, nothing, ruled = solver.solve_many([*JOBS, ("a", ["b"]), 7, own], workers=workers)
    assert answers(good) == answers(solver.solve(*job) for job in JOBS)
    assert ("one string" in text.error, text.script, "needs a" in nothing.error) == (True, None, True)
    assert ruled.script == ["b", "a"]


def test_an_endless_stream_is_read_only_a_little_ahead():
    numbers = count()
    results = Solver("overlap").solve_many((([str(i)], ["x"]) for i in numbers), workers=2)
    assert len(list(islice(results, 5))) == 5
    assert next(numbers) <= 5 + 8


def test_a_bad_option_is_refused_before_any_job():
    with pytest.raises(PlaceoptError, match="no strategy"):
        Solver("overlap").solve_many([], strategy="best")


def test_ctrl_c_in_one_search_ends_the_stream():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(Solver("overlap").solve_many(JOBS, workers=1, progress=interrupt))


def test_a_process_pool_gives_the_same_answers(solver):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert answers(solver.solve_many(JOBS, pool)) == answers(solver.solve_many(JOBS))


def test_a_local_dask_cluster_gives_the_same_answers(solver):
    distributed = pytest.importorskip("distributed")
    with distributed.Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        assert answers(solver.solve_many(JOBS, client.get_executor())) == answers(solver.solve_many(JOBS))
