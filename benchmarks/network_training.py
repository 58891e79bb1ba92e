"""Training a `ScoringNetwork` as a conditional logit with partial labels, by Adam."""

from typing import NamedTuple

import numpy as np

from curate.borrowing.origin.network import ScoringNetwork
from curate.core.arrays import compute_offsets, concatenate_ranges

BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 256, 0.01, 0.1, 0.1
EFFECT_PENALTY, ENSEMBLE_SIZE = 1e-3, 3


class Choices(NamedTuple):
    """Rows of alternatives, in groups of `sizes`.

    A group's likelihood is the sum of `targets` times the rows' probabilities. If `null_targets`
    is not None, each group has one more alternative, with score 0 and that target. A group with
    a higher value of `importances` is sampled that much less often, and counts that much more.
    `effects` has the index of each row's random intercept, or 0 for none. The result omits them.
    """

    inputs: np.ndarray
    targets: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray
    null_targets: np.ndarray | None = None
    importances: np.ndarray | None = None
    effects: np.ndarray | None = None


def fit_ensemble(feature_names, parts, hidden_size, step_count):
    """Return one network whose score is the mean of `ENSEMBLE_SIZE` networks' scores."""
    networks = [
        fit_network(feature_names, parts, hidden_size, step_count, seed)
        for seed in range(ENSEMBLE_SIZE)
    ]
    _, linear, hidden, bias, output = zip(*networks, strict=True)
    return ScoringNetwork(
        feature_names,
        np.mean(linear, axis=0),
        np.hstack(hidden),
        np.hstack(bias),
        np.hstack(output) / ENSEMBLE_SIZE,
    )


def fit_network(feature_names, parts, hidden_size, step_count, seed):
    """Fit a network to a list of `Choices`, sampling groups in proportion to their weights."""
    inputs, targets, sizes, weights = (np.concatenate([p[i] for p in parts]) for i in range(4))
    has_null = parts[0].null_targets is not None
    null_targets = np.concatenate([p.null_targets for p in parts]) if has_null else 0 * weights
    importances = np.concatenate(
        [np.ones(len(p.sizes)) if p.importances is None else p.importances for p in parts]
    )
    weights = weights / importances
    effects = np.concatenate(
        [np.zeros(len(p.inputs), int) if p.effects is None else p.effects for p in parts]
    )
    mean, deviation = inputs[::7].mean(axis=0), inputs[::7].std(axis=0) + 0.05
    inputs -= mean
    inputs /= deviation
    offsets, rng = compute_offsets(sizes), np.random.default_rng(seed)
    count = len(feature_names)
    parameters = [
        np.zeros(count, np.float32),
        rng.normal(0, count**-0.5, (count, hidden_size)).astype(np.float32),
        np.zeros(hidden_size, np.float32),
        np.zeros(hidden_size, np.float32),
        np.zeros(1, np.float32),
        np.zeros(effects.max() + 1, np.float32),
    ]
    moments = [[np.zeros_like(array) for array in parameters] for _ in range(2)]
    batches = rng.choice(len(sizes), (step_count, BATCH_SIZE), p=weights / weights.sum())
    for step, groups in enumerate(batches, 1):
        rows = concatenate_ranges(offsets[groups], sizes[groups])
        batch = Choices(
            inputs[rows],
            targets[rows],
            sizes[groups],
            None,
            null_targets[groups],
            importances[groups],
            effects[rows],
        )
        gradients = _compute_gradients(parameters, batch, has_null, rng)
        rate = LEARNING_RATE * min(step / 50, 1) * (1 - step / (step_count + 1))
        for array, gradient, first, second in zip(parameters, gradients, *moments, strict=True):
            first[:] += 0.1 * (gradient - first)
            second[:] += 0.01 * (gradient**2 - second)
            array[:] -= rate * (
                first / (np.sqrt(second / (1 - 0.99**step)) + 1e-6) + WEIGHT_DECAY * array
            )
    linear, hidden, bias, output, intercept, _ = parameters
    # The standardisation is folded into the weights. A unit that is always 1 holds the intercept.
    return ScoringNetwork(
        feature_names,
        linear / deviation,
        np.pad(hidden / deviation[:, None], ((0, 0), (0, 1))),
        np.append(bias - (mean / deviation) @ hidden, np.float32(1)),
        np.append(output, intercept - (mean / deviation) @ linear),
    )


def _compute_gradients(parameters, batch, has_null, rng):
    linear, hidden, bias, output, intercept, offsets = parameters
    starts = compute_offsets(batch.sizes)[:-1]
    # All alternatives of a group share a dropout mask.
    mask = (rng.random((len(starts), len(bias)), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
    preactivations = batch.inputs @ hidden + bias
    gates = (preactivations > 0) * np.repeat(mask, batch.sizes, axis=0)
    activations = preactivations * gates
    odds = np.exp(
        (batch.inputs @ linear + activations @ output + intercept + offsets[batch.effects]).clip(
            -40, 40
        )
    )
    totals = np.add.reduceat(odds, starts) + has_null
    target_totals = np.add.reduceat(odds * batch.targets, starts) + batch.null_targets + 1e-30
    residuals = odds / np.repeat(totals, batch.sizes)
    residuals -= odds * batch.targets / np.repeat(target_totals, batch.sizes)
    residuals = (residuals * np.repeat(batch.importances, batch.sizes) / len(starts)).astype(
        np.float32
    )
    deltas = residuals[:, None] * gates * output
    return [
        residuals @ batch.inputs,
        batch.inputs.T @ deltas,
        deltas.sum(axis=0),
        residuals @ activations,
        residuals.sum(keepdims=True),
        (np.bincount(batch.effects, residuals, len(offsets)) + EFFECT_PENALTY * offsets)
        * (np.arange(len(offsets)) > 0),
    ]
