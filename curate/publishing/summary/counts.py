"""Counts and shares of origins, with confidence intervals."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import pandas as pd

from curate.borrowing.origin.labels import FROM_MODEL, LOAN, NATIVE
from curate.formats.tables.schema import parse_number
from curate.publishing.summary.concepts import CONCEPT_COLUMNS, find_concepts
from curate.publishing.summary.origins import get_cells, get_origin_name, get_origins
from curate.publishing.summary.words import NO_ORIGIN, get_exclusion_reasons

COUNT_COLUMNS = (
    *("origin", "origin_name", "count", "total", "share", "share_low", "share_high"),
    "predicted_count",
)
NO_VALUE = "(none)"
SHARE_DIGITS = 4
_Z_SCORE = NormalDist().inv_cdf(0.975)


class OriginCounts(NamedTuple):
    """`table` has the grouping columns and `COUNT_COLUMNS`.

    `reasons` has, for each input row, why it was not counted, or "" if it was.
    """

    table: pd.DataFrame
    reasons: list[str]


def count_origins(
    table: pd.DataFrame, by: Sequence[str] = (), *, all_rows: bool = False
) -> OriginCounts:
    """Count the words of each origin in each combination of values of the columns `by`.

    `by` may name `CONCEPT_COLUMNS` that `table` lacks. Groups are sorted by value, with `NO_VALUE`
    last. Origins are `NATIVE`, the donors by overall count, then `LOAN` (no identified donor).
    """
    origins = get_origins(table)
    needs_concepts = any(name in CONCEPT_COLUMNS and name not in table for name in by)
    concepts = find_concepts(table) if needs_concepts else table
    columns = [get_cells(table if name in table else concepts, name) for name in by]
    groups = [tuple(cells[row] or NO_VALUE for cells in columns) for row in range(len(table))]
    reasons = (
        ["" if origin else NO_ORIGIN for origin in origins]
        if all_rows
        else get_exclusion_reasons(table, origins, groups)
    )
    rows = [row for row, reason in enumerate(reasons) if not reason]
    counts = Counter((groups[row], origins[row]) for row in rows)
    totals = Counter(groups[row] for row in rows)
    is_predicted = _get_prediction_mask(table)
    predicted_counts = Counter((groups[row], origins[row]) for row in rows if is_predicted[row])
    ranked_origins = sort_origins(Counter(origins[row] for row in rows))
    records = [
        (
            *(*group, origin, get_origin_name(origin), count, totals[group]),
            *(round(share, SHARE_DIGITS) for share in estimate_share(count, totals[group])),
            predicted_counts[group, origin],
        )
        for group in sorted(totals, key=lambda group: list(map(_get_sort_key, group)))
        for origin in ranked_origins
        if (count := counts[group, origin])
    ]
    titles = [f"user_{name}" if name in COUNT_COLUMNS else name for name in by]
    return OriginCounts(pd.DataFrame(records, columns=[*titles, *COUNT_COLUMNS]), reasons)


def sort_origins(counts: dict[str, int]) -> list[str]:
    """Return `NATIVE`, the donors by descending count, then `LOAN`."""
    return sorted(counts, key=lambda name: (name != NATIVE, name == LOAN, -counts[name], name))


def estimate_share(count: int, total: int) -> tuple[float, float, float]:
    """Return `count / total` and the bounds of its 95% Wilson score interval."""
    z_squared = _Z_SCORE**2
    centre = (count + z_squared / 2) / (total + z_squared)
    radius = _Z_SCORE * (count * (total - count) / total + z_squared / 4) ** 0.5
    radius /= total + z_squared
    return count / total, max(0.0, centre - radius), min(1.0, centre + radius)


def _get_sort_key(value: str) -> tuple[bool, float, str]:
    """Sort numbers by magnitude, then text, then `NO_VALUE`."""
    number = parse_number(value)
    return value == NO_VALUE, math.inf if math.isnan(number) else number, value


def _get_prediction_mask(table: pd.DataFrame) -> list[bool]:
    columns = get_cells(table, "origin_source"), get_cells(table, "loan_probability")
    return [
        bool(probability) and source in ("", FROM_MODEL)
        for source, probability in zip(*columns, strict=True)
    ]
