"""The digest of `adaptations`: the few rules that explain most of the changed segments.

Rules are chosen greedily, as in transformation-based learning. Every segment starts out unchanged,
and the next rule is the one that corrects the most tokens, net of those that it makes wrong.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.core.arrays import Floats, Ints
from curate.phonology.features import LENGTH, decompose, is_vowel
from curate.phonology.segments import BOUNDARY, segment as split_segments
from curate.publishing.export.adaptations import (
    ANY_CONTEXT,
    EMPTY_RESULT,
    INSERTED,
    REFLEX,
    SUFFIX,
    build_segment_tokens,
    classify_segment,
    format_examples,
    group_distinct_loans,
    iter_contexts,
)
from curate.publishing.export.correspondences import SegmentLink, iter_alignments

COLUMNS = [
    *("change", "segment", "context", "aspect", "result", "loans", "total", "share"),
    *("exceptions", "examples", "other_results", "exception_examples"),
]
# Length, secondary articulations and nasalisation: their loss is one rule for a class of segments.
_CLASS_MARKS = (LENGTH, "ˤ", "ʰ", "ʱ", "ʲ", "ʷ", "ʼ", "\u0303")
# The weight of each classification of `iter_contexts`, so that a specific context must gain more.
_CONTEXT_WEIGHTS = (1.0, 0.85, 0.85, 0.8, 0.8, 0.7, 0.7)
_MIN_LOAN_COUNT = 3
_MIN_CONDITIONED_SHARE, _MIN_UNCONDITIONED_SHARE = 1 / 2, 1 / 3
# This many deleted segments at a word's edge are a donor's affix or a clipping.
_MIN_DELETED_AFFIX_LENGTH = 2
_MAX_OTHER_RESULT_COUNT = 3


class _Rule(NamedTuple):
    """`tokens` has all tokens of the segment in the context, with `loan` and `result`."""

    score: float
    segment: str
    aspect: str
    context: str
    result: str
    tokens: pd.DataFrame


class _Candidates(NamedTuple):
    """Parallel arrays of possible rules. A row of `cells` is (segment, aspect, context, result)."""

    groups: Ints
    token_counts: Ints
    weights: Floats
    cells: np.ndarray


def build_digest(loans: pd.DataFrame, max_count: int) -> pd.DataFrame:
    """Return up to `max_count` sound changes of `loans`, one aligned row per loan."""
    alignments = list(iter_alignments(loans))
    tokens = build_segment_tokens(alignments)
    if tokens.empty or len(loans) < _MIN_LOAN_COUNT:
        return pd.DataFrame(columns=COLUMNS)
    contexts = pd.DataFrame(dict(enumerate(iter_contexts(tokens))), tokens.index)
    outputs = _list_outputs(tokens[~_find_affix_tokens(tokens, alignments)])
    rules = list(_select_rules(_generalise_outputs(outputs), contexts, max_count))
    for rule in rules:
        _apply_class_rule(rule, outputs)
    rules += _select_rules(outputs, contexts, max_count)
    rules += _select_prothesis_rules(tokens, alignments)
    pairs = (loans["donor"] + " > " + loans["recipient"]).tolist()
    rules.sort(key=lambda rule: -rule.score)
    return pd.DataFrame(
        [_describe_rule(rule, pairs) for rule in rules[:max_count]], columns=COLUMNS
    )


def _find_affix_tokens(
    tokens: pd.DataFrame, alignments: list[list[SegmentLink]]
) -> "pd.Series[bool]":
    """Mask the last segment before a recipient's suffix, and the segments of a donor's affix."""
    is_affix: list[bool] = []
    reflexes = tokens[REFLEX].tolist()
    for loan_index, length in Counter(tokens["loan"].tolist()).items():
        is_deleted = [r == EMPTY_RESULT for r in reflexes[len(is_affix) : len(is_affix) + length]]
        run_lengths = (len(list(takewhile(bool, run))) for run in (is_deleted, is_deleted[::-1]))
        start, end = (n if n >= _MIN_DELETED_AFFIX_LENGTH else 0 for n in run_lengths)
        if not alignments[loan_index][-1].donor:
            end = max(end, 1)
        is_affix += [not start <= position < length - end for position in range(length)]
    return pd.Series(is_affix, tokens.index, bool)


def _list_outputs(tokens: pd.DataFrame) -> pd.DataFrame:
    """Return a row per token and aspect, with the `result` and the one `expected` so far."""
    tokens = tokens.assign(token=tokens.index)
    outputs = pd.concat(
        [
            tokens.assign(aspect=REFLEX, result=tokens[REFLEX], expected=tokens["segment"]),
            tokens.assign(aspect=INSERTED, result=tokens[INSERTED], expected=EMPTY_RESULT),
        ],
        ignore_index=True,
    )
    columns = ["token", "loan", "segment", "aspect", "result", "expected"]
    return outputs.loc[~outputs["result"].isin(["", SUFFIX]), columns]


def _generalise_outputs(outputs: pd.DataFrame) -> pd.DataFrame:
    """Restate `outputs` for the classes with several members, such as `Vː` and `C`."""
    cells = outputs[["segment", "aspect", "result"]].to_numpy().tolist()
    columns = ["segment", "result", "expected"]
    classes = pd.DataFrame([_generalise_output(*row) for row in cells], outputs.index, columns)
    member_counts = outputs["segment"].groupby(classes["segment"]).transform("nunique")
    classes = classes.join(outputs[["token", "loan", "aspect"]])
    return classes[(classes["segment"] != "") & (member_counts > 1)]


@cache
def _generalise_output(segment: str, aspect: str, result: str) -> tuple[str, str, str]:
    """Return the segment's class ("" if it has none), and its result and unchanged result."""
    if aspect == INSERTED:
        return "C", result if result == EMPTY_RESULT else "V", EMPTY_RESULT
    mark, category = _get_class_mark(segment), classify_segment(segment)
    # Deleting the whole segment says nothing about its mark.
    if not mark or result == EMPTY_RESULT:
        return "", result, segment
    if mark in decompose(result) or result == LENGTH:
        return category + mark, category + mark, category + mark
    return (
        category + mark,
        "".join(map(classify_segment, split_segments(result.lstrip(LENGTH)))),
        category + mark,
    )


def _get_class_mark(segment: str) -> str:
    return next((mark for mark in _CLASS_MARKS if mark in decompose(segment)[1:]), "")


def _apply_class_rule(rule: _Rule, outputs: pd.DataFrame) -> None:
    """Update `expected` in place, so that no rule for one segment restates `rule`."""
    rows = outputs.loc[rule.tokens.index]
    if rule.aspect == INSERTED:
        expected = rows["result"][rows["result"] != EMPTY_RESULT].mode().iloc[0]
    elif rule.result == classify_segment(rows["segment"].iloc[0]):
        expected = rows["segment"].map(_remove_class_mark)
    else:
        # The class rule does not name the segments, so each one's most frequent result stands.
        expected = rows.groupby("segment")["result"].transform(lambda group: group.mode().iloc[0])
    outputs.loc[rows.index, "expected"] = expected


def _remove_class_mark(segment: str) -> str:
    return decompose(segment).replace(_get_class_mark(segment), "")


def _select_rules(outputs: pd.DataFrame, contexts: pd.DataFrame, max_count: int) -> Iterator[_Rule]:
    """Yield up to `max_count` rules. A gain must exceed the square root of its token count."""
    if len(outputs) < _MIN_LOAN_COUNT:
        return
    positions, group_ids, candidates = _list_candidates(outputs, contexts)
    results = outputs["result"].to_numpy()
    is_correct = results == outputs["expected"].to_numpy()
    token_counts = np.bincount(group_ids)
    for _ in range(min(max_count, len(candidates.groups))):
        correct_counts = np.bincount(group_ids, is_correct[positions])[candidates.groups]
        gains = candidates.token_counts - correct_counts
        scores = (gains - np.sqrt(token_counts[candidates.groups])) * candidates.weights
        if scores.max() <= 0:
            return
        best = int(scores.argmax())
        segment, aspect, context, result = candidates.cells[best]
        members = positions[group_ids == candidates.groups[best]]
        is_correct[members] = results[members] == result
        yield _Rule(scores.max(), segment, aspect, context, result, outputs.iloc[members])


def _list_candidates(
    outputs: pd.DataFrame, contexts: pd.DataFrame
) -> tuple[Ints, Ints, _Candidates]:
    """Return the changes that are frequent enough in their context.

    An occurrence is an output in one of its contexts. Its position in `outputs` and its group
    (segment, aspect and context) are returned first.
    """
    context_cells = contexts.loc[outputs["token"]].to_numpy(object).T
    classifications, positions = context_cells.astype(bool).nonzero()
    context_ids, context_names = pd.factorize(context_cells[classifications, positions], sort=True)
    (segment_ids, segments), (aspect_ids, aspects), (result_ids, results) = (
        pd.factorize(outputs[name].to_numpy(object), sort=True)
        for name in ("segment", "aspect", "result")
    )
    aspect_keys = (segment_ids * len(aspects) + aspect_ids)[positions]
    _, group_ids = np.unique(aspect_keys * len(context_names) + context_ids, return_inverse=True)
    weights, weight_ids = np.unique(_CONTEXT_WEIGHTS, return_inverse=True)
    keys = (group_ids * len(weights) + weight_ids[classifications]) * len(results)
    keys += result_ids[positions]
    _, first, token_counts = np.unique(keys, return_index=True, return_counts=True)
    loan_counts = group_distinct_loans(keys, outputs["loan"].to_numpy(int)[positions])[1].lengths
    rows, groups = positions[first], group_ids[first]
    segment, aspect, result = (
        segments[segment_ids[rows]],
        aspects[aspect_ids[rows]],
        results[result_ids[rows]],
    )
    context = context_names[context_ids[first]]
    min_shares = np.where(context == ANY_CONTEXT, _MIN_UNCONDITIONED_SHARE, _MIN_CONDITIONED_SHARE)
    is_candidate = (
        (token_counts / np.bincount(group_ids)[groups] >= min_shares)
        & (loan_counts >= _MIN_LOAN_COUNT)
        & (result != np.where(aspect == INSERTED, EMPTY_RESULT, segment))
    )
    cells = np.column_stack([segment, aspect, context, result])
    columns = groups, token_counts, weights[weight_ids[classifications[first]]], cells
    return positions, group_ids, _Candidates(*(column[is_candidate] for column in columns))


def _select_prothesis_rules(
    tokens: pd.DataFrame, alignments: list[list[SegmentLink]]
) -> list[_Rule]:
    """Return rules for a vowel added before an initial cluster or consonant, but not elsewhere."""
    initials = tokens.drop_duplicates("loan")
    prefixes = [alignments[loan_index][0] for loan_index in initials["loan"]]
    initials = initials.assign(
        result=[EMPTY_RESULT if link.donor else " ".join(link.reflexes) for link in prefixes]
    )
    is_affix = initials["result"].map(lambda t: t != EMPTY_RESULT and (" " in t or not is_vowel(t)))
    initials = initials[~is_affix & ~initials["segment"].map(is_vowel)].astype({"segment": str})
    is_cluster = initials["after"].map(classify_segment) == "C"
    # A vowel that precedes most initial consonants, whichever they are, is a prefix.
    if initials.empty or (initials["result"][~is_cluster] != EMPTY_RESULT).mean() >= 1 / 2:
        return []
    contexts = "_ " + initials["segment"] + is_cluster.map({True: " C", False: " V"})
    outputs = initials[["loan", "result"]].assign(
        token=initials.index, segment=BOUNDARY, aspect=INSERTED, expected=EMPTY_RESULT
    )
    general_contexts = np.where(is_cluster, "_ C C", "")
    # One column for each of `_CONTEXT_WEIGHTS`.
    columns = ["", general_contexts, "", "", "", "", contexts]
    return list(_select_rules(outputs, pd.DataFrame(dict(enumerate(columns)), initials.index), 2))


def _describe_rule(rule: _Rule, pairs: list[str]) -> tuple[object, ...]:
    """Return the cells of `COLUMNS`. An exception is a loan in which no token follows `rule`."""
    tokens = rule.tokens
    members = tokens["loan"][tokens["result"] == rule.result].unique().tolist()
    others = tokens[~tokens["loan"].isin(members)].drop_duplicates("loan")
    other_results = Counter(others["result"]).most_common(_MAX_OTHER_RESULT_COUNT)
    total = len(members) + len(others)
    return (
        *(_format_change(rule), rule.segment, rule.context, rule.aspect, rule.result),
        *(len(members), total, round(len(members) / total, 3), len(others)),
        format_examples(members, pairs),
        "; ".join(f"{result} {count}" for result, count in other_results),
        format_examples(others["loan"].tolist(), pairs),
    )


def _format_change(rule: _Rule) -> str:
    """Return `rule` in the notation `A → B / X _ Y`."""
    if rule.aspect == REFLEX:
        condition = "" if rule.context == ANY_CONTEXT else f" / {rule.context}"
        return f"{rule.segment} → {rule.result}{condition}"
    if "_" in rule.context:
        environment = rule.context.replace("_", f"{rule.segment} _")
    else:
        environment = f"{rule.context} {rule.segment} _".removeprefix(f"{ANY_CONTEXT} ")
    return f"{EMPTY_RESULT} → {rule.result} / {environment}"
