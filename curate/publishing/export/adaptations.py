"""Counts of each donor segment's reflexes by context, in distinct loans."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.core.arrays import Ints, Ragged, concatenate_ranges
from curate.phonology.features import LENGTH, is_vowel
from curate.phonology.segments import BOUNDARY, strip_prosody
from curate.publishing.export.correspondences import WORD_BOUNDARY, SegmentLink, iter_alignments

EMPTY_RESULT = "∅"
REFLEX, INSERTED, AFFIX = "reflex", "inserted", "affix"
ANY_CONTEXT, NOT_BEFORE_VOWEL = "all", "_ {C,#}"
COLUMNS = ["segment", "context", "aspect", "result", "loans", "total", "share", "examples"]

# Result for a final donor consonant before a suffix, where vowel insertion is undetermined.
SUFFIX = "suffix"
_MAX_EXAMPLE_COUNT = 3
# A cluster is a legal onset if this many words begin with it; one occurrence may be an error.
_MIN_ONSET_COUNT = 2


class _Adaptation(NamedTuple):
    segment: str
    reflex: str
    inserted: str


def build_segment_tokens(alignments: Sequence[list[SegmentLink]]) -> pd.DataFrame:
    """Return one row per donor segment; the `loan` column indexes `alignments`.

    Other columns: `reflex`, the neighbours `before` and `after`, and, for consonants, `inserted`.
    """
    names = ("loan", "segment", REFLEX, INSERTED, "before", "after")
    columns: dict[str, list[object]] = {name: [] for name in names}
    for loan_index, alignment in enumerate(alignments):
        for word in _split_into_words(alignment):
            segments, reflexes, insertions = zip(*map(_classify_link, word), strict=True)
            columns["loan"] += [loan_index] * len(word)
            columns["segment"] += segments
            columns[REFLEX] += reflexes
            columns[INSERTED] += insertions
            columns["before"] += (BOUNDARY, *segments[:-1])
            columns["after"] += (*segments[1:], BOUNDARY)
        if alignment and not alignment[-1].donor and columns[INSERTED][-1] == EMPTY_RESULT:
            columns[INSERTED][-1] = SUFFIX
    return pd.DataFrame(columns, dtype=object).astype({"loan": int})


def build_adaptation_table(loans: pd.DataFrame) -> pd.DataFrame:
    """Count adaptations in `loans`, one aligned row per loan. The first rows supply examples."""
    alignments = list(iter_alignments(loans))
    tokens = build_segment_tokens(alignments)
    tables = [
        count_results(tokens, contexts, aspect)
        for contexts in iter_contexts(tokens)
        for aspect in (REFLEX, INSERTED)
    ]
    edge_tokens = _build_edge_tokens(alignments)
    table = pd.concat(
        [*tables, count_results(edge_tokens, edge_tokens["context"], AFFIX)], ignore_index=True
    )
    pairs = (loans["donor"] + " > " + loans["recipient"]).tolist()
    table["examples"] = [format_examples(loan_indices, pairs) for loan_indices in table["members"]]
    table["share"] = table["share"].round(3)
    return table.sort_values("segment", kind="stable")[COLUMNS].reset_index(drop=True)


def format_examples(loan_indices: Sequence[int], pairs: Sequence[str]) -> str:
    return "; ".join(pairs[loan_index] for loan_index in loan_indices[:_MAX_EXAMPLE_COUNT])


def count_results(
    tokens: pd.DataFrame, contexts: "pd.Series[str] | str", aspect: str
) -> pd.DataFrame:
    """Count the loans with each result, out of those with the segment in the context.

    `contexts` gives each token's context; an empty one excludes the token. The `members` column
    lists loan indices. A loan with several tokens of a segment counts once per distinct result.
    """
    context_cells = np.broadcast_to(np.asarray(contexts, object), len(tokens))
    is_counted = context_cells.astype(bool) & tokens[aspect].to_numpy().astype(bool)
    (segment_ids, segments), (context_ids, context_names), (result_ids, results) = (
        pd.factorize(cells[is_counted], sort=True)
        for cells in (tokens["segment"].to_numpy(), context_cells, tokens[aspect].to_numpy())
    )
    loans = tokens["loan"].to_numpy(int)[is_counted]
    group_ids = segment_ids * len(context_names) + context_ids
    groups, group_members = group_distinct_loans(group_ids, loans)
    keys, members = group_distinct_loans(group_ids * len(results) + result_ids, loans)
    order = np.lexsort((-members.lengths, keys // max(1, len(results))))
    group_ids, result_ids = np.divmod(keys[order], len(results))
    members, totals = members.take(order), group_members.lengths[groups.searchsorted(group_ids)]
    member_lists = [
        members.values[start:end].tolist() for start, end in pairwise(members.starts.tolist())
    ]
    segment_ids, context_ids = np.divmod(group_ids, len(context_names))
    return pd.DataFrame(
        {
            "segment": pd.array(segments[segment_ids], dtype=str),
            "context": pd.array(context_names[context_ids], dtype=str),
            "aspect": aspect,
            "result": pd.array(results[result_ids], dtype=str),
            "members": pd.Series(member_lists, dtype=object),
            "loans": members.lengths,
            "total": totals,
            "share": members.lengths / totals,
        }
    )


def group_distinct_loans(keys: Ints, loans: Ints) -> tuple[Ints, Ragged]:
    """Return the sorted distinct `keys`, and the sorted distinct `loans` of each."""
    loan_count = loans.max(initial=0) + 1
    codes = np.sort(keys * loan_count + loans)
    keys, loans = np.divmod(codes[np.diff(codes, prepend=-1) > 0], loan_count)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], Ragged(loans, np.append(starts, len(loans)))


def get_nonprevocalic_contexts(tokens: pd.DataFrame) -> "pd.Series[str]":
    """Return `NOT_BEFORE_VOWEL` for tokens where epenthesis may apply, else an empty string."""
    return _map_symbols(
        tokens["after"], lambda symbol: "" if classify_segment(symbol) == "V" else NOT_BEFORE_VOWEL
    )


def iter_contexts(tokens: pd.DataFrame) -> Iterator["pd.Series[str] | str"]:
    """Yield the tokens' contexts under each classification, from general to specific."""
    before, after = tokens["before"], tokens["after"]
    yield ANY_CONTEXT
    yield _compute_syllable_positions(tokens)
    yield get_nonprevocalic_contexts(tokens)
    yield _map_symbols(before, lambda symbol: f"{classify_segment(symbol)} _")
    yield _map_symbols(after, lambda symbol: f"_ {classify_segment(symbol)}")
    yield _map_symbols(before, lambda symbol: "" if symbol == BOUNDARY else f"{symbol} _")
    yield _map_symbols(after, lambda symbol: "" if symbol == BOUNDARY else f"_ {symbol}")


def _map_symbols(symbols: "pd.Series[str]", function: Callable[[str], str]) -> "pd.Series[str]":
    """Like `symbols.map(function)`, with one call per distinct symbol."""
    indices, distinct = pd.factorize(symbols.to_numpy())
    return pd.Series(
        np.array(list(map(function, distinct)), object)[indices], symbols.index, object
    )


@cache
def classify_segment(symbol: str) -> str:
    if symbol == BOUNDARY:
        return BOUNDARY
    return "V" if is_vowel(symbol) else "C"


def _build_edge_tokens(alignments: Sequence[list[SegmentLink]]) -> pd.DataFrame:
    """Return tokens for material outside the donor's segments: affixes and prothetic vowels."""
    rows = [
        (
            loan_index,
            BOUNDARY,
            context,
            EMPTY_RESULT if link.donor else _format_segments(link.reflexes),
        )
        for loan_index, alignment in enumerate(alignments)
        if alignment
        for context, link in (("word start", alignment[0]), ("word end", alignment[-1]))
    ]
    return pd.DataFrame(rows, columns=["loan", "segment", "context", AFFIX], dtype=object)


def _split_into_words(alignment: list[SegmentLink]) -> list[list[SegmentLink]]:
    """Split at word boundaries, strip tones, and merge geminates and long vowels into one link."""
    words: list[list[SegmentLink]] = [[]]
    for link in alignment:
        word = words[-1]
        if link == WORD_BOUNDARY:
            words.append([])
        elif link.donor:
            symbol = strip_prosody(link.donor)
            if word and (symbol == LENGTH or (symbol == word[-1].donor and not is_vowel(symbol))):
                first = word.pop()
                word.append(SegmentLink(first.donor + LENGTH, first.reflexes + link.reflexes))
            else:
                word.append(link if symbol == link.donor else SegmentLink(symbol, link.reflexes))
    return [word for word in words if word]


def _compute_syllable_positions(tokens: pd.DataFrame) -> "pd.Series[str]":
    """Apply the maximal onset principle. The legal onsets are the frequent initial clusters."""
    is_consonant = (_map_symbols(tokens["segment"], classify_segment) == "C").to_numpy()
    is_initial, is_final = (tokens[side].to_numpy() == BOUNDARY for side in ("before", "after"))
    starts = np.flatnonzero(is_consonant & (is_initial | ~np.roll(is_consonant, 1)))
    ends = np.flatnonzero(is_consonant & (is_final | ~np.roll(is_consonant, -1))) + 1
    coda_lengths = np.where(is_final[ends - 1] & ~is_initial[starts], ends - starts, 0)
    segments = tokens["segment"].tolist()
    clusters = {
        index: tuple(segments[starts[index] : ends[index]])
        for index in np.flatnonzero((ends - starts > 1) & (coda_lengths == 0)).tolist()
    }
    counts = Counter(cluster for index, cluster in clusters.items() if is_initial[starts[index]])
    for index, cluster in clusters.items():
        if not is_initial[starts[index]]:
            last = len(cluster) - 1
            legal_starts = (k for k in range(last) if counts[cluster[k:]] >= _MIN_ONSET_COUNT)
            coda_lengths[index] = next(legal_starts, last)
    positions = np.array(["", "onset"], object)[is_consonant.astype(int)]
    positions[concatenate_ranges(starts, coda_lengths)] = "coda"
    return pd.Series(positions, tokens.index, dtype=object)


@cache
def _classify_link(link: SegmentLink) -> _Adaptation:
    """Separate reflex and inserted vowel. A consonant's sole output is always its reflex."""
    if is_vowel(link.donor):
        return _Adaptation(link.donor, _format_segments(link.reflexes), inserted="")
    if len(link.reflexes) > 1 and is_vowel(link.reflexes[-1]):
        return _Adaptation(
            link.donor, _format_segments(link.reflexes[:-1]), _format_segments(link.reflexes[-1:])
        )
    return _Adaptation(link.donor, _format_segments(link.reflexes), inserted=EMPTY_RESULT)


def _format_segments(segments: Sequence[str]) -> str:
    """Join `segments` without tones, writing a doubled consonant with a length mark."""
    text = ""
    for symbol, run in groupby(map(strip_prosody, segments)):
        count = len(list(run))
        text += symbol + LENGTH if count > 1 and not is_vowel(symbol) else symbol * count
    return text or EMPTY_RESULT
