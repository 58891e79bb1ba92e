"""Letter-to-sound alignment: map each letter to a run of segments, or vice versa."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged
from curate.phonology.features import LETTERS, compute_distance
from curate.phonology.sound_change.lattice import (
    build_chunked_targets,
    find_best_chunks,
    fit_chunk_weights,
)

# Prior weight of a run of length 0, 1, 2, 3 and 4.
_PRIOR_BY_RUN_LENGTH = np.array([0.3, 1.0, 0.02, 0.002, 0.0002])
_MAX_RUN_LENGTH = 3
_UNRELATED_WEIGHT = 0.1
_EXPECTED_WEIGHT = 50.0
_UNSEEN_WEIGHT = 1e-5


class LetterModel(NamedTuple):
    """`weights[source, k]` is the probability of the run of targets whose code is `codes[k]`."""

    codes: Ints
    weights: Floats

    def align(self, sources: Ragged, targets: Ragged, symbol_count: int) -> Ints:
        """Return the (start, end) of each source symbol's run within its word.

        `symbol_count` is the size of the target alphabet. A word that is too long to align gets -1.
        """
        max_run_length = (
            _MAX_RUN_LENGTH
            if self.codes[-1] < (symbol_count + 1) ** _MAX_RUN_LENGTH
            else _MAX_RUN_LENGTH + 1
        )
        lattice, runs = build_chunked_targets(targets, symbol_count, max_run_length)
        codes = _encode_runs(runs, symbol_count)
        column = np.searchsorted(self.codes, codes).clip(max=len(self.codes) - 1)
        learned_weights = np.where(self.codes[column] == codes, self.weights[:, column], 0)
        floor = _UNSEEN_WEIGHT * _PRIOR_BY_RUN_LENGTH[_get_run_lengths(runs)]
        return find_best_chunks(sources, lattice, np.ascontiguousarray(learned_weights + floor))

    def compute_run_ends(self, sources: Ragged, targets: Ragged, symbol_count: int) -> Ints:
        """Return the end of each source symbol's run, as an index into `targets.values`."""
        ends = self.align(sources, targets, symbol_count)[:, 1]
        # A word with too many segments for its letters, such as "w", is split uniformly.
        word = sources.row_indices
        rank = np.arange(len(word)) - sources.starts[word] + 1
        uniform_ends = -(-rank * targets.lengths[word] // sources.lengths[word])
        absolute_ends: Ints = np.where(ends < 0, uniform_ends, ends) + targets.starts[word]
        return absolute_ends


def fit_letter_model(
    sources: Ragged,
    source_names: Sequence[str],
    targets: Ragged,
    target_names: Sequence[str],
    *,
    expected: Mapping[str, Sequence[str]] | None = None,
    anchors: Collection[str] = (),
    iterations: int = 6,
    max_run_length: int = _MAX_RUN_LENGTH,
) -> LetterModel:
    """Fit by EM. Either side may be the letters. `max_run_length` must be at most 4.

    `expected` maps source symbols to their likely runs. Each of `anchors` aligns only to itself.
    """
    lattice, runs = build_chunked_targets(targets, len(target_names), max_run_length)
    target_ids = {name: index for index, name in enumerate(target_names)}
    prior = np.empty((len(source_names), len(runs)))
    for row, source in enumerate(source_names):
        first_of_run = [_compute_similarity(source, target, anchors) for target in target_names]
        prior[row] = np.array([*first_of_run, _UNRELATED_WEIGHT])[runs[:, 0]]
        expected_run = [target_ids.get(name, -2) for name in (expected or {}).get(source, ())][
            :max_run_length
        ]
        if expected_run:
            prior[row, (runs[:, : len(expected_run)] == expected_run).all(axis=1)] = (
                _EXPECTED_WEIGHT
            )
    weights = fit_chunk_weights(
        sources, lattice, prior * _PRIOR_BY_RUN_LENGTH[_get_run_lengths(runs)], iterations
    )
    codes = _encode_runs(runs, len(target_names))
    retained = np.flatnonzero(weights.max(axis=0) > _UNSEEN_WEIGHT)
    retained = retained[np.argsort(codes[retained])]
    return LetterModel(codes[retained], weights[:, retained].astype(np.float32))


def _compute_similarity(source: str, target: str, anchors: Collection[str]) -> float:
    """Return a prior weight. A letter that is also an IPA symbol tends to sound like it."""
    if source in anchors or target in anchors:
        return 1e3 if source == target else 1e-6
    if source in LETTERS and not LETTERS.keys().isdisjoint(target):
        return float(np.exp(-3 * compute_distance(source, target)))
    return _UNRELATED_WEIGHT


def _get_run_lengths(runs: Ints) -> Ints:
    sizes: Ints = (runs >= 0).sum(axis=1)
    return sizes


def _encode_runs(runs: Ints, symbol_count: int) -> Ints:
    codes: Ints = (runs + 1) @ (symbol_count + 1) ** np.arange(runs.shape[1])
    return codes
