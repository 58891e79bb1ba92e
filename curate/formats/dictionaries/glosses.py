"""Parsing of a definition into usage labels, a gloss and a cross-reference.

The patterns assume English definitions. In other languages, only bracketed text is removed.
"""

import re
from typing import Literal, NamedTuple

from curate.core.text_io import unescape_entities

Relation = Literal["", "inflection", "variant", "derivation", "abbreviation", "synonym"]

_INFLECTION = (
    "singular|plural|dual|nominative|accusative|genitive|dative|ablative|locative|instrumental|"
    "vocative|prepositional|partitive|oblique|construct|possessive|possession|definite|indefinite|"
    "masculine|feminine|neuter|indicative|subjunctive|imperative|jussive|conditional|infinitive|"
    "present|past|non-past|future|preterite|aorist|imperfect|pluperfect|gerund|aspect|tense|"
    "comparative|superlative|inflection|inflected|conjugation|(?:first|second|third)-person"
)
_DERIVATION = (
    "diminutive|augmentative|causative|applicative|passive|stative|reciprocal|reflexive|conversive|"
    "frequentative|intensive|participle|verbal noun|agent noun|instance noun|elative|singulative|"
    "collective|endearing|pejorative|(?:fe)?male equivalent|(?:im)?perfective"
)
_VARIANT = (
    "alternative|alternate|obsolete|archaic|dated|(?:non)?standard|dialectal|colloquial|informal|"
    "superseded|rare|uncommon|misspelling|spelling|variant|romanization|hanja|chữ hán|chữ nôm|"
    "nuqtaless|apocopic|contracted|(?:un)?stressed|negative|honorific|polite"
)
_ABBREVIATION = "abbreviation|initialism|acronym|clipping|contraction|ellipsis|short$"
# The first pattern that matches a description determines its relation.
_RELATIONS: dict[Relation, re.Pattern[str]] = {
    "synonym": re.compile(r"\bsynonym\b"),
    "abbreviation": re.compile(rf"\b(?:{_ABBREVIATION})\b"),
    "inflection": re.compile(rf"\b(?:{_INFLECTION})\b(?!.*\bequivalent)"),
    "derivation": re.compile(rf"\b(?:{_DERIVATION})\b"),
    "variant": re.compile(rf"\b(?:{_VARIANT})\b"),
}
# A description must end in a grammatical term: "plural of" does, "plural marriage of" does not.
_DESCRIPTION_END = re.compile(
    rf"\b(?:{_INFLECTION}|{_DERIVATION}|{_ABBREVIATION}|synonym|form|state|degree|case|active|"
    r"(?:mis)?spelling|variant|romanization)$"
)
_CROSS_REFERENCE = re.compile(
    r"(?!(?:an?|the|to) )(?P<description>[\w/, -]{4,90}?) (?:of|(?<=hort )for) "
    r"(?P<target>[^\s(:;,“][^(:;,“]*)(?P<rest>.*)",
    re.I,
)
_LABELS = re.compile(r"\s*\(((?:[^()]|\([^()]*\))*)\)\s*")
_BRACKETED = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\})")
_UNCLOSED_BRACKET = re.compile(r"\s*[(\[].*")
# Wiktionary defines names by their etymology: "a surname from Ukrainian".
_NAME_ORIGIN = re.compile(r"(\b(?:surname|given name)\b.*?),? from [A-Z].*")
_HTML_TAG = re.compile(
    r"</?(?:[abiup]|br|em|strong|span|font|div|su[bp])(?:\s+\w+=[^<>]*| ?/)?>", re.I
)
# Markdown's bold text, and its links, which Dictionaria uses for cross-references.
_MARKDOWN = re.compile(r"\*\*([^*]+)\*\*|\[([^\[\]]+)\]\([^()\s]+\)")
_QUOTED = re.compile("“([^”]*)")
_EQUIVALENT_SEPARATOR = re.compile(r"[,;:،؛]")
_LEADING_WORD = re.compile(r"^(?:to|an?|the) (?=\S)", re.I)
# A longer part of a gloss is an explanation, not a translation.
_MAX_EQUIVALENT_WORDS = 4


class ParsedSense(NamedTuple):
    gloss: str
    labels: tuple[str, ...] = ()
    form_of: str = ""
    relation: Relation = ""


def parse_sense(definition: str) -> ParsedSense:
    """Parse a `definition` such as `(rare) Diminutive of uyoga: small mushroom`."""
    text = " ".join(strip_markup(definition).split())
    labels: list[str] = []
    while (match := _LABELS.match(text)) and match.end() < len(text):
        labels += [label.strip() for label in match[1].split(",")]
        text = text[match.end() :]
    reference = _CROSS_REFERENCE.match(text) if " of " in text or " for " in text else None
    if reference and (relation := _classify_relation(reference["description"].lower())):
        target = reference["target"].strip(" .")
        return ParsedSense(
            _extract_reference_gloss(reference["rest"]), tuple(labels), target, relation
        )
    gloss = clean_gloss(text)
    return ParsedSense(
        _NAME_ORIGIN.sub(r"\1", gloss) if " from " in gloss else gloss, tuple(labels)
    )


def strip_markup(text: str) -> str:
    """Remove the HTML formatting tags and Markdown in `text`, and decode its entities."""
    if "<" in text:
        text = _HTML_TAG.sub(lambda tag: " " if "br" in tag[0].lower()[:3] else "", text)
    if "**" in text or "](" in text:
        text = _MARKDOWN.sub(r"\1\2", text)
    return unescape_entities(text)


def strip_bracketed_notes(text: str) -> str:
    while (stripped := _BRACKETED.sub("", text)) != text:
        text = stripped
    return text.strip()


def clean_gloss(text: str) -> str:
    """Remove bracketed notes, even an unclosed one, and leading or trailing punctuation."""
    if "(" in text or "[" in text or "{" in text:
        return _UNCLOSED_BRACKET.sub("", strip_bracketed_notes(text)).strip(" .,;:")
    return text.strip().strip(" .,;:")


def expand_interlinear_gloss(gloss: str) -> str:
    """Replace the dots and underscores that join the words of `gloss`, as in `go.out`."""
    return re.sub(r"(?<=\w)[._](?=\w)", " ", gloss).replace(" ;", ";")


def extract_equivalents(gloss: str) -> list[str]:
    """Return the translations in `gloss`: *warn* and *forestall* for `to warn, to forestall`."""
    parts = (part.strip(" .") for part in _EQUIVALENT_SEPARATOR.split(gloss))
    words = (_LEADING_WORD.sub("", part) for part in parts)
    return [word for word in words if word and word.count(" ") < _MAX_EQUIVALENT_WORDS]


def _classify_relation(description: str) -> Relation:
    if not _DESCRIPTION_END.search(description):
        return ""
    matches = (name for name, pattern in _RELATIONS.items() if pattern.search(description))
    return next(matches, "")


def _extract_reference_gloss(remainder: str) -> str:
    """Return the gloss after a colon, or else the quoted one, as in `(tsel, “goal”)`."""
    trailing_gloss = clean_gloss(_BRACKETED.sub("", remainder).lstrip(" .,;:"))
    quoted = _QUOTED.search(remainder)
    return trailing_gloss or (clean_gloss(quoted[1]) if quoted else "")
