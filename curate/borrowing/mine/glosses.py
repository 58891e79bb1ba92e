"""Select the pivot word and the gloss of each mined pair."""

import numpy as np
import pandas as pd

from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.core.arrays import Ints
from curate.formats.dictionaries import extract_equivalents

# The weight multiplier for a translation that the loan shares with its donor.
_SHARED_TRANSLATION_WEIGHT = 5
_MAX_EQUIVALENT_COUNT = 3


def select_pivot_words(headword_index: HeadwordIndex, pairs: pd.DataFrame) -> Ints:
    """Return for each pair the ID of the pivot word that best translates both sides, or -1."""
    if not headword_index.pivot or not headword_index.evidence.words[headword_index.pivot].keys:
        return np.full(len(pairs), -1)
    loan_weights = headword_index.get_translation_weights(
        (headword_index.recipient, headword_index.pivot)
    )[pairs["recipient_word"].to_numpy(int)]
    donor_weights = headword_index.get_translation_weights(
        (headword_index.donor, headword_index.pivot)
    )[pairs["donor_word"].to_numpy(int)]
    combined_weights = (
        loan_weights + (_SHARED_TRANSLATION_WEIGHT - 1) * loan_weights.multiply(donor_weights > 0)
    ).tocsr()
    combined_weights.eliminate_zeros()
    return np.where(np.diff(combined_weights.indptr) > 0, combined_weights.argmax(axis=1), -1)


def select_glosses(headword_index: HeadwordIndex, pairs: pd.DataFrame) -> list[str]:
    """Return for each pair the best matching recipient dictionary sense, or else the pivot word."""
    code, column = (
        (headword_index.pivot, "pivot_word")
        if headword_index.pivot
        else (headword_index.donor, "donor_word")
    )
    meanings = headword_index.get_spellings(code, pairs[column].to_numpy(int))
    pair_glosses = []
    for word, meaning in zip(pairs["recipient_word"].tolist(), meanings, strict=True):
        senses = [
            sense
            for entry in headword_index.get_entries(headword_index.recipient, word)
            for sense in entry.glosses
        ]
        matching_senses = (sense for sense in senses if meaning.lower() in sense.lower())
        equivalents = extract_equivalents(next(matching_senses, senses[0] if senses else ""))[
            :_MAX_EQUIVALENT_COUNT
        ]
        pair_glosses.append(", ".join(equivalents) or (meaning if headword_index.pivot else ""))
    return pair_glosses
