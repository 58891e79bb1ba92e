"""The rows that the page lists: kept rows, and rejected rows that a reviewer may restore."""

from collections.abc import Sequence

import pandas as pd

from curate.datasets.review.additions import ADDED_IN_REVIEW, convert_rejected_to_pairs
from curate.datasets.review.corrections import (
    ADD,
    Corrections,
    get_row_keys_for_recipients,
    match_corrections_to_rows,
)
from curate.datasets.review.row_corrections import ACCEPTED, REJECTED, REPEATED
from curate.formats.tables.outcome import concatenate_tables
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.schema import load_schema_fields

# Columns used only by the page. `ORIGIN` is empty for a source row above the threshold.
IN_TABLE, ORIGIN, DECISION = "page:in_table", "page:origin", "page:decision"
UNDER_THRESHOLD = "under"
EVIDENCE_COLUMNS = (
    *("donor_gloss", "donor_romanisation", "other_origins", "origin_source", "route", "base"),
    *("source", "count"),
)

_LOW_SCORE = "low score"
# A dictionary can have hundreds of thousands of rejected glosses; only the top ones are plausible.
_MAX_UNDER_THRESHOLD_COUNT = 3_000


def build_review_rows(
    table: pd.DataFrame, rejected: Sequence[pd.DataFrame], corrections: Corrections
) -> pd.DataFrame:
    """Return the rows sorted by recipient and indexed from 0. `rejected` is most recent first."""
    table = table.filter(list(dict.fromkeys([*load_schema_fields("pairs"), *EVIDENCE_COLUMNS])))
    rejected = [rows for rows in rejected if all(side in rows for side in SIDES)]
    kept = table.assign(**{IN_TABLE: "yes"})
    if "review" in kept:
        kept[DECISION] = kept["review"].map({ACCEPTED: "accept"})
    parts = [
        kept,
        _select_by_reason(REJECTED, rejected, table).assign(**{DECISION: "reject"}),
        _select_by_reason(REPEATED, rejected, table),
        _select_top_scoring(_select_by_reason(_LOW_SCORE, rejected, table)).assign(
            **{ORIGIN: UNDER_THRESHOLD}
        ),
    ]
    rows = concatenate_tables(parts).reset_index(drop=True)
    for name in (IN_TABLE, ORIGIN, DECISION):
        rows[name] = rows[name].fillna("").astype(str) if name in rows else ""
    keys = get_row_keys_for_recipients(
        rows, set(rows["recipient"][len(table) :].str.normalize("NFC"))
    )
    is_duplicate = pd.Series(list(keys.values()), list(keys), object).duplicated()
    rows = rows.drop([row for row in is_duplicate.index[is_duplicate] if row >= len(table)])
    rows = rows.reset_index(drop=True)
    is_added = (rows.reindex(columns=["source"])["source"] == ADDED_IN_REVIEW).tolist()
    added_positions = [
        row
        for row, correction in match_corrections_to_rows(rows, corrections).items()
        # `add` with a gloss may only replace the gloss of a row that a source has.
        if correction.decision == ADD and ("gloss" not in correction.cells or is_added[row])
    ]
    rows.loc[added_positions, ORIGIN] = "added"
    return rows.sort_values("recipient", kind="stable").reset_index(drop=True)


def _select_by_reason(
    reason: str, rejected: Sequence[pd.DataFrame], template: pd.DataFrame
) -> pd.DataFrame:
    matching = (rows[rows["reason"].str.startswith(reason)] for rows in rejected)
    return concatenate_tables(
        [
            template.head(0),
            *(convert_rejected_to_pairs(rows, template) for rows in matching if len(rows)),
        ]
    )


def _select_top_scoring(rows: pd.DataFrame) -> pd.DataFrame:
    if "score" in rows:
        rows = rows.sort_values("score", ascending=False, kind="stable")
    return rows.head(_MAX_UNDER_THRESHOLD_COUNT)
