"""Estimate the probability that a word is a loan.

The features are the cost of its best derivation and its scores under two phonotactic models: one
of the recipient's unlabelled vocabulary, and one of loans generated from common donor words.
"""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ragged
from curate.core.logistic import compute_sigmoid
from curate.phonology.sound_change.ngram import NGram

# The prior probability of a loan is 0.25.
_PRIOR_LOG_ODDS = np.log(0.25 / 0.75)
# Dirichlet smoothing, in pseudo-counts. It is high because generated loans are few and similar.
_SMOOTHING = 30.0
_EM_ITERATION_COUNT = 3
# Costs are clipped to this value, including the infinite cost of a word with no derivation.
_MAX_COST = 50.0


class _WeightPrior(NamedTuple):
    """The Gaussian prior and the lower bound of a feature's weight."""

    mean: float
    deviation: float
    lower_bound: float


_PRIOR_BY_FEATURE = {
    "negative derivation cost": _WeightPrior(0.3, 0.3, 0.05),
    "loan to native log-likelihood ratio": _WeightPrior(0.3, 0.3, 0.0),
    "negative native log-likelihood": _WeightPrior(0.1, 0.3, 0.0),
    "length": _WeightPrior(0.0, 1.0, -np.inf),
    "intercept": _WeightPrior(0.0, 10.0, -np.inf),
}
_PRIOR_MEANS, _PRIOR_DEVIATIONS, _LOWER_BOUNDS = np.array(list(_PRIOR_BY_FEATURE.values())).T


class LoanClassifier(NamedTuple):
    """Two segment trigram tables, and the feature weights. Field names are archive keys."""

    native: Floats
    borrowed: Floats
    weights: Floats

    def predict_probabilities(self, words: Ragged, costs: Floats) -> Floats:
        """Return P(loan) for each of `words`, given the `costs` of their best derivations."""
        log_odds = (
            np.einsum("ij,j", self._compute_features(words, costs), self.weights) + _PRIOR_LOG_ODDS
        )
        probability: Floats = np.where(np.isfinite(costs), compute_sigmoid(log_odds), 0.0)
        return probability

    def fit_weights(
        self, loans: Ragged, loan_costs: Floats, unlabelled: Ragged, unlabelled_costs: Floats
    ) -> "LoanClassifier":
        """Return a copy with weights fitted to `loans` and `unlabelled`, with balanced classes."""
        from curate.training.ot.learn.logistic_regression import (
            fit_logistic,  # scipy.optimize is slow to import
        )

        features = np.vstack(
            [
                self._compute_features(loans, loan_costs),
                self._compute_features(unlabelled, unlabelled_costs),
            ]
        )
        counts = np.array([len(loan_costs), len(unlabelled_costs)])
        is_loan, sample_weights = (
            np.repeat([1.0, 0.0], counts),
            np.repeat(counts.mean() / counts, counts),
        )
        weights = fit_logistic(
            features,
            is_loan,
            _PRIOR_MEANS,
            _PRIOR_DEVIATIONS,
            sample_weights=sample_weights,
            lower_bounds=_LOWER_BOUNDS,
        )
        return self._replace(weights=weights)

    def _compute_features(self, words: Ragged, costs: Floats) -> Floats:
        """Return a matrix with a row per word and a column per key of `_PRIOR_BY_FEATURE`."""
        native = NGram(self.native).score_words(words)
        borrowed = NGram(self.borrowed).score_words(words)
        features = [-np.minimum(costs, _MAX_COST), borrowed - native, -native, words.lengths]
        return np.column_stack([*features, np.ones(len(costs))])


def fit_phonotactic_models(
    vocabulary: Ragged, generated_loans: Ragged, segment_count: int
) -> LoanClassifier:
    """Fit both trigram models, and return a classifier with the prior mean weights.

    EM down-weights the words of `vocabulary` that resemble `generated_loans` in the native model.
    """

    def fit_trigrams(words: Ragged, weights: Floats | None = None) -> NGram:
        return NGram.fit(words, segment_count, order=3, smoothing=_SMOOTHING, weights=weights)

    borrowed, native = fit_trigrams(generated_loans), fit_trigrams(vocabulary)
    loan_scores = borrowed.score_words(vocabulary) + _PRIOR_LOG_ODDS
    for _ in range(_EM_ITERATION_COUNT):
        native = fit_trigrams(
            vocabulary, compute_sigmoid(native.score_words(vocabulary) - loan_scores)
        )
    return LoanClassifier(native.table, borrowed.table, _PRIOR_MEANS)
