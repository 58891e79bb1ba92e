"""Splitting a gloss into the terms that are looked up in Concepticon."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MAX_SENSE_COUNT = 3
_NOTE = re.compile(r"\([^()]*\)?|\[[^\[\]]*\]?")
_SYNONYM_SEPARATOR = re.compile("[,/:]| or ")
_DETERMINER = re.compile(r"(?:(?:an?|the|any) )?(?:(?:kind|type|species|sort) of )?", re.IGNORECASE)
_INFINITIVE_MARKER = re.compile("to ", re.IGNORECASE)
_COPULA = re.compile("(?:be|become) ")
_PLURAL_ENDING = re.compile("(?<=[a-z]{3}[^isu])s$")
_OBJECT = re.compile(" (?:something|someone|somebody|oneself)$")
# A gloss that describes a word's form or use instead of translating it.
_METALINGUISTIC_GLOSS = re.compile(
    r"\b(?:form|plural|singular|spelling|synonym|abbreviation|initialism|diminutive) of\b"
    r"|\bused (?:in|to|as)\b|\bgiven name\b|\bsurname\b",
    re.IGNORECASE,
)
_POSTMODIFIER = re.compile(
    r" (?:of|for|with|in|on|at|from|by|to|that|which|who|where|used|made|worn|found)\b.*"
    r"|(?<=\w) \w+ing .*"
)
_GENERIC_HEADS = frozenset(
    ("person", "people", "man", "woman", "member", "one", "thing", "part", "piece", "place", "act")
)


class GlossTerm(NamedTuple):
    """`sense_index` counts from 0. `part_of_speech` is "" unless the wording shows it."""

    text: str
    sense_index: int
    part_of_speech: str


def iter_terms(gloss: str) -> Iterator[GlossTerm]:
    """Yield the synonyms of the first senses of `gloss`, without notes and function words."""
    for index, sense in enumerate(_NOTE.sub("", gloss).split(";")[:_MAX_SENSE_COUNT]):
        if _METALINGUISTIC_GLOSS.search(sense):
            continue
        for synonym in _SYNONYM_SEPARATOR.split(sense):
            text, part_of_speech = " ".join(synonym.split()).strip(".!?"), ""
            if marker := _INFINITIVE_MARKER.match(text):
                text, part_of_speech = _OBJECT.sub("", text[marker.end() :]), "verb"
                if copula := _COPULA.match(text):
                    text, part_of_speech = text[copula.end() :], "adj"
            elif (determiner := _DETERMINER.match(text)) and determiner[0]:
                text, part_of_speech = text[determiner.end() :], "noun"
            if text:
                yield GlossTerm(text, index, part_of_speech)


def list_spellings(text: str, *, strip_plural: bool) -> list[str]:
    """Return `text` as it is, in lower case, and optionally without an English plural ending."""
    singular = _PLURAL_ENDING.sub("", text) if strip_plural else text
    return list(dict.fromkeys((text, text.lower(), singular)))


def get_head_noun(phrase: str) -> str:
    """Return the head of an English noun phrase: `boat` for `wooden boat with outriggers`.

    Returns "" for a head such as `person` or `stem of`, which does not determine the field.
    """
    head = _POSTMODIFIER.sub("", f" {phrase}").rpartition(" ")[2]
    return "" if head in _GENERIC_HEADS or f"{head} of " in phrase else head
