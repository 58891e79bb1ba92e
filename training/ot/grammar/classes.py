"""Segment classes of a grammar, as masks that broadcast over its cells.

A cell is one derivation event, such as "u is inserted after b"; space.py assigns their indices.
An edit has one cell per view: context-free, and conditioned on each of its four neighbours.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Bools, Floats, Ints
from curate.phonology.features import LENGTH, SegmentFeatures, describe_segment
from curate.phonology.languages import LanguagePair
from curate.phonology.languages.correspondences import compute_substitution_costs
from curate.phonology.segments import STRESS
from curate.training.ot.grammar.space import (
    CODA,
    CONTEXT_FREE,
    ROLE_COUNT,
    SYLLABLE_INITIAL,
    CellSpace,
    SegmentInventory,
)


class Violations(NamedTuple):
    """The cells that violate a constraint, and the violation count of each."""

    cells: Ints
    counts: Floats

    def __or__(self, other: "Violations") -> "Violations":
        return Violations(np.append(self.cells, other.cells), np.append(self.counts, other.counts))


class SegmentMasks:
    """Masks over one language's segments. Index 0 is the null segment, which is in no class."""

    def __init__(self, inventory: SegmentInventory) -> None:
        self.names_with_stress = inventory.segments
        self.names = [segment.lstrip(STRESS) for segment in self.names_with_stress]
        self._sounds = list(map(describe_segment, self.names[1:]))
        self.null: Bools = np.arange(len(self.names)) == 0
        self.vowel = self.match_predicate(lambda sound: sound.vowel)
        self.consonant = self.match_predicate(lambda sound: not sound.vowel)
        self.long = self.match_predicate(lambda sound: sound.long)
        self.stressed: Bools = np.not_equal(self.names_with_stress, self.names)
        self.letter = self.map_sounds(lambda sound: sound.letter)
        self.short_names = np.array([name.replace(LENGTH, "") or name for name in self.names])

    def match_predicate(self, predicate: Callable[[SegmentFeatures], bool]) -> Bools:
        return np.array([False, *map(predicate, self._sounds)])

    def map_sounds(self, get_feature: Callable[[SegmentFeatures], object]) -> NDArray[Any]:
        return np.array(["", *(str(get_feature(sound)) for sound in self._sounds)])

    def match_segments(self, segment_list: str) -> Bools:
        return np.isin(self.names, segment_list.split()) | np.isin(
            self.names_with_stress, segment_list.split()
        )


class RoleMasks:
    """Masks over (segment, syllable role), shaped for the first or second member of a bigram."""

    def __init__(self, segments: SegmentMasks, shape: tuple[int, int]) -> None:
        self._shape = shape
        role = np.tile(np.arange(ROLE_COUNT), len(segments.names)).reshape(shape)
        self.edge = self.expand_to_roles(segments.null)
        self.vowel = self.expand_to_roles(segments.vowel)
        self.consonant = self.expand_to_roles(segments.consonant)
        self.syllable_initial = role == SYLLABLE_INITIAL
        self.coda = role == CODA
        self.onset = self.consonant & ~self.coda
        self.sonority = self.expand_to_roles(segments.map_sounds(lambda sound: sound.sonority))
        self.length = self.expand_to_roles(segments.letter == LENGTH)

    def expand_to_roles(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(values, ROLE_COUNT).reshape(self._shape)


class PairClasses:
    """The segments of a language pair, with methods that convert masks to violations.

    Edit masks have shape (inputs, outputs). Masks of output bigrams are built from `first` and
    `second`.
    """

    def __init__(self, space: CellSpace, pair: LanguagePair) -> None:
        self.space, self.pair = space, pair
        self.input, self.output = SegmentMasks(space.inputs), SegmentMasks(space.outputs)
        self.first, self.second = RoleMasks(self.output, (-1, 1)), RoleMasks(self.output, (1, -1))
        self.cluster = self.first.consonant & self.second.consonant
        self.sonority_rises = self.second.sonority > self.first.sonority
        self.mapping = np.outer(~self.input.null, ~self.output.null)
        self.changed = self.mapping & (self.input.short_names[:, None] != self.output.short_names)
        self.vowel_pairs = np.outer(self.input.vowel, self.output.vowel)
        self.consonant_pairs = np.outer(self.input.consonant, self.output.consonant)
        self.distance = np.zeros(self.mapping.shape, np.float32)
        self.distance[1:, 1:] = compute_substitution_costs(
            self.input.names[1:], self.output.names[1:], pair.recipient
        )
        # Whether an input equals its neighbour; a `context_mask` for `build_edit_violations`.
        self.repeats_input: Bools = self.input.short_names[:, None, None] == self.input.short_names
        self._cells = space.split_parts(np.arange(space.size))

    def mask_deletions(self, inputs: Bools) -> Bools:
        return np.outer(inputs, self.output.null)

    def mask_insertions(self, outputs: Bools) -> Bools:
        return np.outer(self.input.null, outputs)

    def mask_substitutions(self, inputs: Bools) -> Bools:
        return np.where(inputs[:, None], self.changed, False)

    def mask_shortenings(self, inputs: Bools) -> Bools:
        return self.mapping & np.outer(inputs & self.input.long, ~self.output.long)

    def mask_feature_changes(self, get_feature: Callable[[SegmentFeatures], object]) -> Bools:
        differs: Bools = self.input.map_sounds(get_feature)[:, None] != self.output.map_sounds(
            get_feature
        )
        return self.mapping & differs

    def build_edit_violations(
        self, counts: NDArray[Any], view: int = CONTEXT_FREE, context_mask: Bools | None = None
    ) -> Violations:
        """Return violations for the edits in `counts`, optionally restricted to a context.

        `context_mask` selects neighbours in `view`. Its shape is (neighbours,) or
        (inputs, outputs, neighbours).
        """
        context_counts = (
            counts[:, :, None]
            if context_mask is None
            else np.where(context_mask, counts[:, :, None], 0)
        )
        return _select_nonzero(
            self._cells.edits[view, :, :, : context_counts.shape[2]], context_counts
        )

    def build_bigram_violations(self, counts: NDArray[Any]) -> Violations:
        """Return violations for output bigrams. `counts` is built from `first` and `second`."""
        cells = self._cells.syllables
        return _select_nonzero(cells, np.broadcast_to(counts, cells.shape))

    def build_affix_violations(self, *kinds: int, by_length: bool = False) -> Violations:
        morphemes = self.space.affix_automaton
        counts = np.diff(morphemes.starts) if by_length else 1
        return self.build_part_violations(
            "affixes", np.where(np.isin(morphemes.kinds, kinds), counts, 0)
        )

    def build_part_violations(self, name: str, counts: NDArray[Any]) -> Violations:
        return _select_nonzero(self.get_cells(name), counts)

    def get_cells(self, name: str) -> Ints:
        indices: Ints = getattr(self._cells, name)
        return indices


def _select_nonzero(cells: NDArray[Any], counts: NDArray[Any]) -> Violations:
    return Violations(cells[counts != 0], counts[counts != 0].astype(np.float32))
