"""Pseudo-likelihood tableaux for fitting few constraints, one donor segment at a time.

A weak grammar ranks many forms above the attested one. If only the best of those compete, zero
weights maximise the likelihood. So the competitors here are the forms that differ from the attested
one in the output of a single segment, which are few enough to enumerate.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ragged, pack
from curate.phonology.features import is_vowel
from curate.training.ot.adapt.adapter import Adapter, Derivations
from curate.training.ot.adapt.edits import decode_affixes, decode_edits
from curate.training.ot.grammar.space import LOAN_PREFIX, CellSpace
from curate.training.ot.learn.competitors import AdaptationExample, CandidateSet
from curate.training.ot.learn.maxent import TableauBatch

# Sample sizes per round, tuned on the en-ja dev words.
_WORD_SAMPLE_SIZE, _SEGMENT_SAMPLE_SIZE = 1_200, 4_500
_TOP_FORM_COUNT = 6
# A segment's alternatives are its most frequent attested outputs and generated outputs.
_MAX_ATTESTED_OUTPUTS, _MAX_GENERATED_OUTPUTS = 8, 12

SegmentSequence = tuple[int, ...]


class _AlignedSpan(NamedTuple):
    """Segments `start` up to `end` of form number `form` are the output of segment `input`."""

    form: int
    input: int
    start: int
    end: int


class ContrastSampler:
    def __init__(self, adaptations: Sequence[AdaptationExample], seed: int) -> None:
        self._adaptations, self._rng = adaptations, np.random.default_rng(seed)
        self._attested: defaultdict[int, Counter[SegmentSequence]] = defaultdict(Counter)
        self._generated: defaultdict[int, Counter[SegmentSequence]] = defaultdict(Counter)

    def sample_tableaux(self, adapter: Adapter) -> tuple[TableauBatch, Derivations]:
        """Build tableaux for a new sample, with one column per cell.

        A word whose attested form is among the top generated forms also gets a tableau of those.
        """
        space = adapter.space
        sample_indices = self._rng.permutation(len(self._adaptations))[:_WORD_SAMPLE_SIZE]
        words = [self._adaptations[index] for index in sample_indices.tolist()]
        donors = space.inputs.pack(word.donor for word in words)
        attested = adapter.derive(donors, space.outputs.pack(word.loans[0] for word in words))
        row_indices, best = adapter.generate(donors, _TOP_FORM_COUNT)
        spans = _count_outputs(attested, space, self._attested)
        _count_outputs(adapter.derive(donors.take(row_indices), best), space, self._generated)

        competitors: list[list[SegmentSequence]] = [[] for _ in words]
        for row_index, form in zip(row_indices.tolist(), _to_tuples(best), strict=True):
            competitors[row_index].append(form)
        forms = _to_tuples(attested.forms)
        tableaux = [
            (word, competitor_forms)
            for word, form, competitor_forms in zip(words, forms, competitors, strict=True)
            if form in competitor_forms
        ]
        alternatives = {segment: self._list_alternatives(segment) for segment in self._attested}
        for index in self._rng.permutation(len(spans))[:_SEGMENT_SAMPLE_SIZE].tolist():
            span = spans[index]
            before, after = forms[span.form][: span.start], forms[span.form][span.end :]
            changed = (before + output + after for output in alternatives[span.input])
            tableaux.append((words[span.form], list(filter(None, changed))))

        candidates = CandidateSet(space, [word for word, _ in tableaux])
        tableau_indices = np.repeat(
            np.arange(len(tableaux)), [len(competitor_forms) for _, competitor_forms in tableaux]
        )
        identity_map = {index: index for index in range(len(space.outputs.segments))}
        candidates.add(
            tableau_indices,
            pack(
                [form for _, competitor_forms in tableaux for form in competitor_forms],
                identity_map,
            ),
        )
        batch, derivations, _ = candidates.build_tableaux(adapter)
        return batch, derivations

    def _list_alternatives(self, segment: int) -> list[SegmentSequence]:
        attested = [
            output for output, _ in self._attested[segment].most_common(_MAX_ATTESTED_OUTPUTS)
        ]
        generated = [
            output for output, _ in self._generated[segment].most_common() if output not in attested
        ]
        return [(), *attested, *generated[:_MAX_GENERATED_OUTPUTS]]


def _to_tuples(words: Ragged) -> list[SegmentSequence]:
    flat, starts = words.values.tolist(), words.starts.tolist()
    return [tuple(flat[start:end]) for start, end in pairwise(starts)]


def _count_outputs(
    derivations: Derivations, space: CellSpace, outputs: defaultdict[int, Counter[SegmentSequence]]
) -> list[_AlignedSpan]:
    forms, spans = _to_tuples(derivations.forms), list(_iter_aligned_spans(derivations, space))
    for form, segment, start, end in spans:
        outputs[segment][forms[form][start:end]] += 1
    return spans


def _iter_aligned_spans(derivations: Derivations, space: CellSpace) -> Iterator[_AlignedSpan]:
    """Align spans to inputs. Inserted vowels attach leftwards, and consonants rightwards."""
    row_indices, affixes = decode_affixes(derivations.cells, space)
    morphemes = space.affix_automaton
    prefix_lengths = np.where(morphemes.kinds == LOAN_PREFIX, np.diff(morphemes.starts), 0)[affixes]
    stem_starts = (
        np.bincount(row_indices, prefix_lengths, len(derivations.costs)).astype(int).tolist()
    )
    vowels = [False, *map(is_vowel, space.outputs.segments[1:])]
    edits = decode_edits(derivations.cells, space)
    edits_by_form: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for row_index, x, y in np.column_stack([edits.derivation_index, edits.input, edits.output])[
        ::-1
    ].tolist():
        edits_by_form[row_index].append((x, y))
    for form, form_edits in edits_by_form.items():
        segment, start, end, pending_consonants = 0, stem_starts[form], stem_starts[form], 0
        for x, y in form_edits:
            if x and segment:
                yield _AlignedSpan(form, segment, start, end - pending_consonants)
                start = end - pending_consonants
            segment = x or segment
            pending_consonants = 0 if x or vowels[y] else pending_consonants + 1
            end += 1 if y else 0
        yield _AlignedSpan(form, segment, start, end)
