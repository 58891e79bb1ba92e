"""Detect words left untranslated. They match their donor exactly, but are not loans."""

import numpy as np
import pandas as pd

from curate.borrowing.mine.counts import TOKEN_COUNT_COLUMN
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.core.arrays import Bools, Ints

REASON = "untranslated: a word of the donor language, quoted or left as it was"
_MIN_LOAN_TOKEN_COUNT = 5
# If more than this share of established loans retain the donor's spelling, as in Kazakh, an
# identical spelling is weak evidence.
_SPELLING_RETENTION_THRESHOLD = 0.25
# The minimum ratio of a word's token count in the recipient to its token count in the donor.
_MIN_COUNT_RATIO, _MIN_COUNT_RATIO_WITH_RETENTION = 0.3, 0.03


def find_identical_spellings(headword_index: HeadwordIndex, pairs: pd.DataFrame) -> Ints:
    """Return for each pair the ID of the word in the donor's text with the loan's key, or -1."""
    words = headword_index.evidence.words[headword_index.donor]
    id_by_key = {
        words.keys[word]: word
        for word in np.flatnonzero(words.counts[:, TOKEN_COUNT_COLUMN]).tolist()
    }
    keys = headword_index.get_keys(headword_index.recipient, pairs["recipient_word"].to_numpy(int))
    return np.array([id_by_key.get(key, -1) for key in keys], int)


def detect_untranslated_words(
    headword_index: HeadwordIndex, pairs: pd.DataFrame, is_confident: Bools
) -> Bools:
    """Return a mask of the `pairs` whose recipient word is an untranslated donor word.

    A word with an identical spelling in the donor's text that is not a known recipient lemma is a
    loan only if it recurs, and is the usual translation of the donor's word.
    """
    loans = pairs["recipient_word"].to_numpy(int)
    identical_ids = pairs["twin"].to_numpy(int)
    recipient_headwords, donor_headwords = (
        headword_index.headwords[headword_index.recipient],
        headword_index.headwords[headword_index.donor],
    )
    is_copy, is_lemma, token_counts = (
        identical_ids >= 0,
        recipient_headwords.is_lemma[loans],
        recipient_headwords.counts[loans, TOKEN_COUNT_COLUMN],
    )
    count_ratio = token_counts / np.maximum(
        1,
        headword_index.evidence.words[headword_index.donor].counts[
            identical_ids, TOKEN_COUNT_COLUMN
        ],
    )
    has_multiple_forms = np.bincount(recipient_headwords.headword_ids)[loans] > 1
    is_established_copy = is_copy[
        is_confident & (is_lemma if is_lemma.any() else has_multiple_forms)
    ]
    is_foreign_to_donor = (
        donor_headwords.is_lemma.any()
        & ~donor_headwords.is_lemma[donor_headwords.headword_ids[identical_ids]]
    )
    if is_established_copy.sum() > _SPELLING_RETENTION_THRESHOLD * len(is_established_copy):
        is_unestablished = (count_ratio < _MIN_COUNT_RATIO_WITH_RETENTION) | (
            is_foreign_to_donor & ~has_multiple_forms
        )
        return np.asarray(is_copy & is_unestablished & ~is_lemma & (token_counts > 0))
    is_unestablished = ~is_lemma & (
        (token_counts < _MIN_LOAN_TOKEN_COUNT) | (count_ratio < _MIN_COUNT_RATIO)
    )
    # If it is not a donor lemma, the donor's text may be quoting the recipient or a username.
    return np.asarray(is_copy & (is_unestablished | is_foreign_to_donor) & (token_counts > 0))
