"""The table writer: UTF-8 TSV with a header and no quoting."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curate.core.atomic import stage_output
from curate.formats.tables.reader import BREAK_CHARACTERS, to_single_line

_TEXT_DTYPE = pd.api.types.pandas_dtype("str")


def to_text_series(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Convert `column` to strings, with "" for missing values."""
    if column.dtype == _TEXT_DTYPE:
        return column.fillna("") if column.array.isna().any() else column
    if column.dtype == float:
        # Formatting floats is slow and scores repeat, so format each distinct value once.
        codes, numbers = column.factorize(use_na_sentinel=False)
        formatted = pd.Series(numbers).astype(str).fillna("")
        return pd.Series(formatted.array.take(codes), column.index)
    return column.astype(str).where(column.notna(), "")


def format_column(column: "pd.Series[Any]") -> list[str]:
    """Return the values of `column` as single-line strings."""
    values: list[str] = _to_single_line_array(column).to_numpy(zero_copy_only=False).tolist()
    return values


def format_tsv(table: pd.DataFrame) -> str:
    """Return the header and the rows of `table`, each terminated by a line feed."""
    return encode_tsv(table).decode()


def encode_tsv(table: pd.DataFrame) -> bytes:
    """Return `format_tsv(table)` in UTF-8."""
    header = "\t".join(to_single_line(str(name)) for name in table.columns) + "\n"
    if table.empty:
        return header.encode()
    tab, line_feed, empty = (pa.scalar(text, pa.large_string()) for text in ("\t", "\n", ""))
    columns = [_to_single_line_array(column) for _, column in table.items()]
    lines = pc.binary_join_element_wise(*columns, tab)
    return header.encode() + _concatenate_cells(
        pc.binary_join_element_wise(lines, empty, line_feed)
    )


def write_table(table: pd.DataFrame, path: Path) -> None:
    with stage_output(path) as temporary_path:
        temporary_path.write_bytes(encode_tsv(table))


def _to_single_line_array(column: "pd.Series[Any]") -> Any:
    cells = pa.array(to_text_series(column).array, pa.large_string())
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    text = _concatenate_cells(cells).decode()
    if any(character in text for character in BREAK_CHARACTERS):
        return pa.array(list(map(to_single_line, cells.to_pylist())), pa.large_string())
    return cells


def _concatenate_cells(cells: Any) -> bytes:
    """Return the UTF-8 bytes of all strings in the Arrow array `cells`."""
    whole_array = pa.LargeListArray.from_arrays([0, len(cells)], cells)
    text: bytes = pc.binary_join(whole_array, pa.scalar("", cells.type))[0].as_buffer().to_pybytes()
    return text
