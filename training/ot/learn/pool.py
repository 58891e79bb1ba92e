"""Candidate constraints for a small grammar: natural classes in simple templates."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools
from curate.phonology.features import LENGTH
from curate.training.ot.grammar.classes import PairClasses, SegmentMasks
from curate.training.ot.grammar.families import ConstraintFamily, build_singleton_family
from curate.training.ot.grammar.names import format_sentence
from curate.training.ot.grammar.natural_classes import describe_class, match_class, split_terms
from curate.training.ot.grammar.rules import (
    WILDCARD_CLASS,
    ConstraintRule,
    build_edit_mask,
    build_sequence_mask,
)
from curate.training.ot.grammar.space import CONTEXT_FREE, INPUT_LEFT

_NATURAL_CLASSES = """
    V C obstruent [C,sonorant] stop affricate nasal liquid glide strident labial coronal dorsal
    guttural emphatic [obstruent,+voice] [obstruent,-voice] [stop,-voice] [stop,+voice]
    [obstruent,continuant] [coronal,stop] [labial,stop] [dorsal,stop] [C,long] [V,long] [V,-long]
    high mid low front back round lax stressed [V,-stressed] [lax,stressed]
"""
# A class with at most this many members is written as a list of segments.
_MAX_ENUMERATED_MEMBERS = 3
_SIMPLE_NEIGHBOURS = ("V", "C", "#")


class ConstraintTemplate(NamedTuple):
    """An edit or sequence rule, with its context-free name and mask."""

    name: str
    rule: ConstraintRule
    mask: Bools


class RuleContext(NamedTuple):
    """The context fields of a `ConstraintRule`. The field names must match."""

    input_after: str = ""
    input_before: str = ""
    after: str = ""

    @property
    def name(self) -> str:
        inputs = f"/{_format_label(self.input_after)}_{_format_label(self.input_before)}"
        return ("" if inputs == "/_" else inputs) + (
            f"//{_format_label(self.after)}_" if self.after else ""
        )

    def build_masks(self, classes: PairClasses) -> tuple[Bools, Bools, Bools]:
        return (
            match_class(self.input_after or WILDCARD_CLASS, classes.input),
            match_class(self.input_before or WILDCARD_CLASS, classes.input),
            match_class(self.after or WILDCARD_CLASS, classes.output),
        )


def build_edit_templates(classes: PairClasses, attested: Bools) -> list[ConstraintTemplate]:
    """Build the edit templates. `attested[input, output]` marks the edits seen in the loans."""
    templates = (
        ConstraintTemplate(name, rule, build_edit_mask(rule, classes))
        for name, rule in _iter_edit_rules(classes, attested)
    )
    return _deduplicate_templates(list(templates))


def _iter_edit_rules(classes: PairClasses, attested: Bools) -> Iterator[tuple[str, ConstraintRule]]:
    outputs = classes.output
    vowels = [name for name, is_vowel in zip(outputs.names, outputs.vowel, strict=True) if is_vowel]
    length = f" !{LENGTH}" if LENGTH in vowels else ""
    for inserted in [*_list_classes(outputs), *(f"V !{v}{length}" for v in vowels if v != LENGTH)]:
        yield f"DEP({_format_label(inserted)})", ConstraintRule(input="∅", output=inserted)
    for source in _list_classes(classes.input):
        label = _format_label(source)
        yield f"MAX({label})", ConstraintRule(input=source, output="∅")
        yield f"IDENT({label})", ConstraintRule(input=source, output="V C")
        for output_index in np.flatnonzero(
            attested[match_class(source, classes.input)].any(axis=0)
        ):
            if target := outputs.names[output_index]:
                yield (
                    f"{label}→{target}",
                    ConstraintRule(
                        input=source,
                        output=f"V C ∅ !{target}",
                        unchanged=True,
                        definition=f"{describe_class(source)} surfaces as [{target}]",
                    ),
                )
                yield (
                    f"*MAP({label}→{target})",
                    ConstraintRule(input=source, output=target, unchanged=True),
                )
            else:
                yield (
                    f"{label}→∅",
                    ConstraintRule(
                        input=source,
                        output="V C",
                        unchanged=True,
                        definition=f"{describe_class(source)} is deleted",
                    ),
                )


def build_contexts(classes: PairClasses) -> list[RuleContext]:
    inputs, outputs = ["#", *_list_classes(classes.input)], ["#", *_list_classes(classes.output)]
    return [
        RuleContext(),
        *(RuleContext(after=expression) for expression in outputs),
        *(RuleContext(input_after=expression) for expression in inputs),
        *(RuleContext(input_before=expression) for expression in inputs),
        *(RuleContext(left, right) for left, right in product(_SIMPLE_NEIGHBOURS, repeat=2)),
    ]


def iter_gemination_rules() -> Iterator[tuple[str, ConstraintRule]]:
    """Yield rules that favour gemination by penalising a consonant mapped right after a vowel."""
    consonants = ("C", "obstruent", "stop", "[obstruent -voice]", "[stop -voice]")
    vowels = ("[lax stressed]", "[lax syllabic]", "stressed", "[syllabic -long]", "V")
    for consonant, vowel, following in product(consonants, vowels, ("", "#", "V")):
        context = RuleContext(vowel, following)
        before = f" and before {describe_class(following)}" if following else ""
        yield (
            f"GEMINATE({_format_label(consonant)}){context.name}",
            ConstraintRule(
                input=consonant,
                output="C ∅",
                unchanged=True,
                input_after=vowel,
                input_before=following,
                after="V",
                definition=format_sentence(
                    f"{describe_class(consonant)} is doubled after {describe_class(vowel)}{before}"
                ),
            ),
        )


def iter_lengthening_families(classes: PairClasses) -> Iterator[ConstraintFamily]:
    """Yield LONG constraints if length is a segment: a vowel counts 1, a following length -1."""
    length = classes.output.letter == LENGTH
    if not length.any():
        return
    for expression in _list_classes(classes.input):
        inputs = match_class(expression, classes.input)
        if not (inputs & classes.input.consonant).any():
            short = classes.build_edit_violations(np.outer(inputs, ~length), CONTEXT_FREE)
            lengthened = classes.build_edit_violations(
                -1.0 * classes.mask_insertions(length), INPUT_LEFT, inputs
            )
            family = build_singleton_family(
                f"LONG({_format_label(expression)})", short | lengthened, 0.0, 1.0
            )
            yield family._replace(
                definition=format_sentence(f"{describe_class(expression)} surfaces as long")
            )


def build_sequence_templates(classes: PairClasses) -> list[ConstraintTemplate]:
    expressions = ["#", *_list_classes(classes.output)]
    rules = {
        f"*{_format_label(first)}{_format_label(second)}": ConstraintRule(sequence=[first, second])
        for first, second in product(expressions, repeat=2)
    }
    for expression in expressions:
        rules[f"*GEMINATE({_format_label(expression)})"] = ConstraintRule(
            sequence=[expression, expression], geminate=True
        )
        rules[f"*{_format_label(expression)}C(unlike)"] = ConstraintRule(
            sequence=[expression, "C"], geminate=False
        )
    return _deduplicate_templates(
        [
            ConstraintTemplate(name, rule, build_sequence_mask(rule, classes))
            for name, rule in rules.items()
        ]
    )


def _list_classes(segments: SegmentMasks) -> list[str]:
    """List the natural classes and single segments that have distinct masks over `segments`."""
    by_mask: dict[bytes, str] = {}
    for expression in [*_NATURAL_CLASSES.split(), *segments.names[1:]]:
        mask = (
            segments.match_segments(expression)
            if expression in segments.names
            else match_class(expression, segments)
        )
        names = " ".join(dict.fromkeys(np.array(segments.names)[mask].tolist()))
        is_short = (
            len(names.split()) <= _MAX_ENUMERATED_MEMBERS
            and (segments.match_segments(names) == mask).all()
        )
        if mask.any():
            by_mask.setdefault(mask.tobytes(), names if is_short else expression.replace(",", " "))
    return list(by_mask.values())


def _format_label(expression: str) -> str:
    """`{t,d}` for `t d`, `V≠u` for `V !u`, and `[lax]` for `lax`."""
    terms = [term for term in split_terms(expression) if term != f"!{LENGTH}"]
    if len(terms) > 1:
        return "".join(terms).replace("!", "≠") if "!" in expression else f"{{{','.join(terms)}}}"
    return (
        f"[{expression}]"
        if expression in _NATURAL_CLASSES.split() and len(expression) > 1
        else expression
    )


def _deduplicate_templates(templates: Sequence[ConstraintTemplate]) -> list[ConstraintTemplate]:
    """Keep the first, and simplest, template for each distinct non-empty mask."""
    by_mask: dict[bytes, ConstraintTemplate] = {}
    for template in templates:
        if template.mask.any():
            by_mask.setdefault(template.mask.tobytes(), template)
    return list(by_mask.values())
