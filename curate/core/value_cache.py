"""Disk cache for typed values, stored as MessagePack: containers, arrays, matrices and tables."""

import hashlib
import logging
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from filelock import FileLock
from scipy.sparse import csr_array

from curate.core.atomic import stage_output
from curate.core.progress import log
from curate.errors import DataError

Value = TypeVar("Value")
_Messages = list[tuple[int, str]]
_CRC_BYTES = 4


def compute_digest(*values: object) -> str:
    """Return a digest of the contents of `values`, for use in a cache key."""
    return hashlib.sha256(msgspec.msgpack.encode(values, enc_hook=_encode_object)).hexdigest()


def memoize_value(
    path: Path | None, value_type: type[Value], compute: Callable[[], Value]
) -> Value:
    """Return the value stored at `path`, or else store `compute()`. None disables the cache.

    The warnings that `compute` logs are stored and logged again. If another process is computing
    the value, this one waits for it.
    """
    if path is None:
        return compute()
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # An unwritable cache only costs time.
            stack.enter_context(FileLock(f"{path}.lock"))
        with suppress(OSError, msgspec.DecodeError):
            return _read_value(path, value_type)
        with _record_warnings() as messages:
            value = compute()
        data = msgspec.msgpack.encode((messages, value), enc_hook=_encode_object)
        with suppress(DataError), stage_output(path) as staged, staged.open("wb") as stream:
            stream.writelines([zlib.crc32(data).to_bytes(_CRC_BYTES), data])
        return value


def _read_value(path: Path, value_type: type[Value]) -> Value:
    data = memoryview(path.read_bytes())
    if data[:_CRC_BYTES] != zlib.crc32(data[_CRC_BYTES:]).to_bytes(_CRC_BYTES):
        raise msgspec.DecodeError(f"{path}: CRC-32 mismatch")
    messages, encoded = msgspec.msgpack.decode(
        data[_CRC_BYTES:], type=tuple[_Messages, msgspec.Raw]
    )
    value: Value = msgspec.msgpack.decode(encoded, type=value_type, dec_hook=_decode_object)
    for level, message in messages:
        log.log(level, "%s", message)
    return value


@contextmanager
def _record_warnings() -> Iterator[_Messages]:
    messages: _Messages = []
    thread_id = threading.get_ident()

    def record_warning(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING and record.thread == thread_id:
            messages.append((record.levelno, record.getMessage()))
        return True

    log.addFilter(record_warning)
    try:
        yield messages
    finally:
        log.removeFilter(record_warning)


def _encode_object(value: Any) -> object:
    """Encode an array, a CSR matrix, or a DataFrame that has numeric and string columns."""
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return "object", "object", value.shape, value.tolist()
        stored = value
        if value.dtype.kind == "i" and value.min(initial=0) == 0:
            stored = value.astype(np.min_scalar_type(value.max(initial=0)))
        return value.dtype.str, stored.dtype.str, value.shape, stored.tobytes()
    if isinstance(value, csr_array):
        return value.shape, value.data, value.indices, value.indptr
    return value.index.to_numpy(), {name: value[name].to_numpy() for name in value.columns}


def _decode_object(value_type: Any, encoded: Any) -> Any:
    if value_type is csr_array:
        shape, *arrays = encoded
        return csr_array(tuple(map(_decode_array, arrays)), tuple(shape))
    if value_type.__name__ == "DataFrame":
        index, columns = encoded
        arrays_by_name = {name: _decode_array(column) for name, column in columns.items()}
        return value_type(arrays_by_name, _decode_array(index), copy=False)
    return _decode_array(encoded)


def _decode_array(encoded: Any) -> Any:
    dtype, stored_dtype, shape, data = encoded
    if dtype == "object":
        return np.array(data, object)
    return np.frombuffer(data, stored_dtype).reshape(shape).astype(dtype)
