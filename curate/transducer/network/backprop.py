"""Back-propagation of the cross-entropy loss, one epoch per kernel call.

A batch has few distinct symbols in each slot, so the first layer multiplies each of their
embeddings once, and the rows look the products up (Chen & Manning 2014's precomputation).
The output layer computes only the units that a row's options use, a small share of all.
Matrices are row-major spans of flat arrays, since slices compile much faster than reshaping.
"""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged
from curate.core.kernels import kernel
from curate.phonology.segments import GROUPS
from curate.transducer.network.blas import NORMAL, TRANSPOSED, Blas, load_blas, multiply_matrices
from curate.transducer.network.layers import (
    EMBEDDINGS,
    HISTORY,
    LAYERS,
    Network,
    allocate_blocks,
    copy_aligned,
)
from curate.transducer.network.optimizer import OptimizerState, update_weights
from curate.transducer.network.outputs import UNITS_PER_OPTION, list_used_units

_MIN_LOGIT = -25
# An output unit with a smaller error, a difference of probabilities, is not back-propagated.
_MIN_UNIT_ERROR = 1e-5
_GROUP_COUNT = len(GROUPS)


class TrainingExamples(NamedTuple):
    """One row per position. Each column of `softmax` and `answer` is one classification.

    Its options are `allowed[softmax]`, and an option's score is the sum of the output units
    `units[option]`. Unit -1 is padding; the first three units belong to the three groups.
    Training stores in `errors` each row's 1 − P(answer) from when it was last sampled.
    """

    slots: Ints
    history: Ints
    softmax: Ints
    answer: Ints
    allowed: Ragged
    units: Ints
    errors: Floats


class EpochBatches(NamedTuple):
    """The batches of one epoch. `rates` has shape (steps,); the others are (steps, batch).

    `rows` index the examples, and `noise_starts` the pool of dropout factors.
    """

    rows: Ints
    weights: Floats
    noise_starts: Ints
    rates: Floats


class _LayerBuffers(NamedTuple):
    """Row l of `blocks` locates hidden layer l, a (batch, units) matrix, in `values` and `errors`.

    `noise` is a pool of dropout factors, from which each row of units takes a slice.
    """

    values: Floats
    errors: Floats
    blocks: Ints
    noise: Floats


class _SlotBuffers(NamedTuple):
    """The `counts[slot]` distinct symbols in each slot of a batch.

    `symbols` and `row_to_index` are (slots, batch), and `embeddings` is (slots, batch · width).
    `symbol_to_index` is reset to -1 after each use. `sums` is a (batch, first layer) matrix.
    """

    counts: Ints
    symbols: Ints
    row_to_index: Ints
    symbol_to_index: Ints
    embeddings: Floats
    sums: Floats


class _OutputBuffers(NamedTuple):
    """`used_units` lists the output units of each softmax. `values` and `errors` are by unit."""

    used_units: Ragged
    values: Floats
    errors: Floats
    option_scores: Floats
    group_errors: Floats


def run_epoch(
    network: Network,
    examples: TrainingExamples,
    optimizer: OptimizerState,
    batches: EpochBatches,
    noise: Floats,
) -> Floats:
    """Take one step per batch, and return each group's weighted error count.

    `noise` has the dropout factors, and must extend a layer's size past any of `noise_starts`.
    """
    batch_size, slot_count = batches.rows.shape[1], examples.slots.shape[1]
    symbol_count, width = network.get_block(EMBEDDINGS).shape
    values, blocks = allocate_blocks([(batch_size, size) for size in network.sizes[1:-1]])
    slot_buffers = _SlotBuffers(
        np.zeros(slot_count, np.int64),
        np.zeros((slot_count, batch_size), np.int32),
        np.zeros((slot_count, batch_size), np.int32),
        np.full(symbol_count, -1, np.int32),
        np.zeros((slot_count, batch_size * width), np.float32),
        copy_aligned(np.zeros(batch_size * network.sizes[1])),
    )
    outputs = _OutputBuffers(
        list_used_units(examples.allowed, examples.units),
        np.zeros(network.sizes[-1], np.float32),
        np.zeros(network.sizes[-1], np.float32),
        np.zeros(len(examples.units), np.float32),
        np.zeros(_GROUP_COUNT),
    )
    layers = _LayerBuffers(values, copy_aligned(values), blocks, noise)
    # During the epoch the output weights are transposed, so that each unit's are contiguous.
    output_weights = network.get_block(-2)
    weights_by_unit = output_weights.reshape(output_weights.shape[::-1])
    weights_by_unit[:] = output_weights.T.copy()
    # Copying the examples in order of use overlaps their cache misses.
    rows = batches.rows.ravel()
    row_fields = ("slots", "history", "softmax", "answer", "errors")
    sample = examples._replace(
        **{name: getattr(examples, name).take(rows, 0) for name in row_fields}
    )
    batches = batches._replace(rows=np.arange(len(rows)).reshape(-1, batch_size))
    _run_steps(load_blas(), network, sample, optimizer, batches, slot_buffers, layers, outputs)
    examples.errors[rows] = sample.errors
    output_weights[:] = weights_by_unit.T.copy()
    return outputs.group_errors


@kernel
def _run_steps(
    blas: Blas,
    network: Network,
    examples: TrainingExamples,
    optimizer: OptimizerState,
    batches: EpochBatches,
    slots: _SlotBuffers,
    layers: _LayerBuffers,
    outputs: _OutputBuffers,
) -> None:
    gradient, history = optimizer.gradient, examples.history
    for step in range(len(batches.rates)):
        batch, noise_starts = batches.rows[step], batches.noise_starts[step]
        _clear(layers.values[: len(batch) * layers.blocks[0, 2]])
        _clear(layers.errors[layers.blocks[-1, 0] :])
        _sum_slots(blas, network, examples.slots, batch, slots, layers.values)
        _run_forward(blas, network, history, batch, noise_starts, layers)
        _run_output_layer(
            network, examples, batch, batches.weights[step], layers, outputs, gradient
        )
        _run_backward(blas, network, history, batch, noise_starts, layers, gradient)
        _backpropagate_to_slots(blas, network, slots, layers.errors, gradient, optimizer.embeddings)
        update_weights(network.weights, optimizer, batches.rates[step])


@kernel
def _clear(values: Floats) -> None:
    for k in range(len(values)):
        values[k] = 0


@kernel
def _add_row(totals: Floats, start: int, values: Floats, value_start: int, length: int) -> None:
    # Unsigned indices need no wraparound, which would prevent vectorisation.
    for k in range(np.uint64(length)):
        totals[np.uint64(start) + k] += values[np.uint64(value_start) + k]


@kernel
def _sum_slots(
    blas: Blas, network: Network, symbols: Ints, batch: Ints, slots: _SlotBuffers, sums: Floats
) -> None:
    """sums[row] += Σ embedding[symbols[row, slot]] @ the slot's rows of first-layer weights"""
    weights, symbol_to_index = network.weights, slots.symbol_to_index
    width, size = network.blocks[EMBEDDINGS, 2], network.blocks[LAYERS, 2]
    for slot in range(symbols.shape[1]):
        count, embeddings, indices = np.int64(0), slots.embeddings[slot], slots.row_to_index[slot]
        for row in range(len(batch)):
            symbol = symbols[batch[row], slot]
            if symbol_to_index[symbol] < 0:
                symbol_to_index[symbol], slots.symbols[slot, count] = count, symbol
                count += 1
            indices[row] = symbol_to_index[symbol]
        slots.counts[slot] = count
        _clear(embeddings[: count * width])
        for index in range(count):
            symbol = slots.symbols[slot, index]
            symbol_to_index[symbol] = -1
            _add_row(embeddings, index * width, weights, symbol * width, width)
        slot_weights = weights[network.blocks[LAYERS, 0] + slot * width * size :]
        shape = int(count), width, size
        multiply_matrices(blas, embeddings, slot_weights, slots.sums, shape, (NORMAL, NORMAL))
        for row in range(len(batch)):
            _add_row(sums, row * size, slots.sums, indices[row] * size, size)


@kernel
def _run_forward(
    blas: Blas,
    network: Network,
    history: Ints,
    batch: Ints,
    noise_starts: Ints,
    layers: _LayerBuffers,
) -> None:
    """values[l] = noise · f(values[l-1] @ weights + biases). Layer 0 starts with its slot sums."""
    weights, blocks, values = network.weights, network.blocks, layers.values
    last_layer = len(layers.blocks) - 1
    for layer in range(last_layer + 1):
        start, size, block = layers.blocks[layer, 0], layers.blocks[layer, 2], LAYERS + 2 * layer
        if layer:
            inputs, shape = (
                values[layers.blocks[layer - 1, 0] :],
                (len(batch), blocks[block, 1], size),
            )
            multiply_matrices(
                blas, inputs, weights[blocks[block, 0] :], values[start:], shape, (NORMAL, NORMAL)
            )
        for row in range(len(batch)):
            units = values[start + row * size : start + (row + 1) * size]
            # Column -1 stands for the biases.
            for column in range(-1, history.shape[1] if layer == last_layer else 0):
                offset = blocks[block + 1, 0]
                if column >= 0:
                    offset = blocks[HISTORY, 0] + history[batch[row], column] * size
                _add_row(values, start + row * size, weights, offset, size)
            noise = layers.noise[noise_starts[row] // (layer + 1) :]
            if network.tanh:
                for k in range(len(units)):
                    units[k] = noise[k] * (1 - 2 / (1 + np.exp(min(units[k] + units[k], 60))))
            else:
                for k in range(len(units)):
                    units[k] = noise[k] * units[k] if units[k] > 0 else np.float32(0)


@kernel
def _run_output_layer(
    network: Network,
    examples: TrainingExamples,
    batch: Ints,
    row_weights: Floats,
    layers: _LayerBuffers,
    outputs: _OutputBuffers,
    gradient: Floats,
) -> None:
    """Add the output layer's gradient to `gradient`, and set the last hidden layer's errors."""
    weights, values, errors = network.weights, layers.values, layers.errors
    size, bias_start = np.uint64(layers.blocks[-1, 2]), network.blocks[-1, 0]
    for row in range(len(batch)):
        example = batch[row]
        start = np.uint64(layers.blocks[-1, 0] + row * layers.blocks[-1, 2])
        examples.errors[example] = 0
        for choice in range(examples.softmax.shape[1]):
            softmax, bounds = examples.softmax[example, choice], outputs.used_units.starts
            used_units = outputs.used_units.values[bounds[softmax] : bounds[softmax + 1]]
            for unit in used_units:
                offset = np.uint64(network.blocks[-2, 0] + unit * layers.blocks[-1, 2])
                total = weights[bias_start + unit]
                for k in range(size):
                    total += weights[offset + k] * values[start + k]
                outputs.values[unit], outputs.errors[unit] = total, 0
            _compute_softmax_errors(examples, example, choice, row_weights[row], outputs)
            for unit in used_units:
                if abs(outputs.errors[unit]) < _MIN_UNIT_ERROR:
                    continue
                offset = np.uint64(network.blocks[-2, 0] + unit * layers.blocks[-1, 2])
                error = outputs.errors[unit] * row_weights[row] / np.float32(len(batch))
                gradient[bias_start + unit] += error
                for k in range(size):
                    gradient[offset + k] += error * values[start + k]
                    errors[start + k] += error * weights[offset + k]


@kernel
def _compute_softmax_errors(
    examples: TrainingExamples, example: int, choice: int, weight: float, outputs: _OutputBuffers
) -> None:
    """errors[unit] += Σ (P(option) − [option is the answer]) over the options that use the unit."""
    allowed, units, scores = examples.allowed, examples.units, outputs.option_scores
    softmax, answer = examples.softmax[example, choice], examples.answer[example, choice]
    options = allowed.values[allowed.starts[softmax] : allowed.starts[softmax + 1]]
    max_score, best, total = np.float32(-np.inf), answer, np.float32(0)
    for k in range(len(options)):
        score = np.float32(0)
        for part in range(UNITS_PER_OPTION):
            if units[options[k], part] >= 0:
                score += outputs.values[units[options[k], part]]
        scores[k] = score
        if score > max_score:
            max_score, best = score, options[k]
    for k in range(len(options)):
        # Vanishing probabilities would become subnormal numbers, which are slow.
        scores[k] = np.exp(max(scores[k] - max_score, np.float32(_MIN_LOGIT)))
        total += scores[k]
    for k in range(len(options)):
        error = scores[k] / total
        if options[k] == answer:
            error -= np.float32(1)
            examples.errors[example] -= error
        for part in range(UNITS_PER_OPTION):
            if units[options[k], part] >= 0:
                outputs.errors[units[options[k], part]] += error
    for group in range(_GROUP_COUNT):
        if units[best, group] != units[answer, group]:
            outputs.group_errors[group] += weight


@kernel
def _run_backward(
    blas: Blas,
    network: Network,
    history: Ints,
    batch: Ints,
    noise_starts: Ints,
    layers: _LayerBuffers,
    gradient: Floats,
) -> None:
    """errors[l-1] = noise · f′ · (errors[l] @ weightsᵀ); gradient = values[l-1]ᵀ @ errors[l]."""
    blocks, last_layer = network.blocks, len(layers.blocks) - 1
    for layer in range(last_layer, -1, -1):
        start, size, block = layers.blocks[layer, 0], layers.blocks[layer, 2], LAYERS + 2 * layer
        for row in range(len(batch)):
            errors = layers.errors[start + row * size : start + (row + 1) * size]
            units = layers.values[start + row * size :]
            noise = layers.noise[noise_starts[row] // (layer + 1) :]
            if network.tanh:
                for k in range(len(errors)):
                    errors[k] *= noise[k] - units[k] * units[k] / max(noise[k], np.float32(1))
            else:
                for k in range(len(errors)):
                    error = errors[k] * noise[k]
                    errors[k] = error if units[k] > 0 else np.float32(0)
            for column in range(-1, history.shape[1] if layer == last_layer else 0):
                offset = blocks[block + 1, 0]
                if column >= 0:
                    offset = blocks[HISTORY, 0] + history[batch[row], column] * size
                _add_row(gradient, offset, layers.errors, start + row * size, size)
        if layer:
            errors, previous = layers.errors[start:], layers.blocks[layer - 1, 0]
            offset, input_size = blocks[block, 0], blocks[block, 1]
            inputs, shape = layers.values[previous:], (input_size, len(batch), size)
            multiply_matrices(blas, inputs, errors, gradient[offset:], shape, (TRANSPOSED, NORMAL))
            weights, shape = network.weights[offset:], (len(batch), size, input_size)
            multiply_matrices(
                blas, errors, weights, layers.errors[previous:], shape, (NORMAL, TRANSPOSED)
            )


@kernel
def _backpropagate_to_slots(
    blas: Blas,
    network: Network,
    slots: _SlotBuffers,
    errors: Floats,
    gradient: Floats,
    trains_embeddings: bool,
) -> None:
    """Compute the first layer's and the embeddings' gradients from errors summed by symbol."""
    width, size = network.blocks[EMBEDDINGS, 2], network.blocks[LAYERS, 2]
    for slot in range(len(slots.counts)):
        count, vectors, indices = (
            slots.counts[slot],
            slots.embeddings[slot],
            slots.row_to_index[slot],
        )
        sums, offset = slots.sums[: count * size], network.blocks[LAYERS, 0] + slot * width * size
        _clear(sums)
        for row in range(len(indices)):
            _add_row(sums, indices[row] * size, errors, row * size, size)
        shape = width, count, size
        multiply_matrices(blas, vectors, sums, gradient[offset:], shape, (TRANSPOSED, NORMAL))
        if trains_embeddings:
            weights, shape = network.weights[offset:], (count, size, width)
            multiply_matrices(blas, sums, weights, vectors, shape, (NORMAL, TRANSPOSED))
            for index in range(count):
                _add_row(
                    gradient, slots.symbols[slot, index] * width, vectors, index * width, width
                )
