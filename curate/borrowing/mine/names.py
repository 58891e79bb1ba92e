"""Detect proper names from dictionaries and from capitalisation."""

import numpy as np
import pandas as pd

from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.core.arrays import Bools, Floats, Ints

_MIN_NAME_CAPITAL_SHARE = 0.7
# The lower threshold for a word that is copied from the pivot or the donor.
_MIN_COPIED_NAME_CAPITAL_SHARE = 0.45
# Above this share of non-initial capitalised tokens, a language capitalises all nouns.
_NOUN_CAPITALISATION_THRESHOLD = 0.22
_MIN_TOKEN_COUNT = 5_000


def detect_names(headword_index: HeadwordIndex, pairs: pd.DataFrame, is_copied: Bools) -> Bools:
    """Return a mask of the `pairs` that are proper names.

    A name is capitalised in every language that has case; *Rais* is capitalised only in Swahili.
    A recipient dictionary entry takes precedence. Without one, a name entry in the donor's
    dictionary also counts. An unlisted word is a name if the recipient always capitalises it.
    """
    words = {
        headword_index.recipient: pairs["recipient_word"].to_numpy(int),
        headword_index.donor: pairs["donor_word"].to_numpy(int),
    }
    if headword_index.pivot:
        words[headword_index.pivot] = pairs["pivot_word"].to_numpy(int)
    shares = pd.DataFrame(
        {code: _compute_capital_shares(headword_index, code, words[code]) for code in words}
    )
    is_name_by_case = (shares.min(axis=1) >= _MIN_NAME_CAPITAL_SHARE) | (
        is_copied & (shares.mean(axis=1) >= _MIN_COPIED_NAME_CAPITAL_SHARE)
    )
    loan_is_name = _look_up_name_flags(
        headword_index, headword_index.recipient, words[headword_index.recipient]
    )
    donor_is_name = _look_up_name_flags(
        headword_index, headword_index.donor, words[headword_index.donor]
    )
    is_name_by_donor = (donor_is_name == 1) & (
        shares[headword_index.recipient].fillna(1) >= _MIN_COPIED_NAME_CAPITAL_SHARE
    )
    is_lemma = headword_index.headwords[headword_index.recipient].is_lemma
    is_unknown = is_lemma.any() & ~is_lemma[words[headword_index.recipient]]
    is_name_by_case |= is_unknown & (shares[headword_index.recipient] == 1)
    is_name = np.where(
        np.isnan(loan_is_name), is_name_by_case | is_name_by_donor, loan_is_name == 1
    )
    for code, word_ids in words.items():
        capitalised_common_words = set(headword_index.evidence.languages[code].capitalised.split())
        is_name &= np.array(
            [
                key not in capitalised_common_words
                for key in headword_index.get_keys(code, word_ids)
            ],
            bool,
        )
    return np.asarray(is_name)


def compute_name_scores(headword_index: HeadwordIndex, code: str, words: Ints) -> Floats:
    """Return 1 for each dictionary name in `words`, and otherwise its capitalised token share."""
    shares = _compute_capital_shares(headword_index, code, words)
    return np.where(_look_up_name_flags(headword_index, code, words) == 1, 1, shares)


def _look_up_name_flags(headword_index: HeadwordIndex, code: str, words: Ints) -> Floats:
    """Return 1 for a word that the dictionaries list only as a name, NaN if unlisted, else 0."""
    is_case_informative = not _has_capitalised_nouns(headword_index, code)
    flags = np.full(len(words), np.nan)
    for row, word in enumerate(words.tolist()):
        if entries := headword_index.get_entries(code, word):
            flags[row] = all(
                entry.is_name or (is_case_informative and entry.headword[:1].isupper())
                for entry in entries
            )
    return flags


def _compute_capital_shares(headword_index: HeadwordIndex, code: str, words: Ints) -> Floats:
    """Return each word's share of non-initial capitals, or NaN if case is uninformative."""
    counts, forms = headword_index.headwords[code].counts, headword_index.evidence.words[code].forms
    shares = np.full(len(words), np.nan)
    for row, word in enumerate(words.tolist()):
        if word < 0:
            continue
        _, lower_case_count, capitalised_count = counts[word]
        if lower_case_count + capitalised_count:
            shares[row] = capitalised_count / (lower_case_count + capitalised_count)
        elif forms[word][:1].isupper():
            shares[row] = (
                _MIN_NAME_CAPITAL_SHARE  # seen only at the start of sentences, or in glosses
            )
        elif forms[word][:1].islower():
            shares[row] = 0
    if _has_capitalised_nouns(headword_index, code):
        shares[shares >= _MIN_COPIED_NAME_CAPITAL_SHARE] = np.nan
    return shares


def _has_capitalised_nouns(headword_index: HeadwordIndex, code: str) -> bool:
    token_count, _, capitalised_count = headword_index.evidence.words[code].counts.sum(axis=0)
    if token_count >= _MIN_TOKEN_COUNT:
        return bool(capitalised_count > _NOUN_CAPITALISATION_THRESHOLD * token_count)
    is_noun_capitalised = [
        entry.headword[:1].isupper()
        for entries in headword_index.evidence.entries[code].values()
        for entry in entries
        if entry.part_of_speech == "noun"
    ]
    return sum(is_noun_capitalised) > _MIN_NAME_CAPITAL_SHARE * len(is_noun_capitalised)
