"""The training loop of one network."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.transducer.decoding.automata import Automaton
from curate.transducer.decoding.joint_ngram import NO_NGRAM, JointNgram, fit_joint_ngram
from curate.transducer.encoding.inputs import NetworkInputs
from curate.transducer.network.backprop import (
    EpochBatches,
    run_epoch,
)
from curate.transducer.network.examples import AlignedTrainingSet, build_examples
from curate.transducer.network.layers import Network, copy_aligned, create_network
from curate.transducer.network.optimizer import OptimizerState
from curate.transducer.network.outputs import (
    HISTORY_LENGTH,
    compute_tier_masks,
    fit_output_options,
    index_group_units,
)
from curate.transducer.settings import NetworkSettings, is_backward, is_letter_view
from curate.transducer.transducer import Transducer, compute_reversal_indices

_NOISE_POOL_SIZE = 1 << 15
_WARMUP_FRACTION = 0.04
# Adam needs enough steps, so a small table gets small batches and several passes per epoch.
_TARGET_TOTAL_STEPS, _TARGET_STEPS_PER_EPOCH, _MIN_BATCH_SIZE, _MAX_PASSES_PER_EPOCH = (
    2_400,
    300,
    32,
    3,
)
# Importance sampling priority of a correctly predicted position; a wrong one has priority 1.
# Tuned on the dev splits of en-ja and of names.
_MIN_PRIORITY = 0.1


class EpochResult(NamedTuple):
    """The transducer after an epoch, and each group's training error rate in percent."""

    transducer: Transducer
    errors: list[float]


def fit(
    words: AlignedTrainingSet,
    embeddings: Floats,
    automaton: Automaton,
    settings: NetworkSettings,
    view: str,
    rng: np.random.Generator,
) -> Iterator[EpochResult]:
    """Train one network for `view`, yielding the result after each epoch."""
    symbols, segments, backward = words.inputs.symbols, words.segments, is_backward(view)
    outputs, answers = fit_output_options(
        symbols.values, words.targets, words.ends, words.symbol_count, segments, settings.joint
    )
    tiers = compute_tier_masks(segments)[: None if settings.history and settings.tiers else 0]
    examples, sampling_weights = build_examples(words, outputs, answers, tiers, settings, backward)
    history_row_count = 0
    if settings.history:
        history_row_count = (HISTORY_LENGTH + len(tiers)) * len(segments) + len(outputs.units) + 1
    units = max(outputs.size, len(index_group_units(segments)))
    sizes = [examples.slots.shape[1] * embeddings.shape[1], *settings.hidden, units]
    network = create_network(
        embeddings, history_row_count, sizes, settings.activation == "tanh", rng
    )

    ngram = NO_NGRAM
    if settings.ngram and is_letter_view(view):
        ngram = _fit_ngram(words.inputs, answers, len(outputs.units), settings.ngram, backward)
    if backward:
        values, starts = outputs.chunks
        outputs = outputs._replace(chunks=Ragged(values[compute_reversal_indices(starts)], starts))
    transducer_parts = outputs, automaton, backward, tiers, ngram, settings.ngram_weight

    sample_count = float(sampling_weights @ _compute_priorities(examples.errors, settings))
    batch_size = _choose_batch_size(sample_count, settings)
    # Reduce dropout for a table larger than `settings.sample`, which does not overfit.
    dropout = settings.dropout * min(1.0, settings.sample / sample_count) ** 2
    keep_mask = rng.random(_NOISE_POOL_SIZE + max(network.sizes)) >= dropout
    noise = np.where(keep_mask, 1 / (1 - dropout), 0).astype(np.float32)
    optimizer = _create_optimizer_state(network, settings)
    for epoch in range(settings.epochs):
        priorities = _compute_priorities(examples.errors, settings)
        batches = _sample_batches(sampling_weights, priorities, batch_size, epoch, settings, rng)
        error_totals = run_epoch(network, examples, optimizer, batches, noise)
        errors = (100 * error_totals / batches.weights.sum(dtype=float)).round(2).tolist()
        yield EpochResult(Transducer(network, *transducer_parts), errors)


def _fit_ngram(
    inputs: NetworkInputs, answers: Ints, option_count: int, order: int, backward: bool
) -> JointNgram:
    """Fit the joint n-gram on the distinct words that have no misaligned position."""
    tokens = np.where(answers < 0, -1, inputs.symbols.values * option_count + answers + 1).tolist()
    bounds = pairwise(compute_offsets(np.bincount(inputs.word_indices)).tolist())
    distinct = dict.fromkeys(tuple(tokens[start:end]) for start, end in bounds)
    words = [word[::-1] if backward else word for word in distinct if -1 not in word]
    if not words:
        return NO_NGRAM
    values = np.fromiter(chain.from_iterable(words), np.int32)
    return fit_joint_ngram(Ragged(values, compute_offsets(list(map(len, words)))), order)


def _compute_priorities(errors: Floats, settings: NetworkSettings) -> Floats:
    if not settings.importance:
        return np.ones(len(errors))
    priorities: Floats = np.sqrt(errors).clip(_MIN_PRIORITY, 1)
    return priorities


def _compute_target_steps(settings: NetworkSettings) -> int:
    return min(_TARGET_STEPS_PER_EPOCH, -(-_TARGET_TOTAL_STEPS // settings.epochs))


def _choose_batch_size(sample_count: float, settings: NetworkSettings) -> int:
    if settings.optimiser != "adam":
        return settings.batch
    target_size = int(sample_count) // _compute_target_steps(settings) // 16 * 16
    return min(settings.batch, max(_MIN_BATCH_SIZE, target_size))


def _sample_batches(
    sampling_weights: Floats,
    priorities: Floats,
    batch_size: int,
    epoch: int,
    settings: NetworkSettings,
    rng: np.random.Generator,
) -> EpochBatches:
    """Draw one epoch by importance sampling, weighting each example by its inverse priority."""
    draw_weights = sampling_weights * priorities
    sample_count = float(draw_weights.sum())
    if settings.optimiser == "adam":
        sample_count = min(
            max(sample_count, batch_size * _compute_target_steps(settings)),
            _MAX_PASSES_PER_EPOCH * sampling_weights.sum(),
        )
    steps = int(np.ceil(min(sample_count, settings.sample) / batch_size))
    rows = _sample_systematically(draw_weights, steps * batch_size, rng).reshape(steps, batch_size)
    weights = draw_weights.sum() / sampling_weights.sum() / priorities[rows]
    rates = np.full(steps, settings.rate)
    if settings.optimiser == "adam":
        # Linear warm-up, then linear decay to 0.
        progress = (epoch + (np.arange(steps) + 0.5) / steps) / settings.epochs
        rates *= np.minimum(progress / _WARMUP_FRACTION, 1 - progress)
    return EpochBatches(
        rows, weights.astype(np.float32), rng.integers(0, _NOISE_POOL_SIZE, rows.shape), rates
    )


def _sample_systematically(sampling_weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Return `count` shuffled indices by systematic sampling proportional to `sampling_weights`."""
    total = np.cumsum(sampling_weights)
    thresholds = (np.arange(count) + rng.random()) * (total[-1] / count)
    indices: Ints = rng.permutation(np.searchsorted(total, thresholds).clip(max=len(total) - 1))
    return indices


def _create_optimizer_state(network: Network, settings: NetworkSettings) -> OptimizerState:
    gradient, velocity, squares = (copy_aligned(np.zeros_like(network.weights)) for _ in range(3))
    adam = settings.optimiser == "adam"
    return OptimizerState(
        gradient, velocity, squares, settings.momentum, settings.decay, adam, settings.embeddings
    )
