"""Heat maps of sound correspondences. Each cell is a row of the adaptation table."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from curate.phonology import chart
from curate.phonology.features import describe_segment, is_vowel
from curate.phonology.segments import BOUNDARY
from curate.publishing.export.adaptations import (
    ANY_CONTEXT,
    EMPTY_RESULT,
    INSERTED,
    REFLEX,
    SUFFIX,
    build_segment_tokens,
    count_results,
    get_nonprevocalic_contexts,
    iter_contexts,
)
from curate.publishing.export.correspondences import SegmentLink
from curate.publishing.export.loans import deduplicate_loans, select_loans

ANY_POSITION, OTHER_RESULTS = "any position", "other"
_Contexts: TypeAlias = "pd.Series[str] | str"

# Limits that fit a heat map on one page.
_MAX_ROW_COUNT, _MAX_COLUMN_COUNT = 36, 38
# A row needs `_MIN_ROW_SHARE` of the total count. A column needs `_MIN_COLUMN_SHARE` of some row,
# with a count of at least half the minimum row count.
_MIN_ROW_SHARE, _MIN_COLUMN_SHARE = 0.001, 0.04
# A result in this many loans gets a column even if its share is small.
_MIN_FREQUENT_RESULT_COUNT = 50
# Vowels are sorted high to low below this backness, and low to high from it.
_MIN_BACK_VOWEL_BACKNESS = 0.75


class HeatMapRow(NamedTuple):
    """`members` maps each result to the table positions of the loans that have it."""

    segment: str
    context: str
    total: int
    members: dict[str, list[int]]

    def get_share(self, result: str) -> float:
        return len(self.members.get(result, ())) / self.total


class HeatMap(NamedTuple):
    """`sign` is the symbol displayed between a segment and its result."""

    name: str
    title: str
    sign: str
    rows: list[HeatMapRow]
    columns: list[str]


class Charts(NamedTuple):
    """One donor's heat maps by position. `unit` labels what `loan_count` counts."""

    donor_code: str
    maps_by_position: dict[str, list[HeatMap]]
    unit: str
    loan_count: int


def build_charts(
    table: pd.DataFrame, alignments: Sequence[list[SegmentLink]], donor_code: str
) -> Charts:
    """Build the heat maps. The index of `table` holds each row's position in `alignments`."""
    has_alignment = [bool(alignments[position]) for position in table.index]
    loans = deduplicate_loans(select_loans(table.loc[has_alignment]))
    positions = loans.index.tolist()
    tokens = build_segment_tokens([alignments[position] for position in positions])
    maps_by_position = {}
    for position, reflex_contexts, insertion_contexts in _iter_positions(tokens):
        reflexes, insertions = (
            _build_heat_map_rows(count_results(tokens, contexts, aspect), positions)
            for contexts, aspect in ((reflex_contexts, REFLEX), (insertion_contexts, INSERTED))
        )
        consonants = [row for row in reflexes if not is_vowel(row.segment)]
        vowels = [row for row in reflexes if is_vowel(row.segment)]
        maps = [
            _build_heat_map("consonants", "Consonants", "→", consonants),
            _build_heat_map("added", "Added vowels", "+", insertions),
            _build_heat_map("vowels", "Vowels", "→", vowels),
        ]
        if maps := [heat_map for heat_map in maps if heat_map.rows]:
            maps_by_position[position] = maps
    are_loans = "kind" not in loans or loans["kind"].isin(["loan", ""]).all()
    return Charts(donor_code, maps_by_position, "loans" if are_loans else "pairs", len(loans))


def _iter_positions(tokens: pd.DataFrame) -> Iterator[tuple[str, _Contexts, _Contexts]]:
    """Yield each position's label, and its `adaptations` contexts for reflexes and insertions."""
    yield ANY_POSITION, ANY_CONTEXT, get_nonprevocalic_contexts(tokens)
    _, syllable_positions = islice(iter_contexts(tokens), 2)
    for label, context, mask in (
        ("word-initial", f"{BOUNDARY} _", tokens["before"] == BOUNDARY),
        ("onset", "onset", syllable_positions == "onset"),
        ("coda", "coda", syllable_positions == "coda"),
        ("word-final", f"_ {BOUNDARY}", tokens["after"] == BOUNDARY),
    ):
        contexts = pd.Series("", tokens.index, object).mask(np.asarray(mask, bool), context)
        yield label, contexts, contexts


def compute_regularity(alignments: Sequence[list[SegmentLink]]) -> list[float]:
    """Return each pair's mean log probability of its links; -inf if it is unaligned."""
    counts = Counter(chain.from_iterable(alignments))
    totals: Counter[str] = Counter()
    for link, count in counts.items():
        totals[link.donor] += count
    log_probabilities = {
        link: math.log(count / totals[link.donor]) for link, count in counts.items()
    }
    return [
        sum(map(log_probabilities.__getitem__, links)) / len(links) if links else -math.inf
        for links in alignments
    ]


def _build_heat_map_rows(table: pd.DataFrame, positions: list[int]) -> list[HeatMapRow]:
    rows: dict[str, HeatMapRow] = {}
    for segment, context, total, result, members in table[
        ["segment", "context", "total", "result", "members"]
    ].to_numpy():
        row = rows.setdefault(segment, HeatMapRow(segment, context, total, {}))
        row.members[result] = sorted(map(positions.__getitem__, members))
    return list(rows.values())


def _build_heat_map(name: str, title: str, sign: str, rows: list[HeatMapRow]) -> HeatMap:
    min_total = _MIN_ROW_SHARE * sum(row.total for row in rows)
    top_rows = sorted(rows, key=lambda row: -row.total)[:_MAX_ROW_COUNT]
    rows = sorted((row for row in top_rows if row.total >= min_total), key=_get_row_sort_key)
    counts: Counter[str] = Counter()
    for row in rows:
        for result, members in row.members.items():
            is_typical = (
                row.get_share(result) >= _MIN_COLUMN_SHARE and len(members) >= min_total / 2
            )
            if is_typical or len(members) >= _MIN_FREQUENT_RESULT_COUNT:
                counts[result] += len(members)

    def get_column_sort_key(result: str) -> tuple[bool, bool, int]:
        """Sort by the row with the largest share, so that faithful mappings form a diagonal."""
        shares = [row.get_share(result) for row in rows]
        return result == EMPTY_RESULT, result == SUFFIX, shares.index(max(shares))

    columns = sorted(
        (result for result, _ in counts.most_common(_MAX_COLUMN_COUNT)), key=get_column_sort_key
    )
    for row in rows:
        other_results = [result for result in row.members if result not in columns]
        if other_results:
            other_loans = {loan for result in other_results for loan in row.members[result]}
            row.members[OTHER_RESULTS] = sorted(other_loans)
    if any(OTHER_RESULTS in row.members for row in rows):
        columns.append(OTHER_RESULTS)
    return HeatMap(name, title, sign, rows, columns)


def _get_row_sort_key(row: HeatMapRow) -> tuple[object, ...]:
    features = describe_segment(row.segment)
    height = -features.height if features.backness < _MIN_BACK_VOWEL_BACKNESS else features.height
    place = chart.ARTICULATION_POSITIONS.get(features.place, features.backness)
    return features.sonority, place, height, features.voiced, row.segment
