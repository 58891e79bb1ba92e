"""The command line: a thin layer over `curate.operations`.

These modules import only Typer at the top, so that `--help` and one-word queries start quickly.
"""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from curate.errors import CurateError, UsageError, use_command_line_flags

_SIGNAL_EXIT_BASE = 128


class _ClosedOutput(io.TextIOBase):
    """Replaces a closed stdout. Writes fail, so only a command with -o can succeed."""

    def write(self, text: str) -> int:
        raise OSError(errno.EBADF, "the stream is closed")


def main() -> None:
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        # Under a locale such as C, words and file names in arguments would be decoded incorrectly.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-m", "curate", *sys.argv[1:]])
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    if sys.stdout is None:
        sys.stdout = _ClosedOutput()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    configure_process()
    if status := run_command(sys.argv[1:]):
        _exit_immediately(status)


def configure_process() -> None:
    """Tune memory management, and make SIGTERM run the clean-up of staged files."""
    # Commands allocate millions of small objects and few cycles: collect rarely, never at exit.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    # Arrow's own allocator retains freed memory, which numpy then cannot reuse.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(_SIGNAL_EXIT_BASE + number))


def _exit_immediately(status: int) -> None:
    """Skip interpreter shutdown, which waits for running kernels and retries a failed flush."""
    from curate.core.text_io import pipe_copy_cleanup

    pipe_copy_cleanup.close()
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def run_command(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    from curate.cli import console
    from curate.cli.app import app
    from curate.cli.declaration import FLAG_BY_KEYWORD

    try:
        _validate_utf8(arguments)
        with console.enable_console_output(), use_command_line_flags(FLAG_BY_KEYWORD):
            try:
                app(list(arguments), prog_name="curate")
            finally:
                sys.stdout.flush()
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    except CurateError as error:
        console.print_message(f"Error: {error}")
        return error.exit_status
    except BrokenPipeError:
        pass  # the reader closed the pipe, as `head` does
    except OSError as error:
        console.print_message(
            f"Error: {error.filename or 'standard input or output'}: {error.strerror or error}"
        )
    except UnicodeEncodeError as error:
        escaped_text = os.fsencode(error.object).decode(errors="backslashreplace")[:200]
        console.print_message(f"Error: file name is not UTF-8; rename {escaped_text!r}")
    except MemoryError:
        console.print_message("Error: not enough memory for this input")
    return 1


def _validate_utf8(arguments: Sequence[str]) -> None:
    """Reject non-UTF-8 arguments, which could not be stored in manifests and tables."""
    for argument in arguments:
        try:
            argument.encode()
        except UnicodeEncodeError:
            escaped_text = os.fsencode(argument).decode(errors="backslashreplace")
            raise UsageError(
                f"'{escaped_text}' is not UTF-8; rename the file, or retype it"
            ) from None
