"""Selection of the constraints that determine a tableau's winner."""

from collections.abc import Container

import numpy as np

from curate.core.arrays import Bools, Floats, Ints
from curate.training.ot.grammar.constraints import CONSTRAINTS
from curate.training.ot.tableaux.build import FAITHFUL, ModelTableau

# A tableau with at most this many constraints is shown in full.
_MAX_UNFILTERED_COLUMNS = 12
# Up to this many general constraints are shown, even if they are not decisive.
_GENERAL_COLUMN_COUNT = 4
# The selected constraints account for at least this fraction of each loser's cost margin.
_MIN_MARGIN_FRACTION = 0.5
_TIE_TOLERANCE = 1e-3


def select_decisive_columns(model_tableau: ModelTableau, user_constraints: Container[str]) -> Ints:
    """Select columns under which the winner beats every loser and unequal candidates differ.

    `user_constraints` are always selected.
    """
    violations, names = model_tableau.tableau.violations, model_tableau.tableau.constraints
    is_user_defined = np.array([name in user_constraints for name in names], bool)
    is_relevant = (model_tableau.weights != 0) | is_user_defined
    distinguishes = np.ptp(violations, axis=0) > _TIE_TOLERANCE
    for is_selected in (is_relevant, (is_relevant & distinguishes) | is_user_defined):
        if is_selected.sum() <= _MAX_UNFILTERED_COLUMNS:
            return np.flatnonzero(is_selected)
    is_selected = is_user_defined | _select_general_columns(model_tableau)
    margins = (violations - violations[0]) * model_tableau.weights
    _add_margin_columns(is_selected, margins)
    _add_contrast_columns(is_selected, margins)
    return np.flatnonzero(is_selected)


def _select_general_columns(model_tableau: ModelTableau) -> Bools:
    """Select the general constraints that best separate the winner from the faithful candidate."""
    violations, names = model_tableau.tableau.violations, model_tableau.tableau.constraints
    is_general = np.array([name in CONSTRAINTS and not CONSTRAINTS[name].signed for name in names])
    faithful_rows = [row for row, roles in enumerate(model_tableau.roles) if FAITHFUL in roles]
    differences = np.abs(violations[faithful_rows] - violations[0]).sum(axis=0)
    # A constraint with weight 0 still identifies the repair.
    influence = np.where(is_general, differences * (model_tableau.weights + _TIE_TOLERANCE), 0)
    is_selected = np.zeros(len(names), bool)
    is_selected[np.argsort(-influence, kind="stable")[:_GENERAL_COLUMN_COUNT]] = True
    return is_selected & (influence > 0)


def _add_margin_columns(is_selected: Bools, margins: Floats) -> None:
    """Add columns greedily. `margins[i, j]` is candidate i's cost on j minus the winner's."""
    totals = margins.sum(axis=1)
    required_margins = np.where(
        totals > _TIE_TOLERANCE, _MIN_MARGIN_FRACTION * totals, -_TIE_TOLERANCE
    )
    while (
        shortfall := required_margins - margins[:, is_selected].sum(axis=1)
    ).max() > 0 and not is_selected.all():
        remaining = (np.maximum(shortfall[:, None] - margins, 0) ** 2).sum(axis=0)
        is_selected[np.where(is_selected, np.inf, remaining).argmin()] = True


def _add_contrast_columns(is_selected: Bools, margins: Floats) -> None:
    for first in range(len(margins)):
        for second in range(first):
            differences = np.abs(margins[first] - margins[second])
            if differences[is_selected].sum() <= _TIE_TOLERANCE < differences.max():
                is_selected[differences.argmax()] = True
                _add_margin_columns(is_selected, margins)
