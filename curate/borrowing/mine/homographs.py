"""Disambiguate donor homographs by meaning. The matcher selects among them by sound only."""

import pandas as pd
from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from curate.borrowing.matching import romanisation
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.formats.dictionaries import Entry, extract_equivalents
from curate.pronunciation.pronouncer import Pronouncer


def disambiguate_pronunciations(
    headword_index: HeadwordIndex,
    pairs: pd.DataFrame,
    pronunciations: list[str],
    pronouncer: Pronouncer,
) -> list[str]:
    """Return for each pair the pronunciation of a donor homograph that has the pair's meaning.

    The one closest to the pair's item of `pronunciations` is selected. That item is the fallback.
    """
    donors = pairs["donor_word"].to_numpy(int)
    spellings = headword_index.get_spellings(headword_index.donor, donors)
    pivots = pairs["pivot_word"].to_numpy(int)
    translations = (
        headword_index.get_keys(headword_index.pivot, pivots)
        if headword_index.pivot
        else [""] * len(pairs)
    )
    loans = pairs["recipient_word"].tolist()
    matching_entries = []
    for donor, loan, translation in zip(donors.tolist(), loans, translations, strict=True):
        # A dictionary of the donor is glossed in the pivot, or else in the recipient's language.
        meanings = {translation, headword_index.evidence.words[headword_index.recipient].keys[loan]}
        meanings = meanings.union(
            *map(
                _extract_equivalent_set, headword_index.get_entries(headword_index.recipient, loan)
            )
        )
        homographs = headword_index.get_entries(headword_index.donor, donor)
        matching_entries.append(
            [
                _drop_homograph_romanisations(entry)
                for entry in homographs
                if meanings & _extract_equivalent_set(entry)
            ]
        )
    candidates = romanisation.pronounce_romanisations(spellings, matching_entries, pronouncer)
    return [
        _select_closest(ipa, pair_candidates)
        for ipa, pair_candidates in zip(pronunciations, candidates, strict=True)
    ]


def _drop_homograph_romanisations(entry: Entry) -> Entry:
    romanisations = (
        form for form in entry.romanisations if form not in entry.romanisations_of_others
    )
    return replace(entry, romanisations=tuple(romanisations))


def _extract_equivalent_set(entry: Entry) -> set[str]:
    return {word.lower() for gloss in entry.glosses for word in extract_equivalents(gloss)}


def _select_closest(ipa: str, candidates: tuple[str, ...]) -> str:
    return min(
        candidates, key=lambda other: Levenshtein.distance(ipa.split(), other.split()), default=ipa
    )
