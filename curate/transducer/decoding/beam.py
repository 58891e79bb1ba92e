"""Beam search over a network's options, constrained by an automaton, with joint n-gram fusion."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged
from curate.core.kernels import kernel
from curate.transducer.decoding.automata import Automaton
from curate.transducer.decoding.joint_ngram import EDGE, START, JointNgram, score_token
from curate.transducer.network.outputs import (
    HISTORY_LENGTH,
    TIER_COUNT,
    UNITS_PER_OPTION,
    OutputOptions,
)

# Field indices of a hypothesis. From _RECENT: its last segments, newest first, then one per tier.
_PARENT, _OPTION, _STATE, _HASH, _LENGTH, _NGRAM, _RECENT = range(7)
_ON_TIER = _RECENT + HISTORY_LENGTH
_FIELD_COUNT = _ON_TIER + TIER_COUNT
_HASH_BASE, _HASH_MODULUS = 30_011, 2**47 - 115
# Scores this far below the maximum are omitted from the softmax denominator.
_SOFTMAX_CUTOFF = 12


class BeamInputs(NamedTuple):
    """`word_indices` changes at each word start. `context` has shape (positions, hidden)."""

    symbols: Ragged
    word_indices: Ints
    context: Floats


class BeamScorer(NamedTuple):
    """The network layers that depend on previous outputs, and the joint n-gram model.

    `history` is (history rows, hidden), and may have no rows; `weights` is (output units, hidden).
    `units_by_symbol` lists the units that each symbol's options use. `tiers` is (tiers, segments).
    """

    history: Floats
    weights: Floats
    biases: Floats
    units_by_symbol: Ragged
    tanh: bool
    tiers: Ints
    ngram: JointNgram
    ngram_weight: float


class BeamWorkspace(NamedTuple):
    """`hypotheses` is (positions + 1, width + 1, fields); `costs` is (positions + 1, width)."""

    hypotheses: Ints
    costs: Floats
    hidden: Floats
    units: Floats
    scores: Floats


class BeamResult(NamedTuple):
    """The final beam of each word.

    `costs` is (words, width), infinite for unused entries. `segments` is (words, width, length),
    padded with 0. `options` and `running_costs` are (positions, width): the chosen option and the
    cumulative cost. `ngram_costs` is the n-gram's cost of each word's best path.
    """

    costs: Floats
    segments: Ints
    options: Ints
    running_costs: Floats
    ngram_costs: Floats


def allocate_buffers(
    symbols: Ragged, scorer: BeamScorer, outputs: OutputOptions, width: int
) -> tuple[BeamWorkspace, BeamResult]:
    word_count, position_count = len(symbols.starts) - 1, len(symbols.values)
    max_length = int(symbols.lengths.max())
    buffers = BeamWorkspace(
        np.zeros((max_length + 1, width + 1, _FIELD_COUNT), np.int64),
        np.zeros((max_length + 1, width)),
        np.zeros(scorer.weights.shape[1], np.float32),
        np.zeros(len(scorer.biases), np.float32),
        np.zeros(len(outputs.units), np.float32),
    )
    result = BeamResult(
        np.full((word_count, width), np.inf),
        np.zeros(
            (word_count, width, max_length * max(1, int(outputs.chunks.lengths.max()))), np.int32
        ),
        np.zeros((position_count, width), np.int32),
        np.zeros((position_count, width), np.float32),
        np.zeros(word_count),
    )
    return buffers, result


@kernel
def search(
    positions: BeamInputs,
    scorer: BeamScorer,
    outputs: OutputOptions,
    automaton: Automaton,
    first_states: Ints,
    margin: float,
    buffers: BeamWorkspace,
    result: BeamResult,
) -> None:
    """Fill `result`. With w as the n-gram weight,

    P[i + 1, output + chunk] = Σ P[i, output] · network(chunk | context[i], output's last segments)
                               ^ (1 − w) · ngram(symbol[i], chunk | previous tokens) ^ w
    Each step keeps at most `width` hypotheses, and only those within `margin` of the best.
    """
    symbols, word_indices, context = positions
    hypotheses, costs, weight = buffers.hypotheses, buffers.costs, scorer.ngram_weight
    width, segment_count = result.costs.shape[1], automaton.transitions.shape[1]
    allowed, option_count = outputs.allowed, len(outputs.units)
    for word in range(len(first_states)):
        start = symbols.starts[word]
        length = symbols.starts[word + 1] - start
        for field in range(_FIELD_COUNT):
            hypotheses[0, 0, field] = 0
        hypotheses[0, 0, _OPTION] = -1
        hypotheses[0, 0, _STATE] = first_states[word]
        hypotheses[0, 0, _NGRAM] = START
        # numba would compile the callees again for a literal count.
        costs[0, 0], active_count = 0.0, int(np.int64(1))
        for i in range(length):
            symbol, is_last = symbols.values[start + i], i + 1 == length
            ends_word = is_last or word_indices[start + i] != word_indices[start + i + 1]
            options = allowed.values[allowed.starts[symbol] : allowed.starts[symbol + 1]]
            old, beam = hypotheses[i], hypotheses[i + 1]
            new = beam[width]
            best_parent, best = _find_min_index(costs[i], active_count), np.inf
            filled_count = int(np.int64(0))
            # Expand the best hypothesis first, so that `margin` prunes from the start.
            for offset in range(active_count):
                parent = (best_parent + offset) % active_count
                if costs[i, parent] > min(costs[i, best_parent], best) + margin:
                    continue
                if len(scorer.history) or offset == 0:
                    _compute_hidden(
                        context[start + i],
                        scorer,
                        old[parent],
                        segment_count,
                        option_count,
                        buffers,
                    )
                    _score_options(scorer, symbol, options, outputs.units, buffers)
                for k in range(len(options)):
                    # Prune on the network's cost alone, which avoids most n-gram lookups.
                    cost = costs[i, parent] + buffers.scores[k]
                    if cost > best + margin:
                        continue
                    _extend_hypothesis(
                        old[parent], options[k], outputs.chunks, automaton, scorer.tiers, new
                    )
                    if new[_STATE] < 0 or (is_last and not automaton.final[new[_STATE]]):
                        continue
                    new[_PARENT], best = parent, min(best, cost)
                    if weight > 0:
                        token = symbol * option_count + options[k] + 1
                        ngram_cost = _advance_ngram(scorer.ngram, token, ends_word, new)
                        cost += weight * (ngram_cost - buffers.scores[k])
                    filled_count = _insert_hypothesis(beam, costs[i + 1], filled_count, cost)
            active_count = filled_count
        for index in range(active_count):
            _trace_hypothesis(buffers, length, index, outputs.chunks, word, start, result)
        if weight > 0 and active_count:
            index, replayed = _find_min_index(costs[length], active_count), hypotheses[0, 0]
            for i in range(length):
                option = result.options[start + i, index]
                token = symbols.values[start + i] * option_count + option + 1
                ends_word = (
                    i + 1 == length or word_indices[start + i] != word_indices[start + i + 1]
                )
                result.ngram_costs[word] += _advance_ngram(scorer.ngram, token, ends_word, replayed)


@kernel
def _find_min_index(costs: Floats, count: int) -> int:
    min_index = 0
    for index in range(count):
        if costs[index] < costs[min_index]:
            min_index = index
    return min_index


@kernel
def _advance_ngram(ngram: JointNgram, token: int, ends_word: bool, hypothesis: Ints) -> float:
    total = 0.0
    for step in range(2 if ends_word else 1):
        cost, node = score_token(ngram, hypothesis[_NGRAM], token if step == 0 else EDGE)
        hypothesis[_NGRAM] = node if step == 0 else START
        total += cost
    return total


@kernel
def _compute_hidden(
    context: Floats,
    scorer: BeamScorer,
    hypothesis: Ints,
    segment_count: int,
    option_count: int,
    buffers: BeamWorkspace,
) -> None:
    """hidden = f(context + Σ history[row]), over the last segments, last option and tiers."""
    history, hidden = scorer.history, buffers.hidden
    if len(history):
        first = history[hypothesis[_RECENT]]
        second = history[hypothesis[_RECENT + 1] + segment_count]
        third = history[hypothesis[_RECENT + 2] + 2 * segment_count]
        last = history[hypothesis[_OPTION] + 1 + HISTORY_LENGTH * segment_count]
        for k in range(len(hidden)):
            hidden[k] = context[k] + first[k] + second[k] + third[k] + last[k]
        for tier in range(len(scorer.tiers)):
            row = history[
                hypothesis[_ON_TIER + tier]
                + (HISTORY_LENGTH + tier) * segment_count
                + option_count
                + 1
            ]
            for k in range(len(hidden)):
                hidden[k] += row[k]
    else:
        for k in range(len(hidden)):
            hidden[k] = context[k]
    if scorer.tanh:
        for k in range(len(hidden)):
            hidden[k] = np.tanh(hidden[k])
    else:
        for k in range(len(hidden)):
            hidden[k] = max(hidden[k], np.float32(0))


@kernel
def _score_options(
    scorer: BeamScorer, symbol: int, options: Ints, option_units: Ints, buffers: BeamWorkspace
) -> None:
    """scores[k] = −log softmax, over the symbol's options, of the sum of option k's units."""
    hidden, units, scores = buffers.hidden, buffers.units, buffers.scores
    for index in range(
        scorer.units_by_symbol.starts[symbol], scorer.units_by_symbol.starts[symbol + 1]
    ):
        unit = scorer.units_by_symbol.values[index]
        total = scorer.biases[unit]
        for k in range(len(hidden)):
            total += scorer.weights[unit, k] * hidden[k]
        units[unit] = total
    max_score, total = np.float32(-np.inf), np.float32(0)
    for k in range(len(options)):
        score = np.float32(0)
        for part in range(UNITS_PER_OPTION):
            if option_units[options[k], part] >= 0:
                score += units[option_units[options[k], part]]
        scores[k] = score
        max_score = max(max_score, score)
    for k in range(len(options)):
        if scores[k] > max_score - _SOFTMAX_CUTOFF:
            total += np.exp(scores[k] - max_score)
    max_score += np.log(total)
    for k in range(len(options)):
        scores[k] = max_score - scores[k]


@kernel
def _extend_hypothesis(
    old: Ints, option: int, chunks: Ragged, automaton: Automaton, tiers: Ints, new: Ints
) -> None:
    """Set `new` to `old` extended by `option`. Its state is -1 if the automaton rejects it."""
    for field in range(_FIELD_COUNT):
        new[field] = old[field]
    new[_OPTION] = option
    for index in range(chunks.starts[option], chunks.starts[option + 1]):
        segment = chunks.values[index]
        new[_STATE] = automaton.transitions[new[_STATE], segment]
        if new[_STATE] < 0:
            return
        new[_HASH] = (new[_HASH] * _HASH_BASE + segment) % _HASH_MODULUS
        new[_LENGTH] += 1
        new[_RECENT + 2] = new[_RECENT + 1]
        new[_RECENT + 1] = new[_RECENT]
        new[_RECENT] = segment
        for tier in range(len(tiers)):
            if tiers[tier, segment]:
                new[_ON_TIER + tier] = segment


@kernel
def _insert_hypothesis(beam: Ints, costs: Floats, filled_count: int, cost: float) -> int:
    """Insert the hypothesis in the last row of `beam`, and return the new hypothesis count.

    Hypotheses with equal output are merged: probabilities add, and the likelier's fields are kept.
    """
    width, index, total = len(beam) - 1, 0, cost
    for other in range(filled_count):
        if beam[other, _HASH] == beam[width, _HASH]:
            index = other
            total = min(cost, costs[other]) - np.log1p(np.exp(-abs(cost - costs[other])))
            if cost >= costs[other]:
                costs[other] = total
                return filled_count
            break
        if costs[other] > costs[index]:
            index = other
    else:
        if filled_count < width:
            index = filled_count
            filled_count += 1
        elif cost >= costs[index]:
            return filled_count
    costs[index] = total
    for field in range(_FIELD_COUNT):
        beam[index, field] = beam[width, field]
    return filled_count


@kernel
def _trace_hypothesis(
    buffers: BeamWorkspace,
    length: int,
    index: int,
    chunks: Ragged,
    word: int,
    start: int,
    result: BeamResult,
) -> None:
    """Copy the finished hypothesis `index` into `result` by following its parent pointers."""
    result.costs[word, index] = buffers.costs[length, index]
    current = index
    for i in range(length, 0, -1):
        hypothesis = buffers.hypotheses[i, current]
        option, end = hypothesis[_OPTION], hypothesis[_LENGTH]
        result.options[start + i - 1, index] = option
        result.running_costs[start + i - 1, index] = buffers.costs[i, current]
        chunk_end = chunks.starts[option + 1]
        for offset in range(1, chunk_end - chunks.starts[option] + 1):
            result.segments[word, index, end - offset] = chunks.values[chunk_end - offset]
        current = hypothesis[_PARENT]
