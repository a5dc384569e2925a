"""Many jobs at once, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")

JOBS_PER_WORKER = 4
"""How far the input is read ahead of the answers."""


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Job], Answer], jobs: Iterable[Job], executor: Executor | None, workers: int
) -> Iterator[Answer]:
    """`map`, on `executor` or else on threads. Unlike `Executor.map`, it does not read all the jobs first."""
    if executor is None and workers == 1:
        yield from map(work, jobs)
        return
    pool = executor or ThreadPoolExecutor(workers)
    running: deque[Future[Answer]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            while running and (running[0].done() or len(running) >= JOBS_PER_WORKER * workers):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
        if executor is None:
            pool.shutdown(wait=False)
