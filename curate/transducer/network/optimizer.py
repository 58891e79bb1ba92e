"""The weight update of one training step: Adam, or gradient descent with momentum."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats
from curate.core.kernels import kernel

_ADAM_BETA2 = 0.99


class OptimizerState(NamedTuple):
    """`gradient`, `velocity` and `squares` have the layout of the weights during an epoch."""

    gradient: Floats
    velocity: Floats
    squares: Floats
    momentum: float
    decay: float
    adam: bool
    embeddings: bool


@kernel
def update_weights(weights: Floats, optimizer: OptimizerState, rate: float) -> None:
    """Apply an Adam or momentum step with decoupled weight decay, and zero the gradient."""
    gradient, velocity, squares = optimizer.gradient, optimizer.velocity, optimizer.squares
    momentum, beta2 = np.float32(optimizer.momentum), np.float32(_ADAM_BETA2)
    one, epsilon, step = np.float32(1), np.float32(1e-15), np.float32(rate)
    decay_factor = np.float32(1 - rate * optimizer.decay)
    if optimizer.adam:
        for k in range(len(weights)):
            # `epsilon` keeps the averages of unused weights from becoming subnormal.
            slope, gradient[k] = gradient[k], 0
            velocity[k] = mean = momentum * velocity[k] + (one - momentum) * slope + epsilon
            squares[k] = square = beta2 * squares[k] + (one - beta2) * slope * slope + epsilon
            weights[k] = decay_factor * weights[k] - step * mean / np.sqrt(square)
    else:
        for k in range(len(weights)):
            slope, gradient[k] = gradient[k], 0
            velocity[k] = mean = momentum * velocity[k] + slope
            weights[k] = decay_factor * weights[k] - step * mean
