"""Atomic writes of output files and directories."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from curate.core.text_io import InputFile, ensure_seekable
from curate.errors import DataError

_STAGING_PREFIX = ".curate-partial-"
# No command writes for this long, so an older staging directory belongs to a killed process.
_STALE_AFTER_SECONDS = 24 * 60 * 60


@contextmanager
def stage_output(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write in place of `path`, as a file or a directory.

    On success, it and its siblings are moved to `path.parent`, replacing files with the same
    names. If the block raises, the files in `path.parent` are unchanged.
    """
    if any(part.startswith(_STAGING_PREFIX) for part in path.parts):
        yield path  # nested in an output that is already staged
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_stale_staging_directories(path.parent)
        with tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=path.parent) as name:
            staging = Path(name)
            yield staging / path.name
            for file in list_files(staging):
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
            try:
                _move_into(staging, path.parent)
            except (KeyboardInterrupt, SystemExit):
                _move_into(staging, path.parent)  # finish, to avoid a mix of old and new files
                raise
    except OSError as error:
        raise DataError(f"{path}: cannot be written: {error.strerror or error}") from error


def list_files(path: Path) -> list[Path]:
    """Return the files under `path`, sorted, or `[path]` if it is not a directory."""
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def compute_checksum(path: InputFile) -> str:
    """Return the SHA-256 of a file, or of the names and checksums of a directory's files."""
    if isinstance(path, Path) and path.is_dir():
        listing = (
            f"{compute_checksum(f)} {f.relative_to(path).as_posix()}\n" for f in list_files(path)
        )
        return hashlib.sha256(os.fsencode("".join(listing))).hexdigest()
    with ensure_seekable(path).open("rb") as stream:
        return hashlib.file_digest(cast(BufferedIOBase, stream), "sha256").hexdigest()


def _move_into(source: Path, directory: Path) -> None:
    """Merge `source` into `directory`, keeping entries that `source` lacks, such as `.git`."""
    # Sidecar files have longer names, so the main output is moved last.
    for entry in sorted(source.iterdir(), key=lambda entry: -len(entry.name)):
        target = directory / entry.name
        if entry.is_dir() and target.is_dir():
            _move_into(entry, target)
        else:
            entry.replace(target)


def _remove_stale_staging_directories(directory: Path) -> None:
    for staging in directory.glob(f"{_STAGING_PREFIX}*"):
        with suppress(OSError):  # another process may remove it concurrently
            if time.time() - staging.stat().st_mtime > _STALE_AFTER_SECONDS:
                shutil.rmtree(staging)
