"""The result of `summarize`, and its construction from a table."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from curate.borrowing.origin.labels import NATIVE
from curate.core.progress import track_task
from curate.errors import DataError, UsageError, format_invalid_choice, format_option
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.reader import read_table
from curate.formats.tables.rows import normalize_column_name
from curate.publishing.summary.concepts import CONCEPT_COLUMNS, find_concepts
from curate.publishing.summary.counts import count_origins
from curate.publishing.summary.origins import get_cells, get_origins

_ORIGIN_COLUMNS = ("loan_probability", "origin")
_KNOWN_COLUMNS = (
    *_ORIGIN_COLUMNS,
    *CONCEPT_COLUMNS,
    *("word", "gloss", "language", "part_of_speech", "form_of", "base", "donor_lang"),
    "origin_source",
)


class Summary(NamedTuple):
    """`table` has the counts. `rows.kept` has the counted rows, with their concepts and fields."""

    table: pd.DataFrame
    rows: Outcome


def read_origins(path: Path, encoding: str) -> pd.DataFrame:
    """Read an origin table, or a list with an `origin` column."""
    return read_table(
        path,
        ["origin"],
        known=_KNOWN_COLUMNS,
        encoding=encoding,
        is_header=_has_origin_column,
        hint="To estimate the origins of a word list, run `curate detect`",
    )


@track_task("Summarizing")
def build_summary(
    table: pd.DataFrame, by: Sequence[str], gloss_language: str, *, all_rows: bool
) -> Summary:
    if not isinstance(table, pd.DataFrame):
        raise UsageError(f"table must be a DataFrame or a path; got {type(table).__name__}")
    name = get_table_name(table)
    table = table.rename(columns=_get_standard_name)
    if table.columns.has_duplicates:
        duplicate = table.columns[table.columns.duplicated()][0]
        raise DataError(f"{name}: two columns are named '{duplicate}'; rename one")
    if not _has_origin_column(table.columns):
        raise DataError(f"{name}: expected a column named {' or '.join(_ORIGIN_COLUMNS)}")
    if "gloss" in table or "concepticon_id" in table:
        concepts = find_concepts(table, gloss_language)
        table = table.assign(**{column: concepts[column].array for column in CONCEPT_COLUMNS})
    columns = list(dict.fromkeys(_resolve_column(table, column) for column in by))
    counts, reasons = count_origins(table, columns, all_rows=all_rows)
    if counts.empty:
        raise DataError(f"{name}: no row has a value in {' or '.join(_ORIGIN_COLUMNS)}")
    return Summary(counts, partition_rows(table, reasons))


def describe_coverage(words: pd.DataFrame) -> list[str]:
    """Return sentences that say how many of the counted `words` have no field or concept."""
    is_loan = [origin != NATIVE for origin in get_origins(words)]
    sentences = []
    for column, noun in (("semantic_field", "semantic field"), ("concepticon_id", "concept")):
        if column in words:
            cells = get_cells(words, column)
            loan_cells = [cell for cell, loan in zip(cells, is_loan, strict=True) if loan]
            sentences.append(
                f"No {noun}: {cells.count(''):,} of {len(cells):,} words, and "
                f"{loan_cells.count(''):,} of {len(loan_cells):,} loans."
            )
    return sentences


def _has_origin_column(names: Collection[str]) -> bool:
    return any(column in names for column in _ORIGIN_COLUMNS)


def _get_standard_name(title: object) -> str:
    key = normalize_column_name(str(title))
    return key if key in _KNOWN_COLUMNS else str(title)


def _resolve_column(table: pd.DataFrame, name: str) -> str:
    titles = {normalize_column_name(title): title for title in table.columns}
    key, option = normalize_column_name(name), format_option("by")
    if name in table or key in titles:
        return name if name in table else titles[key]
    if key in CONCEPT_COLUMNS:
        raise UsageError(f"{option} {name} requires a gloss column; the table has none")
    raise UsageError(f"{option}: {format_invalid_choice('column', name, list(table.columns))}")
