"""Well-formedness rules of writing systems, derived from Unicode character names."""

import re
import unicodedata
from functools import cache

_ONSET, _NUCLEUS, _CODA = "[\u1100-\u1112]", "[\u1161-\u1175]", "[\u11a8-\u11c2]"
_SILENT_ONSET, _EPENTHETIC_NUCLEUS = "\u110b", "\u1173"
_VOWEL_SIGN = "VOWEL SIGN"
_JAMO = re.compile("[\u1100-\u11ff]")
# Precomposed syllables, and the compatibility jamo that spelling tables often use.
_COMPOSED_HANGUL = re.compile("[가-힣ㄱ-ㅣ]+")
_MEDIAL_FINAL_FORM = re.compile(r"[ςךםןףץ](?=\w)")
# From Devanagari to Malayalam, a consonant takes one vowel sign. Burmese, for example, allows more.
_INDIC_VOWEL_SIGNS = "".join(
    sign for sign in map(chr, range(0x0900, 0x0D80)) if _VOWEL_SIGN in unicodedata.name(sign, "")
)
_SECOND_VOWEL_SIGN = re.compile(f"(?<=[{_INDIC_VOWEL_SIGNS}])[{_INDIC_VOWEL_SIGNS}]")
_REPAIR_TRIGGER = re.compile(
    f"{_JAMO.pattern}|[ㄱ-ㅣ]|{_MEDIAL_FINAL_FORM.pattern}|{_SECOND_VOWEL_SIGN.pattern}"
)
# (pattern, source slot, target slot). Applied in order, these leave only complete syllables.
_HANGUL_REPAIRS = (
    (f"(?<={_NUCLEUS}){_ONSET}(?!{_NUCLEUS})", "CHOSEONG", "JONGSEONG"),
    (f"(?<!{_NUCLEUS}){_CODA}|(?!\u11bc){_CODA}(?={_NUCLEUS})", "JONGSEONG", "CHOSEONG"),
)


@cache
def get_letter_class(letter: str) -> str:
    """Return the class of `letter` for the script's ordering constraints.

    The class is a jamo's syllable slot, "VOWEL SIGN" (which other marks may follow), or else the
    major Unicode category.
    """
    if _JAMO.match(letter):
        return unicodedata.name(letter).split()[1]
    if _VOWEL_SIGN in unicodedata.name(letter, ""):
        return _VOWEL_SIGN
    return unicodedata.category(letter)[0]


def to_jamo(text: str) -> str:
    """Decompose the Hangul in `text` into onset, vowel and coda jamo."""
    return _COMPOSED_HANGUL.sub(lambda match: unicodedata.normalize("NFKD", match[0]), text)


def repair_script(word: str) -> str:
    """Compose Hangul syllables, and repair word-initial marks and word-medial final forms.

    A vowel sign that follows another is replaced by the independent vowel letter.
    """
    word = unicodedata.normalize("NFC", word)
    if not (_REPAIR_TRIGGER.search(word) or _has_initial_mark(word)):
        return word
    word = unicodedata.normalize("NFC", to_jamo(word))
    if _JAMO.search(word):
        word = _compose_syllables(word)
    word = _SECOND_VOWEL_SIGN.sub(
        lambda match: _get_letter_variant(match[0], _VOWEL_SIGN, "LETTER"), word
    )
    while _has_initial_mark(word):
        independent = _get_letter_variant(word[0], _VOWEL_SIGN, "LETTER")
        word = word[1:] if independent == word[0] else independent + word[1:]
    return _MEDIAL_FINAL_FORM.sub(lambda match: _get_letter_variant(match[0], "FINAL ", ""), word)


def _has_initial_mark(word: str) -> bool:
    return bool(word) and unicodedata.category(word[0]).startswith("M")


def _compose_syllables(word: str) -> str:
    word = unicodedata.normalize("NFD", word)
    for pattern, source_slot, target_slot in _HANGUL_REPAIRS:
        for match in re.finditer(pattern, word):
            replacement = _get_letter_variant(match[0], source_slot, target_slot)
            if re.match(f"{_ONSET}|{_CODA}", replacement):
                word = word[: match.start()] + replacement + word[match.end() :]
    word = re.sub(f"{_ONSET}(?!{_NUCLEUS})", rf"\g<0>{_EPENTHETIC_NUCLEUS}", word)
    word = re.sub(f"(?<!{_NUCLEUS}){_CODA}", rf"{_EPENTHETIC_NUCLEUS}\g<0>", word)
    word = re.sub(f"(?<!{_ONSET}){_NUCLEUS}", rf"{_SILENT_ONSET}\g<0>", word)
    return unicodedata.normalize("NFC", word)


@cache
def _get_letter_variant(letter: str, part: str, replacement: str) -> str:
    """Replace `part` in the Unicode name of `letter`; return `letter` if no such name exists."""
    try:
        return unicodedata.lookup(unicodedata.name(letter, "").replace(part, replacement))
    except KeyError:
        return letter
