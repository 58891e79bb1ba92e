"""The rows of an origin table as they are published: without the model's unconfirmed guesses."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.datasets.gather.detected import (
    DONOR_THRESHOLD,
    LOAN_THRESHOLD,
    UNDETERMINED,
    normalise_etyma,
)
from curate.formats.tables.conversion import apply_schema, validate_column
from curate.formats.tables.outcome import get_unused_column_name
from curate.formats.tables.schema import load_schema_fields
from curate.phonology.languages.names import get_language_name

LOAN, NATIVE, UNKNOWN = "loan", "native", "unknown"
FROM_MODEL = "model"
ETYMON_COLUMNS = (
    *("donor", "donor_probability", "donor_ipa", "donor_gloss", "donor_romanisation"),
    "other_donors",
)
DONOR_LANGUAGE_COLUMNS = ("donor_lang", "donor_lang_probability", "route")
_SOURCES = load_schema_fields("origins")["origin_source"].constraints.enum


class ExportedOriginCounts(NamedTuple):
    """`rows` has, by origin, a count for each `origin_source`, their total, and that of etyma."""

    rows: dict[str, list[int]]
    known_count: int
    predicted_count: int
    min_etymon_probability: float = DONOR_THRESHOLD


def convert_origin_table(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with the schema's types, a unique index, `language` and `origin_source`."""
    count_field = load_schema_fields("origins")["count"]
    if "count" in table and any(validate_column(table["count"], count_field)):
        table = table.rename(columns={"count": get_unused_column_name("count", table)})
    if not table.index.is_unique:
        table = table.reset_index(drop=True)
    defaults = {"language": UNDETERMINED, "origin_source": ""}
    missing_columns = {name: value for name, value in defaults.items() if name not in table}
    table = apply_schema(table.assign(**missing_columns), "origins")
    lacks_source = (table["origin_source"] == "") & table["loan_probability"].notna()
    table["donor"] = pd.array(normalise_etyma(table), dtype=str)
    return table.assign(origin_source=table["origin_source"].mask(lacks_source, FROM_MODEL))


def clear_guesses(origins: pd.DataFrame) -> pd.DataFrame:
    """Add `origin_type`, and clear a native word's donor and a loan's improbable etymon."""
    probabilities = origins["loan_probability"]
    is_loan = probabilities >= LOAN_THRESHOLD
    has_etymon = is_loan & (origins["donor"] != "")
    if "donor_probability" in origins:
        has_etymon &= ~(origins["donor_probability"] < DONOR_THRESHOLD)
    origins = clear_cells(origins, ~has_etymon, ETYMON_COLUMNS)
    origins = clear_cells(origins, ~is_loan, DONOR_LANGUAGE_COLUMNS)
    origin_types = np.select([is_loan, probabilities.notna()], [LOAN, NATIVE], UNKNOWN)
    return apply_schema(origins.assign(origin_type=origin_types), "origins")


def clear_cells(
    origins: pd.DataFrame, row_mask: "pd.Series[bool]", columns: tuple[str, ...]
) -> pd.DataFrame:
    """Empty the cells in `row_mask` of those `columns` that `origins` has."""
    fields = load_schema_fields("origins")
    cleared_columns = {
        name: origins[name].mask(row_mask, "" if fields[name].type == "string" else np.nan)
        for name in columns
        if name in origins
    }
    return origins.assign(**cleared_columns)


def count_origins(origins: pd.DataFrame) -> ExportedOriginCounts:
    """Count the result of `clear_guesses` by origin, the most frequent first."""
    donor_names = {code: get_language_name(code) for code in set(origins["donor_lang"]) - {""}}
    donor_names[""] = "an unknown language"
    names = [
        f"loan from {donor_names[code]}" if origin_type == LOAN else origin_type
        for origin_type, code in zip(origins["origin_type"], origins["donor_lang"], strict=True)
    ]
    rows = {
        str(name): [
            *(int((group["origin_source"] == source).sum()) for source in _SOURCES),
            len(group),
            int((group["donor"] != "").sum()),
        ]
        for name, group in origins.groupby(np.array(names, object))
    }
    sources = origins["origin_source"]
    return ExportedOriginCounts(
        dict(sorted(rows.items(), key=lambda item: -item[1][len(_SOURCES)])),
        int((~sources.isin(["", FROM_MODEL])).sum()),
        int((sources == FROM_MODEL).sum()),
    )
