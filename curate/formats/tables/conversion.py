"""Validation of a text table against its schema, and conversion of its column types."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curate.core.arrays import Floats
from curate.errors import DataError, UsageError
from curate.formats.tables.schema import SchemaField, load_schema_fields
from curate.formats.tables.writer import format_column, to_text_series

_DTYPES = {
    field_type: pd.api.types.pandas_dtype(name)
    for field_type, name in (("string", "str"), ("number", "float64"), ("integer", "Int64"))
}


class ValidationIssue(NamedTuple):
    """An invalid cell or column. `row` is the line number."""

    row: object
    column: str
    message: str

    def format_message(self, path: object) -> str:
        return f"{path}:{self.row}:{self.column}: {self.message}"


def get_table_name(table: pd.DataFrame) -> str:
    """Return the name of `table` for messages: its source path, or "table"."""
    return str(table.attrs.get("path", "table"))


def validate_column(column: "pd.Series[str]", field: SchemaField) -> Iterator[ValidationIssue]:
    if field.is_free_text and not field.constraints.required:
        return
    distinct = format_column(to_text_series(column).drop_duplicates())
    message_by_value = {
        value: message
        for value in distinct
        if (message := field.validate_value(field.normalize_value(value)))
    }
    if message_by_value:
        for row, value in zip(column.index, format_column(column), strict=True):
            if value in message_by_value:
                yield ValidationIssue(row, field.name, message_by_value[value])


def apply_schema(table: pd.DataFrame, schema: str) -> pd.DataFrame:
    """Return `table` with the columns of `schema` first, converted to their types.

    Raises `DataError` for an invalid value. Empty words are allowed: stages reject their rows.
    """
    if not isinstance(table, pd.DataFrame):
        raise UsageError(
            f"expected a DataFrame; got {type(table).__name__}. Use `.kept` for the result of a "
            "stage, or `read_pairs` for a file"
        )
    schema_fields = {
        name: field for name, field in load_schema_fields(schema).items() if name in table
    }
    names = [*schema_fields, *(name for name in table.columns if name not in schema_fields)]
    result = table.copy(deep=False) if names == table.columns.tolist() else table[names]
    for name, field in schema_fields.items():
        if not _is_converted(column := result[name], field):
            result[name] = _convert_column(column, field, get_table_name(table))
    return result


def _is_converted(column: "pd.Series[Any]", field: SchemaField) -> bool:
    """Return whether `column` has the type of `field`, and only valid, normalised values."""
    if column.dtype != _DTYPES[field.type]:
        return False
    if field.type != "string":
        return _are_valid_numbers(column.to_numpy(float, na_value=np.nan), field)
    if column.array.isna().any():
        return False
    return field.is_free_text or all(
        field.normalize_value(value) == value and not field.validate_value(value)
        for value in column.array.unique().tolist()
    )


def _are_valid_numbers(numbers: Floats, field: SchemaField) -> bool:
    """A number is constrained only by bounds, so the extremes decide."""
    present = numbers[~np.isnan(numbers)]
    texts = [str(present.min()), str(present.max())] if len(present) else []
    if len(present) < len(numbers):
        texts.append("")
    return not any(map(field.validate_value, texts))


def _convert_column(
    column: "pd.Series[Any]", field: SchemaField, table_name: str
) -> "pd.Series[Any]":
    text = to_text_series(column)
    if field.is_free_text:
        return text
    for issue in validate_column(text, field):
        raise DataError(issue.format_message(table_name))
    codes, distinct = text.factorize()
    values: pd.Series[Any] = pd.Series(
        [field.normalize_value(str(value)) for value in distinct], dtype=str
    )
    if field.type != "string":
        numbers = values.where(values != "").astype(float)
        values = numbers.astype("Int64") if field.type == "integer" else numbers
    return pd.Series(values.array.take(codes), column.index)
