"""Arabic script: restore the short vowels that are not written, then read by rule.

Forms are pausal, as words are cited and borrowed: no case ending, and ة is /a/.
"""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from curate.core.cache import get_cache_path, memoize_on_disk
from curate.core.threads import get_thread_count
from curate.errors import UnreadableWordError, format_character
from curate.phonology.features import is_vowel
from curate.phonology.languages import Language
from curate.phonology.languages.language import JOINERS
from curate.pronunciation.transcriber import Transcriber, TranscriptionResult, transcribe_each

_MODEL = "rawi-v2-int8"
# The model was trained on sentences. The frame "in …" elicits a noun, and "he has …" a verb.
NOUN_FRAME, VERB_FRAME = "في", "قد"

_FATHATAN, _FATHA, _SHADDA, _SUKUN, _DAGGER_ALEF = "\u064b", "\u064e", "\u0651", "\u0652", "\u0670"
_SHORT_VOWELS = {_FATHA: "a", "\u064f": "u", "\u0650": "i"}
_TANWIN = {_FATHATAN: "a", "\u064c": "u", "\u064d": "i"}
_LETTER = re.compile(".[\u064b-\u0652\u0670]*")
_WITHOUT_JOINERS = str.maketrans("", "", JOINERS)
_LONG_VOWELS = {"و": "u", "ي": "i"}
_SUN_LETTERS = "تثدذرزسشصضطظلن"
# The article stands after at most two proclitics, and before a stem of at least three letters.
_PROCLITICS, _MAX_PROCLITIC_COUNT, _MIN_STEM_LENGTH = "وفبك", 2, 3
_MAX_LAM_INDEX = 4
_get_version = cache(version)


class ArabicLetter(NamedTuple):
    """`vowel` is the short vowel that `marks` denote, including that of a tanwin."""

    base: str
    marks: str
    vowel: str


def build_transcriber(language: Language, frames: Sequence[str] = (NOUN_FRAME,)) -> Transcriber:
    """Build a transcriber that returns one variant of each word per item of `frames`."""
    cache_file = get_cache_path("arabic-vowels.sqlite", _MODEL, _get_version("text2tashkeel"))

    def transcribe(words: Sequence[str]) -> list[TranscriptionResult]:
        words = [word.translate(_WITHOUT_JOINERS) for word in words]
        framed_words = [
            f"{frame} {word}" for word in words if not _is_vocalised(word) for frame in frames
        ]
        vocalised = memoize_on_disk(
            cache_file, framed_words, _restore_vowels, "Pronouncing Arabic", get_thread_count()
        )

        def get_variants(word: str) -> list[list[str]]:
            return [
                _convert_to_segments(vocalised.get(f"{frame} {word}", word), language.table)
                for frame in frames
            ]

        return transcribe_each(words, get_variants, "text2tashkeel")

    return transcribe


def build_verb_transcriber(language: Language) -> Transcriber:
    return build_transcriber(language, [VERB_FRAME])


def _parse_letters(word: str) -> list[ArabicLetter]:
    return list(map(_parse_letter, _LETTER.findall(word)))


@cache
def _parse_letter(text: str) -> ArabicLetter:
    vowels = (vowel for mark, vowel in (_SHORT_VOWELS | _TANWIN).items() if mark in text[1:])
    return ArabicLetter(text[0], text[1:], next(vowels, ""))


def _is_vocalised(word: str) -> bool:
    """Whether at least half of the letters have marks. The rest are then intentionally unmarked."""
    letters = _parse_letters(word)
    return len([letter for letter in letters if letter.marks]) * 2 >= len(letters)


def _restore_vowels(framed: str) -> str:
    """Return the word of `framed` ("FRAME WORD") fully diacritised. Existing marks are kept."""
    frame, word = framed.split(" ", 1)
    written = _parse_letters(word)
    unvocalised = "".join(letter.base for letter in written)
    sentence = _parse_letters(_load_diacritizer().diacritize(f"{frame} {unvocalised} ."))
    predicted = sentence[len(f"{frame} ") : -len(" .")]
    if len(predicted) != len(written):
        return word
    return "".join(map(_merge_marks, written, predicted))


def _merge_marks(given: ArabicLetter, predicted: ArabicLetter) -> str:
    # The model also restores hamza, which writers often leave off an alef.
    base = predicted.base if given.base == "ا" else given.base
    lacks_vowel = given.marks in ("", _SHADDA)
    return base + given.marks + (predicted.marks if lacks_vowel else "")


def _convert_to_segments(word: str, consonants: Mapping[str, str]) -> list[str]:
    letters = _parse_letters(unicodedata.normalize("NFC", word))
    segments: list[str] = []

    def append_long_vowel(vowel: str) -> None:
        if segments and is_vowel(segments[-1]):
            segments.pop()
        segments.append(f"{vowel}ː")

    for position, letter in enumerate(letters):
        rest = letters[position + 1 :]
        previous = segments[-1] if segments else ""
        if letter.base == "ة":
            return segments if previous and is_vowel(previous) else [*segments, "a"]
        if letter.base == "آ":
            segments += ["ʔ", "aː"]
        elif letter.base == "ا" and not segments:
            is_article = rest and rest[0].base == "ل"
            segments.append(letter.vowel or ("a" if is_article else "i"))
        elif letter.base in "اى":
            if not _is_silent_alef(letters, position):
                append_long_vowel("a")
        elif letter.base == "ل" and _is_assimilated(letters, position):
            continue
        elif letter.base in _LONG_VOWELS and _is_long_vowel(letter, previous, rest):
            append_long_vowel(_LONG_VOWELS[letter.base])
        elif letter.base in consonants:
            if _SHADDA in letter.marks and segments:
                segments.append(consonants[letter.base])
            segments.append(consonants[letter.base])
            if _DAGGER_ALEF in letter.marks:
                segments.append("aː")
            elif (letter.vowel or letter.base == "إ") and (rest or len(segments) == 1):
                segments.append(letter.vowel or "i")
        else:
            character_name = format_character(letter.base)
            raise UnreadableWordError(f"unreadable letter: {character_name} in {word}")
    return segments


def _is_long_vowel(letter: ArabicLetter, previous: str, rest: list[ArabicLetter]) -> bool:
    """Whether و or ي lengthens the vowel before it, and is not the consonant w or j."""
    if not previous or previous.endswith("ː"):
        return False
    if is_vowel(previous) and previous != _LONG_VOWELS[letter.base]:
        return False
    if not rest:
        return is_vowel(previous) or not letter.marks.strip(_SUKUN)
    if _SHADDA in letter.marks or letter.vowel:
        return False
    is_plural_ending = letter.base == "و" and [after.base for after in rest] == ["ا"]
    return is_plural_ending or rest[0].base not in "اىة"


def _is_silent_alef(letters: list[ArabicLetter], position: int) -> bool:
    """The alef of the article after a proclitic, of the plural -ū, and of the ending -an."""
    before, alef, *rest = letters[position - 1], *letters[position:]
    if not rest:
        is_plural_ending = alef.base == "ا" and before.base == "و" and _FATHA not in before.marks
        return is_plural_ending or _FATHATAN in before.marks + alef.marks
    is_article = rest[0].base == "ل" and len(rest) > _MIN_STEM_LENGTH
    after_proclitics = all(letter.base in _PROCLITICS for letter in letters[:position])
    return is_article and after_proclitics and position <= _MAX_PROCLITIC_COUNT


def _is_assimilated(letters: list[ArabicLetter], position: int) -> bool:
    """The l of the article before a doubled sun letter."""
    if not 0 < position < min(_MAX_LAM_INDEX + 1, len(letters) - 1):
        return False
    before, lam, following = letters[position - 1 : position + 2]
    has_vowel = any(mark in lam.marks for mark in _SHORT_VOWELS)
    is_doubled_sun_letter = following.base in _SUN_LETTERS and _SHADDA in following.marks
    return before.base in "ال" and is_doubled_sun_letter and not has_vowel


@cache
def _load_diacritizer() -> Any:
    # onnxruntime reads this as it loads, and would otherwise start its telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # One word is too small for intra-op threads; words are processed in parallel instead.
    os.environ.setdefault("TT_ORT_THREADS", "1")
    from text2tashkeel import Diacritizer

    return Diacritizer(_MODEL)
