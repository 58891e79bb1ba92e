"""Parsing of hand-written etymology fields, such as `English: bus` or `< Arabic kitāb 'book'`.

An etymon has a language only if the text names one. Remarks are recognised in English.
"""

import re
from functools import cache

from msgspec.structs import replace

from curate.formats.dictionaries.dictionary import EtymologyType, Etymon
from curate.formats.dictionaries.glosses import strip_bracketed_notes, strip_markup
from curate.formats.dictionaries.wiktionary import load_wiktionary_names
from curate.phonology.languages import normalise_code
from curate.phonology.languages.names import load_registered_names

_QUOTED_GLOSS = re.compile(r"""(?<=[\s(])(?:'[^']+'|‘[^’]+’|"[^"]+"|“[^”]+”)(?!\w)""")
_COMPARISON = re.compile(r"(?:^|[\s(,;]+)(?:cf\b|(?:compare|see|cognate|related to|not) ).*", re.I)
_EMPTY_VALUE = re.compile(r"\W*|n/a|NA|(?i:no|none|false|native|unknown|unclear|uncertain)")
_UNCERTAINTY = re.compile(r"\?|\b(?:(?:possibly|probably|perhaps|maybe|likely)\b|prob\.)", re.I)
_INDIRECT_MARKER = re.compile(r"\b(?:ultimately|calqued?(?: of)?|loan translation(?: of)?)\b", re.I)
_INHERITANCE_MARKER = re.compile(r"\binherited\b", re.I)
_LOAN_MARKER = re.compile(
    r"^(?:(?:(?:an? )?(?:loan[ -]?word|loan|borrowing|borrowed(?: word)?)|from)(?:[\s:.]+|$)"
    r"|[<←]\s*)+",
    re.I,
)
_TRUE_VALUE = re.compile(r"yes|y|true|x|1", re.I)
_STEP_SEPARATOR = re.compile(r"\s*[<←]\s*|[,;]?\s+(?:itself\s+)?from\s+")
_INTERMEDIARY = re.compile(r"(?P<earlier>.+?),? \(?(?:via|through) (?P<donor>[^()]+)\)?")
_ANCESTOR_NAME = re.compile(r"proto[- ]\S.*", re.I)
_ABBREVIATION = re.compile(r"[A-Z][a-z]{1,4}\.")
_ALTERNATIVE_LANGUAGE = re.compile(r"(?:or|and|/) ")
_PERIOD_QUALIFIER = re.compile(r"^(?:modern|standard|classical|old|middle|late|medieval) ")
_PARENTHESIS = re.compile(r"\(([^()]*)\)")
# A longer text is a remark.
_MAX_NAME_WORDS, _MAX_ETYMON_WORDS = 4, 3


def parse_etymology(text: str, source: str = "") -> tuple[Etymon, ...]:
    """Return the etyma of an entry, the immediate one first.

    `text` is a field for the etymon or a free-text etymology. `source` is a field for the donor
    language, which may also hold the etymon.
    """
    described = _parse_field(text, is_language_field=False)
    stated = _parse_field(source, is_language_field=True)
    if not stated:
        return tuple(described)
    donor, *earlier = stated
    if not described or donor.word:
        return tuple(stated)
    first, *remaining = described
    if first.language and donor.language and first.language.casefold() != donor.language.casefold():
        if first.word or " " in text.strip():
            return (donor, *earlier, *(replace(etymon, descent="derived") for etymon in described))
        first = replace(first, word=first.language)  # a word that is also a language's name
    # A bare word is "unspecified" only because it has no language.
    is_bare_word = not first.language and not _UNCERTAINTY.search(text)
    if first.descent == "borrowed" or (first.descent == "unspecified" and is_bare_word):
        first = replace(first, descent=donor.descent)
    descent = first.descent if donor.descent == "borrowed" else donor.descent
    if descent == "inherited" and donor.descent == "borrowed" and first.word.startswith("*"):
        # POc is an ancestor. In a registered language, a starred form is an unattested donor.
        descent = "borrowed" if is_language_name(donor.language) else descent
    return (Etymon(donor.language or first.language, first.word, descent), *earlier, *remaining)


def is_language_name(text: str) -> bool:
    """Return whether `text` is the English name of a language or proto-language."""
    name, names = text.casefold(), _load_language_names()
    return (
        name in names
        or _PERIOD_QUALIFIER.sub("", name) in names
        or bool(_ANCESTOR_NAME.fullmatch(name))
    )


@cache
def _load_language_names() -> frozenset[str]:
    wiktionary_names = (name for names in load_wiktionary_names().values() for name in names)
    return frozenset(map(str.casefold, [*load_registered_names().values(), *wiktionary_names]))


def _parse_field(field: str, *, is_language_field: bool) -> list[Etymon]:
    text = " ".join(strip_markup(field).split())
    text = _COMPARISON.sub("", _QUOTED_GLOSS.sub("", text)).strip()
    if _EMPTY_VALUE.fullmatch(text):
        return []
    if is_language_field and _TRUE_VALUE.fullmatch(text):
        return [Etymon("", "")]
    steps = _STEP_SEPARATOR.split(text)
    # "possibly borrowed from X" has a first step that consists of markers.
    if len(steps) > 1 and not _strip_markers(steps[0]):
        steps[:2] = [f"{steps[0]} from {steps[1]}"]
    if match := _INTERMEDIARY.fullmatch(steps[0]):
        steps[:1] = [match["donor"], match["earlier"]]
    first, *earlier = (
        etymon
        for step in steps
        for etymon in _parse_step(step, is_language_field=is_language_field)
    )
    return [first, *(replace(etymon, descent="derived") for etymon in earlier if etymon.language)]


def _strip_qualifiers(text: str) -> str:
    for pattern in (_UNCERTAINTY, _INDIRECT_MARKER, _INHERITANCE_MARKER):
        text = pattern.sub("", text)
    return " ".join(text.split()).strip(" ,")


def _strip_markers(text: str) -> str:
    return _LOAN_MARKER.sub("", _strip_qualifiers(text))


def _parse_step(step: str, *, is_language_field: bool) -> list[Etymon]:
    """Parse one language and word. `Urdu (Persian): aaraam` also gives the earlier language."""
    has_loan_marker = bool(_LOAN_MARKER.match(_strip_qualifiers(step)))
    text = _strip_markers(step)
    language, remainder = _split_language(
        strip_bracketed_notes(text), is_language_field, allows_code=has_loan_marker
    )
    word = re.split("[,;]", _LOAN_MARKER.sub("", remainder.strip(" :,")))[0].strip(' ."“”')
    if len(word.split()) > _MAX_ETYMON_WORDS or re.search("[+=:]", word):
        word = ""
    descent: EtymologyType = "unspecified"
    if (
        _INHERITANCE_MARKER.search(step)
        or _ANCESTOR_NAME.fullmatch(language)
        or (word.startswith("*") and not is_language_name(language))
    ):
        descent = "inherited"
    elif _INDIRECT_MARKER.search(step):
        descent = "derived"
    elif not _UNCERTAINTY.search(step) and (language or (has_loan_marker and not word)):
        descent = "borrowed"
    notes = _PARENTHESIS.findall(text) if language else []
    earlier_names = filter(is_language_name, map(str.strip, notes))
    return [Etymon(language, word, descent), *(Etymon(name, "") for name in earlier_names)]


def _split_language(text: str, is_language_field: bool, *, allows_code: bool) -> tuple[str, str]:
    """Return the language that `text` starts with, or "", and the remaining text."""
    label, colon, remainder = (part.strip() for part in text.partition(":"))
    if colon and (is_language_field or is_language_name(label) or _is_major_code(label)):
        return label, remainder
    words = text.split()
    for word_count in range(min(len(words), _MAX_NAME_WORDS), 0, -1):
        name, remainder = " ".join(words[:word_count]).rstrip(",."), " ".join(words[word_count:])
        if _ANCESTOR_NAME.fullmatch(name) and not all(w[0].isupper() for w in words[1:word_count]):
            continue
        is_capitalised = name[:1].isupper() or _ANCESTOR_NAME.fullmatch(name)
        if (is_language_field or is_capitalised) and is_language_name(name):
            return (text, "") if _ALTERNATIVE_LANGUAGE.match(remainder) else (name, remainder)
    # Codes and abbreviations resemble words, so exactly one word must follow.
    if len(words) == 2 and (
        _ABBREVIATION.fullmatch(words[0])
        or ((allows_code or is_language_field) and _is_major_code(words[0]))
    ):
        return words[0], words[1]
    if not is_language_field:
        return "", text
    is_citation = len(words) > _MAX_NAME_WORDS or bool(re.search(r"\b\d{4}", text))
    return "" if is_citation else text, ""


def _is_major_code(text: str) -> bool:
    """Return whether `text` is the code of a language that has a two-letter code."""
    code = normalise_code(text) if re.fullmatch("[A-Za-z]{2,3}", text) else ""
    return len(code) == 2 and code in load_registered_names()
