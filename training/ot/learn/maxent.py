"""Maximum entropy: P(candidate) ∝ exp(−Σ weight · violations), with Gaussian priors on weights."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from curate.core.arrays import Bools, Floats, Ints
from curate.training.ot.grammar.space import INFEASIBLE_COST

# A pair whose gold candidate has a lower probability than this is treated as label noise.
_NOISE_PROBABILITY = 0.003


class WeightPrior(NamedTuple):
    """The Gaussian prior (mean, standard deviation) and bounds of each constraint weight."""

    mean: Floats
    deviation: Floats
    lower_bounds: Floats
    upper_bounds: Floats


class TableauBatch(NamedTuple):
    """Concatenated tableaux: tableau k has the rows `starts[k]` up to `starts[k + 1]`.

    `violations` is a dense or sparse matrix, `observed` has each row's frequency, and `costs` has
    each row's cost under the weights that generated it.
    """

    violations: Any
    starts: Ints
    observed: Floats
    costs: Floats


def select_trainable_rows(tableau_indices: Ints, is_gold: Bools, costs: Floats) -> Ints:
    """Return the feasible rows of the tableaux that have a feasible gold candidate."""
    is_feasible = costs < INFEASIBLE_COST
    gold_counts = np.bincount(tableau_indices, is_feasible & is_gold)
    return np.flatnonzero(is_feasible & (gold_counts[tableau_indices] > 0))


def build_batch(counts: Any, tableau_indices: Ints, is_gold: Bools, costs: Floats) -> TableauBatch:
    """Group rows into tableaux. `tableau_indices` must be sorted."""
    starts = np.flatnonzero(np.diff(tableau_indices, prepend=-1, append=-2))
    return TableauBatch(counts, starts, is_gold.astype(float), costs.astype(float))


def compute_log_probabilities(costs: Floats, starts: Ints) -> Floats:
    """Return the log probability of each row, normalised within its tableau."""
    sizes = np.diff(starts)
    harmony = np.repeat(np.minimum.reduceat(costs, starts[:-1]), sizes) - costs
    totals = np.log(np.add.reduceat(np.exp(harmony), starts[:-1]))
    result: Floats = harmony - np.repeat(totals, sizes)
    return result


def compute_negative_log_likelihood(costs: Floats, batch: TableauBatch) -> tuple[float, Floats]:
    """Return the negative log-likelihood and its gradient with respect to `costs`."""
    starts, observed = batch.starts, batch.observed
    row_log_probabilities = compute_log_probabilities(costs, starts)
    expected = np.repeat(np.add.reduceat(observed, starts[:-1]), np.diff(starts)) * np.exp(
        row_log_probabilities
    )
    return -float(observed @ row_log_probabilities), observed - expected


class MarginalLoss(NamedTuple):
    """The loss if any observed row of a tableau is correct, and a tableau may be label noise.

    The arrays have one value per row. `inlier_probability` is P(the row's tableau is not noise).
    """

    loss: float
    cost_gradient: Floats
    probability: Floats
    inlier_probability: Floats


def compute_marginal_loss(costs: Floats, batch: TableauBatch) -> MarginalLoss:
    """Compute −Σ log(P(any gold candidate) + noise) and its gradient with respect to `costs`."""
    probability = np.exp(compute_log_probabilities(costs, batch.starts))
    gold_probability = np.add.reduceat(probability * batch.observed, batch.starts[:-1])
    loss = -float(np.log(gold_probability + _NOISE_PROBABILITY).sum())
    gold_probability = np.repeat(gold_probability, np.diff(batch.starts))
    cost_gradient = (
        probability * (batch.observed - gold_probability) / (gold_probability + _NOISE_PROBABILITY)
    )
    return MarginalLoss(
        loss, cost_gradient, probability, gold_probability / (gold_probability + _NOISE_PROBABILITY)
    )


def fit_weights(batch: TableauBatch, prior: WeightPrior) -> Floats:
    """Return the MAP weights, given the frequency of each candidate."""
    options = {"maxiter": 5_000, "ftol": 1e-14, "gtol": 1e-8}
    return _minimise_loss(
        lambda costs: compute_negative_log_likelihood(costs, batch),
        batch,
        prior,
        prior.mean,
        options,
    )


def fit_marginal(batch: TableauBatch, prior: WeightPrior, initial_weights: Floats) -> Floats:
    """Return locally optimal MAP weights, given each tableau's set of gold candidates."""

    def compute_loss(costs: Floats) -> tuple[float, Floats]:
        result = compute_marginal_loss(costs, batch)
        return result.loss, result.cost_gradient

    return _minimise_loss(
        compute_loss, batch, prior, initial_weights, {"maxiter": 60, "ftol": 1e-5}
    )


def _minimise_loss(
    compute_loss: Callable[[Floats], tuple[float, Floats]],
    batch: TableauBatch,
    prior: WeightPrior,
    initial_weights: Floats,
    options: Any,
) -> Floats:
    """Minimise with L-BFGS-B. `compute_loss` maps row costs to the loss and its gradient."""
    from scipy.optimize import Bounds, minimize

    def compute_objective(weights: Floats) -> tuple[float, Floats]:
        value, cost_gradient = compute_loss(batch.violations @ weights)
        prior_gradient = (weights - prior.mean) / prior.deviation**2
        penalty = float((weights - prior.mean) @ prior_gradient) / 2
        return value + penalty, batch.violations.T @ cost_gradient + prior_gradient

    result = minimize(
        compute_objective,
        np.clip(initial_weights, prior.lower_bounds, prior.upper_bounds),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(prior.lower_bounds, prior.upper_bounds),
        options=options,
    )
    weights: Floats = result.x
    return weights
