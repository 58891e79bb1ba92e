"""The logistic function."""

import numpy as np

from curate.core.arrays import Floats


def compute_sigmoid(log_odds: Floats) -> Floats:
    """Convert log odds to probabilities. Avoids the import time of `scipy.special.expit`."""
    probability: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return probability
