"""From the origin model's probabilities to each mined pair's kind, score and rejection reason."""

import numpy as np
import pandas as pd
from scipy.special import expit

from curate.borrowing.mine import untranslated
from curate.borrowing.mine.direction import detect_reverse_borrowings
from curate.borrowing.mine.glosses import select_pivot_words
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.borrowing.mine.inheritance import detect_younger_layer
from curate.borrowing.mine.names import detect_names
from curate.borrowing.mine.scoring import ScoredPairs
from curate.borrowing.origin.contacts import get_contacts
from curate.borrowing.origin.features import (
    DERIVED,
    FIRST_DONOR,
    NATIVE,
    UNLISTED,
    compute_basic_match_shares,
    compute_match_probabilities,
)
from curate.core.arrays import Bools

OTHER_DIRECTION = "other direction"
_MIN_OUTPUT_SCORE, _MIN_CONFIDENT_SCORE = 0.1, 0.8
# Two languages are related if this share of the basic words match, or if they share a branch.
_MIN_BASIC_MATCH_SHARE = 0.4


def classify_pairs(headword_index: HeadwordIndex, scored: ScoredPairs) -> pd.DataFrame:
    """Return the pairs worth listing, with `kind`, `score`, `pivot_word` and `rejection_reason`.

    A loan's score is the probability that the word was borrowed from one of its candidates in the
    pair's donor. For another kind, it is the probability that the word is related to its etymon.
    """
    pairs, analysis = scored.pairs, scored.analysis
    words = pairs["word"].to_numpy(int)
    # A derivative of a loan is an entry too, so derivation is not a competing origin here.
    probabilities = analysis.reported_probabilities[words].astype(float) + 1e-12
    probabilities[:, DERIVED] = 0
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    origins = probabilities.argmax(axis=1)
    relatedness = expit(pairs["match_log_odds"].to_numpy(float))
    loan_scores = probabilities[:, FIRST_DONOR] * pairs["listed_probability"].to_numpy(float)
    is_cognate = (origins == NATIVE) & _are_languages_related(scored)
    is_basic = analysis.problem.words.features["is_basic"][words] > 0
    is_younger = detect_younger_layer(
        pairs, is_cognate & (relatedness >= _MIN_CONFIDENT_SCORE), is_basic
    )
    origins[is_younger], loan_scores[is_younger] = FIRST_DONOR, relatedness[is_younger]
    is_cognate &= ~is_younger
    is_related = relatedness >= _MIN_CONFIDENT_SCORE
    is_local = is_related & ~is_cognate & np.isin(origins, [NATIVE, FIRST_DONOR])
    donor, recipient = scored.donors.vocabulary, scored.loans.vocabulary
    is_reversed = detect_reverse_borrowings(
        pairs, donor, recipient, is_local & ~recipient.is_name[words]
    )
    has_reverse_contact = analysis.features["reverse_contact"][0, FIRST_DONOR] > 0
    is_reversed |= (origins == NATIVE) & has_reverse_contact
    is_reversed &= ~is_cognate & (relatedness >= 0.5)
    contacts = get_contacts(analysis.problem.contacts, headword_index.recipient)
    if has_reverse_contact and headword_index.donor not in contacts.donors:
        is_reversed |= ~is_cognate & (loan_scores < 0.5) & np.isin(origins, [NATIVE, FIRST_DONOR])
    pairs = pairs.assign(
        pivot_word=select_pivot_words(headword_index, pairs),
        twin=untranslated.find_identical_spellings(headword_index, pairs),
    )
    pivot_matches = analysis.features["match"][words, -1] * (
        analysis.problem.donors[-1].code == headword_index.pivot
    )
    is_name = detect_names(
        headword_index, pairs, (pivot_matches > 0.5) | (pairs["twin"].to_numpy() >= 0)
    )
    is_other_kind = is_name | is_cognate | is_reversed | ~np.isin(origins, [NATIVE, FIRST_DONOR])
    scores = np.where(is_other_kind, relatedness, loan_scores)
    is_confident = ~is_name & (scores >= _MIN_CONFIDENT_SCORE)
    codes = np.array([""] * FIRST_DONOR + [donor.code for donor in analysis.problem.donors], object)
    reasons = np.select(
        [
            is_name,
            untranslated.detect_untranslated_words(headword_index, pairs, is_confident),
            is_reversed,
            origins > FIRST_DONOR,
        ],
        [
            "",
            untranslated.REASON,
            f"{OTHER_DIRECTION}: it looks like a loan from {headword_index.recipient} into "
            f"{headword_index.donor}",
            "other donor: " + codes[origins],
        ],
        "",
    )
    kinds = np.select(
        [is_name, is_cognate, origins == UNLISTED], ["name", "cognate", "international"], "loan"
    )
    pairs = pairs.assign(
        kind=kinds, score=scores, rejection_reason=reasons, is_related=relatedness >= 0.5
    )
    is_possible_loan = ~is_other_kind & (scores >= _MIN_OUTPUT_SCORE)
    is_included: Bools = is_possible_loan | pairs["is_related"].to_numpy()
    return pairs[is_included].reset_index(drop=True)


def _are_languages_related(scored: ScoredPairs) -> bool:
    problem = scored.analysis.problem
    share = compute_basic_match_shares(problem, compute_match_probabilities(problem))[0]
    codes = problem.donors[0].code, problem.words.vocabulary.language.code
    donor, recipient = (get_contacts(problem.contacts, code) for code in codes)
    return bool(share >= _MIN_BASIC_MATCH_SHARE or recipient.count_shared_levels(donor) > 1)
