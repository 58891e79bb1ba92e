"""Normalisation of a donor word's letters for network input."""

import re
import unicodedata
from collections.abc import Container, Mapping
from itertools import groupby

from curate.phonology.segments import BOUNDARY
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.sources.cmu import to_headword
from curate.training.pronunciations import parse_transcription
from curate.transducer.encoding.inputs import UNKNOWN_SPELLING

_NON_LETTERS = re.compile(r"[\s\-‐‑–—.,;:!?/\"“”«»()\[\]=#<>]+")


def extract_donor_letters(
    word: str, ipa: str, pronouncer: Pronouncer, known_letters: Container[str] | None
) -> str:
    """Return `word` in lower case, with `#` at the word boundaries of `ipa`.

    Accents are separate symbols. Letters not in `known_letters` lose their accents, unless
    `known_letters` is None.
    """
    language = pronouncer.language
    is_single_ascii_word = word.isascii() and word.isalpha() and BOUNDARY not in ipa
    if is_single_ascii_word and word.lower() not in language.abbreviations:
        return word.lower()
    if transcription := parse_transcription(word):
        word = transcription.spelling
    parts = list(
        filter(None, (_NON_LETTERS.sub("", part) for part in pronouncer.split_words(word)))
    )
    parts = _substitute_letter_names(
        _expand_initialisms(parts, ipa.count(BOUNDARY) + 1), language.letter_names
    )
    letters = unicodedata.normalize("NFD", BOUNDARY.join(map(language.to_key, parts)))
    if known_letters is not None and not letters.isascii():
        letters = "".join(
            letter if letter in known_letters else to_headword(letter) for letter in letters
        )
    return letters.strip(BOUNDARY) or UNKNOWN_SPELLING


def _expand_initialisms(parts: list[str], word_count: int) -> list[str]:
    """Split initialisms in `parts` into letters until there are `word_count` parts."""
    is_all_letters = sum(map(len, parts)) == word_count
    words: list[str] = []
    missing_count = word_count - len(parts)
    for part in parts:
        if 0 < len(part) - 1 <= missing_count and (part.isupper() or is_all_letters):
            words += part
            missing_count -= len(part) - 1
        else:
            words.append(part)
    return words


def _substitute_letter_names(parts: list[str], names: Mapping[str, str]) -> list[str]:
    """Replace consecutive single letters by their `names`. An isolated one may be a word ("A")."""
    words: list[str] = []
    for is_letter, group in groupby(parts, key=lambda part: len(part) == 1):
        run = list(group)
        words += [names.get(part, part) for part in run] if is_letter and len(run) > 1 else run
    return words
