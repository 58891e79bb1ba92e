"""A grammar: constraints over a space of derivations, and cell costs under given weights."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from curate.core.arrays import Bools, Floats, Ints
from curate.training.ot.grammar.space import BANNED_COST, CellSpace, CostTables


class Grammar(NamedTuple):
    """`cells[k]` violates `names[which[k]]`, `counts[k]` times. GEN never uses a `banned` cell.

    `definitions` covers only the individually defined constraints. `cells`, `which`, `counts` and
    `banned` are also array names in saved models.
    """

    space: CellSpace
    names: Sequence[str]
    cells: Ints
    which: Ints
    counts: Floats
    banned: Ints
    definitions: Mapping[str, str]

    def compute_costs(self, weights: Floats) -> CostTables:
        cell_costs = np.bincount(self.cells, self.counts * weights[self.which], self.space.size)
        return self.space.split_parts(self.apply_bans(cell_costs))

    def apply_bans(self, cell_costs: Any) -> Floats:
        """Return `cell_costs` in single precision, with `BANNED_COST` in the `banned` cells."""
        costs: Floats = cell_costs.astype(np.float32)
        costs[self.banned] = BANNED_COST
        return costs

    def build_violation_matrix(self) -> Any:
        """Return sparse violation counts of shape (cells, constraints)."""
        from scipy.sparse import csr_array

        shape = (self.space.size, len(self.names))
        return csr_array((self.counts, (self.cells, self.which)), shape=shape)

    def select_constraints(self, mask: Bools) -> "Grammar":
        rows = mask[self.which]
        names = list(compress(self.names, mask.tolist()))
        return self._replace(
            names=names,
            cells=self.cells[rows],
            which=(np.cumsum(mask, dtype=np.int32) - 1)[self.which[rows]],
            counts=self.counts[rows],
            definitions={
                name: self.definitions[name] for name in names if name in self.definitions
            },
        )
