"""Assemble constraint families into an unweighted grammar and its prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools, Floats
from curate.errors import DataError
from curate.training.ot.grammar.classes import PairClasses, Violations
from curate.training.ot.grammar.families import ConstraintFamily
from curate.training.ot.grammar.grammar import Grammar
from curate.training.ot.grammar.patterns import MAX_PATTERN_COUNT, Pattern, encode_patterns
from curate.training.ot.grammar.space import OUTPUT_RIGHT, CellSpace
from curate.training.ot.learn.maxent import WeightPrior


class ConstraintSet(NamedTuple):
    """An unweighted grammar, its prior, and masks of the constraints used in each direction."""

    grammar: Grammar
    prior: WeightPrior
    for_search: Bools
    for_adaptation: Bools

    def select_constraints(self, mask: Bools) -> tuple[Grammar, WeightPrior]:
        return self.grammar.select_constraints(mask), WeightPrior(
            *(values[mask] for values in self.prior)
        )


def assemble_grammar(
    classes: PairClasses,
    families: Sequence[ConstraintFamily],
    banned_edits: Violations | None = None,
) -> ConstraintSet:
    """Merge `families` into one grammar. The first family to use a constraint name defines it.

    GEN may make any edit except those in `banned_edits`.
    """
    space, families = _assign_pattern_cells(classes.space, families)
    numbering: dict[str, int] = {}
    cells, constraint_indices, counts, sizes = [], [], [], []
    definitions: dict[str, str] = {}
    for family in families:
        previous_count = len(numbering)
        name_indices = [numbering.setdefault(name, len(numbering)) for name in family.names]
        indices = np.array(name_indices, np.int32)[family.constraint_indices]
        is_new = indices >= previous_count
        cells.append(family.cells[is_new])
        constraint_indices.append(indices[is_new])
        counts.append(family.counts[is_new])
        sizes.append(len(numbering) - previous_count)
        if family.definition:
            definitions.setdefault(family.name, family.definition)
    banned = (
        _find_ill_formed_syllable_cells(classes) | banned_edits
        if banned_edits
        else _find_ill_formed_syllable_cells(classes)
    )
    grammar = Grammar(
        space,
        list(numbering),
        np.concatenate(cells).astype(np.int32),
        np.concatenate(constraint_indices),
        np.concatenate(counts).astype(np.float32),
        banned.cells.astype(np.int32),
        definitions,
    )
    prior = WeightPrior(
        mean=np.repeat([float(family.weight) for family in families], sizes),
        deviation=np.repeat([float(family.sigma) for family in families], sizes),
        lower_bounds=np.repeat([-np.inf if family.signed else 0.0 for family in families], sizes),
        upper_bounds=np.full(len(numbering), np.inf),
    )
    for_search = np.repeat([family.for_search for family in families], sizes)
    for_search &= _find_disjoint_constraints(grammar, _mark_cells_ignored_in_search(space))
    return ConstraintSet(
        grammar,
        prior,
        for_search,
        _find_disjoint_constraints(grammar, _mark_cells_ignored_in_adaptation(space)),
    )


def _assign_pattern_cells(
    space: CellSpace, families: Sequence[ConstraintFamily]
) -> tuple[CellSpace, list[ConstraintFamily]]:
    """Allocate one cell per pattern, and return the extended space and updated families."""
    patterns: list[Pattern] = []
    updated_families = []
    for family in families:
        if family.pattern is None:
            updated_families.append(family)
            continue
        cell = np.array([space.offsets["patterns"] + len(patterns)])
        updated_families.append(
            family._replace(constraint_indices=np.zeros(1, int), cells=cell, counts=np.ones(1))
        )
        patterns.append(family.pattern)
    if len(patterns) > MAX_PATTERN_COUNT:
        raise DataError(
            f"{len(patterns)} constraints have multiple contexts or more than two segments; "
            f"the maximum is {MAX_PATTERN_COUNT}"
        )
    bits = encode_patterns(patterns, len(space.inputs.segments), len(space.outputs.segments))
    return space.extend(patterns=bits), updated_families


def _find_ill_formed_syllable_cells(classes: PairClasses) -> Violations:
    """Find adjacent roles that violate the syllable structure onset, nucleus, coda."""
    first, second = classes.first, classes.second
    continues = ~second.syllable_initial & ~second.coda
    after_onset = first.onset & ~second.length
    opening = second.syllable_initial & ~second.length & ~(first.edge & second.edge)
    onset = continues & second.consonant & first.onset
    nucleus = continues & second.vowel & (first.vowel | after_onset)
    nucleus &= ~(first.length & second.length)
    coda = second.coda & second.consonant & (first.vowel | first.coda)
    return classes.build_bigram_violations(~(opening | onset | nucleus | coda))


def _mark_cells_ignored_in_search(space: CellSpace) -> Floats:
    """Mark markedness cells, whose cost is constant across the donors of one loanword."""
    cells, parts = space.allocate_zeros()
    parts.syllables[:] = 1
    parts.vowel_tier[:] = 1
    return cells


def _mark_cells_ignored_in_adaptation(space: CellSpace) -> Floats:
    """Mark donor-only cells, constant across a donor's loanwords, and `OUTPUT_RIGHT` cells.

    Loanwords are generated left to right, so the right output context is not available.
    """
    cells, parts = space.allocate_zeros()
    for part in (parts.rarity, parts.spelling, parts.meaning, parts.endings):
        part[:] = 1
    parts.edits[OUTPUT_RIGHT] = 1
    return cells


def _find_disjoint_constraints(grammar: Grammar, cell_mask: Floats) -> Bools:
    """Return a mask of the constraints that no cell in `cell_mask` violates."""
    is_disjoint: Bools = (
        np.bincount(grammar.which, cell_mask[grammar.cells], len(grammar.names)) == 0
    )
    return is_disjoint
