"""Adjusting the origin scores to labelled words, without inheriting the labels' class balance."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from curate.core.arrays import Bools, Floats, Ints

# Standard deviations of the Gaussian priors on the shared and the per-origin coefficients.
_SHARED_DEVIATION, _ORIGIN_DEVIATION = 0.25, 0.6
_EM_ROUNDS, _MAX_ITERATIONS = 50, 100
_DISALLOWED_SCORE = -1e4
# What each label that confirms or contradicts the scores adds to the strength of the adjustment.
_STRENGTH_PER_CONFIRMATION, _STRENGTH_PER_CONTRADICTION = 0.01, 0.005
_MAX_CONTRADICTION_STRENGTH = 0.35


def fit_score_adjustment(
    scores: Floats,
    allowed: Bools,
    is_representative: Bools,
    shared_features: Floats,
    word_features: Floats,
) -> Floats:
    """Return what to add to `scores` (words, origins) so that they fit the labels.

    `allowed` marks the origins that each word's label permits, which is all of them without a
    label. `shared_features` (words, origins, features) have one coefficient each, and
    `word_features` (words, features) one per origin.
    """
    rows = np.flatnonzero(~allowed.all(axis=1) & is_representative)
    if not len(rows):
        return np.zeros_like(scores)
    base = scores[rows] + _estimate_selection_bias(scores, rows, allowed[rows], is_representative)
    shared, by_word = shared_features[rows].astype(float), word_features[rows].astype(float)
    penalties = np.where(allowed[rows], 0, _DISALLOWED_SCORE)
    shared_count = shared.shape[2]

    def compute_adjustment(parameters: Floats, shared: Floats, by_word: Floats) -> Floats:
        matrix = parameters[shared_count:].reshape(by_word.shape[1], -1)
        adjustment: Floats = _SHARED_DEVIATION * (shared @ parameters[:shared_count])
        return adjustment + _ORIGIN_DEVIATION * (by_word @ matrix)

    def compute_loss(parameters: Floats) -> tuple[float, Floats]:
        logits = base + compute_adjustment(parameters, shared, by_word)
        loss = (logsumexp(logits, axis=1) - logsumexp(logits + penalties, axis=1)).sum()
        residuals = softmax(logits, axis=1) - softmax(logits + penalties, axis=1)
        gradients = (
            _SHARED_DEVIATION * np.einsum("wo,wof->f", residuals, shared),
            _ORIGIN_DEVIATION * (by_word.T @ residuals).ravel(),
        )
        return loss + parameters @ parameters / 2, np.concatenate(gradients) + parameters

    start = np.zeros(shared_count + word_features.shape[1] * scores.shape[1])
    result = minimize(
        compute_loss,
        start,
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _MAX_ITERATIONS, "ftol": 1e-6},
    )
    strength = _compute_strength(scores[rows], allowed[rows])
    return compute_adjustment(strength * result.x, shared_features, word_features)


def _compute_strength(scores: Floats, allowed: Bools) -> float:
    """Return the fraction of the fitted adjustment to apply, given the labelled words' `scores`.

    Reviewers often label only the model's errors. Fitted as a sample, a dozen of those would
    reverse thousands of correct predictions, so only confirmations can give the full strength.
    """
    confirmation_count = int(allowed[np.arange(len(scores)), scores.argmax(axis=1)].sum())
    contradiction_strength = _STRENGTH_PER_CONTRADICTION * (len(scores) - confirmation_count)
    return min(
        1.0,
        _STRENGTH_PER_CONFIRMATION * confirmation_count
        + min(contradiction_strength, _MAX_CONTRADICTION_STRENGTH),
    )


def _estimate_selection_bias(
    scores: Floats, labelled_rows: Ints, allowed: Bools, population: Bools
) -> Floats:
    """Return the log ratio of each origin's share among labelled words to its overall share.

    People label mostly loans, so labels are no sample of the vocabulary. This is the EM estimate of
    label shift (Saerens, Latinne and Decaestecker 2002), computed from the scores alone.
    It is limited to the ratio that the labels in `allowed` show. Words are also selected by their
    features, and the fit would otherwise compensate for the excess on all unlabelled words.
    """
    probabilities = softmax(scores.astype(float), axis=1)
    overall = probabilities[population].mean(axis=0) + 1e-9
    labelled, ratio = probabilities[labelled_rows], np.ones(len(overall))
    for _ in range(_EM_ROUNDS):
        adjusted = labelled * ratio
        totals = (adjusted / adjusted.sum(axis=1, keepdims=True)).sum(axis=0)
        # One pseudo-count keeps an origin that is rare in both populations at a ratio near 1.
        ratio = (totals + 1) / (len(labelled) * overall + 1)
    posteriors = softmax(np.where(allowed, scores[labelled_rows].astype(float), -np.inf), axis=1)
    label_ratio = (posteriors.sum(axis=0) + 1) / (len(labelled) * overall + 1)
    log_ratio: Floats = np.log(ratio.clip(np.minimum(label_ratio, 1), np.maximum(label_ratio, 1)))
    return log_ratio
