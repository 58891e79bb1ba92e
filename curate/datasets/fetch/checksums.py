"""Verify local files against the checksums of published files."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from curate.core import limits
from curate.core.progress import log
from curate.core.text_io import open_bytes, strip_compression_suffix
from curate.datasets.fetch.registry import RegistryFile
from curate.errors import DataError

_BLOCK_BYTES = 1 << 20


def iter_blocks(path: Path, file: RegistryFile) -> Iterator[bytes]:
    """Yield the bytes of `path`, decompressed unless `file` is itself a compressed file."""
    is_stored_compressed = strip_compression_suffix(Path(file.name)).name != file.name
    with path.open("rb") if is_stored_compressed else open_bytes(path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            yield block


def is_valid_copy(path: Path, file: RegistryFile) -> bool:
    """Whether `path` has the checksum of `file`. If `file.changes`, any whole file passes."""
    try:
        if file.is_json_lines:
            return _is_whole_json_lines(path)
        size = sum(map(len, iter_blocks(path, file)))
        if file.changes:
            return size > 0
        digest = hashlib.sha256() if file.sha256 else hashlib.sha1(b"blob %d\0" % size)
        for block in iter_blocks(path, file):
            digest.update(block)
    except DataError:
        return False
    return digest.hexdigest() == (file.sha256 or file.git_blob)


def _is_whole_json_lines(path: Path) -> bool:
    """Whether `path` decompresses to its end, and its last line is a whole JSON object."""
    last_line = b""
    with open_bytes(path) as stream:
        while line := stream.readline(limits.MAX_XML_ENTRY_BYTES):
            last_line = last_line if line.isspace() else line
    try:
        return isinstance(msgspec.json.decode(last_line), dict)
    except (msgspec.DecodeError, UnicodeError):
        return False


def has_name(path: Path, name: str) -> bool:
    """Whether `path` is named `name`, with or without a compression suffix."""
    return name in (path.name, strip_compression_suffix(path).name)


def find_valid_copy(
    paths: Iterable[Path], file: RegistryFile, *, warn: bool = False
) -> Path | None:
    """Return the first valid copy in `paths` that is named `file.name` or `file.published`."""
    paths = list(paths)
    for name in dict.fromkeys(filter(None, [file.name, Path(file.published).name])):
        for path in paths:
            if path.name.startswith(name) and has_name(path, name) and path.is_file():
                if is_valid_copy(path, file):
                    return path
                if warn:
                    log.warning(
                        "%s: %s",
                        path,
                        "it is truncated or damaged"
                        if file.changes
                        else "checksum differs from that of the published file",
                    )
    return None
