"""Nelder-Mead search for the most accurate weights, as in Tsvetkov, Ammar and Dyer (2015)."""

from collections.abc import Sequence

import numpy as np

from curate.core.arrays import Floats
from curate.core.progress import start_task
from curate.training.ot.grammar.grammar import Grammar
from curate.training.ot.learn.adagrad import Example, TableauBuilder
from curate.training.ot.learn.maxent import TableauBatch
from curate.training.ot.search.hits import COST_TOLERANCE

# Maximum change of a weight in each round. Larger steps would make the competitors stale.
_STEP_BOUNDS = (0.5, 0.25)
# L2 penalty, in words, for a unit step. Without it, held-out Romanian accuracy drops two points.
_STEP_PENALTY = 12.0
_MAX_EVALUATIONS = 400


def fit_nelder_mead(
    grammar: Grammar,
    initial_weights: Floats,
    examples: Sequence[Example],
    build_tableaux: TableauBuilder[Example],
    label: str,
) -> Floats:
    """Regenerate the competitors in each round, and return the weights of the best round."""
    if not examples:
        return initial_weights
    matrix, weights, best_weights, best_credit = (
        grammar.build_violation_matrix(),
        initial_weights,
        initial_weights,
        -1.0,
    )
    with start_task(label, len(_STEP_BOUNDS) + 1) as advance:
        for step_bound in (*_STEP_BOUNDS, None):
            tableaux = build_tableaux(grammar.compute_costs(weights), examples)
            if not len(tableaux.costs):
                break
            tableaux = tableaux._replace(violations=(tableaux.violations @ matrix).toarray())
            if (credit := compute_total_credit(tableaux.costs, tableaux)) > best_credit:
                best_weights, best_credit = weights, credit
            if step_bound:
                weights = weights + _optimize_step(tableaux, step_bound)
            advance(1)
    return best_weights


def compute_total_credit(costs: Floats, tableaux: TableauBatch) -> float:
    """Count the tableaux won by a gold candidate, with fractional credit for ties."""
    start_rows = tableaux.starts[:-1]
    min_costs = np.repeat(np.minimum.reduceat(costs, start_rows), np.diff(tableaux.starts))
    wins = (costs <= min_costs + COST_TOLERANCE).astype(float)
    gold_wins = np.add.reduceat(wins * tableaux.observed, start_rows)
    return float(np.sum(gold_wins / np.add.reduceat(wins, start_rows)))


def _optimize_step(tableaux: TableauBatch, step_bound: float) -> Floats:
    from scipy.optimize import minimize

    def compute_loss(step: Floats) -> float:
        costs = tableaux.costs + np.einsum("ij,j", tableaux.violations, step)
        return _STEP_PENALTY * float(step @ step) - compute_total_credit(costs, tableaux)

    constraint_count = tableaux.violations.shape[1]
    # Accuracy is flat almost everywhere, so the simplex starts large.
    simplex = np.vstack([np.zeros(constraint_count), step_bound * np.eye(constraint_count)])
    result = minimize(
        compute_loss,
        np.zeros(constraint_count),
        method="Nelder-Mead",
        bounds=[(-step_bound, step_bound)] * constraint_count,
        options={"initial_simplex": simplex, "maxfev": _MAX_EVALUATIONS, "adaptive": True},
    )
    step: Floats = result.x
    return step
