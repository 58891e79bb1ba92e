"""The self-training loop that gives each word a probability for each origin.

A first network scores the origins from static features. Its probabilities train classifiers of the
language's own forms and meanings, whose held-out predictions feed the next network.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import logsumexp, softmax

from curate.borrowing.origin.classifier import (
    HashedFeatures,
    SparseClassifier,
    compute_log_shares,
    encode_characters,
    hash_ngrams,
)
from curate.borrowing.origin.features import (
    DERIVED,
    FIRST_DONOR,
    NATIVE,
    UNLISTED,
    OriginProblem,
    build_static_features,
)
from curate.borrowing.origin.label_fitting import fit_score_adjustment
from curate.borrowing.origin.network import ScoringNetwork
from curate.core.arrays import Bools, Floats

_DISALLOWED_SCORE = -50.0
# A labelled word's weight in the classifiers, relative to a word with predicted origins.
_LABEL_WEIGHT = 2.0
_MAX_LOG_RATIO = 5.0
# A classifier that is trained on this many words has its output halved.
_HALF_RELIABILITY_WORD_COUNT = 100
# The weight of the evidence that other languages of the same list borrow a word's meaning.
_CONCEPT_WEIGHT = 0.6
_ETYMON_NGRAM_ORDER = 3
# Word features whose effect on each origin is refitted to labels, besides the donors' matches.
_ADJUSTED_WORD_FEATURES = (
    *("relative_length", "atypicality", "is_phrase", "is_basic", "sense_count"),
    *("base_meaning", "has_base", "is_verb"),
)


class OriginEstimator:
    """The state of self-training for one `problem`.

    `allowed` (words, origins) marks the origins that each word's label permits. After each
    `apply_network`, `probabilities` respect the labels and `predictions` ignore a word's own.
    """

    def __init__(self, problem: OriginProblem, allowed: Bools | None, seed: int) -> None:
        self.problem, self._seed = problem, seed
        shape = problem.size, FIRST_DONOR + len(problem.donors)
        self._allowed = np.ones(shape, bool) if allowed is None else allowed
        self._is_labelled = ~self._allowed.all(axis=1)
        self.is_possible = np.ones(shape, bool)
        self.is_possible[:, DERIVED] = problem.words.bases >= 0
        self.features = build_static_features(problem)
        self.probabilities: Floats = np.zeros(shape)
        self.predictions: Floats = np.zeros(shape)

    def run(self, networks: Sequence[ScoringNetwork]) -> None:
        """Apply each of `networks`, updating the learned features in between."""
        for index, network in enumerate(networks):
            if index:
                self.update_learned_features()
            self.apply_network(network)

    def apply_network(self, network: ScoringNetwork) -> None:
        raw_scores = network.score(self.features)
        if self.problem.concept_log_odds is not None:
            raw_scores[:, UNLISTED:] += _CONCEPT_WEIGHT * self.problem.concept_log_odds[:, None]
        scores = np.where(self.is_possible, raw_scores, _DISALLOWED_SCORE)
        if self._is_labelled.any():
            scores = scores + self._fit_labels(raw_scores, scores)
        self.predictions = softmax(scores, axis=1)
        self.probabilities = softmax(np.where(self._allowed, scores, -np.inf), axis=1)

    def update_learned_features(self) -> None:
        """Train the classifiers on `probabilities`, and add their held-out output to `features`."""
        words, is_representative = self.problem.words, self.problem.is_representative
        weights = np.where(self._is_labelled, _LABEL_WEIGHT, 1.0) * is_representative
        log_shares = compute_log_shares(self.probabilities, is_representative.astype(float))
        reliability = float(weights.sum() / (weights.sum() + _HALF_RELIABILITY_WORD_COUNT))
        loan_log_share = logsumexp(log_shares[UNLISTED:])
        is_loan = np.arange(len(log_shares)) >= UNLISTED
        for name, classifier in (
            ("form", words.form_classifier),
            ("meaning", words.meaning_classifier),
            ("etymon", self._etymon_classifier),
        ):
            log_ratios = reliability * classifier.cross_predict(
                self.probabilities, weights, self._seed
            )
            as_loan = logsumexp(log_ratios[:, UNLISTED:] + log_shares[UNLISTED:], axis=1)
            loan_ratios = as_loan - loan_log_share - log_ratios[:, NATIVE]
            self.features[f"{name}_evidence"] = log_ratios.clip(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)
            self.features[f"{name}_loan_evidence"] = (
                loan_ratios.clip(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)[:, None] * is_loan
            )
        self.features["labelled_share"] = np.array(
            [np.sqrt(self._is_labelled.sum() / max(1, self.problem.size))]
        )

    @cached_property
    def _etymon_classifier(self) -> SparseClassifier:
        """Reads the spelling of each language's matching word, which shows that word's origin."""
        groups = [hash_ngrams(encode_characters([]), 1, 0)]
        for index, donor in enumerate(self.problem.donors):
            if len(donor.table):
                words, log_odds = (donor.table[n].to_numpy() for n in ("word", "match_log_odds"))
                best = np.flatnonzero((np.diff(words, prepend=-1) > 0) & (log_odds > 0))
                keys = encode_characters(donor.table["etymon_key"].array[best].tolist())
                rows, hashes = hash_ngrams(keys, _ETYMON_NGRAM_ORDER, index << 32)
                groups.append(HashedFeatures(words[best][rows], hashes))
        return SparseClassifier.build(groups, self.problem.size)

    def _fit_labels(self, raw_scores: Floats, scores: Floats) -> Floats:
        features = self.features
        log_probabilities = raw_scores - logsumexp(scores, axis=1, keepdims=True)
        shared = [log_probabilities.clip(-8, 0) / 2]
        shared += [values for name, values in features.items() if name.endswith("_evidence")]
        is_loan = np.arange(scores.shape[1]) >= UNLISTED
        shared += [2 * features[name] * is_loan for name in _ADJUSTED_WORD_FEATURES]
        word_features = np.column_stack([np.ones(len(scores)), features["match"][:, FIRST_DONOR:]])
        return fit_score_adjustment(
            scores,
            self._allowed,
            self.problem.is_representative,
            np.stack(
                [*shared, 3.0 * np.broadcast_to(is_loan, scores.shape)], axis=2, dtype=np.float32
            ),
            word_features,
        )
