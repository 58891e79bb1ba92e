"""Build candidate pairs from dictionary entries: each headword with each of its glosses."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import pandas as pd
import regex

from curate.formats.dictionaries.glosses import strip_bracketed_notes
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.pairs import build_pair_table
from curate.phonology.languages import LanguagePair, normalise_code

_THIRD_LANGUAGE_REASON = "from another language"
_MAX_GLOSS_COUNT = 3


class SenseOrigin(NamedTuple):
    """The source language and word that a dictionary gives for a sense. `word` may be empty."""

    language: str
    word: str


class DictionarySense(NamedTuple):
    """One meaning of some headwords. Origin marks belong to a sense, not to its entry."""

    location: str
    headwords: list[str]
    glosses: list[str]
    origins: list[SenseOrigin]
    kind: str = "loan"


def build_candidate_pairs(senses: Iterable[DictionarySense], pair: LanguagePair) -> Outcome:
    """Return each (gloss, headword) pair, rejecting duplicates and third-language origins.

    Only headwords that match the recipient's `loan_pattern` are used.
    """
    match_loan_pattern = regex.compile(pair.recipient.loan_pattern or ".+").fullmatch
    to_recipient_key = lru_cache(pair.recipient.to_key)
    function_words = set(pair.donor.function_words.split())
    rows: list[tuple[str, str, str, str, str]] = []
    reasons: list[str] = []
    seen: set[tuple[str, str]] = set()
    for sense in senses:
        headwords = list(filter(match_loan_pattern, sense.headwords))
        if not headwords:
            continue
        donor_origins = [
            origin for origin in sense.origins if normalise_code(origin.language) == pair.donor.code
        ]
        third_language = sense.origins[0].language if sense.origins and not donor_origins else ""
        gloss = "; ".join(sense.glosses[:_MAX_GLOSS_COUNT])
        donors = [origin.word for origin in donor_origins] + list(
            map(strip_bracketed_notes, sense.glosses)
        )
        # "to escape" and "the Internet" are also tried without their first word.
        partitions = [donor.partition(" ") for donor in donors]
        donors += [rest for first, _, rest in partitions if first in function_words]
        for donor in dict.fromkeys(filter(None, donors)):
            for headword in headwords:
                rows.append((donor, headword, gloss, sense.kind, sense.location))
                key = donor.lower(), to_recipient_key(headword)
                if third_language:
                    reasons.append(f"{_THIRD_LANGUAGE_REASON}: {third_language}")
                else:
                    reasons.append("duplicate" if key in seen else "")
                    seen.add(key)
    table = pd.DataFrame(rows, columns=["donor", "recipient", "gloss", "kind", "source"], dtype=str)
    table = build_pair_table(table, pair.donor.code, pair.recipient.code)
    return partition_rows(table, reasons, table["source"].tolist())


def reject_third_language_pairs(
    table: pd.DataFrame, senses: Iterable[DictionarySense], pair: LanguagePair
) -> Outcome:
    """Reject the pairs that `senses` trace only to a third language.

    Phonetic similarity cannot decide: ポプリ is as close to English *potpourri* as to its French
    source.
    """

    def build_keys(pairs: pd.DataFrame) -> list[tuple[str, str]]:
        donors = map(pair.donor.to_key, pairs["donor"].tolist())
        return list(
            zip(donors, map(pair.recipient.to_key, pairs["recipient"].tolist()), strict=True)
        )

    recipient_keys = set(map(pair.recipient.to_key, table["recipient"].tolist()))
    relevant = (
        s for s in senses if not recipient_keys.isdisjoint(map(pair.recipient.to_key, s.headwords))
    )
    accepted, rejected = build_candidate_pairs(relevant, pair)
    rejected = rejected[rejected["reason"].str.startswith(_THIRD_LANGUAGE_REASON)]
    reasons = dict(zip(build_keys(rejected), rejected["reason"].tolist(), strict=True))
    reasons |= dict.fromkeys(build_keys(accepted), "")
    return partition_rows(table, [reasons.get(key, "") for key in build_keys(table)])
