"""Array encodings of the saved model. A query decodes only the records that it reads."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Ints, compute_offsets

Arrays = Mapping[str, NDArray[Any]]


class RecordTable(NamedTuple):
    """Record i is the JSON list of strings in `data[offsets[i] : offsets[i + 1]]`."""

    data: NDArray[np.uint8]
    offsets: Ints

    @classmethod
    def build(cls, records: Iterable[Sequence[str]]) -> Self:
        encoded = list(map(msgspec.json.encode, records))
        data = np.frombuffer(b"".join(encoded), np.uint8)
        return cls(data, compute_offsets(list(map(len, encoded))))

    def get_record(self, row: int) -> list[str]:
        record: list[str] = msgspec.json.decode(
            self.data[self.offsets[row] : self.offsets[row + 1]].data
        )
        return record


class TextIndex(NamedTuple):
    """Maps texts to `rows` by binary search on their sorted 64-bit `hashes`."""

    hashes: NDArray[np.uint64]
    rows: Ints

    @classmethod
    def build(cls, row_by_text: Mapping[str, int]) -> Self:
        return cls.from_hashes(hash_texts(row_by_text), np.array(list(row_by_text.values())))

    @classmethod
    def from_hashes(cls, hashes: NDArray[Any], rows: Ints) -> Self:
        """Map each distinct item of `hashes` to the item of `rows` at its first occurrence."""
        order = np.argsort(hashes)
        sorted_hashes = hashes[order]
        starts = np.flatnonzero(np.diff(sorted_hashes, prepend=~sorted_hashes[:1]))
        return cls(sorted_hashes[starts], rows[np.minimum.reduceat(order, starts)].astype(np.int32))

    def find_rows(self, texts: Sequence[str]) -> Ints:
        """Return each text's row, or -1."""
        return np.append(self.rows, -1)[find_sorted(self.hashes, hash_texts(texts))]


def find_sorted(haystack: NDArray[np.uint64], needles: NDArray[np.uint64]) -> Ints:
    """Return each needle's index in the sorted `haystack`, or -1."""
    if not len(haystack):
        return np.full(len(needles), -1)
    indices = np.searchsorted(haystack, needles).clip(max=len(haystack) - 1)
    return np.where(haystack[indices] == needles, indices, -1)


def name_arrays(prefix: str, arrays: Iterable[NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Return `arrays` under the names `prefix.0`, `prefix.1`, …"""
    return {f"{prefix}.{index}": array for index, array in enumerate(arrays)}


def select_arrays(prefix: str, arrays: Arrays) -> list[NDArray[Any]]:
    """Invert `name_arrays`."""
    return [array for name, array in arrays.items() if name.rpartition(".")[0] == prefix]


def compress_json(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(zlib.compress(msgspec.json.encode(value), 3), np.uint8)


def decompress_json(data: NDArray[np.uint8]) -> bytes:
    return zlib.decompress(data.data)


def hash_texts(texts: Iterable[str]) -> NDArray[np.uint64]:
    digests = (blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
