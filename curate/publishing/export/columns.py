"""Selecting the columns to publish. A user's columns may hold personal data, so they are opt-in."""

from collections.abc import Sequence

import pandas as pd

from curate.core.progress import format_count, log
from curate.datasets.review.row_corrections import REJECTED
from curate.errors import UsageError, format_invalid_choice, format_option
from curate.formats.tables.outcome import Outcome
from curate.formats.tables.rows import normalize_column_name
from curate.formats.tables.schema import load_schema_fields

# Catalogue identifiers, which `gather` reads from CLDF and the CLDF export writes.
_CATALOGUE_COLUMNS = ("concepticon_id", "donor_glottocode", "recipient_glottocode")


def list_user_columns(table: pd.DataFrame, schema: str = "pairs") -> list[str]:
    """Return the columns of `table` that are not in `schema`."""
    return [
        name
        for name in map(str, table.columns)
        if name not in load_schema_fields(schema)
        and normalize_column_name(name) not in _CATALOGUE_COLUMNS
    ]


def resolve_requested_columns(table: pd.DataFrame, requested_names: Sequence[str]) -> list[str]:
    """Return the columns of `table` that match `requested_names`, ignoring case and spacing."""
    columns, resolved_columns = list(map(str, table.columns)), []
    for name in requested_names:
        key = normalize_column_name(name)
        matches = [column for column in columns if normalize_column_name(column) == key]
        if not matches:
            raise UsageError(format_invalid_choice("column", name, columns))
        resolved_columns += [name] if name in matches else matches
    return resolved_columns


def select_published_columns(
    outcome: Outcome, requested_columns: Sequence[str], schema: str = "pairs"
) -> Outcome:
    """Drop reviewers' notes, and user columns not in `requested_columns`, from both tables."""
    kept, rejected = outcome
    if omitted := [
        name for name in list_user_columns(kept, schema) if name not in requested_columns
    ]:
        log.info(
            "Omitted %s that curate does not define: %s. Name a column in %s to export it",
            format_count(len(omitted), "column"),
            ", ".join(omitted),
            format_option("columns"),
        )
    rejected = _drop_user_columns(
        rejected, [*load_schema_fields("rejected"), *requested_columns], schema
    )
    reasons = rejected["reason"].mask(rejected["reason"].str.startswith(REJECTED), REJECTED)
    return Outcome(
        _drop_user_columns(kept, requested_columns, schema), rejected.assign(reason=reasons)
    )


def _drop_user_columns(
    table: pd.DataFrame, retained_columns: Sequence[str], schema: str
) -> pd.DataFrame:
    omitted = set(list_user_columns(table, schema)) - set(retained_columns)
    return table[[name for name in table.columns if str(name) not in omitted]]
