"""GEN from donor to loanword: a beam search for the lowest-cost candidates."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.core.kernels import kernel
from curate.core.threads import get_thread_count, map_in_threads
from curate.training.ot.adapt.beams import (
    END_OF_WORD,
    FINISHED_BEAM,
    MAX_INSERTIONS,
    NEXT_BEAM,
    SCRATCH_BEAM,
    Beams,
    MarkednessCosts,
    allocate_beams,
    clear_beam,
    extend_form,
    get_segment_from_end,
    initialize_beam,
)
from curate.training.ot.adapt.derive import (
    compute_edit_cost,
    compute_pattern_cost,
    find_affix,
    pad_word,
    to_int32,
    to_int64,
)
from curate.training.ot.grammar.patterns import PatternBits
from curate.training.ot.grammar.space import (
    DONOR_PREFIX,
    DONOR_SUFFIX,
    INFEASIBLE_COST,
    LOAN_PREFIX,
    LOAN_SUFFIX,
    ROLE_COUNT,
    AffixAutomaton,
    CellSpace,
    CostTables,
)


class _GenerationCosts(NamedTuple):
    """The costs that the search needs. `min_markedness[a, b]` is over all roles of a and b."""

    edits: Floats
    affixes: Floats
    bits: PatternBits
    markedness: MarkednessCosts
    min_markedness: Floats


def generate_candidates(
    donors: Ragged, space: CellSpace, costs: CostTables, count: int, width: int, margin: float
) -> tuple[Ints, Ragged]:
    """Return each candidate's donor index, and the best `count` per donor from a `width` beam.

    A candidate has at most one of the recipient's prefixes, and one of its suffixes. `margin` is
    that of `Beams`.
    """
    output_count = len(space.outputs.segments)
    generation_costs = _GenerationCosts(
        costs.edits,
        costs.affixes,
        space.patterns,
        MarkednessCosts(
            costs.syllables,
            costs.vowel_tier,
            space.on_vowel_tier,
            space.patterns.sequences,
            costs.patterns,
        ),
        # numpy reduces along a short last axis slowly, so both role axes are moved to the front.
        costs.syllables.reshape(output_count, ROLE_COUNT, output_count, ROLE_COUNT)
        .transpose(1, 3, 0, 2)
        .copy()
        .min(axis=(0, 1))
        + costs.vowel_tier.min(axis=0),
    )
    chunks = np.array_split(np.arange(len(donors.lengths)), get_thread_count())
    results = map_in_threads(
        lambda chunk: _generate_chunk(
            donors.take(chunk), generation_costs, space.affix_automaton, count, width, margin
        ),
        chunks,
    )
    values, lengths = map(np.concatenate, zip(*results, strict=True))
    return np.flatnonzero(lengths) // width, Ragged(values, compute_offsets(lengths[lengths > 0]))


def _generate_chunk(
    donors: Ragged,
    costs: _GenerationCosts,
    automaton: AffixAutomaton,
    count: int,
    width: int,
    margin: float,
) -> tuple[Ints, Ints]:
    """Return the concatenated candidates, and `width` lengths per donor (0 for unused slots)."""
    max_donor_length = int(donors.lengths.max(initial=0))
    max_affix_length = int(np.diff(automaton.starts).max(initial=0))
    capacity = (max_donor_length + 1) * (MAX_INSERTIONS + 1) + 2 * max_affix_length + 1
    forms = np.empty((len(donors.lengths) * width, capacity), np.int16)
    lengths = np.zeros(len(forms), np.int64)
    stem = np.empty(max_donor_length + 2, np.int32)
    totals = np.full(len(forms), np.inf, np.float32)
    _run_beam_search(
        donors,
        costs,
        automaton,
        allocate_beams(width, capacity, margin),
        stem,
        forms,
        lengths,
        totals,
    )
    ranks = totals.reshape(-1, width).argsort(kind="stable").argsort()
    lengths[ranks.ravel() >= count] = 0
    return forms[np.arange(capacity) < lengths[:, None]].astype(np.int32), lengths


@kernel
def _attach_affix(
    beams: Beams,
    k: int,
    source: int,
    affix: int,
    costs: _GenerationCosts,
    automaton: AffixAutomaton,
) -> int:
    """Write form k of `source` plus `affix` to slot 0 of a scratch beam; return the beam or -1."""
    for position in range(automaton.starts[affix], automaton.starts[affix + 1]):
        target = SCRATCH_BEAM if source == NEXT_BEAM else NEXT_BEAM
        extra_cost = costs.affixes[affix] if position == automaton.starts[affix] else 0.0
        clear_beam(beams, target)
        extend_form(
            beams,
            source,
            k,
            to_int64(automaton.values[position]),
            extra_cost,
            costs.markedness,
            target,
        )
        if not beams.size[target]:
            return -1
        source, k = target, 0
    return source


@kernel
def _extend_with_affixes(
    beams: Beams,
    source: int,
    kind: int,
    costs: _GenerationCosts,
    automaton: AffixAutomaton,
    target: int,
) -> None:
    """Add each form of `source` to `target`, unaffixed and with each affix of `kind`.

    If `kind` is `LOAN_SUFFIX`, the forms are also terminated.
    """
    end = END_OF_WORD if kind == LOAN_SUFFIX else 0
    for k in range(beams.size[source]):
        extend_form(beams, source, k, end, 0.0, costs.markedness, target)
        for affix in range(len(automaton.kinds)):
            cost = beams.cost[source, k] + costs.affixes[affix]
            if automaton.kinds[affix] == kind and cost < beams.limit[target] + beams.margin / 4:
                scratch_beam = _attach_affix(beams, k, source, affix, costs, automaton)
                if scratch_beam >= 0:
                    extend_form(
                        beams, scratch_beam, to_int64(0), end, 0.0, costs.markedness, target
                    )


@kernel
def _extend_with_edits(
    beams: Beams, source: int, x: int, x0: int, x1: int, costs: _GenerationCosts, target: int
) -> None:
    """Add each form of `source` to `target`, extended by each output of x (0 for insertion)."""
    null = to_int32(0)
    for k in range(beams.size[source]):
        y0, form_cost = (
            to_int32(get_segment_from_end(beams, source, k, to_int64(0))),
            beams.cost[source, k],
        )
        for y in range(0 if x else 1, costs.edits.shape[2]):
            extra_cost = float(compute_edit_cost(costs.edits, x, to_int32(y), x0, x1, y0, null))
            if (
                form_cost + extra_cost + (costs.min_markedness[y0, y] if y else 0.0)
                < beams.limit[target]
            ):
                if costs.bits.edits[x, y]:
                    weights = costs.markedness.patterns
                    extra_cost += compute_pattern_cost(
                        costs.bits, weights, x, to_int32(y), x0, x1, y0
                    )
                extend_form(beams, source, k, y, extra_cost, costs.markedness, target)


@kernel
def _adapt_stem(
    beams: Beams,
    stem: Ints,
    n: int,
    initial_cost: float,
    costs: _GenerationCosts,
    automaton: AffixAutomaton,
) -> None:
    """Add the candidates of `stem`, padded and of length n, to `FINISHED_BEAM`."""
    zero, one, next_beam = to_int64(0), to_int64(1), to_int64(NEXT_BEAM)
    initialize_beam(beams, one, initial_cost)
    clear_beam(beams, zero)
    _extend_with_affixes(beams, one, to_int64(LOAN_PREFIX), costs, automaton, zero)
    for i in range(n + 1):
        for beam in range(MAX_INSERTIONS):
            clear_beam(beams, beam + 1)
            beams.limit[beam + 1] = min(INFEASIBLE_COST, beams.limit[beam] + beams.margin / 2)
            _extend_with_edits(beams, beam, to_int32(0), stem[i], stem[i + 1], costs, beam + 1)
        clear_beam(beams, next_beam)
        for beam in range(MAX_INSERTIONS + 1):
            if i < n:
                _extend_with_edits(beams, beam, stem[i + 1], stem[i], stem[i + 2], costs, next_beam)
            else:
                _extend_with_affixes(
                    beams, beam, to_int64(LOAN_SUFFIX), costs, automaton, to_int64(FINISHED_BEAM)
                )
        clear_beam(beams, zero)
        for k in range(beams.size[next_beam]):
            extend_form(beams, next_beam, k, zero, 0.0, costs.markedness, zero)


@kernel
def _run_beam_search(
    donors: Ragged,
    costs: _GenerationCosts,
    automaton: AffixAutomaton,
    beams: Beams,
    stem: Ints,
    forms: Ints,
    lengths: Ints,
    totals: Floats,
) -> None:
    """Search from each stem of each donor, and copy the finished forms to the output arrays.

    `forms` has shape (donors * width, capacity); `lengths` and `totals` have one value per row.
    """
    for donor in range(len(donors.starts) - 1):
        clear_beam(beams, to_int64(FINISHED_BEAM))
        first, last = donors.starts[donor], donors.starts[donor + 1]
        for start in range(first, last):
            prefix = find_affix(automaton, to_int64(DONOR_PREFIX), donors.values, first, start)
            if start > first and prefix < 0:
                continue
            for end in range(last, start, -1):
                suffix = find_affix(automaton, to_int64(DONOR_SUFFIX), donors.values, end, last)
                if end == last or suffix >= 0:
                    cost = costs.affixes[prefix] if prefix >= 0 else 0.0
                    cost += costs.affixes[suffix] if suffix >= 0 else 0.0
                    n = pad_word(donors.values, start, end, stem)
                    _adapt_stem(beams, stem, n, cost, costs, automaton)
        for k in range(beams.size[FINISHED_BEAM]):
            row = donor * beams.cost.shape[1] + k
            lengths[row] = beams.length[FINISHED_BEAM, k]
            totals[row] = beams.cost[FINISHED_BEAM, k]
            for position in range(lengths[row]):
                forms[row, position] = beams.segments[FINISHED_BEAM, k, position]
