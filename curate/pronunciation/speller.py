"""Convert IPA segments to a language's orthography."""

import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from curate.errors import UnreadableWordError, UsageError
from curate.phonology.features import LENGTH, is_vowel
from curate.phonology.languages import Language
from curate.phonology.languages.coverage import read_epitran_map
from curate.phonology.segments import segment


def build_spelling_table(language: Language) -> dict[str, str]:
    """Map segments to letters: the inverted pronunciation table, overridden by `spelling`."""
    readings = list(language.table.items())
    if language.epitran and not language.table:
        primary_map, *_ = language.epitran.split()
        readings += [
            (letters, ipa) for letters, ipa in read_epitran_map(primary_map) if letters.isalpha()
        ]
    table: dict[str, str] = {}
    for letters, ipa in readings:
        # An Epitran map may also contain internal placeholders, which are not IPA.
        with suppress(UnreadableWordError):
            table.setdefault(" ".join(segment(ipa)), letters)
    table.pop("", None)
    return table | language.spelling


class Speller:
    """Spells by longest match. A segment that the table lacks stays in IPA."""

    def __init__(self, table: dict[str, str], geminate: str = "") -> None:
        self.table = table
        self._letters = {tuple(ipa.split()): letters for ipa, letters in table.items()}
        self._geminate = geminate
        self._max_match_length = max([2, *map(len, self._letters)])
        self._match_prefix_cached = cache(self.match_prefix)

    def __call__(self, segments: Sequence[str]) -> str:
        segments, letters, position = tuple(segments), [], 0
        while position < len(segments):
            spelling, length = self._match_prefix_cached(
                segments[position : position + self._max_match_length]
            )
            letters.append(segments[position] if spelling is None else spelling)
            position += length
        return unicodedata.normalize("NFC", "".join(letters))

    def match_prefix(self, segments: Sequence[str]) -> tuple[str | None, int]:
        """Return the letters for the longest prefix of `segments` (or None), and its length."""
        for length in range(len(segments), 0, -1):
            if (letters := self._letters.get(tuple(segments[:length]))) is not None:
                return letters, length
        is_geminate = len(segments) > 1 and segments[0] == segments[1] and not is_vowel(segments[0])
        return self._geminate if is_geminate and self._geminate else None, 1


def build_romaniser(language: Language) -> Callable[[Sequence[str]], str]:
    """Build a speller from the language's `romanisation` that writes long vowels twice."""
    if not language.romanisation:
        raise UsageError(
            f"languages/{language.code}.toml has no [romanisation] table, which this model requires"
        )
    spell = Speller(language.romanisation)

    def romanise(segments: Sequence[str]) -> str:
        doubled: list[str] = []
        for symbol in segments:
            doubled += doubled[-1:] if symbol == LENGTH else [symbol]
        return spell(doubled)

    return romanise
