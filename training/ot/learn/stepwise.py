"""Stepwise selection of constraints for MaxEnt tableaux, with non-negative weights.

Additions use Rao's score test, which estimates the log-likelihood gain after refitting the other
weights. Removals use the log-likelihood loss with the other weights held fixed.
"""

from typing import Any

import numpy as np
from scipy import sparse

from curate.core.arrays import Floats, Ints
from curate.training.ot.learn import maxent
from curate.training.ot.learn.maxent import TableauBatch, WeightPrior


class StepwiseSelector:
    """`active` has the indices of the selected columns. `weights` has a value for every column."""

    def __init__(
        self, tableaux: TableauBatch, prior: WeightPrior, weights: Floats, active: Ints
    ) -> None:
        self._tableaux, self._prior = tableaux, prior
        self._columns = sparse.csc_array(tableaux.violations, dtype=float)
        self._rows = self._columns.tocsr()
        self._squared_violations = self._columns.power(2)
        self.weights, self.active = weights.copy(), active
        self._refit()

    def add_column(self, column: int) -> None:
        self.active = np.append(self.active, column)
        self._refit()

    def drop_column(self, column: int) -> None:
        self.active = self.active[self.active != column]
        self.weights[column] = 0.0
        self._refit()

    def estimate_gains(self) -> Floats:
        """Estimate the gain from adding each column, or 0 if its weight would be negative."""
        gradient = self._columns.T @ self._fit.cost_gradient
        free = self._get_free_columns()
        covariance = self._compute_covariance(self._rows, self._columns[:, free])
        # Fisher information plus the prior's precision.
        information = covariance[free] + np.diag(1 / self._prior.deviation[free] ** 2)
        explained = np.einsum("ij,ji->i", covariance, np.linalg.solve(information, covariance.T))
        means = self._compute_means(self._rows)
        total_variance = (
            self._squared_violations.T @ self._row_weights
            - means.power(2).T @ self._inlier_probability
        )
        variance = np.maximum(total_variance - explained, 0) + 1 / self._prior.deviation**2
        gains: Floats = np.where(gradient < 0, gradient**2 / variance / 2, 0.0)
        gains[self.active] = 0.0
        return gains

    def estimate_losses(self) -> Floats:
        """Return the increase in loss from dropping each active column, without refitting."""
        costs = self._columns[:, self.active] @ self.weights[self.active]
        ablated_costs = (
            costs - self._columns[:, [column]] @ self.weights[[column]] for column in self.active
        )
        losses = [
            maxent.compute_marginal_loss(row_costs, self._tableaux).loss
            for row_costs in ablated_costs
        ]
        return np.array([loss - self._fit.loss for loss in losses])

    def _refit(self) -> None:
        active_tableaux = self._tableaux._replace(violations=self._columns[:, self.active].tocsr())
        prior = WeightPrior(*(part[self.active] for part in self._prior))
        self.weights[self.active] = maxent.fit_marginal(
            active_tableaux, prior, self.weights[self.active]
        )
        self._fit = maxent.compute_marginal_loss(
            active_tableaux.violations @ self.weights[self.active], active_tableaux
        )
        self._row_weights = self._fit.probability * self._fit.inlier_probability
        self._inlier_probability = self._fit.inlier_probability[active_tableaux.starts[:-1]]

    def _get_free_columns(self) -> Ints:
        """Return the active columns whose weights are above the bound of 0."""
        return self.active[self.weights[self.active] > 0]

    def _compute_means(self, columns: Any) -> Any:
        """Return the expected violations, of shape (tableaux, columns)."""
        return build_tableau_matrix(self._fit.probability, self._tableaux.starts) @ columns

    def _compute_covariance(self, columns: Any, selected_columns: Any) -> Floats:
        """Return the within-tableau covariance of violations, summed over the tableaux."""
        dense = selected_columns.toarray(order="C")
        means = np.repeat(self._compute_means(dense), np.diff(self._tableaux.starts), axis=0)
        covariance: Floats = columns.T @ ((dense - means) * self._row_weights[:, None])
        return covariance


def build_tableau_matrix(values: Floats, starts: Ints) -> Any:
    """Return a sparse (tableaux, rows) matrix with `values[row]` at (the row's tableau, row)."""
    shape = (len(starts) - 1, len(values))
    return sparse.csr_array((values, np.arange(len(values)), starts), shape=shape)
