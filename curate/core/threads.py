"""Thread pool helpers. Kernels release the GIL, so threads run in parallel."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREAD_COUNT = 256


def get_thread_count() -> int:
    """Return `CURATE_THREADS` if set, else the number of cores available to this process."""
    requested = os.environ.get("CURATE_THREADS", "")
    if requested.isdecimal() and int(requested) > 0:
        return min(int(requested), _MAX_THREAD_COUNT)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> Iterator[Result]:
    """Yield `function(item)` in order. An error or interrupt cancels the pending items."""
    threads = min(threads or get_thread_count(), len(items))
    if threads < 2:
        yield from map(function, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)
