"""Combine the output costs of several networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats
from curate.transducer.encoding.inputs import EncodedBatch
from curate.transducer.settings import is_letter_view
from curate.transducer.transducer import OutputCosts, Transducer

# Cost for a network that cannot produce a given output, added to the lowest cost of the others.
_UNREACHABLE_PENALTY = 7.0


class BeamConfig(NamedTuple):
    """Beam `width`, pruning `margin` above the best cost, and the `missing_penalty` added to a
    network's best cost for an output that is not in its beam."""

    width: int
    margin: float
    missing_penalty: float


class EnsembleVote(NamedTuple):
    """One word's combined output costs, and each network's costs."""

    costs: OutputCosts
    by_network: Sequence[OutputCosts]

    @property
    def is_unanimous(self) -> bool:
        """Whether every network found the best output, so that a wider search cannot beat it."""
        best = min(self.costs, key=self.costs.__getitem__, default="")
        return all(best in costs for costs in self.by_network)


@dataclass(frozen=True)
class Ensemble:
    """An output's cost is the weighted mean of the networks' costs.

    A network with a sound view has weight 1, and one with a letter view `letter_view_weight`.
    """

    views: Sequence[str]
    transducers: Sequence[Transducer]
    letter_view_weight: float = 1.0

    def decode(self, encoded: EncodedBatch, config: BeamConfig) -> list[EnsembleVote]:
        results = [
            transducer.search(encoded.get_inputs(view), config.width, config.margin)
            for view, transducer in zip(self.views, self.transducers, strict=True)
        ]
        return [
            EnsembleVote(self._combine(word_costs, config.missing_penalty), word_costs)
            for word_costs in zip(*results, strict=True)
        ]

    def score_outputs(self, encoded: EncodedBatch, outputs: list[str]) -> Floats:
        """Return the cost of each word's output in `outputs`; infinite if it is unreachable."""
        network_costs = np.array(
            [
                transducer.score_outputs(encoded.get_inputs(view), outputs)
                for view, transducer in zip(self.views, self.transducers, strict=True)
            ]
        )
        fallback_costs = network_costs.min(axis=0) + _UNREACHABLE_PENALTY
        costs: Floats = np.array(self._weights) @ np.where(
            np.isinf(network_costs), fallback_costs, network_costs
        )
        return costs

    @cached_property
    def _weights(self) -> list[float]:
        weights = [self.letter_view_weight if is_letter_view(view) else 1.0 for view in self.views]
        return [weight / sum(weights) for weight in weights]

    def _combine(self, results: Sequence[OutputCosts], penalty: float) -> OutputCosts:
        """Average the costs. An output missing from a network costs its minimum plus `penalty`."""
        if len(results) == 1:
            return results[0]
        total: OutputCosts = {}
        missing_cost = 0.0
        for weight, costs in zip(self._weights, results, strict=True):
            ceiling = min(costs.values(), default=0.0) + penalty
            for output in total:
                total[output] += weight * costs.get(output, ceiling)
            for output, cost in costs.items():
                total.setdefault(output, missing_cost + weight * cost)
            missing_cost += weight * ceiling
        return total
