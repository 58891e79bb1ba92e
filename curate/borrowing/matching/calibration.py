"""Target-decoy calibration, which converts match scores to log odds.

A decoy is a word scored against another word's candidates, so it can match only by chance. The
excess of real words over decoys at a score estimates the share of true matches at that score.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats

# The fit is a grid search for the maximum a posteriori. Scores are in nats, and are binned.
_SLOPES = np.arange(0.3, 1.5, 0.04)[:, None]
# Where most words have an etymon, a lower midpoint would accept any short word as a match.
_MIDPOINTS = np.arange(-1.0, 16.0, 0.2)
_BIN_EDGES = np.arange(-12.0, 30.0, 0.5)
_BIN_CENTRES = (_BIN_EDGES[:-1] + _BIN_EDGES[1:]) / 2
# Gaussian priors, which stabilise the fit on a small vocabulary.
_SLOPE_MEAN, _SLOPE_DEVIATION = 0.7, 0.2
_MIDPOINT_MEAN, _MIDPOINT_DEVIATION = 2.0, 1.5


class Calibration(NamedTuple):
    slope: float
    midpoint: float

    def to_log_odds(self, scores: Floats) -> Floats:
        return self.slope * (scores - self.midpoint)


def fit_calibration(target_scores: Floats, decoy_scores: Floats) -> Calibration:
    """Fit targets / decoys = chance_share · (1 + odds) to each word's and decoy's best score."""
    targets, decoys = (
        np.histogram(np.clip(scores, _BIN_EDGES[0], _BIN_EDGES[-1]), _BIN_EDGES)[0]
        for scores in (target_scores, decoy_scores)
    )
    # Almost no true match scores below the decoys' median, so that range gives `chance_share`.
    is_low = np.cumsum(decoys) - decoys <= decoys.sum() / 2
    chance_share = min(1.0, (targets[is_low].sum() + 1) / (decoys[is_low].sum() + 1))
    bins = np.flatnonzero(targets + decoys)
    ratios, log_ratios = _compute_ratio_grid()
    # A term that is constant over the grid, log(chance_share) for each target, is omitted.
    log_posterior = np.einsum("b,bsm->sm", targets[bins], log_ratios[bins]) - np.einsum(
        "b,bsm->sm", (targets + decoys)[bins], np.log(1 + chance_share * ratios[bins])
    )
    log_posterior -= ((_SLOPES - _SLOPE_MEAN) / _SLOPE_DEVIATION) ** 2 / 2
    log_posterior -= ((_MIDPOINTS - _MIDPOINT_MEAN) / _MIDPOINT_DEVIATION) ** 2 / 2
    slope, midpoint = np.unravel_index(log_posterior.argmax(), log_posterior.shape)
    return Calibration(float(_SLOPES.flat[slope]), float(_MIDPOINTS.flat[midpoint]))


@cache
def _compute_ratio_grid() -> tuple[Floats, Floats]:
    """Return 1 + odds and its logarithm, each of shape (bins, slopes, midpoints)."""
    ratios = 1 + np.exp(_SLOPES * (_BIN_CENTRES[:, None, None] - _MIDPOINTS))
    return ratios, np.log(ratios)
