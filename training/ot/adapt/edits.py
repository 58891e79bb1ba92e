"""Decode the edits and affixes of derivations from their cells."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ints, Ragged
from curate.training.ot.grammar.space import (
    CONTEXT_FREE,
    INPUT_LEFT,
    INPUT_RIGHT,
    OUTPUT_LEFT,
    VIEW_COUNT,
    CellSpace,
)


class EditTable(NamedTuple):
    """One row per edit: its derivation index, its segments, and their neighbours.

    The edits of each derivation are in reverse order.
    """

    derivation_index: Ints
    input: Ints
    output: Ints
    input_left: Ints
    input_right: Ints
    output_left: Ints


def decode_edits(derivations: Ragged, space: CellSpace) -> EditTable:
    is_edit = derivations.values < space.offsets["affixes"]
    cells = derivations.values[is_edit].reshape(-1, VIEW_COUNT)
    _, inputs, outputs, neighbours = np.unravel_index(cells, space.shapes["edits"])
    return EditTable(
        derivation_index=derivations.row_indices[is_edit][::VIEW_COUNT],
        input=inputs[:, CONTEXT_FREE],
        output=outputs[:, CONTEXT_FREE],
        input_left=neighbours[:, INPUT_LEFT],
        input_right=neighbours[:, INPUT_RIGHT],
        output_left=neighbours[:, OUTPUT_LEFT],
    )


def decode_affixes(derivations: Ragged, space: CellSpace) -> tuple[Ints, Ints]:
    """Return the derivation index and affix index of each deleted or inserted affix."""
    is_affix = derivations.values >= space.offsets["affixes"]
    return derivations.row_indices[is_affix], derivations.values[is_affix] - space.offsets[
        "affixes"
    ]
