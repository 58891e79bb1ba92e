"""Known origins, and the origins of the model that each one permits."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.borrowing.origin.features import FIRST_DONOR, UNLISTED
from curate.core.arrays import Bools
from curate.formats.dictionaries import Entry
from curate.phonology.languages.names import find_language_code

LOAN, NATIVE = "loan", "native"
# The values of the column `origin_source`.
FROM_LABEL, FROM_DICTIONARY, FROM_MODEL = "label", "dictionary", "model"
# Fewer labels than this say too little about a class to learn it.
MIN_LABEL_COUNT = 5
_PROTO_LANGUAGE_SUFFIX = "-pro"


class OriginLabel(NamedTuple):
    """`origin` is a donor's code, `LOAN`, `NATIVE`, or "" if unknown.

    `earlier_languages` precede the donor in the route. `rejected_donor` is a language that a
    reviewer ruled out without giving the origin.
    """

    origin: str = ""
    source: str = FROM_MODEL
    etymon: str = ""
    earlier_languages: tuple[str, ...] = ()
    base: str = ""
    rejected_donor: str = ""

    @property
    def donor(self) -> str:
        return "" if self.origin in (LOAN, NATIVE) else self.origin


def read_etymology(entry: Entry, code: str) -> OriginLabel:
    """Return the origin that `entry`, a word of the language `code`, states.

    The chain is followed through inherited stages, so Turkish from Ottoman from Arabic is Arabic.
    """
    is_inherited = False
    for index, etymon in enumerate(entry.etymology):
        language = _resolve_etymon_language(etymon.language)
        is_proto_language = etymon.language.endswith(_PROTO_LANGUAGE_SUFFIX)
        if etymon.descent == "inherited":
            if is_proto_language:
                return OriginLabel(NATIVE, FROM_DICTIONARY)
            is_inherited = True
        elif language == code:
            return OriginLabel(NATIVE, FROM_DICTIONARY, base=etymon.word)
        elif etymon.descent == "borrowed" or (is_inherited and language):
            later = (_resolve_etymon_language(e.language) for e in entry.etymology[index + 1 :])
            earlier = [name for name in dict.fromkeys(later) if name not in ("", code, language)]
            return OriginLabel(language or LOAN, FROM_DICTIONARY, etymon.word, tuple(earlier[::-1]))
    return OriginLabel(NATIVE, FROM_DICTIONARY) if is_inherited else OriginLabel()


def merge_labels(labels: Sequence[OriginLabel]) -> OriginLabel:
    """Return what the labels of one word's homographs agree on."""
    known = [label for label in labels if label.origin]
    origins = {label.origin for label in known}
    if len(origins) > 1:
        return OriginLabel() if NATIVE in origins else OriginLabel(LOAN, known[0].source)
    return known[0] if known else max(labels, key=lambda label: label.rejected_donor)


def list_frequent_donors(labels: Sequence[OriginLabel]) -> list[str]:
    """Return the donor languages that have enough labels to be learned without a dictionary."""
    counts = Counter(label.donor for label in labels if label.donor)
    return [code for code, count in counts.most_common() if count >= MIN_LABEL_COUNT]


def build_allowed_origins(labels: Sequence[OriginLabel], donor_codes: Sequence[str]) -> Bools:
    """Return a (words, origins) mask of the origins that each label permits."""
    columns = {code: FIRST_DONOR + index for index, code in enumerate(donor_codes)}
    origins = np.arange(FIRST_DONOR + len(donor_codes))
    allowed = np.ones((len(labels), len(origins)), bool)
    for row, label in enumerate(labels):
        if label.donor:
            allowed[row] = origins == columns.get(label.donor, UNLISTED)
        elif label.origin:
            allowed[row] = (origins >= UNLISTED) == (label.origin == LOAN)
        elif label.rejected_donor in columns:
            allowed[row, columns[label.rejected_donor]] = False
    return allowed


def _resolve_etymon_language(name: str) -> str:
    return "" if name.endswith(_PROTO_LANGUAGE_SUFFIX) else find_language_code(name)
