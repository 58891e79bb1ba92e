"""A conditional logit whose score for each alternative is linear plus one hidden layer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Floats

# Named arrays that broadcast to one shape, such as (words, origins).
Features = Mapping[str, NDArray[Any]]
_BATCH_SIZE = 2_000


class ScoringNetwork(NamedTuple):
    """score(x) = x · linear + relu(x · hidden + bias) · output, for x in `feature_names` order."""

    feature_names: list[str]
    linear: Floats
    hidden: Floats
    bias: Floats
    output: Floats

    def score(self, features: Features) -> Floats:
        """Return a score for each cell of the shape that `features` broadcast to."""
        arrays = np.broadcast_arrays(*(features[name] for name in self.feature_names))
        scores = np.empty(arrays[0].shape, np.float32)
        for start in range(0, len(scores), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            inputs = np.stack([array[rows] for array in arrays], dtype=np.float32)
            inputs = inputs.reshape(len(arrays), -1).T
            activations = np.maximum(inputs @ self.hidden + self.bias, 0)
            batch_scores = inputs @ self.linear + activations @ self.output
            scores[rows] = batch_scores.reshape(scores[rows].shape)
        return scores
