"""Messages and progress on standard error. Text is never parsed as Rich markup."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

from curate.core import progress

if TYPE_CHECKING:
    from rich.progress import Progress

# Without a terminal, a task prints its first line after the delay, and then one per interval.
_PROGRESS_DELAY_SECONDS, _PROGRESS_INTERVAL_SECONDS = 2, 10
# Tasks may start and end in several threads.
_display_lock = threading.Lock()


def print_message(message: str) -> None:
    """Print `message` to standard error."""
    print(f"{message}\n", end="", file=sys.stderr, flush=True)  # one write, as threads print too


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_message(record.getMessage())


@contextmanager
def enable_console_output() -> Iterator[None]:
    """Send log records and progress to standard error for the duration of the context."""
    with ExitStack() as stack:
        handler = _StderrHandler()
        progress.log.addHandler(handler)
        stack.callback(progress.log.removeHandler, handler)
        stack.callback(progress.log.setLevel, progress.log.level)
        progress.log.setLevel(logging.INFO)
        # Epitran gives the root logger a handler, which would repeat every notice.
        stack.callback(setattr, progress.log, "propagate", progress.log.propagate)
        progress.log.propagate = False
        stack.enter_context(progress.use_display(_create_progress_task))
        yield


def _create_progress_task(
    label: str, total: float | None
) -> AbstractContextManager[progress.ProgressCallback]:
    return (
        _show_progress_bar(label, total)
        if sys.stderr.isatty()
        else _print_progress_lines(label, total)
    )


@contextmanager
def _print_progress_lines(label: str, total: float | None) -> Iterator[progress.ProgressCallback]:
    """Print the progress of a slow task from a timer thread, for a non-terminal stderr."""
    completed, has_ended = 0.0, threading.Event()

    def advance(steps: float) -> None:
        nonlocal completed
        completed += steps

    def print_lines() -> None:
        timeout = _PROGRESS_DELAY_SECONDS
        while not has_ended.wait(timeout):
            amount = f"{completed / total:.0%}" if total else f"{completed:,.0f}"
            with suppress(OSError):  # the main thread reports a closed stream
                print_message(f"{label}: {amount}" if total or completed else f"{label}…")
            timeout = _PROGRESS_INTERVAL_SECONDS

    threading.Thread(target=print_lines, daemon=True).start()
    try:
        yield advance
    finally:
        has_ended.set()


@contextmanager
def _show_progress_bar(label: str, total: float | None) -> Iterator[progress.ProgressCallback]:
    with _display_lock:
        display = _get_progress_display()
        task_id = display.add_task(label, total=total)
        display.start()
    try:
        yield lambda steps: display.advance(task_id, steps)
    finally:
        with _display_lock:
            display.remove_task(task_id)
            if not display.tasks:
                display.stop()


@cache
def _get_progress_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, highlight=False),
        transient=True,
        redirect_stdout=False,
    )
