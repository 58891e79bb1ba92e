"""Filling the caches of a command's later stages in a second process, while the command runs."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from curate.core.background import run_in_background
from curate.core.cache import compute_code_digest, get_cache_path
from curate.core.threads import get_thread_count

# The name of a function in `warm_up_tasks`, followed by its arguments.
WarmUpTask = Sequence[str]

KERNEL_TASKS_BY_COMMAND: dict[str, list[WarmUpTask]] = {
    "mine-bitext": [
        ["compile_word_alignment_kernels"],
        ["compile_origin_kernels"],
        ["compile_sound_change_kernels"],
    ],
    "detect": [["compile_sound_change_kernels"], ["compile_origin_kernels"]],
    # A word outside the pronunciation dictionary needs a learned model.
    "pronounce": [["compile_mlp_kernels"]],
    "train mlp": [["compile_mlp_kernels"]],
    "train ot": [["compile_ot_kernels"]],
}


@contextmanager
def warm_up_caches(tasks: Sequence[WarmUpTask]) -> Iterator[None]:
    """Run `tasks` in a background process until the block ends, if there is a second core.

    The tasks only fill caches, so their failure or cancellation changes no result. After the block
    has succeeded once, the caches are full, and the same tasks are skipped.
    """
    pending_tasks = [task for task in tasks if not _get_marker_path(task).exists()]
    if not pending_tasks or get_thread_count() < 2:
        yield
        return
    with run_in_background(f"{__name__}_tasks", pending_tasks):
        yield
    with suppress(OSError):  # the cache is read-only or full
        for path in map(_get_marker_path, pending_tasks):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()


def _get_marker_path(task: WarmUpTask) -> Path:
    environment = sys.executable, os.environ.get("NUMBA_CACHE_DIR")
    return get_cache_path("warm", task, compute_code_digest(), environment)
