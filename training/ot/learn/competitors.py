"""Build tableaux of the attested loanwords and their best competitors under the current weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ints, Ragged, compute_offsets
from curate.training.ot.adapt.adapter import Adapter, Derivations
from curate.training.ot.grammar.space import CellSpace
from curate.training.ot.learn.maxent import TableauBatch, build_batch, select_trainable_rows

# The beam margin in training. Competitors beyond it have a negligible gradient.
_TRAINING_MARGIN = 8.0


class AdaptationExample(NamedTuple):
    """A donor word, its pronunciation, and the pronunciations of its attested loanwords."""

    word: str
    donor: str
    loans: Sequence[str]


class CandidateSet:
    """The attested loanwords of each donor, and all candidates generated for it so far."""

    def __init__(self, space: CellSpace, adaptations: Sequence[AdaptationExample]) -> None:
        self.donors = space.inputs.pack(adaptation.donor for adaptation in adaptations)
        # Maps (donor index, segment bytes) to whether the form is attested.
        self._forms: dict[tuple[int, bytes], bool] = {}
        counts = [len(adaptation.loans) for adaptation in adaptations]
        attested = space.outputs.pack(ipa for item in adaptations for ipa in item.loans)
        self.add(np.repeat(np.arange(len(counts)), counts), attested, is_attested=True)

    def add(self, tableau_indices: Ints, forms: Ragged, *, is_attested: bool = False) -> None:
        starts = forms.starts.tolist()
        for tableau_index, start, end in zip(
            tableau_indices.tolist(), starts, starts[1:], strict=False
        ):
            self._forms.setdefault((tableau_index, forms.values[start:end].tobytes()), is_attested)

    def build_tableaux(self, adapter: Adapter) -> tuple[TableauBatch, Derivations, Ints]:
        """Return the tableaux (one column per cell), and each row's derivation and donor index."""
        keys = sorted(self._forms)
        tableau_indices = np.array([tableau_index for tableau_index, _ in keys], int)
        values = np.frombuffer(bytearray().join(form for _, form in keys), np.int32)
        forms = Ragged(values, compute_offsets([len(form) // values.itemsize for _, form in keys]))
        is_gold = np.array([self._forms[key] for key in keys], bool)
        derivations = adapter.derive(self.donors.take(tableau_indices), forms)
        rows = select_trainable_rows(tableau_indices, is_gold, derivations.costs)
        derivations, tableau_indices = derivations.select_rows(rows), tableau_indices[rows]
        counts = adapter.count_cells(derivations)
        return (
            build_batch(counts, tableau_indices, is_gold[rows], derivations.costs),
            derivations,
            tableau_indices,
        )


def build_adaptation_tableaux(
    adapter: Adapter, adaptations: Sequence[AdaptationExample], competitor_count: int
) -> TableauBatch:
    """Build one tableau of loanword candidates per donor, with one column per cell."""
    candidates = CandidateSet(adapter.space, adaptations)
    candidates.add(*adapter.generate(candidates.donors, competitor_count, _TRAINING_MARGIN))
    tableaux, _, _ = candidates.build_tableaux(adapter)
    return tableaux
