"""Compute the minimum-cost derivation of a given loanword from a given donor word.

A prefix and a suffix may be removed from the donor. The remaining stem is edited segment by
segment, and recipient affixes are attached to the result.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.core.kernels import kernel
from curate.core.threads import get_thread_count, map_in_threads
from curate.training.ot.grammar.patterns import PatternBits, sum_pattern_weights
from curate.training.ot.grammar.space import (
    BANNED_COST,
    DONOR_PREFIX,
    DONOR_SUFFIX,
    INFEASIBLE_COST,
    LOAN_PREFIX,
    LOAN_SUFFIX,
    VIEW_COUNT,
    AffixAutomaton,
)

# Explicit casts, because numba recompiles a kernel for each integer type and each literal.
to_int32 = cast(Callable[[Any], int], np.int32)
to_int64 = cast(Callable[[Any], int], np.int64)
to_uint32 = cast(Callable[[Any], int], np.uint32)
_START, _MAP, _DELETE, _INSERT = range(4)
# Row indices of the arrays that `fill_loan_affix_costs` writes.
PREFIXES, SUFFIXES = range(2)
# Fewer derivations take less time than starting a thread.
_MIN_PAIRS_PER_THREAD = 300


class FaithfulnessCosts(NamedTuple):
    """The faithfulness parts of `CostTables`, pattern bitsets, and a deletion cost lower bound."""

    edits: Floats
    affixes: Floats
    patterns: Floats
    bits: PatternBits
    min_deletion_cost: float


def derive_loans(
    donors: Ragged, loans: Ragged, costs: FaithfulnessCosts, automaton: AffixAutomaton
) -> tuple[Floats, Ragged]:
    """Return the cost and cells of the best derivation of `loans[k]` from `donors[k]`, for each k.

    Edit cells are in reverse order, `VIEW_COUNT` per edit, and are followed by affix cells.
    """
    pair_count = len(loans.lengths)
    chunk_count = max(1, min(get_thread_count(), pair_count // _MIN_PAIRS_PER_THREAD))
    chunks = map_in_threads(
        lambda rows: _derive_chunk(
            Ragged(donors.values, donors.starts[rows]),
            Ragged(loans.values, loans.starts[rows]),
            costs,
            automaton,
        ),
        [
            slice(k * pair_count // chunk_count, (k + 1) * pair_count // chunk_count + 1)
            for k in range(chunk_count)
        ],
    )
    totals, cells, counts = map(np.concatenate, zip(*chunks, strict=True))
    return totals, Ragged(cells, compute_offsets(counts))


def _derive_chunk(
    donors: Ragged, loans: Ragged, costs: FaithfulnessCosts, automaton: AffixAutomaton
) -> tuple[Floats, Ints, Ints]:
    """Return the costs, the concatenated cells, and the number of cells of each derivation."""
    totals = np.empty(len(loans.lengths), np.float32)
    cells = np.empty(VIEW_COUNT * (donors.lengths.sum() + loans.lengths.sum()), np.int32)
    counts = np.zeros(len(totals), np.int64)
    max_length = max(donors.lengths.max(initial=0), loans.lengths.max(initial=0)) + 2
    workspace = _DerivationWorkspace(
        stem=np.empty(max_length, np.int32),
        loan=np.empty(max_length, np.int32),
        cost=np.empty((max_length, max_length), np.float32),
        backpointers=np.empty((max_length, max_length), np.int32),
        affix_costs=np.empty((2, max_length), np.float32),
        affix_boundaries=np.empty((2, max_length), np.int32),
    )
    _derive_all(donors, loans, costs, automaton, workspace, totals, cells, counts)
    return totals, cells[: counts.sum()], counts


class _DerivationWorkspace(NamedTuple):
    """Scratch arrays: two padded words, their lattice, and `fill_loan_affix_costs` outputs."""

    stem: Ints
    loan: Ints
    cost: Floats
    backpointers: Ints
    affix_costs: Floats
    affix_boundaries: Ints


@kernel
def compute_edit_cost(edits: Floats, x: int, y: int, x0: int, x1: int, y0: int, y1: int) -> float:
    """Return the cost of x -> y between inputs x0 and x1 and outputs y0 and y1.

    `edits` has shape (views, inputs, outputs, neighbours).
    """
    context_free_cost: float = edits[0, x, y, 0]
    context_cost: float = (
        edits[1, x, y, x0] + edits[2, x, y, x1] + edits[3, x, y, y0] + edits[4, x, y, y1]
    )
    return context_free_cost + context_cost


@kernel
def compute_pattern_cost(
    bits: PatternBits, weights: Floats, x: int, y: int, x0: int, x1: int, y0: int
) -> float:
    """Return the cost of x -> y under the constraints that have multiple contexts."""
    context_bits = bits.input_left[x0] & bits.input_right[x1] & bits.output_left[y0]
    return sum_pattern_weights(bits.edits[x, y] & context_bits, weights)


@kernel
def find_affix(automaton: AffixAutomaton, kind: int, word: Ints, start: int, end: int) -> int:
    """Return the index of the affix of `kind` that equals `word[start:end]`, or -1."""
    state = kind
    for position in range(start, end):
        state = automaton.transitions[state, word[position]]
        if state < 0:
            return -1
    return int(automaton.accepted_affix[state])


@kernel
def fill_loan_affix_costs(
    loan: Ints,
    m: int,
    affixes: Floats,
    automaton: AffixAutomaton,
    affix_costs: Floats,
    affix_boundaries: Ints,
) -> None:
    """Compute the minimum cost of covering the first j segments by prefixes, the rest by suffixes.

    affix_costs[PREFIXES, j] = min over k of affix_costs[PREFIXES, k] + cost of prefix k..j

    Row `SUFFIXES` is symmetric. `affix_boundaries` gets the outer boundary of the innermost affix.
    Both have shape (2, at least m + 1). The loan's segments are `loan[1 : m + 1]`.
    """
    for j in range(m + 1):
        affix_costs[PREFIXES, j] = BANNED_COST if j else 0.0
        affix_costs[SUFFIXES, m - j] = BANNED_COST if j else 0.0
        for k in range(j if j < m else 0):
            prefix = find_affix(automaton, to_int64(LOAN_PREFIX), loan, k + 1, j + 1)
            if (
                prefix >= 0
                and affix_costs[PREFIXES, k] + affixes[prefix] < affix_costs[PREFIXES, j]
            ):
                affix_costs[PREFIXES, j] = affix_costs[PREFIXES, k] + affixes[prefix]
                affix_boundaries[PREFIXES, j] = k
            suffix = find_affix(automaton, to_int64(LOAN_SUFFIX), loan, m - j + 1, m - k + 1)
            if (
                suffix >= 0
                and affix_costs[SUFFIXES, m - k] + affixes[suffix] < affix_costs[SUFFIXES, m - j]
            ):
                affix_costs[SUFFIXES, m - j] = affix_costs[SUFFIXES, m - k] + affixes[suffix]
                affix_boundaries[SUFFIXES, m - j] = m - k


@kernel
def pad_word(values: Ints, start: int, end: int, padded: Ints) -> int:
    """Copy `values[start:end]` to `padded` between two word edges, and return its length."""
    padded[0] = 0
    padded[end - start + 1] = 0
    for position in range(start, end):
        padded[position - start + 1] = values[position]
    return end - start


@kernel
def _fill_lattice(
    workspace: _DerivationWorkspace, n: int, m: int, costs: FaithfulnessCosts
) -> tuple[float, int]:
    """Fill `cost` and `backpointers`, of shape (n + 1, m + 1); return the best total and its j.

    cost[i, j] = min(cost[i-1, j-1] + map, cost[i-1, j] + delete, cost[i, j-1] + insert),
    starting from affix_costs[PREFIXES, j] in row 0 and ending with affix_costs[SUFFIXES, j].
    """
    stem, loan, cost, backpointers, affix_costs, _ = workspace
    edits, bits, patterns, null = costs.edits, costs.bits, costs.patterns, to_int32(0)
    for i in range(n + 1):
        x, x0, x1 = stem[i], stem[max(i - 1, 0)], stem[i + 1]
        for j in range(m + 1):
            y, y0, y1 = loan[j], loan[max(j - 1, 0)], loan[j + 1]
            best, operation = affix_costs[PREFIXES, j], _START
            if i:
                deletion_cost = max(
                    costs.min_deletion_cost, compute_edit_cost(edits, x, null, x0, x1, y, y1)
                )
                if bits.edits[x, null]:
                    deletion_cost += compute_pattern_cost(bits, patterns, x, null, x0, x1, y)
                best, operation = cost[i - 1, j] + deletion_cost, _DELETE
            if j:
                insertion_cost = cost[i, j - 1] + compute_edit_cost(edits, null, y, x, x1, y0, y1)
                if bits.edits[null, y]:
                    insertion_cost += compute_pattern_cost(bits, patterns, null, y, x, x1, y0)
                if insertion_cost < best:
                    best, operation = insertion_cost, _INSERT
            if i and j:
                mapping_cost = cost[i - 1, j - 1] + compute_edit_cost(edits, x, y, x0, x1, y0, y1)
                if bits.edits[x, y]:
                    mapping_cost += compute_pattern_cost(bits, patterns, x, y, x0, x1, y0)
                if mapping_cost <= best:
                    best, operation = mapping_cost, _MAP
            cost[i, j], backpointers[i, j] = best, operation
    end = m
    for j in range(m):
        if cost[n, j] + affix_costs[SUFFIXES, j] < cost[n, end] + affix_costs[SUFFIXES, end]:
            end = j
    return cost[n, end] + affix_costs[SUFFIXES, end], end


@kernel
def _backtrack_edits(
    workspace: _DerivationWorkspace,
    i: int,
    j: int,
    costs: FaithfulnessCosts,
    cells: Ints,
    cursor: int,
) -> tuple[int, int]:
    """Write the edit cells of the path to (i, j). Return the new `cursor` and the starting j."""
    _, input_count, output_count, neighbour_count = costs.edits.shape
    stem, loan, null = workspace.stem, workspace.loan, to_int32(0)
    while workspace.backpointers[i, j] != _START:
        operation = workspace.backpointers[i, j]
        x, x1, y, y1 = null, stem[i + 1], null, loan[j + 1]
        if operation != _INSERT:
            x = stem[i]
            i -= 1
        if operation != _DELETE:
            y = loan[j]
            j -= 1
        if (
            operation == _DELETE
            and compute_edit_cost(costs.edits, x, y, stem[i], x1, loan[j], y1)
            < costs.min_deletion_cost
        ):
            continue  # The cost is clamped, so it does not depend on these cells.
        for view, neighbour in enumerate((null, stem[i], x1, loan[j], y1)):
            cells[cursor + view] = (
                (view * input_count + x) * output_count + y
            ) * neighbour_count + neighbour
        cursor += VIEW_COUNT
    return cursor, j


@kernel
def _derive_all(
    donors: Ragged,
    loans: Ragged,
    costs: FaithfulnessCosts,
    automaton: AffixAutomaton,
    workspace: _DerivationWorkspace,
    totals: Floats,
    cells: Ints,
    counts: Ints,
) -> None:
    """Minimise over each donor's stems: the whole word, or without a prefix and/or a suffix.

    Writes the cost to `totals` and the cell count to `counts`, both of shape (pairs,).
    """
    row_start, affix_offset = 0, costs.edits.size
    for k in range(len(totals)):
        m = pad_word(loans.values, loans.starts[k], loans.starts[k + 1], workspace.loan)
        fill_loan_affix_costs(
            workspace.loan,
            m,
            costs.affixes,
            automaton,
            workspace.affix_costs,
            workspace.affix_boundaries,
        )
        first, last, cursor = donors.starts[k], donors.starts[k + 1], row_start
        totals[k] = BANNED_COST
        for start in range(first, last):
            prefix = find_affix(automaton, to_int64(DONOR_PREFIX), donors.values, first, start)
            if start > first and prefix < 0:
                continue
            for end in range(last, start, -1):
                suffix = find_affix(automaton, to_int64(DONOR_SUFFIX), donors.values, end, last)
                if end < last and suffix < 0:
                    continue
                n = pad_word(donors.values, start, end, workspace.stem)
                total, j = _fill_lattice(workspace, n, m, costs)
                for affix in (prefix, suffix):
                    total += costs.affixes[affix] if affix >= 0 else 0.0
                if total < min(totals[k], INFEASIBLE_COST):
                    totals[k] = total
                    cursor, i = _backtrack_edits(workspace, n, j, costs, cells, row_start)
                    cursor = _write_affix_cells(
                        workspace, m, i, j, automaton, affix_offset, cells, cursor
                    )
                    for affix in (prefix, suffix):
                        if affix >= 0:
                            cells[cursor] = affix_offset + affix
                            cursor += 1
        counts[k] = cursor - row_start
        row_start = cursor


@kernel
def _write_affix_cells(
    workspace: _DerivationWorkspace,
    m: int,
    i: int,
    j: int,
    automaton: AffixAutomaton,
    affix_offset: int,
    cells: Ints,
    cursor: int,
) -> int:
    """Write the cells of the affixes around the stem from i to j, from the stem outwards."""
    while i > 0:
        start = workspace.affix_boundaries[PREFIXES, i]
        prefix = find_affix(automaton, to_int64(LOAN_PREFIX), workspace.loan, start + 1, i + 1)
        cells[cursor] = affix_offset + prefix
        cursor += 1
        i = start
    while j < m:
        end = workspace.affix_boundaries[SUFFIXES, j]
        suffix = find_affix(automaton, to_int64(LOAN_SUFFIX), workspace.loan, j + 1, end + 1)
        cells[cursor] = affix_offset + suffix
        cursor += 1
        j = end
    return cursor
