"""A trained network with its output options, which decodes inputs into segment strings."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.transducer.decoding import beam
from curate.transducer.decoding.automata import Automaton, build_exact_automaton
from curate.transducer.decoding.joint_ngram import NO_NGRAM, JointNgram
from curate.transducer.encoding.inputs import NetworkInputs
from curate.transducer.network.layers import HISTORY, Network, copy_aligned
from curate.transducer.network.outputs import Chunk, OutputOptions, list_used_units
from curate.transducer.settings import NetworkSettings, is_backward

# If a word's own symbols' options give no output, it is searched again with every option.
_FALLBACK_WIDTH, _FALLBACK_COST = 64, 6.0
# Positions per tile, small enough for the activations to stay in the CPU cache.
_TILE_SIZE = 512
# Costs by output. An output is a string whose code points are segment IDs.
OutputCosts = dict[str, float]


class ChunkChoice(NamedTuple):
    """The chunk produced at one position, and its network cost."""

    chunk: Chunk
    cost: float


class _OutputConstraint(NamedTuple):
    """Restricts each word's outputs to those that `automaton` accepts from its start state."""

    automaton: Automaton
    first_states: Ints

    def take(self, words: Ints) -> "_OutputConstraint":
        return _OutputConstraint(self.automaton, self.first_states[words])


@dataclass(frozen=True)
class Transducer:
    """A decoder. If `backward`, it reads and writes from the word's end and stores chunks reversed.

    The joint n-gram's cost includes the cost of the input, which is constant across a word's
    outputs. Costs are therefore shifted per word so that the best output has the network's cost.
    """

    network: Network
    outputs: OutputOptions
    automaton: Automaton
    backward: bool
    tiers: Ints
    ngram: JointNgram = NO_NGRAM
    ngram_weight: float = 0.0

    def search(self, inputs: NetworkInputs, width: int, margin: float) -> list[OutputCosts]:
        """Return the costs of the well-formed outputs that beam search finds for each word."""
        return self._search(inputs, self._build_default_constraint(inputs), width, margin)

    def score_outputs(self, inputs: NetworkInputs, outputs: list[str]) -> Floats:
        """Return the cost of each word's output in `outputs`, marginalised over alignments."""
        shifts: Floats = np.zeros(len(outputs))
        if self._scorer.ngram_weight:
            unconstrained = self._run(
                inputs, self._build_default_constraint(inputs), _FALLBACK_WIDTH, _FALLBACK_COST
            )
            shifts = self._compute_shifts(unconstrained)
        result = self._search(
            inputs, self._build_exact_constraint(outputs), _FALLBACK_WIDTH, np.inf, shifts
        )
        return np.array([min(costs.values(), default=np.inf) for costs in result])

    def find_paths(
        self, inputs: NetworkInputs, outputs: list[str], fallback: bool = False
    ) -> list[list[ChunkChoice]]:
        """Return the network's best alignment to each of `outputs`; empty if there is none."""
        result = self._run(
            inputs,
            self._build_exact_constraint(outputs),
            _FALLBACK_WIDTH,
            np.inf,
            fallback=fallback,
            fused=False,
        )
        options, running_costs = result.options[:, 0].tolist(), result.running_costs[:, 0].tolist()
        paths: list[list[ChunkChoice]] = []
        for word, (start, end) in enumerate(pairwise(inputs.symbols.starts.tolist())):
            if result.costs[word, 0] < np.inf:
                # Merging hypotheses can lower the running cost.
                costs = [
                    max(0, after - before)
                    for before, after in pairwise([0, *running_costs[start:end]])
                ]
                chunks = [self.chunks[option] for option in options[start:end]]
                paths.append(list(map(ChunkChoice, chunks, costs))[:: self._direction])
            elif fallback:
                paths.append([])
            else:
                paths += self.find_paths(
                    inputs.take(np.array([word])), [outputs[word]], fallback=True
                )
        return paths

    @cached_property
    def chunks(self) -> list[Chunk]:
        """Each option's segments, in left-to-right order."""
        values, starts = (array.tolist() for array in self.outputs.chunks)
        return [tuple(values[start:end][:: self._direction]) for start, end in pairwise(starts)]

    @property
    def _direction(self) -> int:
        return -1 if self.backward else 1

    def _build_default_constraint(self, inputs: NetworkInputs) -> _OutputConstraint:
        return _OutputConstraint(self.automaton, np.zeros(len(inputs.symbols.starts) - 1, np.int64))

    def _build_exact_constraint(self, outputs: list[str]) -> _OutputConstraint:
        words = [list(map(ord, output[:: self._direction])) for output in outputs]
        return _OutputConstraint(*build_exact_automaton(words, self.automaton.transitions.shape[1]))

    def _search(
        self,
        inputs: NetworkInputs,
        constraint: _OutputConstraint,
        width: int,
        margin: float,
        shifts: Floats | None = None,
    ) -> list[OutputCosts]:
        result = self._run(inputs, constraint, width, margin)
        results = self._collect_costs(
            result, self._compute_shifts(result) if shifts is None else shifts, margin
        )
        if failed_words := [word for word, costs in enumerate(results) if not costs]:
            words, width = np.array(failed_words), max(width, _FALLBACK_WIDTH)
            fallback_result = self._run(
                inputs.take(words),
                constraint.take(words),
                width,
                np.inf,
                fallback=True,
                fused=False,
            )
            fallback_costs = self._collect_costs(
                fallback_result, np.full(len(failed_words), _FALLBACK_COST), margin
            )
            for word, costs in zip(failed_words, fallback_costs, strict=True):
                results[word] = costs
        return results

    def _run(
        self,
        inputs: NetworkInputs,
        constraint: _OutputConstraint,
        width: int,
        margin: float,
        *,
        fallback: bool = False,
        fused: bool = True,
    ) -> beam.BeamResult:
        symbols, slots, word_indices = reverse_inputs(inputs) if self.backward else inputs
        if fallback:
            wildcard_symbol = len(self.outputs.allowed.lengths) - 1
            symbols = Ragged(np.full_like(symbols.values, wildcard_symbol), symbols.starts)
        scorer = self._scorer if fused else self._scorer._replace(ngram_weight=0.0)
        buffers, result = beam.allocate_buffers(symbols, scorer, self.outputs, width)
        positions = beam.BeamInputs(symbols, word_indices, self._compute_context(slots))
        beam.search(positions, scorer, self.outputs, *constraint, margin, buffers, result)
        return result

    def _compute_context(self, slots: Ints) -> Floats:
        tiles = (slots[start : start + _TILE_SIZE] for start in range(0, len(slots), _TILE_SIZE))
        return np.concatenate([self.network.compute_context(tile, self._tables) for tile in tiles])

    def _compute_shifts(self, result: beam.BeamResult) -> Floats:
        weight, best = self._scorer.ngram_weight, result.costs.min(axis=1)
        if not weight:
            return np.zeros(len(best))
        best[np.isinf(best)] = 0
        network_costs = (best - weight * result.ngram_costs) / (1 - weight)
        shifts: Floats = np.maximum(network_costs, 0) - best
        return shifts

    def _collect_costs(
        self, result: beam.BeamResult, shifts: Floats, margin: float
    ) -> list[OutputCosts]:
        costs = result.costs + shifts[:, None]
        within_margin = (costs <= costs.min(axis=1, keepdims=True) + margin) & np.isfinite(costs)
        outputs = (
            result.segments[within_margin].view(f"U{result.segments.shape[2]}").ravel().tolist()
        )
        if self.backward:
            outputs = [output[::-1] for output in outputs]
        entries = list(zip(outputs, costs[within_margin].tolist(), strict=True))
        bounds = pairwise(compute_offsets(within_margin.sum(axis=1)).tolist())
        return [dict(entries[start:end]) for start, end in bounds]

    @cached_property
    def _tables(self) -> Floats:
        return self.network.precompute_tables()

    @cached_property
    def _scorer(self) -> beam.BeamScorer:
        network = self.network
        return beam.BeamScorer(
            history=copy_aligned(network.get_block(HISTORY)),
            weights=copy_aligned(network.get_block(-2).T),
            biases=network.get_block(-1)[0],
            units_by_symbol=list_used_units(self.outputs.allowed, self.outputs.units),
            tanh=network.tanh,
            tiers=self.tiers,
            ngram=self.ngram,
            ngram_weight=float(self.ngram_weight) if len(self.ngram.tokens) else 0.0,
        )

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        (chunks, units, allowed), network = self.outputs, self.network
        parts = [network.weights, network.blocks, *chunks, units, *allowed, *self.automaton]
        arrays_by_name = dict(zip(_ARRAY_NAMES, parts, strict=True))
        arrays_by_name["tiers"] = self.tiers
        arrays_by_name |= {f"ngram_{name}": array for name, array in self.ngram._asdict().items()}
        return {prefix + name: array for name, array in arrays_by_name.items()}


# Array names in an archive. `menus` holds `OutputOptions.allowed`.
_ARRAY_NAMES = (
    *("weights", "blocks", "chunks", "chunk_starts", "units"),
    *("menus", "menu_starts", "moves", "final"),
)


def load_transducer(
    arrays: Mapping[str, NDArray[Any]], prefix: str, settings: NetworkSettings, view: str
) -> Transducer:
    weights, blocks, chunks, chunk_starts, units, allowed, allowed_starts, transitions, final = (
        arrays[prefix + name] for name in _ARRAY_NAMES
    )
    tiers, ngram = np.zeros((0, transitions.shape[1]), np.int32), NO_NGRAM
    # Models from release 0.1.0 have no tiers or n-gram.
    if f"{prefix}tiers" in arrays:
        tiers = arrays[f"{prefix}tiers"]
        ngram = JointNgram(*(arrays[f"{prefix}ngram_{name}"] for name in JointNgram._fields))
    return Transducer(
        Network(weights, blocks, settings.activation == "tanh"),
        OutputOptions(Ragged(chunks, chunk_starts), units, Ragged(allowed, allowed_starts)),
        Automaton(transitions, final),
        is_backward(view),
        tiers,
        ngram,
        settings.ngram_weight,
    )


def compute_reversal_indices(starts: Ints) -> Ints:
    """Return the permutation that reverses each sequence delimited by `starts`."""
    order: Ints = (starts[:-1] + starts[1:] - 1).repeat(starts[1:] - starts[:-1])
    return order - np.arange(starts[-1])


def reverse_inputs(inputs: NetworkInputs) -> NetworkInputs:
    starts = inputs.symbols.starts
    return inputs.select_positions(Ragged(compute_reversal_indices(starts), starts))
