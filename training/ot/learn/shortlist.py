"""Select the constraints of the pool whose violations a grammar over-predicts the most.

The pool has hundreds of thousands of (template, context) pairs. Their gradients take two matrix
products, so a constraint is built only after it is selected.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from scipy import sparse

from curate.core.arrays import Bools, Floats, Ints
from curate.training.ot.adapt.adapter import Derivations
from curate.training.ot.adapt.edits import decode_edits
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.names import format_sentence
from curate.training.ot.grammar.rules import ConstraintRule, build_edit_mask, describe_context
from curate.training.ot.grammar.space import ROLE_COUNT
from curate.training.ot.learn import pool
from curate.training.ot.learn.pool import ConstraintTemplate, RuleContext

_MAX_EDIT_RULES, _MAX_SEQUENCE_RULES = 300, 60
# Prevents near-duplicate contexts of one template from filling the shortlist.
_MAX_CONTEXTS_PER_TEMPLATE = 4
# Added to a gradient's variance, so that rare events do not get the highest scores.
_SMOOTHING = 5.0
# Maximum rate at which attested forms may violate a constraint on an input, so its name holds.
_MAX_EXCEPTION_RATE = 0.4
_POSTVOCALIC_CONTEXT = RuleContext(after="V")


class ConstraintShortlist(NamedTuple):
    """Named rules, and their violations: sparse, of shape (derivations, rules)."""

    rules: list[tuple[str, ConstraintRule]]
    violations: Any


class _EventTable(NamedTuple):
    """Distinct edits in context, or distinct sequences.

    `counts` is sparse, of shape (derivations, events). `mask_indices` has each event's index in a
    template's flattened mask, and `in_context` has shape (events, contexts).
    """

    counts: Any
    mask_indices: Ints
    in_context: Bools


class ConstraintPool:
    def __init__(self, classes: PairClasses, attested: Bools) -> None:
        self._classes = classes
        self._edits = pool.build_edit_templates(classes, attested)
        self._sequences = pool.build_sequence_templates(classes)
        self._gemination = list(pool.iter_gemination_rules())
        self._contexts = pool.build_contexts(classes)
        # Column order: general contexts, one per gemination rule, `_POSTVOCALIC_CONTEXT`.
        gemination_contexts = [
            RuleContext(rule.input_after, rule.input_before) for _, rule in self._gemination
        ]
        masks = [
            context.build_masks(classes)
            for context in [*self._contexts, *gemination_contexts, _POSTVOCALIC_CONTEXT]
        ]
        self._context_masks = [np.column_stack(side) for side in zip(*masks, strict=True)]

    def select_shortlist(
        self, derivations: Derivations, cost_gradient: Any, observed: Floats
    ) -> ConstraintShortlist:
        """Select rules by `cost_gradient`, which is sparse, of shape (tableaux, derivations)."""
        edits, sequences = (
            self._collect_edit_events(derivations),
            self._collect_sequence_events(derivations),
        )
        rules, columns = [], []
        for events, templates, contexts, count in (
            (edits, self._edits, self._contexts, _MAX_EDIT_RULES),
            (sequences, self._sequences, [RuleContext()], _MAX_SEQUENCE_RULES),
        ):
            masks = []
            for template, context_index in _select_by_gradient(
                events, templates, len(contexts), cost_gradient, observed, count
            ):
                rules.append(_apply_context(template, contexts[context_index]))
                masks.append(
                    template.mask.ravel()[events.mask_indices] & events.in_context[:, context_index]
                )
            columns.append(_count_violations(events, masks))
        attested, masks = observed @ edits.counts, []
        for context_index, (name, rule) in enumerate(self._gemination, len(self._contexts)):
            applies = (
                build_edit_mask(rule, self._classes).ravel()[edits.mask_indices]
                & edits.in_context[:, context_index]
            )
            is_single = applies & edits.in_context[:, -1]
            if attested @ is_single <= _MAX_EXCEPTION_RATE * (attested @ applies):
                rules.append((name, rule))
                masks.append(is_single)
        if masks:
            columns.append(_count_violations(edits, masks))
        return ConstraintShortlist(rules, sparse.hstack(columns, format="csr"))

    def _collect_edit_events(self, derivations: Derivations) -> _EventTable:
        edits = decode_edits(derivations.cells, self._classes.space)
        inputs, outputs = self._classes.mapping.shape
        shape = (inputs * outputs, inputs, inputs, outputs)
        parts = edits.input * outputs + edits.output, edits.input_left, edits.input_right
        codes = np.ravel_multi_index((*parts, edits.output_left), shape)
        distinct, counts = _count_events(edits.derivation_index, codes, len(derivations.costs))
        mask_indices, *neighbours = np.unravel_index(distinct, shape)
        context_matches = [
            masks[segment_indices]
            for masks, segment_indices in zip(self._context_masks, neighbours, strict=True)
        ]
        return _EventTable(counts, mask_indices, np.logical_and.reduce(context_matches))

    def _collect_sequence_events(self, derivations: Derivations) -> _EventTable:
        outputs = len(self._classes.output.names)
        first, second = np.divmod(derivations.syllables.values, outputs * ROLE_COUNT)
        codes = first // ROLE_COUNT * outputs + second // ROLE_COUNT
        mask_indices, counts = _count_events(
            derivations.syllables.row_indices, codes, len(derivations.costs)
        )
        return _EventTable(counts, mask_indices, np.ones((len(mask_indices), 1), bool))


def _count_events(row_indices: Ints, codes: Ints, row_count: int) -> tuple[Ints, Any]:
    distinct, event_indices = np.unique(codes, return_inverse=True)
    ones = np.ones(len(codes), np.float32)
    return distinct, sparse.csr_array(
        (ones, (row_indices, event_indices)), shape=(row_count, len(distinct))
    )


def _select_by_gradient(
    events: _EventTable,
    templates: Sequence[ConstraintTemplate],
    context_count: int,
    cost_gradient: Any,
    observed: Floats,
    count: int,
) -> Iterator[tuple[ConstraintTemplate, int]]:
    """Yield the best `count` (template, context index) pairs by z-score of the gradient."""
    tableau_gradients = cost_gradient @ events.counts
    masks = np.array([template.mask.ravel() for template in templates], np.float32)
    in_context = events.in_context[:, :context_count].astype(np.float32)

    def sum_by_constraint(values: Floats, masks: Floats = masks) -> Floats:
        coordinates = events.mask_indices, np.arange(len(values))
        by_mask_index = sparse.csr_array((values, coordinates), shape=(masks.shape[1], len(values)))
        sums: Floats = masks @ (by_mask_index.astype(np.float32) @ in_context)
        return sums

    deviation = np.sqrt(sum_by_constraint(abs(tableau_gradients).sum(axis=0)) + _SMOOTHING)
    scores = -sum_by_constraint(tableau_gradients.sum(axis=0)) / deviation
    attested = observed @ events.counts
    scopes = np.array(
        [_build_scope_mask(template.rule, template.mask).ravel() for template in templates],
        np.float32,
    )
    exceeds_exception_rate = sum_by_constraint(attested) > _MAX_EXCEPTION_RATE * sum_by_constraint(
        attested, scopes
    )
    scores[exceeds_exception_rate & scopes.any(axis=1, keepdims=True)] = -np.inf
    best = np.argsort(-scores, axis=1, kind="stable")[:, :_MAX_CONTEXTS_PER_TEMPLATE]
    order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=None, kind="stable")
    for template, rank in zip(*np.unravel_index(order[:count], best.shape), strict=True):
        yield templates[template], int(best[template, rank])


def _build_scope_mask(rule: ConstraintRule, mask: Bools) -> Bools:
    """Mask all edits of the inputs of `rule`. Empty for insertion and sequence rules."""
    return np.broadcast_to(
        mask.any(axis=1, keepdims=True) & (rule.input not in ("", "∅")), mask.shape
    )


def _count_violations(events: _EventTable, masks: Sequence[Bools]) -> Any:
    return events.counts @ sparse.csr_array(np.array(masks)).T.astype(np.float32)


def _apply_context(
    template: ConstraintTemplate, context: RuleContext
) -> tuple[str, ConstraintRule]:
    rule = msgspec.structs.replace(template.rule, **context._asdict())
    if rule.definition:
        rule.definition = format_sentence(f"{rule.definition} {describe_context(rule)}".strip())
    return template.name + context.name, rule
