"""The cell space of a grammar. A cell is the index of one possible derivation event.

A constraint is a set of cells, and a weighted grammar assigns a cost to each cell.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Floats, Ints, Ragged, pack
from curate.phonology.features import LENGTH, compute_distance, is_vowel
from curate.phonology.segments import BOUNDARY, STRESS
from curate.pronunciation.lexicon.rarity import RARITY_LEVEL_COUNT
from curate.training.ot.grammar.endings import Endings
from curate.training.ot.grammar.patterns import PatternBits, encode_patterns
from curate.training.ot.lexicon_index.gloss_index import MEANING_LEVEL_COUNT

# Segment 0 of either language: null as an input or output, the word edge as a neighbour.
NULL_SEGMENT = 0
# An edit is counted once context-free, and once with each of its four neighbours.
CONTEXT_FREE, INPUT_LEFT, INPUT_RIGHT, OUTPUT_LEFT, OUTPUT_RIGHT = range(5)
VIEW_COUNT = 5
DONOR_PREFIX, DONOR_SUFFIX, LOAN_PREFIX, LOAN_SUFFIX = range(4)
AFFIX_KIND_COUNT = 4
# Syllable roles: a segment starts a syllable, continues its onset or nucleus, or is in its coda.
SYLLABLE_INITIAL, SYLLABLE_MEDIAL, CODA = range(3)
ROLE_COUNT = 3
# Finite sentinel cost of banned cells. A total of at least `INFEASIBLE_COST` includes one.
BANNED_COST = 1e6
INFEASIBLE_COST = BANNED_COST / 2


class SegmentInventory(dict[str, int]):
    """Map segments to indices from 1. An unknown segment maps to the most similar known one."""

    def __init__(self, segments: Sequence[str]) -> None:
        super().__init__({segment: index for index, segment in enumerate(segments, 1)})
        self.segments = ["", *segments]

    def __missing__(self, segment: str) -> int:
        def get_sort_key(index: int) -> tuple[float, bool]:
            candidate = self.segments[index]
            distance = compute_distance(segment.lstrip(STRESS), candidate.lstrip(STRESS))
            return distance, candidate[0] != segment[0]

        self[segment] = min(range(1, len(self.segments)), key=get_sort_key)
        return self[segment]

    def pack(self, pronunciations: Iterable[str]) -> Ragged:
        return pack([ipa.replace(BOUNDARY, "").split() for ipa in pronunciations], self)

    def unpack(self, words: Ragged) -> list[list[str]]:
        flat, starts = [self.segments[k] for k in words.values.tolist()], words.starts.tolist()
        return [flat[starts[k] : starts[k + 1]] for k in range(len(starts) - 1)]


class Affix(NamedTuple):
    kind: int
    ipa: str


class AffixAutomaton(NamedTuple):
    """An automaton over all affixes. States 0 to 3 are the start states of the affix kinds.

    `transitions[state, segment]` is the next state or -1, and `accepted_affix[state]` is the affix
    that ends there or -1. Affix k has kind `kinds[k]` and segments
    `values[starts[k] : starts[k + 1]]`.
    """

    transitions: Ints
    accepted_affix: Ints
    kinds: Ints
    values: Ints
    starts: Ints


class CostTables(NamedTuple):
    """A value for every cell, split into parts. `CellSpace` looks the fields up by name.

    `edits[view, input, output, neighbour]`; `affixes[affix]`; `syllables[first, second]` for two
    adjacent `segment * ROLE_COUNT + role`; `rarity[rarity]`; `spelling[0]` per differing letter;
    `meaning[level]`; `endings[loan ending, donor ending]`; `vowel_tier[vowel, next vowel]`; and
    `patterns[pattern]`.
    """

    edits: Floats
    affixes: Floats
    syllables: Floats
    rarity: Floats
    spelling: Floats
    meaning: Floats
    endings: Floats
    vowel_tier: Floats
    patterns: Floats


class CellSpace:
    """The cells of a grammar. `offsets` maps each field of `CostTables` to its first cell."""

    def __init__(
        self,
        inputs: Sequence[str],
        outputs: Sequence[str],
        affixes: Sequence[Affix],
        endings: Endings | None = None,
        patterns: PatternBits | None = None,
    ) -> None:
        self.inputs, self.outputs = SegmentInventory(inputs), SegmentInventory(outputs)
        self.affixes = list(affixes)
        self.endings = endings or Endings()
        self.affix_automaton = self._build_automaton()
        self.on_vowel_tier = np.array([False, *(is_vowel(y) and y != LENGTH for y in outputs)])
        input_count, output_count = len(inputs) + 1, len(outputs) + 1
        self.patterns = patterns or encode_patterns([], input_count, output_count)
        self.shapes: dict[str, tuple[int, ...]] = {
            "edits": (VIEW_COUNT, input_count, output_count, max(input_count, output_count)),
            "affixes": (len(affixes),),
            "syllables": (output_count * ROLE_COUNT, output_count * ROLE_COUNT),
            "rarity": (RARITY_LEVEL_COUNT,),
            "spelling": (1,),
            "meaning": (MEANING_LEVEL_COUNT,),
            "endings": self.endings.shape,
            "vowel_tier": (output_count, output_count),
            "patterns": (self.patterns.pattern_count,),
        }
        *starts, self.size = accumulate(map(math.prod, self.shapes.values()), initial=0)
        self.offsets = dict(zip(self.shapes, starts, strict=True))

    def extend(
        self, affixes: Sequence[Affix] = (), patterns: PatternBits | None = None
    ) -> "CellSpace":
        """Return a copy with added `affixes` or with `patterns`. Patterns shift no other cell."""
        inputs, outputs = self.inputs.segments[1:], self.outputs.segments[1:]
        merged_affixes = list(dict.fromkeys([*self.affixes, *affixes]))
        return CellSpace(inputs, outputs, merged_affixes, self.endings, patterns)

    def split_parts(self, values: NDArray[Any]) -> CostTables:
        """Split `values`, which has one element per cell, into reshaped views."""
        slices = np.split(values, list(self.offsets.values())[1:])
        return CostTables(*map(np.reshape, slices, self.shapes.values()))

    def allocate_zeros(self) -> tuple[Floats, CostTables]:
        values = np.zeros(self.size, np.float32)
        return values, self.split_parts(values)

    def _build_automaton(self) -> AffixAutomaton:
        words = [
            (self.inputs if kind < LOAN_PREFIX else self.outputs).pack([ipa]).values.tolist()
            for kind, ipa in self.affixes
        ]
        state_count = AFFIX_KIND_COUNT + sum(map(len, words))
        width = max(len(self.inputs.segments), len(self.outputs.segments))
        transitions = np.full((state_count, width), -1, np.int32)
        accepted_affix = np.full(state_count, -1, np.int32)
        next_state = AFFIX_KIND_COUNT
        for index, (affix, word) in enumerate(zip(self.affixes, words, strict=True)):
            state = affix.kind
            for segment in word:
                if transitions[state, segment] < 0:
                    transitions[state, segment] = next_state
                    next_state += 1
                state = transitions[state, segment]
            accepted_affix[state] = index
        kinds = np.array([affix.kind for affix in self.affixes], np.int32)
        return AffixAutomaton(
            transitions, accepted_affix, kinds, *pack(words, {k: k for k in range(width)})
        )
