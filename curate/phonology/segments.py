"""IPA segmentation. An unrecognised symbol raises an error and is never dropped."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from itertools import chain

from curate.errors import UnreadableWordError, format_character
from curate.phonology import chart
from curate.phonology.features import (
    LENGTH,
    LETTERS,
    TIE,
    decompose,
    describe_segment,
    strip_prosody as strip_prosody,
)

BOUNDARY = "#"
STRESS = "ˈˌ"
# The output groups of each input segment, and the table notation for an empty group.
GROUPS = ("head", "consonant", "vowel")
EMPTY = "_"

_CONFUSABLES = str.maketrans(chart.CONFUSABLES)
_compose = partial(unicodedata.normalize, "NFC")
_LETTER = "[" + "".join(sorted(set(LETTERS) - {LENGTH})) + "]"
_MARK = f"[\u0300-\u0360\u0362-\u036f\u1ab0-\u1aff\u1dc0-\u1dff{chart.MODIFIERS}]"
# A superscript nasal attaches to the following letter, if any. So does an initial ˀ.
_SEGMENT = re.compile(
    rf"(?:^ˀ)?[{chart.PRENASALS}]?{_LETTER}{_MARK}*(?:{TIE}{_LETTER}{_MARK}*)*(?:[{chart.PRENASALS}]$)?"
    rf"|^{LENGTH}$|[{STRESS}{BOUNDARY}]"
)
# These are affricates even without a tie bar; ts and dz only when they are a whole token.
_UNTIED_AFFRICATE = re.compile(r"t(?=[ʃɕ])|d(?=[ʒʑ])|^[ˈˌ]?(?:t(?=sː?$)|d(?=zː?$))")
# A tone as it is written after its syllable: ˧˥, ³⁵, 35, or with glottalisation, as in ˧ˀ˥ and ˧˨ʔ.
# Plain digits stop at 6, because 7 is how ʔ and ħ are typed.
_TONE = f"[{chart.TONE_LETTERS}0-6]"
_GLOTTALISED = r"(?: ?ˀ(?!\S)|ˀ|(?<=[˥-˩])(?:ʔ(?!\S)| ʔ$))"
_WRITTEN_TONE = re.compile(f"((?![ꜛꜜ]){_TONE}(?: ?[ˀ⁻]? ?{_TONE})*{_GLOTTALISED}?)")
# Swedish and Norwegian write ¹ or ² before the syllable, so no tone mark ends the word.
_VOWEL = "".join(letter for letter, entry in LETTERS.items() if entry.vowel and letter != LENGTH)
_ACCENT_BEFORE_VOWEL = re.compile(
    f"(?<![^ /[.ˈ])([¹²])(?!{_TONE})(?!.*{_TONE}[]/ ]*$) ?([^{_VOWEL}]*[{_VOWEL}]{_MARK}*)"
)
_MARK_AFTER_TONE = re.compile(f"({_TONE}+)([ːˑ:\u0300-\u0360]+)")
_TO_SUPERSCRIPT = str.maketrans("0123456ʔ", "⁰¹²³⁴⁵⁶ˀ", " ")
_NOTATION = re.compile(r"^[/\[]|[/\]]$|[.‿]")
PATTERNS = (_SEGMENT, _NOTATION, _WRITTEN_TONE, _ACCENT_BEFORE_VOWEL, _MARK_AFTER_TONE)


def segment(ipa: str) -> list[str]:
    """Split IPA, with or without spaces, into segments: `t͡ʃaⁿda` is `t͡ʃ a ⁿd a`.

    Confusable characters (g, :) are normalised, stress and tone move onto their syllable's vowel,
    and `#` stays between words. Enclosing slashes or brackets and syllable dots are removed.
    """
    segments = _segment_with_tones(ipa) if _WRITTEN_TONE.search(ipa) else _split_tokens(ipa)
    return _move_stress_to_vowels(segments) if "ˈ" in ipa or "ˌ" in ipa else segments


def is_standard_ipa(texts: Iterable[str]) -> bool:
    """Whether `segment` would leave all `texts` unchanged. Each distinct token is parsed once."""
    try:
        return all(segment(token) == [token] for token in set(" ".join(texts).split(" ")))
    except UnreadableWordError:
        return False


def strip_stress_and_boundaries(segments: Iterable[str]) -> list[str]:
    """Return `segments` without stress marks and word boundaries."""
    return [symbol.lstrip(STRESS) for symbol in segments if symbol != BOUNDARY]


def strip_ipa_stress_and_boundaries(ipa: str) -> str:
    """Like `strip_stress_and_boundaries`, for a space-separated string."""
    return " ".join(strip_stress_and_boundaries(ipa.split()))


@cache
def get_quality(symbol: str) -> str:
    """Return `symbol` without tone, stress and length. A lone length mark is unchanged."""
    return strip_prosody(symbol).replace(LENGTH, "").replace("ˑ", "") or LENGTH


def normalise_segments(segments: Iterable[str]) -> list[str]:
    """Normalise segments for cross-language comparison: `k ˈaː˧ l l a` becomes `k a l a`.

    Applies `get_quality` to each segment, drops word boundaries, and collapses repeated segments.
    """
    result, previous = [], ""
    for symbol in map(get_quality, segments):
        if symbol not in (previous, BOUNDARY, LENGTH):
            result.append(previous := symbol)
    return result


def split_long_vowels(segments: Iterable[str]) -> list[str]:
    """Split each long vowel into the vowel and `ː`, as in Blair & Ingram's network input."""
    return list(chain.from_iterable(map(_split_long_vowel, segments)))


@cache
def _split_long_vowel(symbol: str) -> tuple[str, ...]:
    if (
        symbol != BOUNDARY
        and len(symbol) > 1
        and LENGTH in symbol
        and describe_segment(symbol).vowel
    ):
        return symbol.replace(LENGTH, ""), LENGTH
    return (symbol,)


def _split_tokens(ipa: str) -> list[str]:
    return list(chain.from_iterable(map(_split_token, ipa.split())))


def _segment_with_tones(ipa: str) -> list[str]:
    """Segment `ipa`, attaching each tone to the nucleus of the preceding syllable."""
    swapped = _ACCENT_BEFORE_VOWEL.sub(r"\2\1", decompose(ipa))
    *parts, remainder = _WRITTEN_TONE.split(_MARK_AFTER_TONE.sub(r"\2\1", swapped))
    segments: list[str] = []
    for text, tone in zip(parts[::2], parts[1::2], strict=True):
        symbols = _split_tokens(text)
        bearer = _find_tone_bearer(symbols, allow_any_segment=not tone[0].isascii())
        if bearer is None:
            raise UnreadableWordError(f"not IPA: {format_character(tone[0])} in {ipa.strip()}")
        # Given a citation tone and its sandhi form, as in ²¹⁴⁻³⁵, keep the sandhi form.
        symbols[bearer] += tone.rpartition("⁻")[2].translate(_TO_SUPERSCRIPT)
        segments += symbols
    return segments + _split_tokens(remainder)


def _find_tone_bearer(symbols: list[str], *, allow_any_segment: bool) -> int | None:
    """Return the index of the last nucleus, else of the last nasal (or any segment, if allowed)."""
    sounds = {
        k: describe_segment(symbol)
        for k, symbol in enumerate(symbols)
        if symbol not in (BOUNDARY, *STRESS)
    }
    nuclei = [k for k, features in sounds.items() if features.syllabic]
    fallbacks = [k for k, features in sounds.items() if features.nasal or allow_any_segment]
    return max(nuclei or fallbacks, default=None)


@lru_cache(maxsize=1 << 14)
def _split_token(token: str) -> tuple[str, ...]:
    text = _NOTATION.sub("", decompose(token).translate(_CONFUSABLES))
    text = _UNTIED_AFFRICATE.sub(lambda stop: stop[0] + TIE, text)
    symbols = _SEGMENT.findall(text)
    if "".join(symbols) != text:
        unmatched = _SEGMENT.sub("", text)
        raise UnreadableWordError(f"not IPA: {format_character(unmatched[0])} in {token}")
    return tuple(map(_compose, symbols))


def _move_stress_to_vowels(symbols: list[str]) -> list[str]:
    segments, pending_stress = [], ""
    for symbol in symbols:
        if symbol in STRESS:
            pending_stress = symbol
        elif pending_stress and symbol != BOUNDARY and describe_segment(symbol).syllabic:
            segments.append(pending_stress + symbol)
            pending_stress = ""
        else:
            segments.append(symbol)
    if pending_stress:
        raise UnreadableWordError(f"not IPA: no vowel follows {format_character(pending_stress)}")
    return segments
