"""From donor words to loanwords: GEN proposes candidates, and EVAL ranks them."""

from typing import Any, NamedTuple

import numpy as np

from curate.core.arrays import Bools, Floats, Ints, Ragged
from curate.training.ot.adapt.derive import FaithfulnessCosts, derive_loans
from curate.training.ot.adapt.edits import decode_edits
from curate.training.ot.adapt.generate import generate_candidates
from curate.training.ot.grammar.patterns import find_set_bits
from curate.training.ot.grammar.space import INFEASIBLE_COST, CellSpace, CostTables
from curate.training.ot.grammar.syllables import syllabify


class Derivations(NamedTuple):
    """Candidate forms with their costs, edit and affix `cells`, and syllable cells.

    The values of `syllables` are relative to the offset of that part of the cell space.
    """

    forms: Ragged
    costs: Floats
    cells: Ragged
    syllables: Ragged

    @property
    def is_feasible(self) -> Bools:
        return self.costs < INFEASIBLE_COST

    def select_rows(self, rows: Ints) -> "Derivations":
        return Derivations(
            self.forms.take(rows),
            self.costs[rows],
            self.cells.take(rows),
            self.syllables.take(rows),
        )


# With few constraints many partial forms tie, and a narrow beam would prune the best one.
WIDE_BEAM_WIDTH = 48
_PRUNING_MARGIN = 12.0


class Adapter:
    """Generate and score loanword candidates under fixed `costs`."""

    def __init__(self, space: CellSpace, costs: CostTables, min_beam_width: int = 2) -> None:
        self.space, self.costs, self._min_beam_width = space, costs, min_beam_width
        self._faithfulness = FaithfulnessCosts(
            costs.edits, costs.affixes, costs.patterns, space.patterns, min_deletion_cost=-np.inf
        )

    def generate(
        self, donors: Ragged, count: int, margin: float = _PRUNING_MARGIN
    ) -> tuple[Ints, Ragged]:
        """Return each candidate's donor index, and up to `count` unordered candidates per donor."""
        return generate_candidates(
            donors, self.space, self.costs, count, max(count, self._min_beam_width), margin
        )

    def derive(self, donors: Ragged, loans: Ragged) -> Derivations:
        """Return the minimum-cost derivation of `loans[k]` from `donors[k]`, for each k."""
        faithfulness, cells = derive_loans(
            donors, loans, self._faithfulness, self.space.affix_automaton
        )
        markedness, syllables = syllabify(loans, self.costs.syllables)
        row_indices, pairs = self._find_vowel_pairs(loans)
        markedness += np.bincount(
            row_indices, self.costs.vowel_tier.ravel()[pairs], len(markedness)
        )
        if len(self.costs.patterns):
            row_indices, patterns = self._expand_pattern_bits(
                *self.space.patterns.match_sequences(loans)
            )
            markedness += np.bincount(row_indices, self.costs.patterns[patterns], len(markedness))
        return Derivations(loans, faithfulness + markedness, cells, syllables)

    def count_cells(self, derivations: Derivations) -> Any:
        """Return sparse cell counts of shape (derivations, cells)."""
        from scipy.sparse import coo_array

        space, syllables = self.space, derivations.syllables
        vowel_rows, pairs = self._find_vowel_pairs(derivations.forms)
        rows = [derivations.cells.row_indices, syllables.row_indices, vowel_rows]
        cells = [
            derivations.cells.values,
            syllables.values + space.offsets["syllables"],
            pairs + space.offsets["vowel_tier"],
        ]
        if len(self.costs.patterns):
            for bits, row_indices in (
                space.patterns.match_sequences(derivations.forms),
                self._match_edit_patterns(derivations.cells),
            ):
                matched_rows, patterns = self._expand_pattern_bits(bits, row_indices)
                rows.append(matched_rows)
                cells.append(patterns + space.offsets["patterns"])
        coordinates = np.concatenate(rows), np.concatenate(cells)
        ones = np.ones(sum(map(len, rows)), np.float32)
        return coo_array((ones, coordinates), shape=(len(derivations.costs), space.size))

    def _find_vowel_pairs(self, forms: Ragged) -> tuple[Ints, Ints]:
        """Return the form index and the flat `vowel_tier` index of each successive vowel pair."""
        is_vowel = self.space.on_vowel_tier[forms.values]
        vowels, row_indices = forms.values[is_vowel], forms.row_indices[is_vowel]
        pairs = vowels[:-1] * len(self.costs.vowel_tier) + vowels[1:]
        same_form = row_indices[:-1] == row_indices[1:]
        return row_indices[1:][same_form], pairs[same_form]

    def _match_edit_patterns(self, cells: Ragged) -> tuple[Ints, Ints]:
        edits, patterns = decode_edits(cells, self.space), self.space.patterns
        bits = patterns.edits[edits.input, edits.output] & patterns.input_left[edits.input_left]
        bits &= patterns.input_right[edits.input_right] & patterns.output_left[edits.output_left]
        return bits, edits.derivation_index

    def _expand_pattern_bits(self, bits: Ints, row_indices: Ints) -> tuple[Ints, Ints]:
        positions, patterns = find_set_bits(bits, len(self.costs.patterns))
        return row_indices[positions], patterns
