"""Search of simplemma's word lists in their stored form. Loading one as a dict takes seconds.

A list is a header, then one record per form in byte order: the length of the prefix shared with
the previous form, the remaining bytes, the number of bytes that the lemma trims from the form, and
the bytes that it appends. Lengths are varints. `pyproject.toml` pins the version with this format.
"""

import lzma
from collections.abc import Iterable

import numpy as np

from curate.core.arrays import Ints, compute_offsets
from curate.core.kernels import kernel
from curate.core.package_data import get_package_directory

_DIRECTORY = get_package_directory("simplemma") / "strategies" / "dictionaries" / "data"
_FLAGS_OFFSET, _REVERSED_FLAG = 5, 1
# Trim counts that stand for the previous record's lemma, and for a lemma that is stored whole.
_SAME_LEMMA, _WHOLE_LEMMA = 254, 255
_MAX_LEMMA_BYTES = 256


def has_lemma_list(code: str) -> bool:
    return (_DIRECTORY / f"{code}.plzma").is_file()


class LemmaList:
    """The word list of the language that simplemma calls `code`."""

    def __init__(self, code: str) -> None:
        data = lzma.decompress((_DIRECTORY / f"{code}.plzma").read_bytes())
        self._data = np.frombuffer(data, np.uint8)
        self._step = -1 if data[_FLAGS_OFFSET] & _REVERSED_FLAG else 1

    def find_lemmas(self, forms: Iterable[str]) -> dict[str, str]:
        """Return the lemma of each of `forms` that is listed with exactly that spelling."""
        step = self._step
        form_by_query = {form.encode(errors="replace")[::step]: form for form in forms}
        queries = sorted(form_by_query)
        lemmas = np.empty(len(queries) * _MAX_LEMMA_BYTES, np.uint8)
        spans = np.zeros((len(queries), 2), np.int64)
        _join_sorted_forms(
            self._data,
            np.frombuffer(b"".join(queries), np.uint8),
            compute_offsets(list(map(len, queries))),
            np.empty(len(self._data), np.uint8),
            np.empty(len(self._data), np.uint8),
            lemmas,
            spans,
        )
        text, matches = lemmas[: spans.max(initial=0)].tobytes(), np.flatnonzero(spans[:, 1])
        return {
            form_by_query[queries[index]]: text[start:end][::step].decode()
            for index, start, end in zip(matches.tolist(), *spans[matches].T.tolist(), strict=True)
        }


@kernel
def _read_varint(data: Ints, offset: np.int64) -> tuple[np.int64, np.int64]:
    """Return the little-endian base-128 number at `offset`, and the offset after it."""
    value = shift = np.int64(0)
    while data[offset] >= 128:
        value += (np.int64(data[offset]) - 128) << shift
        offset, shift = offset + 1, shift + 7
    return value + (np.int64(data[offset]) << shift), offset + 1


@kernel
def _join_sorted_forms(
    data: Ints, queries: Ints, starts: Ints, form: Ints, lemma: Ints, lemmas: Ints, spans: Ints
) -> None:
    """Merge-join the records in `data` with the sorted byte strings (`queries`, `starts`).

    Each listed query's lemma is appended to `lemmas`, and its range written to `spans`, of shape
    (queries, 2). `form` and `lemma` are scratch arrays that hold the current record.
    """
    record_count, offset = _read_varint(data, np.int64(_FLAGS_OFFSET + 1))
    query, end, lemma_length = 0, np.int64(0), np.int64(0)
    for _ in range(record_count):
        shared_length, offset = _read_varint(data, offset)
        added_length, offset = _read_varint(data, offset)
        for k in range(added_length):
            form[shared_length + k] = data[offset + k]
        form_length, trim = shared_length + added_length, data[offset + added_length]
        offset += added_length + 1
        if trim != _SAME_LEMMA:
            added_length, offset = _read_varint(data, offset)
            kept_length = 0 if trim == _WHOLE_LEMMA else form_length - trim
            lemma_length = kept_length + added_length
            for k in range(lemma_length):
                lemma[k] = form[k] if k < kept_length else data[offset + k - kept_length]
            offset += added_length
        while query < len(spans):
            first, length, k = starts[query], starts[query + 1] - starts[query], 0
            while k < length and k < form_length and queries[first + k] == form[k]:
                k += 1
            if k < length and (k == form_length or queries[first + k] > form[k]):
                break
            if k == form_length and lemma_length <= _MAX_LEMMA_BYTES:
                for k in range(lemma_length):
                    lemmas[end + k] = lemma[k]
                spans[query, 0], spans[query, 1] = end, end + lemma_length
                end += lemma_length
            query += 1
