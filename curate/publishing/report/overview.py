"""The figures with which the report opens."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from curate.borrowing.origin.labels import NATIVE
from curate.datasets.review.sample import ReviewSample
from curate.publishing.export.loans import deduplicate_loans, select_loans
from curate.publishing.summary.concepts import get_semantic_fields
from curate.publishing.summary.counts import NO_VALUE, count_origins


class OriginShare(NamedTuple):
    origin: str
    name: str
    word_count: int
    predicted_count: int


class FieldShare(NamedTuple):
    """`counts` has the number of words of each origin in the semantic field `name`."""

    name: str
    counts: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def loan_count(self) -> int:
        return self.total - self.counts.get(NATIVE, 0)


class Overview(NamedTuple):
    """`origins` is empty for a pair table. `no_field_count` words are in none of `fields`."""

    origins: list[OriginShare]
    fields: list[FieldShare]
    no_field_count: int
    samples: Sequence[ReviewSample]


def build_origin_overview(table: pd.DataFrame, samples: Sequence[ReviewSample]) -> Overview:
    """Count the words of an origin table as `summarize` does."""
    totals = count_origins(table).table[["origin", "origin_name", "count", "predicted_count"]]
    by_field = count_origins(table, ["semantic_field"]).table
    fields = {
        str(name): FieldShare(str(name), dict(rows[["origin", "count"]].to_numpy().tolist()))
        for name, rows in by_field.groupby("semantic_field")
    }
    no_field = fields.pop(NO_VALUE, FieldShare("", {}))
    return Overview(
        [OriginShare(*row) for row in totals.to_numpy().tolist()],
        sorted(fields.values(), key=lambda field: -field.loan_count / field.total),
        no_field.total,
        samples,
    )


def build_pair_overview(table: pd.DataFrame, samples: Sequence[ReviewSample]) -> Overview:
    """Count the distinct loans of a pair table by semantic field."""
    counts = Counter(get_semantic_fields(deduplicate_loans(select_loans(table))))
    no_field_count = counts.pop("", 0)
    fields = [FieldShare(name, {"loan": count}) for name, count in counts.most_common()]
    return Overview([], fields, no_field_count, samples)
