"""The origin table, which `detect` writes with a row for each word."""

import re
from collections.abc import Iterable
from typing import NamedTuple

PROBABILITY_COLUMNS = ("loan_probability", "donor_probability", "donor_lang_probability")
ORIGIN_COLUMNS = (
    *("loan_probability", "donor_lang", "donor", "donor_probability", "donor_ipa", "donor_gloss"),
    *("other_donors", "donor_lang_probability", "donor_romanisation", "route", "base"),
    *("origin_source", "other_origins"),
)
_ORIGIN_SEPARATOR = " | "
_RESERVED_CHARACTERS = re.compile("[|/‘’]")
_COMPETING_ORIGIN = re.compile(r"(\S+) ([01]\.\d+)(?: ([^/‘]+?))??(?: /([^/]*)/)?(?: ‘(.*)’)?")


class CompetingOrigin(NamedTuple):
    """An item of `other_origins`. `origin` is a language code, `native`, `derived` or `unlisted`.

    `etymon` is the base of a derived word.
    """

    origin: str
    probability: float
    etymon: str = ""
    ipa: str = ""
    gloss: str = ""


def format_competing_origins(origins: Iterable[CompetingOrigin]) -> str:
    """Return a cell such as `fa 0.21 کتاب /k e t ɒː b/ ‘book’ | native 0.06`."""
    items = []
    for origin, probability, *texts in origins:
        etymon, ipa, gloss = (_RESERVED_CHARACTERS.sub(" ", str(text)).strip() for text in texts)
        parts = origin, f"{probability:.2f}", etymon, ipa and f"/{ipa}/", gloss and f"‘{gloss}’"
        items.append(" ".join(filter(None, parts)))
    return _ORIGIN_SEPARATOR.join(items)


def parse_competing_origins(cell: str) -> list[CompetingOrigin]:
    """Invert `format_competing_origins`. An item that is not in its format is skipped."""
    matches = map(_COMPETING_ORIGIN.fullmatch, cell.split(_ORIGIN_SEPARATOR))
    return [
        CompetingOrigin(match[1], float(match[2]), *match.groups("")[2:])
        for match in matches
        if match
    ]
