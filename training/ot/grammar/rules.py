"""Constraints stated in natural classes, which penalise either a sequence or an edit."""

import msgspec
import numpy as np

from curate.core.arrays import Bools
from curate.errors import UnreadableWordError
from curate.training.ot.grammar.classes import PairClasses, SegmentMasks, Violations
from curate.training.ot.grammar.families import ConstraintFamily, build_singleton_family
from curate.training.ot.grammar.names import format_sentence
from curate.training.ot.grammar.natural_classes import (
    NULL_SYMBOLS,
    describe_class,
    match_class,
    split_terms,
)
from curate.training.ot.grammar.patterns import (
    MAX_SEQUENCE_LENGTH,
    EditPattern,
    Pattern,
    SequencePattern,
)
from curate.training.ot.grammar.space import INPUT_LEFT, INPUT_RIGHT, OUTPUT_LEFT

WILDCARD_CLASS = "V C #"
_NO_VIOLATIONS = Violations(np.zeros(0, int), np.zeros(0, np.float32))


class ConstraintRule(msgspec.Struct, kw_only=True):
    """One table of a constraint file. Field names are its TOML keys."""

    sequence: list[str] = []
    geminate: bool | None = None
    input: str = ""
    output: str = ""
    unchanged: bool = False
    context: str = ""
    after: str = ""
    input_after: str = ""
    input_before: str = ""
    definition: str = ""
    weight: float = 2.0
    sigma: float = 1.0


def compile_rule(name: str, rule: ConstraintRule, classes: PairClasses) -> ConstraintFamily:
    """Compile `rule` into a singleton family that has either cells or a pattern."""
    rule = _expand_context(rule)
    compiled = (
        _compile_markedness(rule, classes)
        if rule.sequence
        else _compile_faithfulness(rule, classes)
    )
    if isinstance(compiled, Violations):
        family = build_singleton_family(name, compiled, rule.weight, rule.sigma)
        # The search reads the donor left to right; its only right context is the stem boundary.
        family = family._replace(for_search=rule.input_before in ("", *NULL_SYMBOLS))
    else:
        family = build_singleton_family(name, _NO_VIOLATIONS, rule.weight, rule.sigma)
        family = family._replace(
            for_search=False, pattern=compiled if _can_match(compiled) else None
        )
    return family._replace(definition=" ".join(rule.definition.split()) or _describe_rule(rule))


def build_sequence_mask(rule: ConstraintRule, classes: PairClasses) -> Bools:
    """Return the mask, of shape (outputs, outputs), for a sequence of one or two classes."""
    first, second, *_ = [*rule.sequence, WILDCARD_CLASS]
    mask = np.outer(match_class(first, classes.output), match_class(second, classes.output))
    if rule.geminate is not None:
        mask &= np.eye(len(mask), dtype=bool) == rule.geminate
    return mask


def build_edit_mask(rule: ConstraintRule, classes: PairClasses) -> Bools:
    """Return the mask, of shape (inputs, outputs), of the edits of `rule`, ignoring context."""
    edits = np.outer(
        match_class(rule.input, classes.input), match_class(rule.output, classes.output)
    )
    edits &= ~np.outer(classes.input.null, classes.output.null)
    return edits if rule.unchanged else edits & (classes.changed | ~classes.mapping)


def describe_context(rule: ConstraintRule) -> str:
    contexts = (
        (rule.input_after, "after {} in the input"),
        (rule.input_before, "before {} in the input"),
        (rule.after, "after {} in the output"),
    )
    return " and ".join(
        template.format(describe_class(expression))
        for expression, template in contexts
        if expression
    )


def _expand_context(rule: ConstraintRule) -> ConstraintRule:
    if not rule.context:
        return rule
    if rule.context.count("_") != 1 or rule.input_after or rule.input_before:
        raise UnreadableWordError(
            "a context has one _, as in C_#, and cannot be combined with input_after or "
            f"input_before; got {rule.context!r}"
        )
    left, right = map(str.strip, rule.context.split("_"))
    return msgspec.structs.replace(rule, context="", input_after=left, input_before=right)


def _compile_markedness(rule: ConstraintRule, classes: PairClasses) -> Violations | Pattern:
    edit_fields = (rule.input, rule.output, rule.after, rule.input_after, rule.input_before)
    if any(edit_fields) or len(rule.sequence) > MAX_SEQUENCE_LENGTH:
        raise UnreadableWordError(
            f"sequence takes at most {MAX_SEQUENCE_LENGTH} classes and cannot be combined with "
            f"input, output or a context; got {rule.sequence}"
        )
    if len(rule.sequence) <= 2:
        roles = classes.first.expand_to_roles(np.arange(len(classes.output.names)))
        return classes.build_bigram_violations(build_sequence_mask(rule, classes)[roles, roles.T])
    if rule.geminate is not None:
        raise UnreadableWordError(
            f"geminate requires a sequence of 1 or 2 classes; got {len(rule.sequence)}"
        )
    return SequencePattern(
        [match_class(expression, classes.output) for expression in rule.sequence]
    )


def _compile_faithfulness(rule: ConstraintRule, classes: PairClasses) -> Violations | Pattern:
    if not (rule.input and rule.output) or rule.geminate is not None:
        raise UnreadableWordError("give a sequence, or both input and output without geminate")
    edits = build_edit_mask(rule, classes)
    neighbours = {
        INPUT_LEFT: _match_context(rule.input_after, classes.input),
        INPUT_RIGHT: _match_context(rule.input_before, classes.input),
        OUTPUT_LEFT: _match_context(rule.after, classes.output),
    }
    contexts = [(view, mask) for view, mask in neighbours.items() if not mask.all()]
    if len(contexts) > 1:
        return EditPattern(edits, *neighbours.values())
    return (
        classes.build_edit_violations(edits, *contexts[0])
        if contexts
        else classes.build_edit_violations(edits)
    )


def _match_context(expression: str, segments: SegmentMasks) -> Bools:
    return match_class(expression or WILDCARD_CLASS, segments)


def _can_match(pattern: Pattern) -> bool:
    masks = pattern.masks if isinstance(pattern, SequencePattern) else pattern
    return all(mask.any() for mask in masks)


def _describe_rule(rule: ConstraintRule) -> str:
    if rule.sequence:
        geminate_clause = {None: "", True: " as a geminate", False: ", except as a geminate"}[
            rule.geminate
        ]
        return format_sentence(
            f"avoid {', then '.join(map(describe_class, rule.sequence))}{geminate_clause}"
        )
    return format_sentence(f"{_describe_edit(rule)} {describe_context(rule)}".strip(" ,"))


def _describe_edit(rule: ConstraintRule) -> str:
    if rule.input in NULL_SYMBOLS:
        return f"do not insert {describe_class(rule.output)}"
    outputs = [term for term in split_terms(rule.output) if term not in NULL_SYMBOLS]
    if not outputs:
        return f"do not delete {describe_class(rule.input)}"
    change = f"do not turn {describe_class(rule.input)} into {describe_class(' '.join(outputs))}"
    return change if len(outputs) == len(split_terms(rule.output)) else f"{change}, or delete it,"
