"""Online MaxEnt learning. Competitors are regenerated per batch to avoid overfitting to them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from curate.core.arrays import Floats, Ints
from curate.core.kernels import kernel
from curate.core.progress import start_task
from curate.training.ot.grammar.grammar import Grammar
from curate.training.ot.grammar.space import CostTables
from curate.training.ot.learn.maxent import TableauBatch, WeightPrior, compute_marginal_loss

Example = TypeVar("Example")
# Builds the tableaux of a batch of examples under the given costs. The violations are a
# `coo_array` with one column per cell.
TableauBuilder = Callable[[CostTables, Sequence[Example]], TableauBatch]

_INITIAL_ACCUMULATOR = 0.5
_STEPS_PER_EPOCH, _MIN_BATCH_SIZE, _MAX_BATCH_SIZE = 50, 8, 96
# (learning rate, epoch count). The first was chosen by cross-validation on the authors' training
# words, and the second on held-out mined loans.
_SMALL_DATA_SCHEDULE, _LARGE_DATA_SCHEDULE = (0.4, 3), (0.6, 2)
MAX_SMALL_DATA_SIZE = 600


class _SparseRows(NamedTuple):
    """A CSR matrix: row k has the `columns` and `values` from `starts[k]` to `starts[k + 1]`."""

    starts: Ints
    columns: Ints
    values: Floats


class _OptimizerState(NamedTuple):
    """One value per constraint. `step_scale` is the learning rate before AdaGrad's scaling."""

    weights: Floats
    gradient: Floats
    squared_gradient_sum: Floats
    step_scale: Floats
    regularization: Floats
    mean: Floats
    lower_bounds: Floats


def fit_adagrad(
    grammar: Grammar,
    prior: WeightPrior,
    examples: Sequence[Example],
    build_tableaux: TableauBuilder[Example],
    seed: int,
    label: str,
) -> Floats:
    """Return the weights that maximise the probability of each example's correct candidates.

    The prior is a proximal step, and the result is averaged over the second half of training.
    """
    if not examples:
        return prior.mean
    matrix, rng = grammar.build_violation_matrix(), np.random.default_rng(seed)
    is_small = len(examples) <= MAX_SMALL_DATA_SIZE
    learning_rate, epoch_count = _SMALL_DATA_SCHEDULE if is_small else _LARGE_DATA_SCHEDULE
    batch_size = min(max(_MIN_BATCH_SIZE, len(examples) // _STEPS_PER_EPOCH), _MAX_BATCH_SIZE)
    steps_per_epoch = math.ceil(len(examples) / batch_size)
    batches = [
        batch.tolist()
        for _ in range(epoch_count)
        for batch in np.array_split(rng.permutation(len(examples)), steps_per_epoch)
    ]
    mean, deviation, lower_bounds, _ = (part.astype(np.float32) for part in prior)
    state = _OptimizerState(
        weights=mean.copy(),
        gradient=np.zeros_like(mean),
        squared_gradient_sum=np.full_like(mean, _INITIAL_ACCUMULATOR),
        step_scale=learning_rate * deviation,
        regularization=batch_size / len(examples) / deviation**2,
        mean=mean,
        lower_bounds=lower_bounds,
    )
    by_cell, by_constraint = _get_rows(matrix), _get_rows(matrix.T.tocsr())
    cell_costs, weight_sum = grammar.apply_bans(matrix @ mean), np.zeros_like(mean)
    costs = grammar.space.split_parts(cell_costs)
    with start_task(label, len(batches)) as advance:
        for step, batch in enumerate(batches):
            tableaux = build_tableaux(costs, [examples[k] for k in batch])
            if len(tableaux.costs):
                cost_gradient = compute_marginal_loss(tableaux.costs, tableaux).cost_gradient
                counts = tableaux.violations
                cell_gradients = counts.data * cost_gradient[counts.row]
                cells = counts.col.astype(np.int64)
                _update_weights(cells, cell_gradients, by_cell, by_constraint, state, cell_costs)
            if step >= len(batches) // 2:
                weight_sum += state.weights
            advance(1)
    return weight_sum / math.ceil(len(batches) / 2)


def _get_rows(matrix: Any) -> _SparseRows:
    starts, columns = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    return _SparseRows(starts, columns, matrix.data)


@kernel
def _update_weights(
    cells: Ints,
    cell_gradients: Floats,
    by_cell: _SparseRows,
    by_constraint: _SparseRows,
    state: _OptimizerState,
    cell_costs: Floats,
) -> None:
    """Take one step, and add each weight's change to the `cell_costs` of its violations.

    `cell_gradients[k]` is a term of the gradient at `cells[k]`. With rate = step_scale /
    sqrt(squared_gradient_sum), weight = mean + (weight - mean - rate * gradient) / (1 + rate *
    regularization). Most constraints are never violated, and stay at their mean.
    """
    weights, gradients, squared_gradient_sum, step_scale, regularization, mean, lower_bounds = state
    for k in range(len(cells)):
        for i in range(by_cell.starts[cells[k]], by_cell.starts[cells[k] + 1]):
            gradients[by_cell.columns[i]] += by_cell.values[i] * cell_gradients[k]
    for c in range(len(weights)):
        gradient, weight = gradients[c], weights[c]
        if gradient == 0 and weight == mean[c]:
            continue
        gradients[c] = 0
        squared_gradient_sum[c] += gradient * gradient
        rate = step_scale[c] / math.sqrt(squared_gradient_sum[c])
        offset = (weight - mean[c] - rate * gradient) / (np.float32(1) + rate * regularization[c])
        weights[c] = max(mean[c] + offset, lower_bounds[c])
        change = weights[c] - weight
        for i in range(by_constraint.starts[c], by_constraint.starts[c + 1]):
            cell_costs[by_constraint.columns[i]] += by_constraint.values[i] * change
