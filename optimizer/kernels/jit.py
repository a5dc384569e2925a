"""How the kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

COSTS = "f8[::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1]"
"""The signature of `Blocks.arrays`."""


def kernel(signature: str) -> Callable[[Function], Function]:
    """Compiles an entry point at once. numba caches it beside the source or, failing that, in the user's cache."""

    def compile_now(function: Function) -> Function:
        try:
            return cast(Function, njit(signature, nogil=True, cache=True, error_model="numpy")(function))
        except (RuntimeError, OSError):  # no folder can be written
            return cast(Function, njit(signature, nogil=True, error_model="numpy")(function))

    return compile_now


def helper(function: Function) -> Function:
    """A part of a kernel. numba notices changes only in the kernel's own file, so that is where it must stand."""
    # Helpers allocate nothing, and counting references to their arrays would take a fifth of the time.
    bare = njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return cast(Function, bare(function))
