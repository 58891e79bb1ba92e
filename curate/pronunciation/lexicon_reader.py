"""Read the pronunciations of a dictionary in any format into standard segments."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from curate.core import limits
from curate.core.text_io import stream_lines, strip_compression_suffix
from curate.errors import DataError, UnreadableWordError
from curate.phonology.segments import segment

_NATIVE_HEADER = "word\tipa\tfrequency"
_NATIVE_ROW = re.compile(r"(\S(?:[^\t]*\S)?)\t([^\t,;(~]+)\t(\d[\d.e+-]*|)")
_EXPECTED_FORMAT_MESSAGE = "expected a word, then a tab or |||, then its pronunciation"
# What forced aligners write for noise and silence.
_NON_SPEECH_LABELS = ("spn", "sil")
# A file with a larger share of invalid lines is rejected as not being a lexicon.
_MAX_INVALID_SHARE = 0.5


class Lexicon(NamedTuple):
    """One entry per pronunciation. `ipa` is in standard segments, separated by spaces."""

    words: list[str]
    ipa: list[str]
    frequencies: list[float]


class _LexiconLine(NamedTuple):
    number: int
    word: str
    variants: tuple[str, ...]
    frequency: float


class _NotNativeFormatError(Exception):
    """The file deviates from the output format of `curate lexicon`; use the general reader."""


def read_lexicon(path: Path, language: str = "") -> Lexicon:
    """Lines that are not IPA are skipped and reported."""
    from curate.formats.dictionaries.reader import report_skipped_lines

    lexicon, skipped = parse_lexicon(path, language)
    report_skipped_lines(path, skipped)
    return lexicon


def parse_lexicon(path: Path, language: str = "") -> tuple[Lexicon, list[tuple[int, str]]]:
    """Return the lexicon, and the line number and reason of each invalid line."""
    try:
        lexicon, skipped = _segment_lines(_iter_native_lines(path))
    except _NotNativeFormatError:
        lexicon, skipped = _segment_lines(_iter_dictionary_lines(path, language))
    if len(skipped) > _MAX_INVALID_SHARE * (len(skipped) + len(lexicon.words)):
        line, reason = skipped[0]
        raise DataError(
            f"{path}:{line}: {reason}. {len(skipped):,} lines are invalid and only "
            f"{len(lexicon.words):,} entries are valid; expected word and IPA columns"
        )
    if not lexicon.words:
        raise DataError(f"{path}: there are no words with pronunciations in it")
    return lexicon, skipped


def _segment_lines(lines: Iterable[_LexiconLine]) -> tuple[Lexicon, list[tuple[int, str]]]:
    lexicon, skipped = Lexicon([], [], []), []
    known_segments: set[str] = set()
    for number, word, variants, frequency in lines:
        reason, size = _EXPECTED_FORMAT_MESSAGE, len(lexicon.words)
        for raw_ipa in variants if word else ():
            try:
                ipa = _standardise_ipa(word, raw_ipa, known_segments)
            except UnreadableWordError as error:
                reason = str(error)
                continue
            if ipa and ipa not in lexicon.ipa[size:]:
                lexicon.words.append(word)
                lexicon.ipa.append(ipa)
                lexicon.frequencies.append(frequency)
        if len(lexicon.words) == size:
            skipped.append((number, reason))
    return lexicon, skipped


def _standardise_ipa(word: str, ipa: str, known_segments: set[str]) -> str:
    """`known_segments` accumulates valid segments, so that most lines skip segmentation."""
    if max(len(word), len(ipa) // 4) > limits.MAX_WORD_CHARACTERS:
        limit = limits.MAX_WORD_CHARACTERS
        raise UnreadableWordError(f"the word is over the limit of {limit} characters")
    if known_segments.issuperset(ipa.split(" ")):
        return ipa
    if ipa in _NON_SPEECH_LABELS and not word.isalpha():
        raise UnreadableWordError(f"'{ipa}' is not speech")
    segments = segment(ipa)
    known_segments.update(symbol for symbol in segments if segment(symbol) == [symbol])
    return " ".join(segments)


def _iter_native_lines(path: Path) -> Iterator[_LexiconLine]:
    """Stream curate's native format; a million `Entry` objects would take a gigabyte."""
    is_text = strip_compression_suffix(path).suffix in (".tsv", ".txt", "") and not path.is_dir()
    lines = stream_lines(path)
    if not is_text or next(lines, "") != _NATIVE_HEADER:
        raise _NotNativeFormatError
    for number, line in enumerate(lines, 2):
        row = _NATIVE_ROW.fullmatch(line)
        try:
            frequency = float(row[3] or 0) if row else math.nan
        except ValueError:
            raise _NotNativeFormatError from None
        if not (row and math.isfinite(frequency)):
            raise _NotNativeFormatError
        yield _LexiconLine(number, row[1], (row[2],), frequency)


def _iter_dictionary_lines(path: Path, language: str) -> Iterator[_LexiconLine]:
    from curate.formats.dictionaries import is_word_table, read_dictionary
    from curate.formats.dictionaries.entries import parse_pronunciation_variants
    from curate.formats.dictionaries.word_table import read_word_table

    if is_word_table(path):
        table = read_word_table(path, language=language, second_column="ipa")
        rows = zip(
            table.get_line_numbers(),
            table.get_column("word"),
            table.get_column("ipa"),
            table.parse_frequencies(),
            strict=True,
        )
        for number, word, ipa, frequency in rows:
            yield _LexiconLine(number, word, parse_pronunciation_variants(ipa), frequency or 0.0)
        return
    # A general dictionary may omit pronunciations, and repeats them for each part of speech.
    seen = set()
    for entry in read_dictionary(path, language).entries:
        key = entry.headword, entry.pronunciations
        if entry.pronunciations and key not in seen:
            seen.add(key)
            yield _LexiconLine(
                entry.line, entry.headword, entry.pronunciations, entry.frequency or 0.0
            )
