"""Mandarin: pypinyin chooses each character's reading, and pinyin-to-ipa transcribes it."""

from collections.abc import Sequence
from functools import cache

from pinyin_to_ipa import pinyin_to_ipa
from pypinyin import Style, lazy_pinyin

from curate.phonology.languages import Language
from curate.pronunciation.sources.rules import ERROR_PREFIX, wrap_converter
from curate.pronunciation.transcriber import Transcriber


def build_transcriber(language: Language) -> Transcriber:
    return wrap_converter(language, _convert_words, "pypinyin")


def _convert_words(words: Sequence[str]) -> list[str]:
    return [_to_ipa(word) for word in words]


def _to_ipa(word: str) -> str:
    syllables = lazy_pinyin(word, Style.TONE3, neutral_tone_with_five=True)
    try:
        return " ".join(map(_transcribe_syllable, syllables))
    except ValueError:
        return f"{ERROR_PREFIX}no reading for a character: {word}"


@cache
def _transcribe_syllable(pinyin: str) -> str:
    return " ".join(pinyin_to_ipa(pinyin)[0])
