"""English from the CMU Pronouncing Dictionary."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import count, repeat

from curate.core.package_data import get_package_directory
from curate.phonology.features import describe_segment
from curate.phonology.languages import Language
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.pronunciation.transcriber import Transcriber, TranscriptionResult, build_failure

# The `*_ipa_source` value of a pronunciation predicted from spelling.
PREDICTED_SOURCE = "predicted"

_CONSONANTS = {
    **{letter: letter.lower() for letter in "BDFKLMNPSTVWZ"},
    **{"CH": "t͡ʃ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "d͡ʒ", "NG": "ŋ"},
    **{"R": "ɹ", "SH": "ʃ", "TH": "θ", "Y": "j", "ZH": "ʒ"},
}
_VOWELS = {
    **{"AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔː", "EH": "ɛ", "ER": "ɜ ɹ", "IH": "ɪ", "IY": "iː"},
    **{"UH": "ʊ", "UW": "uː", "AW": "a ʊ̯", "AY": "a ɪ̯", "EY": "e ɪ̯", "OW": "o ʊ̯", "OY": "ɔ ɪ̯"},
}
ARPABET = {
    **_CONSONANTS,
    **{
        f"{vowel}{level}": mark + ipa
        for vowel, ipa in _VOWELS.items()
        for level, mark in enumerate(("", "ˈ", "ˌ"))
    },
    **{"AH0": "ə", "ER0": "ə ɹ"},
}
_LETTER_REPLACEMENTS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d"}
)
# Building the index costs about as much as this many linear searches of the text.
_MAX_LINEAR_SEARCHES = 30
_search_counter = count()
# A plural such as URLs, a run of capitals, a word, or digits and signs.
_MIXED_CASE_PART = (
    r"\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?![\p{Ll}\p{M}])(?:'\p{L}+)?|'?\p{L}[\p{Ll}\p{M}']*|[^\p{L}]+"
)
# Words that have at most an initial capital, and so no parts.
_UNSPLIT_TEXT = re.compile(r"(?:[A-Z]?[a-z]+(?: |$))+")
_HYPHENATED = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)+")


def build_transcriber(language: Language) -> Transcriber:
    return lambda words: [_transcribe_word(word, language) for word in words]


def split_text(
    text: str, split_default: Callable[[str], list[str]], language: Language
) -> list[str]:
    """Split `text` into words, also within getUserName or MP3, but not a headword like iPhone."""
    if (
        not language.mixed_case
        or _UNSPLIT_TEXT.fullmatch(text)
        or (text.isalpha() and text.islower())
    ):
        return split_default(text)
    words: list[str] = []
    for token in text.split():
        compound = _HYPHENATED.fullmatch(token.strip(".,;:!?"))
        if compound and _has_distinct_pronunciation(compound[0]):
            words.append(compound[0])
            continue
        for word in split_default(token):
            is_headword = _get_arpabet(to_headword(word).strip("'"))
            words += [word] if is_headword else _split_mixed_case(word)
    if " " in text and text.isupper():
        # In an all-capitals phrase, a word such as ON is not an initialism.
        return [word.lower() if _is_short_word(word) else word for word in words]
    return words


def _split_mixed_case(word: str) -> list[str]:
    import regex

    return regex.findall(_MIXED_CASE_PART, word)


def _has_distinct_pronunciation(compound: str) -> bool:
    """Whether CMUdict pronounces `compound` unlike its parts: true of Wi-Fi, not of ice-cream."""
    compound_arpabet = _get_arpabet(to_headword(compound))
    parts_arpabet = " ".join(_get_arpabet(part) for part in to_headword(compound).split("-"))
    return bool(compound_arpabet) and re.sub(r"\d", "", compound_arpabet) != re.sub(
        r"\d", "", parts_arpabet
    )


def _is_short_word(word: str) -> bool:
    key = to_headword(word)
    return len(key) == 2 and bool(_get_arpabet(key)) and not _get_arpabet(_format_dotted(key))


def _format_dotted(key: str) -> str:
    return ".".join(key) + "."


def to_headword(word: str) -> str:
    """Return `word` as a CMUdict key: in lower case and without accents."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.lower().translate(_LETTER_REPLACEMENTS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def load_arpabet_index() -> dict[str, str]:
    """ARPAbet by headword. Further pronunciations are under `word(2)`, `word(3)`, …."""
    return dict(map(str.split, _load_text().strip().split("\n"), repeat(" "), repeat(1)))


def list_ipa_entries() -> list[tuple[str, str]]:
    return [
        (key.partition("(")[0], to_ipa(arpabet)) for key, arpabet in load_arpabet_index().items()
    ]


def _transcribe_word(word: str, language: Language) -> TranscriptionResult:
    key = to_headword(word)
    variants = _get_variants(key) or _get_variants(key.strip("'"))
    if len(word) > 1 and word[1:].islower():
        return _build_result(word, variants)
    if len(word) == 1 and word.isupper():
        variants = _get_variants(f"{key}.") or variants
    if not variants and _is_initialism(word):
        variants = [_transcribe_letter_names(key)]
    elif language.mixed_case and re.fullmatch("[A-Z]{2}", word):
        variants = _insert_letter_boundaries([_transcribe_letter_names(key), *variants], key)
    elif language.mixed_case and re.fullmatch("[A-Z]{3,}", word):
        variants = _insert_letter_boundaries(variants, key)
    elif language.mixed_case and not variants and re.fullmatch("[A-Z]{2,}s", word):
        variants = [
            _add_plural_suffix(ipa) for ipa in _transcribe_word(word[:-1], language).variants
        ]
    return _build_result(word, variants)


def _build_result(word: str, variants: list[str]) -> TranscriptionResult:
    if not variants:
        return build_failure(f"not in CMUdict: {word}")
    return TranscriptionResult(tuple(variants), "cmudict")


def _transcribe_letter_names(key: str) -> str:
    return " # ".join(_load_letter_names()[letter] for letter in key)


def _insert_letter_boundaries(variants: list[str], key: str) -> list[str]:
    """Add word boundaries between letter names (DNA), or a model would read them as one word."""
    separated = _transcribe_letter_names(key)
    replaced = (
        separated
        if strip_ipa_stress_and_boundaries(ipa) == strip_ipa_stress_and_boundaries(separated)
        else ipa
        for ipa in variants
    )
    return list(dict.fromkeys(replaced))


def _add_plural_suffix(ipa: str) -> str:
    last = describe_segment(ipa.split()[-1])
    if last.sibilant:
        return f"{ipa} ɪ z"
    return f"{ipa} z" if last.voiced else f"{ipa} s"


def _is_initialism(word: str) -> bool:
    """Capitals are read as letters, unless they are many and could be said as a word (NASDAQ)."""
    if not re.fullmatch("[A-Z]+", word):
        return False
    return len(word) <= 3 or bool(re.search("^[^AEIOUY]{3}|[^AEIOUY]{3}$|[^AEIOUY]{4}", word))


@cache
def _load_letter_names() -> dict[str, str]:
    matches = re.findall(r"\n([a-z])\. (.*)", _load_text())
    return {letter: to_ipa(arpabet) for letter, arpabet in matches}


def _get_variants(key: str) -> list[str]:
    variants: list[str] = []
    while arpabet := _get_arpabet(f"{key}({len(variants) + 1})" if variants else key):
        variants.append(to_ipa(arpabet))
    return variants


def to_ipa(arpabet: str) -> str:
    return " ".join(map(ARPABET.__getitem__, arpabet.partition("#")[0].split()))


def _get_arpabet(key: str) -> str:
    """Return the ARPAbet of `key`, or "" if CMUdict lacks it."""
    if next(_search_counter) >= _MAX_LINEAR_SEARCHES:
        return load_arpabet_index().get(key, "")
    text = _load_text()
    start = text.find(f"\n{key} ")
    return text[start + len(key) + 2 : text.index("\n", start + 1)] if start >= 0 else ""


@cache
def _load_text() -> str:
    # cmudict.dict() takes a second, so the file is read directly.
    return "\n" + (get_package_directory("cmudict") / "data" / "cmudict.dict").read_text("utf-8")
