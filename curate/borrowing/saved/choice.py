"""A conditional logit that chooses an unlisted word's origin and etymon together.

A word's alternatives have shape (origins, slots). Slot 0 is the origin without a known etymon, and
the other slots are the candidate etyma of a donor language.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from curate.borrowing.saved.model import NATIVE, OriginModel
from curate.borrowing.saved.search import CANDIDATE_COUNT
from curate.core.arrays import Floats, Ints

_SLOT_COUNT = CANDIDATE_COUNT + 1
_MAX_FORM, _MIN_BASE_LENGTH = 20.0, 4
# The mean of each weight's Gaussian prior. It decides only where few words are listed.
_PRIOR_WEIGHTS = {
    **{"letters": 1.0, "prefix_base": 0.0, "suffix_base": 0.0},
    **{"is_candidate": -4.0, "form": 0.6, "form_per_letter": 0.0, "familiarity": 0.5},
    **{"meaning": 0.5, "has_meaning": 0.0, "is_name": -2.0, "best_form": 0.0, "best_meaning": 0.0},
}
_PRIOR_PRECISION = 1.0
_CANDIDATE_COLUMNS = ("form", "familiarity", "meaning", "is_name")
_DISALLOWED_SCORE = -100.0


class Alternatives(NamedTuple):
    """`features` has shape (words, origins, slots, features). `etyma` is -1 in unused slots."""

    features: Floats
    etyma: Ints
    variants: Ints
    log_prior: Floats

    def compute_scores(self, weights: Floats) -> Floats:
        """Return the logit of each alternative: shape (words, origins, slots)."""
        is_possible = (self.etyma >= 0) | (np.arange(_SLOT_COUNT) == 0)
        scores = self.features @ weights.astype(np.float32) + self.log_prior[:, None]
        return np.where(is_possible, scores, _DISALLOWED_SCORE)

    def compute_probabilities(self, weights: Floats) -> Floats:
        probabilities: Floats = softmax(self.compute_scores(weights), axis=(1, 2))
        return probabilities

    def compute_contributions(self, weights: Floats) -> dict[str, Floats]:
        """Split each origin's logit into feature groups, each of shape (words, origins)."""
        terms = self.features[:, :, 0] * weights
        origin_biases = slice(len(_PRIOR_WEIGHTS), len(_PRIOR_WEIGHTS) + len(self.log_prior))
        groups = {
            "prior": self.log_prior + terms[..., origin_biases].sum(axis=2),
            "word shape": terms[..., 0],
            "derivation": terms[..., 1:3].sum(axis=2),
        }
        totals = logsumexp(self.compute_scores(weights), axis=2)
        return groups | {"etymon match": totals - sum(groups.values())}


def build_alternatives(
    model: OriginModel,
    keys: list[str],
    letter_scores: Floats,
    candidates: Mapping[int, pd.DataFrame],
    *,
    use_glosses: bool,
) -> Alternatives:
    """`candidates` has the result of `EtymonSearch.find_candidates`, by origin index."""
    origin_count = len(model.origins)
    shape = len(keys), origin_count, _SLOT_COUNT
    etyma, variants = np.full(shape, -1), np.zeros(shape, int)
    columns = {name: np.zeros(shape, np.float32) for name in _PRIOR_WEIGHTS}
    for origin, found in candidates.items():
        table = found if use_glosses else found[found["is_by_sound"]].assign(meaning=0.0)
        table = table.groupby("word").head(CANDIDATE_COUNT)
        cells = table["word"].to_numpy(), origin, table.groupby("word").cumcount().to_numpy() + 1
        etyma[cells], variants[cells] = table["etymon"], table["variant"]
        for name in _CANDIDATE_COLUMNS:
            columns[name][cells] = table[name]
    form = columns["form"] = columns["form"].clip(max=_MAX_FORM)
    columns["is_candidate"][:] = etyma >= 0
    columns["has_meaning"][:] = columns["meaning"] > 0
    columns["form_per_letter"][:] = form / np.maximum(list(map(len, keys)), 2)[:, None, None]
    # A relative of the etymon is evidence for its language, even if the etymon is missing.
    columns["best_form"][..., 0] = form.max(axis=2)
    columns["best_meaning"][..., 0] = (columns["meaning"] * (form > 0)).max(axis=2)
    columns["letters"][:] = (letter_scores - letter_scores[:, [NATIVE]])[..., None]
    columns["prefix_base"][:, NATIVE, 0] = _compute_base_shares(model, keys, is_prefix=True)
    columns["suffix_base"][:, NATIVE, 0] = _compute_base_shares(model, keys, is_prefix=False)
    is_origin = np.broadcast_to(np.eye(origin_count)[:, None], (*shape, origin_count))
    features = np.concatenate(
        [np.stack(list(columns.values()), axis=3), is_origin, is_origin * (etyma >= 0)[..., None]],
        axis=3,
        dtype=np.float32,
    )
    return Alternatives(features, etyma, variants, model.letters.log_prior)


def fit_choice_weights(alternatives: Alternatives, targets: Floats) -> Floats:
    """Return the MAP weights for soft `targets` of shape (words, origins, slots), by L-BFGS."""
    from scipy.optimize import minimize

    prior = np.zeros(alternatives.features.shape[3])
    prior[: len(_PRIOR_WEIGHTS)] = list(_PRIOR_WEIGHTS.values())
    features = alternatives.features.reshape(-1, len(prior)).astype(float)
    offsets = alternatives.compute_scores(np.zeros_like(prior))
    # Scaling the weights by their features' norms speeds up convergence.
    scales = 1 / np.sqrt((features**2).sum(axis=0) / _SLOT_COUNT + _PRIOR_PRECISION)

    def compute_loss(parameters: Floats) -> tuple[float, Floats]:
        change = parameters * scales
        scores = offsets + (features @ (prior + change)).reshape(offsets.shape)
        scores -= logsumexp(scores, axis=(1, 2), keepdims=True)
        loss = _PRIOR_PRECISION * (change @ change) / 2 - (targets * scores).sum()
        gradient = (np.exp(scores) - targets).ravel() @ features + _PRIOR_PRECISION * change
        return float(loss), gradient * scales

    if not len(targets):
        return prior
    result = minimize(compute_loss, np.zeros_like(prior), jac=True, method="L-BFGS-B", tol=1e-6)
    weights: Floats = np.round(prior + result.x * scales, 3)
    return weights


def _compute_base_shares(model: OriginModel, keys: list[str], *, is_prefix: bool) -> Floats:
    """Return the share of each key that its longest proper prefix or suffix headword covers."""
    parts = [
        (index, length / len(key), key[:length] if is_prefix else key[-length:])
        for index, key in enumerate(keys)
        for length in range(_MIN_BASE_LENGTH, len(key))
    ]
    shares = np.zeros(len(keys))
    rows = model.find_headwords([part for _, _, part in parts]).tolist()
    for (index, share, _), row in zip(parts, rows, strict=True):
        if row >= 0:
            shares[index] = share
    return shares
