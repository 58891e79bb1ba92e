"""The word pairs that a model was trained on, stored in the model for lookup by donor."""

import re
import unicodedata
import zlib
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.phonology.languages import Language
from curate.phonology.segments import strip_ipa_stress_and_boundaries

if TYPE_CHECKING:
    import pandas as pd

_ARRAY_NAME = "attested_pairs"
_MAX_CACHED_WORD_COUNT = 200_000
_SAMPLE_SIZE = 200
_WORD_SEPARATOR = re.compile(r"[\s\-‐‑]+")


class AttestedPair(NamedTuple):
    """Two words and their IPA. These are the only table columns that a model stores."""

    donor: str
    donor_ipa: str
    recipient: str
    recipient_ipa: str


class AttestedPairs:
    """An index of pairs by donor.

    `compressed` is zlib-compressed TSV, sorted by its first column, the donor's key. Binary search
    on the lines avoids parsing every pair for a one-word query.
    """

    def __init__(self, compressed: NDArray[np.uint8], donor: Language) -> None:
        self._compressed, self._donor = compressed, donor
        # A query looks each word up several times.
        self._pairs_by_word: dict[str, list[AttestedPair]] = {}

    def find_by_spelling(self, word: str) -> list[AttestedPair]:
        """Return the pairs whose donor is `word`, the preferred loanword first.

        Without an exact match, `word` may be capitalised differently or omit optional marks.
        It must not add marks (other Arabic vowels), or be an initialism of the donor (US, us).
        """
        if not (pairs := self._find_by_key(word)):
            return []
        spelling = self._donor.normalise(word)
        spellings = [(self._donor.normalise(pair.donor), pair) for pair in pairs]
        return [pair for donor, pair in spellings if donor == spelling] or [
            pair
            for donor, pair in spellings
            if donor.isupper() == spelling.isupper() and self._has_marks_of(donor, spelling)
        ]

    def find_by_pronunciation(self, word: str, ipa: str) -> list[AttestedPair]:
        """Return the pairs whose donor has the key of `word` and the pronunciation `ipa`."""
        return [
            pair
            for pair in self._find_by_key(word)
            if strip_ipa_stress_and_boundaries(pair.donor_ipa)
            == strip_ipa_stress_and_boundaries(ipa)
        ]

    def sample_donors(self) -> list[str]:
        """Return about `_SAMPLE_SIZE` evenly spaced donors, or all if there are fewer."""
        step = max(1, len(self._lines) // _SAMPLE_SIZE)
        return [_parse_line(line).donor for line in self._lines[::step]]

    def to_arrays(self) -> dict[str, NDArray[np.uint8]]:
        """Return the named arrays to store in the model archive."""
        return {_ARRAY_NAME: self._compressed}

    @cached_property
    def _lines(self) -> list[bytes]:
        return zlib.decompress(self._compressed.data).splitlines()

    def _find_by_key(self, word: str) -> list[AttestedPair]:
        if (pairs := self._pairs_by_word.get(word)) is None:
            if len(self._pairs_by_word) >= _MAX_CACHED_WORD_COUNT:
                self._pairs_by_word.clear()
            pairs = self._pairs_by_word[word] = self._search_lines(word)
        return pairs

    def _search_lines(self, word: str) -> list[AttestedPair]:
        prefix = _encode_key(word, self._donor)
        start = end = bisect_left(self._lines, prefix)
        while end < len(self._lines) and self._lines[end].startswith(prefix):
            end += 1
        return list(map(_parse_line, self._lines[start:end]))

    def _has_marks_of(self, donor: str, spelling: str) -> bool:
        """Whether each optional mark of `spelling` is on the same letter in `donor`."""
        return self._locate_marks(spelling) <= self._locate_marks(donor)

    def _locate_marks(self, word: str) -> set[tuple[int, str]]:
        """Return (letter index, mark) for each optional mark of `word`."""
        marks, letter_count = set(), 0
        for character in unicodedata.normalize("NFC", word):
            if character in self._donor.optional_marks:
                marks.add((letter_count, character))
            elif character.isalpha():
                letter_count += 1
        return marks


def build_attested_pairs(rows: "pd.DataFrame", donor: Language) -> AttestedPairs:
    """Index pronounced `rows`. A donor's pairs are ordered by review, count, then row order."""
    sort_keys = rows.reindex(columns=["review", "count"]).reset_index(drop=True)
    counts = sort_keys["count"].astype(float).fillna(0).to_numpy()
    order = np.lexsort((-counts, ~sort_keys["review"].isin(["accepted"]).to_numpy()))
    columns = [
        _collapse_whitespace(rows[name].iloc[order].tolist()) for name in AttestedPair._fields
    ]
    unique_lines = dict.fromkeys(map("\t".join, zip(*columns, strict=True)))
    keys = {word: _encode_key(word, donor) for word in set(columns[0])}
    keyed_lines = [(keys[line[: line.index("\t")]], line.encode()) for line in unique_lines]
    keyed_lines.sort(key=itemgetter(0))
    text = b"\n".join(map(b"".join, keyed_lines))
    return AttestedPairs(np.frombuffer(zlib.compress(text, level=3), np.uint8), donor)


def _collapse_whitespace(cells: list[str]) -> list[str]:
    """Return `cells` with single spaces between words. Usually one check shows that they have."""
    text = " ".join(cells)
    is_normal = text.isprintable() and "  " not in f" {text} "
    return cells if is_normal else [" ".join(cell.split()) for cell in cells]


def load_attested_pairs(
    arrays: Mapping[str, NDArray[Any]], donor: Language
) -> AttestedPairs | None:
    """Read the pairs from an archive's `arrays`; None for models of releases 0.1.0 and 0.2.0."""
    return AttestedPairs(arrays[_ARRAY_NAME], donor) if _ARRAY_NAME in arrays else None


def _encode_key(word: str, language: Language) -> bytes:
    """Return the first column of the lines for `word`, including the tab."""
    key = _WORD_SEPARATOR.sub(" ", language.to_key(word)).strip()
    return f"{key}\t".encode(errors="backslashreplace")


def _parse_line(line: bytes) -> AttestedPair:
    return AttestedPair(*line.decode().split("\t")[1:])
