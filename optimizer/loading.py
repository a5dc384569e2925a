"""Importing what is slow to import, such as a kernel that must be compiled, without losing hold of the clock."""

import math
import threading
from concurrent.futures import Future, wait
from importlib import import_module

from placeopt.optimizer.run import Run

_loads: dict[str, Future[object]] = {}


def load(run: Run, name: str, until: float = math.inf) -> bool:
    """Waits until a module of this package can be imported at no cost, or for `run.elapsed` to pass `until`.

    An import cannot be interrupted safely, so it has a thread of its own: the time limit and Ctrl-C end only the
    waiting. The thread is no daemon, so that even a process that ends early leaves numba's cache filled for the next.
    """
    fresh: Future[object] = Future()
    loading = _loads.setdefault(name, fresh)
    if loading is fresh:
        threading.Thread(target=_import, args=(name, fresh), name="placeopt-load", daemon=False).start()
    while not wait([loading], min(max(run.remaining, 0), 0.02)).done:
        run.check()
        if run.elapsed > until:
            return False
    loading.result()
    return True


def is_loaded(name: str) -> bool:
    return name in _loads and _loads[name].done()


def _import(name: str, outcome: Future[object]) -> None:
    try:
        outcome.set_result(import_module(f"{__package__}.{name}"))
    except Exception as error:
        outcome.set_exception(error)
