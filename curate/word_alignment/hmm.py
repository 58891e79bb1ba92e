"""Two hidden Markov alignment models, one for each direction, trained to agree.

They run over the shortlisted candidates only. A sentence's candidates are cells (i, j, slot),
grouped by the row token i; `CandidateCells` holds those of all sentences.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import float32, uint32

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.core.kernels import kernel
from curate.core.threads import map_in_threads
from curate.word_alignment.shortlist import MAX_CANDIDATES, POSTERIOR_SCALE, Shortlist

# States with less probability mass are not propagated to the next token.
_MIN_STATE_MASS = float32(1e-2)
_PRUNING_THRESHOLD = float32(0.08)
# Subtracting this fraction of a cell's weight from its count stops rare words aligning to all.
_LEAVE_ONE_OUT_FRACTION = float32(0.9)
_SMOOTHING = float32(1e-3)
# Only links with a higher posterior contribute to the jump counts.
_MIN_JUMP_POSTERIOR = 0.5


class CandidateCells(NamedTuple):
    """Sentence s has cells `starts[s]` to `ends[s]`. `positions` is (cells, 2): i, then j."""

    starts: Ints
    ends: Ints
    positions: Ints
    slots: Ints
    weights: Floats


class DirectionalModel(NamedTuple):
    """The parameters of one HMM, which generates target tokens from source tokens.

    `scale`, by source word, converts a link count to P(target token | source word). `null`, by
    target word, is the weight of leaving a token unaligned. `jumps` is (2, 2L + 1): the weights
    of jumps from -L to L, and the same reversed.
    """

    scale: Floats
    null: Floats
    jumps: Floats


class HmmWorkspace(NamedTuple):
    """One thread's scratch arrays, each as long as the longest sentence's cells."""

    order: Ints
    bounds: Ints
    state: Ints
    emission: Floats
    null: Floats
    norm: Floats
    message: Floats
    posteriors: Floats


def _allocate_workspace(size: int) -> HmmWorkspace:
    order, bounds, state = np.zeros((3, size), np.int32)
    emission, null, norm, message = np.zeros((4, size), np.float32)
    return HmmWorkspace(
        order, bounds, state, emission, null, norm, message, np.zeros((3, size), np.float32)
    )


def build_cells(
    shortlist: Shortlist, sides: tuple[Ragged, Ragged], thread_count: int
) -> tuple[CandidateCells, Ints]:
    """Convert `shortlist` to cells, reusing its memory. Also return the (2, slots) word pairs."""
    starts, entries = sides[0].starts * MAX_CANDIDATES, shortlist.candidates.reshape(-1, 2)
    positions, weights = entries.view(np.int16)[:, 2:], np.empty(len(entries), np.float32)
    cells = CandidateCells(starts[:-1], starts[1:].copy(), positions, entries[:, 0], weights)
    pairs = np.tile(
        np.repeat(np.arange(len(shortlist.slot_counts), dtype=np.int32), shortlist.slot_counts),
        (2, 1),
    )
    slot_offsets = compute_offsets(shortlist.slot_counts)

    def convert_range(sentence_range: tuple[int, int]) -> None:
        _fill_cells(sentence_range, sides, shortlist, slot_offsets, cells, pairs[1])

    list(map_in_threads(convert_range, _partition_sentences(cells, thread_count)))
    return cells, pairs


def run_e_step(
    sides: tuple[Ragged, Ragged],
    directions: tuple[DirectionalModel, DirectionalModel],
    cells: CandidateCells,
    counts: Floats,
    best_positions: tuple[Ints, ...],
    thread_count: int,
) -> Ints:
    """Run `_run_e_step_kernel` in parallel, and return the (2, 2L + 1) jump counts."""
    max_length = max(side.lengths.max(initial=0) for side in sides)

    def process_range(sentence_range: tuple[int, int]) -> Ints:
        jumps = np.zeros((2, directions[0].jumps.shape[1]), np.int64)
        workspace = _allocate_workspace((max_length + 2) * (MAX_CANDIDATES + 1))
        _run_e_step_kernel(
            sentence_range, sides, directions, cells, counts, workspace, best_positions, jumps
        )
        return jumps

    jumps: Ints = np.sum(
        list(map_in_threads(process_range, _partition_sentences(cells, thread_count))), axis=0
    )
    return jumps


def _partition_sentences(cells: CandidateCells, thread_count: int) -> list[tuple[int, int]]:
    """Return `thread_count` sentence ranges with approximately equal cell counts."""
    cumulative_cost = np.append(0, np.cumsum(cells.ends - cells.starts + 1))
    return list(
        pairwise(
            np.searchsorted(
                cumulative_cost, np.linspace(0, cumulative_cost[-1], thread_count + 1)
            ).tolist()
        )
    )


@kernel
def _fill_cells(
    sentences: tuple[int, int],
    sides: tuple[Ragged, Ragged],
    shortlist: Shortlist,
    slot_offsets: Ints,
    out: CandidateCells,
    words: Ints,
) -> None:
    """Write the cells of the range `sentences` to `out`, and each slot's column word to `words`."""
    rows, columns = sides
    start, end = sentences
    for sentence in range(start, end):
        cell = out.starts[sentence]
        for token in range(rows.starts[sentence], rows.starts[sentence + 1]):
            for k in range(shortlist.candidate_counts[token]):
                slot = slot_offsets[rows.values[token]] + shortlist.candidates[token, k, 0]
                packed = shortlist.candidates[token, k, 1]
                j = packed & 0xFFFF
                words[slot] = columns.values[columns.starts[sentence] + j]
                out.positions[cell, 0], out.positions[cell, 1] = token - rows.starts[sentence], j
                out.slots[cell] = slot
                out.weights[cell] = (packed >> 16) / POSTERIOR_SCALE
                cell += 1
        out.ends[sentence] = cell


@kernel
def add_counts(cells: CandidateCells, counts: Floats) -> None:
    """Add each cell's weight to `counts[slot]`. `counts` has shape (slots,)."""
    for sentence in range(len(cells.starts)):
        for cell in range(cells.starts[sentence], cells.ends[sentence]):
            counts[uint32(cells.slots[cell])] += cells.weights[cell]


@kernel
def _run_forward_backward(
    token_count: int, state_count: int, jumps: Floats, workspace: HmmWorkspace, out: Floats
) -> None:
    """Write each cell's posterior to `out` (cells,). `workspace.bounds` groups cells by token.

    `jumps` is (2, 2L + 1). An unaligned token keeps the state, so with m the incoming message,

        m'(·) = (null · m(·) + Σ_cells m(state) · emission · jump(· - state)) / norm

    The backward pass is the same with the jumps reversed and the forward pass's norms.
    """
    centre = (jumps.shape[1] - 1) // 2
    message, width = workspace.message, uint32(state_count)
    for backward in range(2):
        for state in range(width):
            message[state] = float32(1) if backward else jumps[0, centre + 1 + state]
        for step in range(token_count):
            token = uint32(token_count - 1 - step if backward else step)
            first, last = uint32(workspace.bounds[token]), uint32(workspace.bounds[token + 1])
            if first == last:
                continue
            total = workspace.null[token]
            for cell in range(first, last):
                incoming = message[uint32(workspace.state[cell])]
                workspace.norm[token_count + cell] = incoming * workspace.emission[cell]
                total += incoming * workspace.emission[cell]
                if backward:
                    out[cell] *= incoming
            if not backward:
                workspace.norm[token] = float32(1) / total
            inverse = workspace.norm[token]
            null_mass = workspace.null[token] * inverse
            for state in range(width):
                message[state] *= null_mass
            for cell in range(first, last):
                mass = workspace.norm[token_count + cell] * inverse
                if not backward:
                    out[cell] = mass
                if out[cell] > _MIN_STATE_MASS:
                    offset = uint32(centre - workspace.state[cell])
                    for state in range(width):
                        message[state] += mass * jumps[backward, offset + state]


@kernel
def _run_e_step_kernel(
    sentences: tuple[int, int],
    sides: tuple[Ragged, Ragged],
    directions: tuple[DirectionalModel, DirectionalModel],
    cells: CandidateCells,
    counts: Floats,
    workspace: HmmWorkspace,
    best_positions: tuple[Ints, ...],
    jump_counts: Ints,
) -> None:
    """Set each cell's weight to the product of its two posteriors, and prune improbable cells.

    `directions[k]` generates the tokens of `sides[k]`. `best_positions[k]`, of shape (tokens,),
    receives each token's most probable source position or -1. `jump_counts[k]`, of shape
    (2L + 1,), accumulates the jumps between those positions. `counts` has shape (slots,).
    """
    start, end = sentences
    for sentence in range(start, end):
        base, size = cells.starts[sentence], cells.ends[sentence] - cells.starts[sentence]
        for side in range(2):
            target, source, model = sides[side], sides[1 - side], directions[side]
            target_start, source_start = target.starts[sentence], source.starts[sentence]
            token_count = target.starts[sentence + 1] - target_start
            state_count = source.starts[sentence + 1] - source_start
            for token in range(token_count + 2):
                workspace.bounds[token] = 0
            for cell in range(base, base + size):
                workspace.bounds[cells.positions[cell, side] + 2] += 1
            for token in range(token_count):
                workspace.bounds[token + 2] += workspace.bounds[token + 1]
                workspace.null[token] = model.null[target.values[target_start + token]]
            for cell in range(base, base + size):
                token, state = cells.positions[cell, side], cells.positions[cell, 1 - side]
                k = workspace.bounds[token + 1]
                workspace.bounds[token + 1] += 1
                count = (
                    counts[cells.slots[cell]]
                    - _LEAVE_ONE_OUT_FRACTION * cells.weights[cell]
                    + _SMOOTHING
                )
                workspace.emission[k] = count * model.scale[source.values[source_start + state]]
                workspace.order[k], workspace.state[k] = cell - base, state
            _run_forward_backward(
                token_count, state_count, model.jumps, workspace, workspace.posteriors[2]
            )
            previous_position, centre = -1, (jump_counts.shape[1] - 1) // 2
            for token in range(token_count):
                max_posterior, position, aligned_mass = float32(0), -1, float32(0)
                for k in range(workspace.bounds[token], workspace.bounds[token + 1]):
                    posterior = min(workspace.posteriors[2, k], float32(1))
                    workspace.posteriors[side, workspace.order[k]] = posterior
                    aligned_mass += posterior
                    if posterior > max_posterior:
                        max_posterior, position = posterior, workspace.state[k]
                best_positions[side][target_start + token] = (
                    position if max_posterior > 1 - aligned_mass else -1
                )
                if max_posterior > _MIN_JUMP_POSTERIOR:
                    jump_counts[side, centre + position - previous_position] += 1
                    previous_position = position
        write_index = base
        for k in range(size):
            row_posterior, column_posterior = workspace.posteriors[0, k], workspace.posteriors[1, k]
            if row_posterior + column_posterior > _PRUNING_THRESHOLD:
                cells.positions[write_index, 0] = cells.positions[base + k, 0]
                cells.positions[write_index, 1] = cells.positions[base + k, 1]
                cells.slots[write_index] = cells.slots[base + k]
                cells.weights[write_index] = row_posterior * column_posterior
                write_index += 1
        cells.ends[sentence] = write_index


@kernel
def extract_links(cells: CandidateCells, threshold: float, left_side: int, links: Ints) -> int:
    """Write cells with weight over `threshold` to `links` (cells + 1,), and return their count."""
    count = 0
    for sentence in range(len(cells.starts)):
        for cell in range(cells.starts[sentence], cells.ends[sentence]):
            i, j = (
                np.int64(cells.positions[cell, left_side]),
                np.int64(cells.positions[cell, 1 - left_side]),
            )
            links[count] = sentence << 32 | i << 16 | j
            count += int(cells.weights[cell] > threshold)  # a branch here would be mispredicted
    return count
