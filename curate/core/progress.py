"""Progress reporting and logging for library code. The command line installs the display."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import wraps
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
ProgressCallback = Callable[[float], None]
ProgressDisplay = Callable[[str, float | None], AbstractContextManager[ProgressCallback]]

log = logging.getLogger("curate")

_MAX_LOGGED_WARNINGS = 20
_displays: list[ProgressDisplay] = [lambda _label, _total: nullcontext(lambda _steps: None)]


def start_task(label: str, total: float | None = None) -> AbstractContextManager[ProgressCallback]:
    """Start a task of `total` steps. The context yields a callback that takes a step increment."""
    return _displays[-1](label, total)


def track_task(label: str) -> Callable[[_Function], _Function]:
    """Return a decorator that runs each call as a task with no known total."""

    def decorate(function: _Function) -> _Function:
        @wraps(function)
        def run_task(*arguments: Any, **keywords: Any) -> Any:
            with start_task(label):
                return function(*arguments, **keywords)

        return cast(_Function, run_task)

    return decorate


def log_warnings(warnings: Sequence[str], overflow_message: str) -> None:
    """Log the first `warnings`, then `overflow_message` with the omitted count as its `%d`."""
    for warning in warnings[:_MAX_LOGGED_WARNINGS]:
        log.warning("%s", warning)
    if len(warnings) > _MAX_LOGGED_WARNINGS:
        log.warning(overflow_message, len(warnings) - _MAX_LOGGED_WARNINGS)


@contextmanager
def use_display(display: ProgressDisplay) -> Iterator[None]:
    _displays.append(display)
    try:
        yield
    finally:
        _displays.pop()


def format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
