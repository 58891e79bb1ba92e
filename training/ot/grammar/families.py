"""Constraints instantiated for a language pair, grouped into families that share a prior."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools, Floats, Ints, Numbering
from curate.training.ot.grammar import names
from curate.training.ot.grammar.classes import PairClasses, SegmentMasks, Violations
from curate.training.ot.grammar.constraints import CONSTRAINTS, Constraint
from curate.training.ot.grammar.natural_classes import match_class
from curate.training.ot.grammar.patterns import Pattern
from curate.training.ot.grammar.space import (
    CONTEXT_FREE,
    INPUT_LEFT,
    INPUT_RIGHT,
    OUTPUT_LEFT,
    OUTPUT_RIGHT,
    ROLE_COUNT,
)

# Prior weight of NO-CODA for a language whose syllable template has no coda.
_STRICT_NO_CODA_WEIGHT = 4.0
# Two partitions of the segments, so that evidence from one context generalises to its class.
_PLACE_FEATURES = ("labial", "coronal", "dorsal", "guttural", "front", "back")
_MANNER_FEATURES = ("stop", "strident", "nasal", "liquid", "glide", "high", "mid", "low")


class ConstraintFamily(NamedTuple):
    """Constraints that share a prior.

    `cells[k]` violates `names[constraint_indices[k]]`, `counts[k]` times. A singleton family may
    have a `definition`, and a `pattern` instead of cells.
    """

    names: Sequence[str]
    constraint_indices: Ints
    cells: Ints
    counts: Floats
    weight: float
    sigma: float
    signed: bool = False
    for_search: bool = True
    definition: str = ""
    pattern: Pattern | None = None

    @property
    def name(self) -> str:
        """The constraint name of a singleton family."""
        (name,) = self.names
        return name


def build_singleton_family(
    name: str, violations: Violations, weight: float, sigma: float
) -> ConstraintFamily:
    return ConstraintFamily(
        [name], np.zeros(len(violations.cells), int), *violations, weight, sigma
    )


def build_general_families(
    classes: PairClasses, constraints: Mapping[str, Constraint] = CONSTRAINTS
) -> list[ConstraintFamily]:
    """Build a singleton family for each of `constraints` that the pair's segments can violate."""
    families = []
    for name, constraint in constraints.items():
        weight = constraint.weight
        if name == "NO-CODA" and classes.pair.recipient.syllable.endswith("V"):
            weight = _STRICT_NO_CODA_WEIGHT
        family = build_singleton_family(
            name, constraint.violations(classes), weight, constraint.sigma
        )
        families.append(family._replace(signed=constraint.signed, definition=constraint.definition))
    return [family for family in families if len(family.cells)]


def build_specific_families(classes: PairClasses) -> list[ConstraintFamily]:
    """Build one constraint per affix, edit, bigram and ending, to adjust the general ones.

    The `sigma` values were chosen by cross-validation on training words.
    """
    return [
        _build_affix_family(classes),
        *_iter_context_free_edit_families(classes),
        *_iter_contextual_edit_families(classes),
        *_iter_natural_class_edit_families(classes),
        *_iter_bigram_families(classes),
        _build_vowel_tier_family(classes),
        *_iter_ending_families(classes),
    ]


def _build_signed_family(
    names: Sequence[str], constraint_indices: Ints, cells: Ints, sigma: float
) -> ConstraintFamily:
    return ConstraintFamily(
        names, constraint_indices, cells, np.ones(len(cells)), 0.0, sigma, signed=True
    )


def _build_affix_family(classes: PairClasses) -> ConstraintFamily:
    labels = list(map(names.format_affix_name, classes.space.affixes))
    return _build_signed_family(
        labels, np.arange(len(labels)), classes.get_cells("affixes"), sigma=1.0
    )


def _iter_context_free_edit_families(classes: PairClasses) -> Iterator[ConstraintFamily]:
    inputs, outputs = classes.input, classes.output
    all_edits = ~np.outer(inputs.null, outputs.null)
    yield _build_edit_family(classes, all_edits, inputs.names, outputs.names, sigma=1.0)
    yield _build_edit_family(
        classes, classes.changed, inputs.names, _label_wildcard(outputs), sigma=0.5
    )
    yield _build_edit_family(
        classes, classes.changed, _label_wildcard(inputs), outputs.names, sigma=0.5
    )
    yield _build_edit_family(classes, all_edits, _label_cv(inputs), _label_cv(outputs), sigma=1.0)
    stressed = all_edits & inputs.stressed[:, None]
    yield _build_edit_family(classes, stressed, inputs.names_with_stress, outputs.names, sigma=0.5)


class _LabelledView(NamedTuple):
    """An edit view, with a label for each neighbouring segment."""

    view: int
    labels: Sequence[str]
    for_search: bool = True


_CONTEXT_FREE_VIEW = _LabelledView(CONTEXT_FREE, [""])


def _iter_contextual_edit_families(classes: PairClasses) -> Iterator[ConstraintFamily]:
    inputs, outputs = classes.input, classes.output
    all_edits = ~np.outer(inputs.null, outputs.null)
    indels = all_edits & ~classes.mapping
    # The search reads the donor left to right; its only right context is the stem boundary.
    for context in (
        _LabelledView(INPUT_LEFT, _label_cv(inputs)),
        _LabelledView(INPUT_RIGHT, _label_cv(inputs), for_search=False),
        _LabelledView(INPUT_RIGHT, _label_wildcard(inputs)),
        _LabelledView(OUTPUT_LEFT, _label_cv(outputs)),
        _LabelledView(OUTPUT_RIGHT, _label_cv(outputs)),
    ):
        yield _build_edit_family(
            classes, all_edits, _label_cv(inputs), _label_cv(outputs), context, sigma=0.7
        )
        yield _build_edit_family(
            classes, all_edits, inputs.names, outputs.names, context, sigma=0.5
        )
    for context in (
        _LabelledView(INPUT_LEFT, inputs.names_with_stress),
        _LabelledView(INPUT_RIGHT, inputs.names_with_stress, for_search=False),
        _LabelledView(OUTPUT_LEFT, outputs.names_with_stress),
    ):
        yield _build_edit_family(
            classes, indels, _label_cv(inputs), _label_cv(outputs), context, sigma=0.4
        )
        yield _build_edit_family(classes, indels, inputs.names, outputs.names, context, sigma=0.4)
        adaptation_context = context._replace(for_search=False)
        yield _build_edit_family(
            classes, classes.mapping, inputs.names, outputs.names, adaptation_context, sigma=0.5
        )


def _iter_natural_class_edit_families(classes: PairClasses) -> Iterator[ConstraintFamily]:
    inputs, outputs = classes.input, classes.output
    all_edits = ~np.outer(inputs.null, outputs.null)
    indels = all_edits & ~classes.mapping
    views = ((INPUT_LEFT, inputs), (INPUT_RIGHT, inputs), (OUTPUT_LEFT, outputs))
    for features, (view, side) in product((_PLACE_FEATURES, _MANNER_FEATURES), views):
        context = _LabelledView(view, _label_by_feature(side, features), for_search=False)
        yield _build_edit_family(
            classes, indels, _label_cv(inputs), _label_cv(outputs), context, sigma=0.6
        )
        yield _build_edit_family(
            classes, all_edits, inputs.names, outputs.names, context, sigma=0.5
        )


def _build_edit_family(
    classes: PairClasses,
    mask: Bools,
    inputs: Sequence[str],
    outputs: Sequence[str],
    context: _LabelledView = _CONTEXT_FREE_VIEW,
    *,
    sigma: float,
) -> ConstraintFamily:
    """Build one constraint per distinct (input, output, neighbour) label triple in `mask`."""
    x, y = np.nonzero(mask)
    edits: Numbering[str] = Numbering()
    edit_indices = [
        edits[names.format_edit_name(inputs[i], outputs[j])] for i, j in np.argwhere(mask).tolist()
    ]
    contexts: Numbering[str] = Numbering()
    context_indices = [
        contexts[names.format_context_suffix(context.view, label)] for label in context.labels
    ]
    constraint_indices = np.array(edit_indices, int)[:, None] * len(contexts) + context_indices
    cells = classes.get_cells("edits")[context.view, x, y, : len(context_indices)]
    labels = [edit + context_label for edit, context_label in product(edits, contexts)]
    family = _build_signed_family(labels, constraint_indices.ravel(), cells.ravel(), sigma)
    return family._replace(for_search=context.for_search)


def _iter_bigram_families(classes: PairClasses) -> Iterator[ConstraintFamily]:
    """Yield markedness constraints on output bigrams."""
    segments, cv_labels = classes.output.names, _label_cv(classes.output)
    for left, right in ((segments, segments), (segments, cv_labels), (cv_labels, segments)):
        sequences: Numbering[str] = Numbering()
        constraint_indices = np.array(
            [[sequences[names.format_sequence_name(a, b)] for b in right] for a in left]
        )
        role_indices = constraint_indices.repeat(ROLE_COUNT, axis=0).repeat(ROLE_COUNT, axis=1)
        cells = classes.get_cells("syllables")
        yield _build_signed_family(list(sequences), role_indices.ravel(), cells.ravel(), sigma=0.7)


def _build_vowel_tier_family(classes: PairClasses) -> ConstraintFamily:
    """Build vowel harmony constraints: one per pair of successive vowels, ignoring consonants."""
    vowels = np.flatnonzero(classes.space.on_vowel_tier)
    vowel_names = [classes.output.names[index] for index in vowels]
    labels = [
        names.format_vowel_pair_name(first, second)
        for first, second in product(vowel_names, repeat=2)
    ]
    cells = classes.get_cells("vowel_tier")[np.ix_(vowels, vowels)]
    return _build_signed_family(labels, np.arange(len(labels)), cells.ravel(), sigma=0.7)


def _iter_ending_families(classes: PairClasses) -> Iterator[ConstraintFamily]:
    """Yield constraints on donor endings: unconditional, and per final letter of the loanword."""
    endings, cells = classes.space.endings, classes.get_cells("endings")
    empty_letters = [""] * len(cells)
    for size in (1, 2):
        for letters, rows in ((empty_letters, cells), (endings.loans, cells[1:])):
            labels: Numbering[str] = Numbering()
            constraint_indices = [
                labels[names.format_ending_name(ending[-size:], letter)]
                for letter, ending in product(letters, endings.donors)
            ]
            yield _build_signed_family(
                list(labels), np.array(constraint_indices, int), rows[:, 1:].ravel(), sigma=1.0
            )


def _label_cv(segments: SegmentMasks) -> list[str]:
    return ["", *("V" if vowel else "C" for vowel in segments.vowel[1:])]


def _label_by_feature(segments: SegmentMasks, features: Sequence[str]) -> list[str]:
    """Label each segment with the first of `features` that it has, or else with C or V."""
    labels = _label_cv(segments)
    for feature in reversed(features):
        for index in np.flatnonzero(match_class(feature, segments)):
            labels[index] = f"[+{feature}]"
    return labels


def _label_wildcard(segments: SegmentMasks) -> list[str]:
    return ["", *("X" for _ in segments.names[1:])]
