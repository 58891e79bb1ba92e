"""Run networks in parallel with single-threaded BLAS."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any

from curate.core.threads import Item, Result, map_in_threads


def map_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, using all cores."""
    with limit_blas_threads() if len(items) > 1 else nullcontext():
        yield from map_in_threads(function, items)


def limit_blas_threads() -> Any:
    """Return a context that limits BLAS to one thread, so results do not depend on core count."""
    return _get_threadpool_controller("scipy.linalg" in sys.modules).limit(
        limits=1, user_api="blas"
    )


def limit_kernel_blas_threads() -> Any:
    """Like `limit_blas_threads`, but also covers SciPy's BLAS, which the kernels call."""
    import scipy.linalg  # noqa: F401  (threadpoolctl detects only loaded libraries)

    return limit_blas_threads()


@cache
def _get_threadpool_controller(_with_scipy: bool) -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
