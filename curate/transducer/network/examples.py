"""Convert aligned words to training examples, one per position."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.phonology.segments import GROUPS
from curate.transducer.encoding.inputs import NetworkInputs
from curate.transducer.network.backprop import TrainingExamples
from curate.transducer.network.outputs import (
    HISTORY_LENGTH,
    UNITS_PER_OPTION,
    OutputOptions,
    index_group_units,
)
from curate.transducer.settings import NetworkSettings

# Sampling weight of a position without its spelling, relative to the same position with it.
_NO_SPELLING_WEIGHT = 0.05


class AlignedTrainingSet(NamedTuple):
    """Position k of `inputs` maps to `targets.values[ends[k-1] : ends[k]]`. `weights` is per word.

    `segments` has the IPA of each output symbol. `slots_without_spelling` has the slots with the
    letters masked, for a network that must also accept IPA alone.
    """

    inputs: NetworkInputs
    symbol_count: int
    targets: Ragged
    segments: Sequence[str]
    ends: Ints
    weights: Floats
    slots_without_spelling: Ints | None = None


def build_examples(
    words: AlignedTrainingSet,
    outputs: OutputOptions,
    answers: Ints,
    tiers: Ints,
    settings: NetworkSettings,
    backward: bool,
) -> tuple[TrainingExamples, Floats]:
    """Return the examples and their sampling weights (expected draws per epoch)."""
    symbols, slots, _ = words.inputs
    sampling_weights = np.where(
        answers >= 0, _compute_sampling_weights(words, settings.discount), 0
    )
    history: Ints = np.zeros((len(answers), 0), np.int32)
    if settings.history:
        history = _build_history(words, answers, len(outputs.units), tiers, backward)
    if settings.joint:
        softmax, answer = symbols.values[:, None].copy(), answers[:, None].copy()
        allowed, units = outputs.allowed, outputs.units
    else:
        softmax, answer, allowed, units = _build_group_softmaxes(outputs, answers, words.segments)
    errors = _compute_unigram_errors(symbols.values, answers)
    if words.slots_without_spelling is not None:
        slots = np.concatenate([slots, words.slots_without_spelling])
        sampling_weights = np.concatenate(
            [sampling_weights, _NO_SPELLING_WEIGHT * sampling_weights]
        )
        history, softmax, answer = (np.tile(rows, (2, 1)) for rows in (history, softmax, answer))
        errors = np.tile(errors, 2)
    return TrainingExamples(
        slots, history, softmax, answer, allowed, units, errors
    ), sampling_weights


def _build_group_softmaxes(
    outputs: OutputOptions, answers: Ints, segments: Sequence[str]
) -> tuple[Ints, Ints, Ragged, Ints]:
    """Build Blair & Ingram's three softmaxes, one per group, in which each option is one unit."""
    group = np.full(max(outputs.size, len(index_group_units(segments))), -1)
    for (index, _), unit in index_group_units(segments).items():
        group[unit] = index
    for index in range(len(GROUPS)):
        group[outputs.units[:, index]] = index
    members = [np.flatnonzero(group == index) for index in range(len(GROUPS))]
    allowed = Ragged(
        np.concatenate(members).astype(np.int32), compute_offsets(list(map(len, members)))
    )
    is_in_group = group[:, None] == np.arange(UNITS_PER_OPTION)
    units = np.where(is_in_group, np.arange(len(group))[:, None], -1)
    softmax = np.tile(np.arange(len(GROUPS), dtype=np.int32), (len(answers), 1))
    return softmax, outputs.units[answers, : len(GROUPS)].copy(), allowed, units.astype(np.int32)


def _build_history(
    words: AlignedTrainingSet, answers: Ints, option_count: int, tiers: Ints, backward: bool
) -> Ints:
    """For each position, the rows of HISTORY that the beam search would look up there."""
    symbols, targets, segment_count = words.inputs.symbols, words.targets, len(words.segments)
    first, end = targets.starts[symbols.row_indices], targets.starts[symbols.row_indices + 1]

    def get_segments(positions: Ints) -> Ints:
        inside = (positions >= first) & (positions < end)
        return np.where(inside, targets.values.take(positions, mode="clip"), 0)

    latest = words.ends if backward else np.append(0, words.ends[:-1]) - 1
    step = 1 if backward else -1
    columns = [
        get_segments(latest + step * offset) + offset * segment_count
        for offset in range(HISTORY_LENGTH)
    ]
    last_option = np.roll(answers, -step)
    last_option[symbols.starts[1:] - 1 if backward else symbols.starts[:-1]] = -1
    columns.append(last_option + 1 + HISTORY_LENGTH * segment_count)
    for index, tier in enumerate(tiers):
        on_tier = np.concatenate([[-1], np.flatnonzero(tier[targets.values]), [end[-1]]])
        if backward:
            nearest = on_tier[np.searchsorted(on_tier, latest)]
        else:
            nearest = on_tier[np.searchsorted(on_tier, latest, side="right") - 1]
        columns.append(
            get_segments(nearest) + (HISTORY_LENGTH + index) * segment_count + option_count + 1
        )
    return np.stack(columns, axis=1, dtype=np.int32)


def _compute_sampling_weights(words: AlignedTrainingSet, discount: float) -> Floats:
    """Return each position's weight, reduced if its whole context recurs, as it does in phrases."""
    symbols, slots, _ = words.inputs
    weights = np.repeat(words.weights, symbols.lengths)
    if not discount:
        return weights
    hashes = np.einsum("ij,j", slots, np.random.default_rng(0).integers(0, 2**40, slots.shape[1]))
    context = np.unique(hashes, return_inverse=True)[1]
    sampling_weights: Floats = (
        weights / np.bincount(context, weights).clip(min=1)[context] ** discount
    )
    return sampling_weights


def _compute_unigram_errors(symbols: Ints, answers: Ints) -> Floats:
    """Return 1 − P(answer | symbol), the initial estimate of each position's error."""
    pair = symbols.astype(np.int64) * (answers.max() + 2) + answers + 1
    errors: Floats = 1 - np.bincount(pair)[pair] / np.bincount(symbols)[symbols]
    return errors.astype(np.float32)
