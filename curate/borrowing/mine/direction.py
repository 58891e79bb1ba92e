"""Detect the direction of borrowing between matched words.

In each language, a trigram classifier separates matched from unmatched words. The language where
it does so better, and where the matched words are a larger share, is the recipient.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from curate.borrowing.matching.vocabulary import Vocabulary
from curate.core.arrays import Bools, Floats, Ints
from curate.phonology.sound_change.ngram import NGram

_FOLD_COUNT, _ORDER, _SMOOTHING = 3, 3, 30.0
_MIN_WORD_COUNT = 40
# The weight of the log share of matched words, relative to the probit of the classifier's AUC.
_SHARE_WEIGHT = 0.15
# Above this, the probit of an AUC is mostly noise.
_MAX_AUC = 0.98
# The pair is reversed if the donor's separability exceeds the recipient's by this margin, and by
# _NOISE_SCALE / sqrt(pair count).
_MIN_SEPARABILITY_MARGIN, _NOISE_SCALE = 0.08, 2.5
# A word is assigned the minority direction if it is this many standard deviations less typical in
# the majority donor, and is unlike the loans in the majority recipient.
_MIN_ATYPICALITY_GAP = 1.5


class _LoanStratum(NamedTuple):
    """How separable a language's matched words are, and each word's log odds of being one."""

    separability: float
    log_odds: Floats


def detect_reverse_borrowings(
    pairs: pd.DataFrame, donor: Vocabulary, recipient: Vocabulary, is_evidence: Bools
) -> Bools:
    """Mark the `pairs` whose word the donor borrowed. `is_evidence` marks confident matches."""
    words, etyma = pairs["word"].to_numpy(int), pairs["etymon"].to_numpy(int)
    # One pair per etymon, and none by sound only, so that both languages are treated alike.
    max_similarity = pairs["form"].where(is_evidence).groupby(etyma).transform("max")
    is_mutual = ((pairs["form"] == max_similarity) & (pairs["strength"] > 0)).to_numpy()
    donor_stratum = _fit_stratum(donor, etyma[is_mutual])
    recipient_stratum = _fit_stratum(recipient, words[is_mutual])
    if not (donor_stratum and recipient_stratum):
        return np.zeros(len(pairs), bool)
    gaps = donor.atypicality[etyma] - recipient.atypicality[words]
    margin = donor_stratum.separability - recipient_stratum.separability
    if margin > max(_MIN_SEPARABILITY_MARGIN, _NOISE_SCALE / np.sqrt(is_mutual.sum())):
        return np.asarray((gaps > -_MIN_ATYPICALITY_GAP) | (donor_stratum.log_odds[etyma] > 0))
    return np.asarray((gaps > _MIN_ATYPICALITY_GAP) & (recipient_stratum.log_odds[words] < 0))


def _fit_stratum(vocabulary: Vocabulary, matched: Ints) -> _LoanStratum | None:
    """Cross-validate the classifier on the words that have a meaning; None if they are too few."""
    is_used = vocabulary.is_readable & ~vocabulary.is_name & vocabulary.has_meaning
    is_matched = np.bincount(matched, minlength=vocabulary.size) > 0
    classes = is_used & is_matched, is_used & ~is_matched
    if min(map(np.count_nonzero, classes)) < _MIN_WORD_COUNT:
        return None
    segments, symbol_count = vocabulary.sounds.segments, len(vocabulary.sounds.symbols)
    folds = np.arange(vocabulary.size) % _FOLD_COUNT
    log_odds = np.zeros(vocabulary.size)
    for fold in range(_FOLD_COUNT):
        rows = np.flatnonzero(folds == fold)
        for members, sign in zip(classes, (1, -1), strict=True):
            training = segments.take(np.flatnonzero(members & (folds != fold)))
            model = NGram.fit(training, symbol_count, order=_ORDER, smoothing=_SMOOTHING)
            log_odds[rows] += sign * model.score_words(segments.take(rows))
    log_odds /= segments.lengths + 1
    unmatched_scores = np.sort(log_odds[classes[1]])
    auc = np.searchsorted(unmatched_scores, log_odds[classes[0]]).mean() / len(unmatched_scores)
    share = classes[0].sum() / is_used.sum()
    return _LoanStratum(
        float(ndtri(np.clip(auc, 0.5, _MAX_AUC)) + _SHARE_WEIGHT * np.log(share)), log_odds
    )
