"""Transcription by longest match in a grapheme table, with kanji support for Japanese."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from curate.errors import UnreadableWordError, format_character
from curate.phonology.features import is_vowel
from curate.phonology.languages import Language
from curate.phonology.segments import segment
from curate.pronunciation.transcriber import Transcriber, TranscriptionResult, transcribe_each

_HIRAGANA_TO_KATAKANA = {code: code + 0x60 for code in [*range(0x3041, 0x3097), 0x309D, 0x309E]}
_KANJI = re.compile("[\u3400-\u9fff\uf900-\ufaff々〆]")


def build_transcriber(language: Language) -> Transcriber:
    to_segments = _build_segmenter(language)
    return lambda words: transcribe_each(
        words, lambda word: [to_segments(language.lower(word))], "table"
    )


def build_kana_transcriber(language: Language) -> Transcriber:
    """Kana by the table. pykakasi misreads the digraphs of loanwords, so it only reads kanji."""
    to_segments = _build_segmenter(language)

    def from_kana(word: str) -> list[list[str]]:
        return [to_segments(word.translate(_HIRAGANA_TO_KATAKANA))]

    def from_kanji(word: str) -> list[list[str]]:
        parts = _load_kakasi().convert(word)
        if "".join(part["orig"] for part in parts) != word or not all(p["kana"] for p in parts):
            raise UnreadableWordError(f"no reading for the kanji: {word}")
        return from_kana("".join(part["kana"] for part in parts))

    def transcribe(words: Sequence[str]) -> list[TranscriptionResult]:
        kanji_words = [word for word in words if _KANJI.search(word)]
        readings = dict(
            zip(kanji_words, transcribe_each(kanji_words, from_kanji, "pykakasi"), strict=True)
        )
        kana_readings = iter(
            transcribe_each((w for w in words if w not in readings), from_kana, "kana")
        )
        return [readings[word] if word in readings else next(kana_readings) for word in words]

    return transcribe


def _build_segmenter(language: Language) -> Callable[[str], list[str]]:
    segments_by_grapheme = {letters: segment(ipa) for letters, ipa in language.table.items()}
    longest_first = sorted(
        (key for key in segments_by_grapheme if len(key) > 1), key=len, reverse=True
    )
    grapheme_pattern = re.compile("|".join([*map(re.escape, longest_first), "."]))

    def to_segments(word: str) -> list[str]:
        segments: list[str] = []
        for grapheme in reversed(grapheme_pattern.findall(word)):
            if grapheme == language.geminate and segments and not is_vowel(segments[0]):
                segments.insert(0, segments[0])
            elif grapheme in segments_by_grapheme:
                segments[:0] = segments_by_grapheme[grapheme]
            else:
                raise UnreadableWordError(
                    f"unreadable letter: {format_character(grapheme)} in {word}"
                )
        return segments

    return to_segments


@cache
def _load_kakasi() -> Any:
    import pykakasi

    return pykakasi.kakasi()
