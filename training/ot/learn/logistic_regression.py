"""Logistic regression with a Gaussian prior."""

from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from curate.core.arrays import Floats

_MAX_ITERATIONS, _TOLERANCE = 200, 1e-5


def fit_logistic(
    features: Any,
    targets: Floats,
    prior_means: Floats,
    prior_deviations: Floats,
    *,
    sample_weights: Floats | float = 1.0,
    lower_bounds: Floats | None = None,
) -> Floats:
    """Return the maximum a posteriori weights, subject to `lower_bounds`.

    `features` may be sparse, `targets` are probabilities, and `sample_weights` has a value per row.
    """
    transposed = features.T

    def compute_loss_and_gradient(standardised: Floats) -> tuple[float, Floats]:
        log_odds = features @ (prior_means + prior_deviations * standardised)
        loss = (sample_weights * (np.logaddexp(0, log_odds) - targets * log_odds)).sum()
        gradient = prior_deviations * (transposed @ (sample_weights * (expit(log_odds) - targets)))
        return loss + standardised @ standardised / 2, gradient + standardised

    result = minimize(
        compute_loss_and_gradient,
        np.zeros(len(prior_means)),
        jac=True,
        method="L-BFGS-B",
        bounds=None
        if lower_bounds is None
        else Bounds((lower_bounds - prior_means) / prior_deviations),
        options={"maxiter": _MAX_ITERATIONS, "ftol": _TOLERANCE},
    )
    weights: Floats = prior_means + prior_deviations * result.x
    return weights
