"""Beams for GEN's search: the lowest-cost partial forms, each with its syllabification costs."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools, Floats, Ints
from curate.core.kernels import kernel
from curate.training.ot.adapt.derive import to_int64
from curate.training.ot.grammar.patterns import MAX_SEQUENCE_LENGTH, sum_pattern_weights
from curate.training.ot.grammar.space import INFEASIBLE_COST, ROLE_COUNT, SYLLABLE_INITIAL

# Beams 0 to 2 hold the forms with that many segments inserted since the last input segment.
MAX_INSERTIONS = 2
NEXT_BEAM, FINISHED_BEAM, SCRATCH_BEAM = 3, 4, 5
# Sentinel segment that marks the end of the word.
END_OF_WORD = -1
_HASH_MULTIPLIER, _HASH_MODULUS = 1_000_003, 1 << 40


class Beams(NamedTuple):
    """Form k of beam b is `segments[b, k]`, with its `length` and rolling `hash`.

    `role_costs[b, k, role]` is its cost with the last segment in that role, and `cost[b, k]` is the
    minimum over roles. A new form must cost less than `limit[b]`; `candidate_role_costs` is scratch
    space for its role costs. A form is pruned if it costs `margin` more than the best of its beam,
    or twice that for finished forms.
    """

    segments: Ints
    length: Ints
    hash: Ints
    role_costs: Floats
    cost: Floats
    size: Ints
    limit: Floats
    candidate_role_costs: Floats
    margin: float


class MarkednessCosts(NamedTuple):
    """The markedness parts of `CostTables`, with `on_vowel_tier` and `PatternBits.sequences`."""

    syllables: Floats
    vowel_tier: Floats
    on_vowel_tier: Bools
    sequences: Ints
    patterns: Floats


def allocate_beams(width: int, max_length: int, margin: float) -> Beams:
    beam_count = SCRATCH_BEAM + 1
    return Beams(
        segments=np.zeros((beam_count, width, max_length), np.int16),
        length=np.zeros((beam_count, width), np.int64),
        hash=np.zeros((beam_count, width), np.int64),
        role_costs=np.zeros((beam_count, width, ROLE_COUNT), np.float32),
        cost=np.zeros((beam_count, width), np.float32),
        size=np.zeros(beam_count, np.int64),
        limit=np.zeros(beam_count, np.float32),
        candidate_role_costs=np.zeros(ROLE_COUNT, np.float32),
        margin=margin,
    )


@kernel
def clear_beam(beams: Beams, beam: int) -> None:
    beams.size[beam] = 0
    beams.limit[beam] = INFEASIBLE_COST


@kernel
def initialize_beam(beams: Beams, beam: int, cost: float) -> None:
    """Reset `beam` to contain only the empty form, with the given `cost`."""
    beams.size[beam] = 1
    beams.length[beam, 0] = 0
    beams.hash[beam, 0] = 0
    beams.cost[beam, 0] = cost
    for role in range(ROLE_COUNT):
        beams.role_costs[beam, 0, role] = cost if role == SYLLABLE_INITIAL else np.inf


@kernel
def get_segment_from_end(beams: Beams, beam: int, k: int, offset: int) -> int:
    """Return the segment `offset` positions before the last of form k, or 0 for the word edge."""
    position = beams.length[beam, k] - 1 - offset
    return to_int64(beams.segments[beam, k, position]) if position >= 0 else to_int64(0)


@kernel
def extend_form(
    beams: Beams,
    source: int,
    k: int,
    y: int,
    extra_cost: float,
    markedness: MarkednessCosts,
    target: int,
) -> None:
    """Append y to form k of beam `source`, add `extra_cost`, and insert it in `target` if it fits.

    y is a segment, 0 for null, or `END_OF_WORD`. One Viterbi step updates the role costs:
    candidate_role_costs[role] = min over r of role_costs[r] + syllables[(last, r), (y, role)]
    """
    bits = markedness.sequences[0, max(y, 0)] if y else 0
    if bits:
        for offset in range(1, MAX_SEQUENCE_LENGTH):
            bits &= markedness.sequences[offset, get_segment_from_end(beams, source, k, offset - 1)]
        extra_cost += sum_pattern_weights(bits, markedness.patterns)
    if y > 0 and markedness.on_vowel_tier[y]:
        for position in range(beams.length[source, k] - 1, -1, -1):
            previous_segment = beams.segments[source, k, position]
            if markedness.on_vowel_tier[previous_segment]:
                extra_cost += markedness.vowel_tier[previous_segment, y]
                break
    left, right = (
        get_segment_from_end(beams, source, k, to_int64(0)) * ROLE_COUNT,
        max(y, 0) * ROLE_COUNT,
    )
    cost = np.inf
    for role in range(ROLE_COUNT):
        best = beams.role_costs[source, k, role] if y == 0 else np.inf
        for previous_role in range(ROLE_COUNT if y else 0):
            step = markedness.syllables[left + previous_role, right + role]
            best = min(best, beams.role_costs[source, k, previous_role] + step)
        beams.candidate_role_costs[role] = best + extra_cost
        cost = min(cost, best + extra_cost)
    if cost >= beams.limit[target]:
        return
    length, form_hash = beams.length[source, k], beams.hash[source, k]
    if y > 0:
        form_hash = (form_hash * _HASH_MULTIPLIER + y) % _HASH_MODULUS
    size, width = beams.size[target], beams.cost.shape[1]
    slot, worst_slot = -1, 0
    for other_slot in range(size):
        if beams.hash[target, other_slot] == form_hash:
            slot = other_slot
        if beams.cost[target, other_slot] > beams.cost[target, worst_slot]:
            worst_slot = other_slot
    if slot >= 0 and beams.cost[target, slot] <= cost:
        return
    if slot < 0:
        slot = size if size < width else worst_slot
        size = max(size, slot + 1)
        beams.size[target] = size
    for position in range(length):
        beams.segments[target, slot, position] = beams.segments[source, k, position]
    beams.segments[target, slot, length] = y
    beams.length[target, slot] = length + 1 if y > 0 else length
    beams.hash[target, slot] = form_hash
    beams.cost[target, slot] = cost
    for role in range(ROLE_COUNT):
        beams.role_costs[target, slot, role] = beams.candidate_role_costs[role]
    max_cost = -np.inf if size == width else np.inf
    for other_slot in range(size):
        max_cost = max(max_cost, beams.cost[target, other_slot])
    margin = 2 * beams.margin if target == FINISHED_BEAM else beams.margin
    beams.limit[target] = min(beams.limit[target], max_cost, cost + margin)
