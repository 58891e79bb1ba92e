"""Fitting of weights or a strict ranking to user-supplied tableaux."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curate.errors import DataError
from curate.training.ot.tableaux import ranking
from curate.training.ot.tableaux.files import read_tableaux
from curate.training.ot.tableaux.tableau import Tableau

Tableaux = str | Path | Sequence[Tableau]


def fit_tableaux(
    tableaux: Tableaux,
    *,
    mu: float | Sequence[float] | None,
    sigma: float | Sequence[float] | None,
    strict: bool,
    test: Tableaux | None,
    encoding: str,
) -> dict[str, Any]:
    """Fit MaxEnt `weights` with a Gaussian prior or, if `strict`, a `ranking` of strata.

    `mu` and `sigma` are scalars or have one value per constraint. `predictions` are for `test`,
    or for `tableaux` if `test` is None.
    """

    def load_tableaux(source: Tableaux) -> Sequence[Tableau]:
        return read_tableaux(Path(source), encoding) if isinstance(source, str | Path) else source

    training_tableaux = load_tableaux(tableaux)
    test_tableaux = training_tableaux
    if test and training_tableaux:
        name = str(test) if isinstance(test, str | Path) else "test"
        test_tableaux = [
            _reorder_columns(tableau, training_tableaux[0].constraints, name)
            for tableau in load_tableaux(test)
        ]
    if strict:
        return ranking.fit_strict_grammar(training_tableaux, test_tableaux)
    return ranking.fit_weighted_grammar(training_tableaux, test_tableaux, mu, sigma)


def _reorder_columns(tableau: Tableau, constraints: list[str], name: str) -> Tableau:
    if mismatched := set(tableau.constraints) ^ set(constraints):
        raise DataError(
            f"{name}: constraint {min(mismatched)} must be in both the test and the training "
            "tableaux"
        )
    columns = list(map(tableau.constraints.index, constraints))
    return tableau._replace(constraints=constraints, violations=tableau.violations[:, columns])
