import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from curate.training.ot.learn.logistic_regression import fit_logistic


def test_weights_match_scikit_learn_and_respect_lower_bounds():
    rng = np.random.default_rng(0)
    features, sample_weights = rng.normal(size=(200, 2)), rng.random(200)
    targets = (features @ [1, -1] > rng.normal(size=200)).astype(float)
    prior = np.zeros(2), np.full(2, 0.5)
    reference = LogisticRegression(C=0.25, fit_intercept=False).fit(
        features, targets, sample_weights
    )
    weights = fit_logistic(features, targets, *prior, sample_weights=sample_weights)
    assert weights == pytest.approx(reference.coef_[0], abs=0.01)
    assert fit_logistic(features, targets, *prior, lower_bounds=np.array([-np.inf, 0]))[1] == 0
