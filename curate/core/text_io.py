"""Decompression and decoding of all text input."""

import atexit
import bz2
import codecs
import errno
import gzip
import html
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from html.entities import html5
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from curate.core import limits
from curate.errors import DataError, UsageError, format_option

# A file on disk, or a member of a zip archive.
InputFile = Path | zipfile.Path
InputFileT = TypeVar("InputFileT", bound=InputFile)

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".dz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_BINARY_SUFFIXES = (".zip", ".xlsx", ".docx", ".pdf", ".parquet", ".npz", ".model")
_READ_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_PREFIX_BYTES = 8_000
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w+);")
# A tokeniser that runs after escaping puts spaces inside an entity.
_TOKENISED_ENTITY = re.compile(r"&(?:amp;)? (amp|apos|quot|lt|gt) ;")

pipe_copy_cleanup = ExitStack()
atexit.register(pipe_copy_cleanup.close)


def strip_compression_suffix(file: InputFile) -> Path:
    """Return the file name without its compression suffix: `news.sw` for `news.sw.gz`."""
    name = Path(file.name)
    return name.with_suffix("") if name.suffix.lower() in _DECOMPRESSORS else name


def ensure_seekable(file: InputFileT) -> InputFileT | Path:
    """Return `file`, or a temporary copy if it is a pipe, since most inputs are read twice."""
    if isinstance(file, Path) and (
        file.is_fifo() or (file.name == "stdin" and file.is_char_device())
    ):
        return _copy_pipe(file, file.stat().st_ino)
    return file


@cache
def _copy_pipe(pipe: Path, _inode: int) -> Path:
    import shutil
    import tempfile

    try:
        with pipe.open("rb") as stream, tempfile.NamedTemporaryFile(delete=False) as copy:
            pipe_copy_cleanup.callback(Path(copy.name).unlink)
            shutil.copyfileobj(stream, copy)
    except OSError as error:
        directory = tempfile.gettempdir()
        raise DataError(f"{pipe}: cannot be copied to {directory}: {error.strerror}") from error
    return Path(copy.name)


@contextmanager
def open_bytes(file: InputFile) -> Iterator[IO[bytes]]:
    """Open `file` for binary reading, decompressing it according to its suffix."""
    decompress = _DECOMPRESSORS.get(file.suffix.lower())
    try:
        with ensure_seekable(file).open("rb") as stream:
            yield decompress(stream) if decompress else stream
    except _READ_ERRORS as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise  # a write error from the caller's block, not a read error
        message = getattr(error, "strerror", None) or f"the file is damaged or truncated ({error})"
        raise DataError(f"{file}: {message}") from error


def read_blocks(file: InputFile, encoding: str = "utf-8") -> Iterator[str]:
    """Stream a file as blocks of whole lines, without a leading byte-order mark."""
    decoder = _create_decoder(encoding)
    line_count, remainder, line_end = 0, "", ""
    with open_bytes(file) as stream:
        while True:
            data = stream.read(limits.MAX_LINE_CHARACTERS)
            try:
                text = remainder + decoder.decode(data, final=not data)
            except UnicodeError as error:
                valid_prefix = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise _build_decode_error(
                    file, line_count + valid_prefix.count(b"\n") + 1, encoding
                ) from error
            if not line_end:
                # A bare CR is a line terminator only if the file has no LF.
                text, line_end = text.removeprefix("\ufeff"), "\n" if "\n" in text else "\r"
            text = text.replace(line_end, "\n")
            if "\0" in text:
                raise _build_decode_error(
                    file, line_count + text.count("\n", 0, text.index("\0")) + 1, encoding
                )
            if len(text.partition("\n")[0]) > limits.MAX_LINE_CHARACTERS:
                raise DataError(
                    f"{file}:{line_count + 1}: the line is longer than the limit of "
                    f"{limits.MAX_LINE_CHARACTERS:,} characters"
                )
            end = text.rfind("\n") + 1 if data else len(text)
            block, remainder = text[:end], text[end:]
            if block:
                line_count += block.count("\n")
                yield block
            if not data:
                return


def stream_lines(file: InputFile, encoding: str = "utf-8") -> Iterator[str]:
    """Yield lines without terminators. A stray CR is not one, so bitexts stay aligned."""
    return chain.from_iterable(map(_split_lines, read_blocks(file, encoding)))


def _split_lines(block: str) -> list[str]:
    if "\r" in block:
        block = block.replace("\r\n", "\n")
    return block.removesuffix("\n").split("\n")


def stream_sentences(file: InputFile, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of a corpus, with XML escapes such as Moses's `&apos;` decoded."""
    blocks = map(unescape_entities, read_blocks(file, encoding))
    return chain.from_iterable(map(_split_lines, blocks))


def unescape_entities(text: str) -> str:
    """Decode the XML and HTML character references in `text`. White space becomes a space."""

    def decode_entity(match: re.Match[str]) -> str:
        name = match[1]
        if not name.startswith("#") and f"{name};" not in html5:
            return match[0].replace("&amp;", "&")
        character = html.unescape(f"&{name};")
        return " " if character.isspace() else character

    if "&" not in text:
        return text
    return _ENTITY.sub(decode_entity, _TOKENISED_ENTITY.sub(r"&\1;", text))


def read_ascii_prefix(path: Path) -> str:
    """Return the ASCII characters at the start of `path`, to detect its format in any encoding.

    Leading white space is removed. A directory or a missing file gives "".
    """
    if path.is_dir() or not path.exists():
        return ""
    with open_bytes(path) as stream:
        data = stream.read(_PREFIX_BYTES)
    return data.decode("ascii", "ignore").replace("\0", "").replace("\r", "\n").lstrip()


def read_text(
    file: InputFile, encoding: str = "utf-8", limit: int = limits.MAX_FILE_CHARACTERS
) -> str:
    """Return the contents of `file` with LF line endings, up to `limit` characters."""
    buffer = io.StringIO()
    for block in read_blocks(file, encoding):
        buffer.write(block)
        if buffer.tell() > limit:
            raise DataError(f"{file}: the file is larger than the limit of {limit:,} characters")
    # Concatenated files contain byte-order marks at line starts.
    return buffer.getvalue().replace("\r\n", "\n").replace("\n\ufeff", "\n")


def iter_numbered_lines(file: InputFile, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield (1-based line number, line) for each non-blank line."""
    for line_number, line in enumerate(read_text(file, encoding).split("\n"), 1):
        if line and not line.isspace():
            yield line_number, line


def read_first_lines(file: InputFile, encoding: str = "utf-8") -> list[str]:
    """Return the first non-blank lines, for format detection."""
    nonblank_lines = (line for line in stream_lines(file, encoding) if line.strip())
    return list(islice(nonblank_lines, limits.MAX_LINES_ABOVE_HEADER))


def _create_decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)
    except LookupError:
        raise UsageError(
            f"{format_option('encoding')}: '{encoding}' is not a text encoding"
        ) from None
    return codecs.getincrementaldecoder(encoding)()


def _build_decode_error(file: InputFile, line: int, encoding: str) -> DataError:
    if file.suffix.lower() in _BINARY_SUFFIXES:
        return DataError(
            f"{file}: expected plain text; got a {file.suffix} file. Extract it or save it as text"
        )
    return DataError(
        f"{file}:{line}: not {encoding.upper()} text. Save it as UTF-8 or, for the main input, "
        f"set {format_option('encoding')} (utf-16, cp1252, euc-jp, …)"
    )
