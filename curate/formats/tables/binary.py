"""Row readers for Parquet, JSON Lines and workbooks. Each yields the header first."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from curate.core import limits
from curate.core.progress import log
from curate.core.text_io import iter_numbered_lines, open_bytes
from curate.errors import DataError, format_invalid_choice, format_option

RowIterator = Iterator[tuple[int, list[str]]]
HeaderPredicate = Callable[[list[str]], bool]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SAMPLE_ROWS = 100


def format_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return msgspec.json.encode(value, enc_hook=str).decode()
    return "" if value is None or value != value else str(value)


def check_column_count(path: Path, line: int, cells: Sized) -> None:
    if len(cells) > limits.MAX_COLUMNS:
        raise DataError(
            f"{path}:{line}: {len(cells):,} columns exceed the limit of {limits.MAX_COLUMNS:,}"
        )


def _iter_parquet_rows(path: Path) -> RowIterator:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_bytes(path) as stream:
        try:
            table = pq.read_table(pa.BufferReader(stream.read()))
        except pa.ArrowException as error:
            raise DataError(f"{path}: invalid or truncated Parquet file ({error})") from error
    yield 1, table.column_names
    columns = (map(format_cell, column.to_pylist()) for column in table.columns)
    yield from enumerate(map(list, zip(*columns, strict=True)), 2)


def _iter_jsonl_rows(path: Path) -> RowIterator:
    decoder, records = msgspec.json.Decoder(dict[str, Any]), {}
    for line_number, line in iter_numbered_lines(path):
        try:
            records[line_number] = decoder.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise DataError(f"{path}:{line_number}: expected one JSON object: {error}") from error
    names = list(dict.fromkeys(name for record in records.values() for name in record))
    check_column_count(path, 1, names)
    yield 1, names
    for line_number, record in records.items():
        yield line_number, [format_cell(record.get(name)) for name in names]


def iter_workbook_rows(
    path: Path, is_header: HeaderPredicate | None = None, sheet: str | None = None
) -> RowIterator:
    """Yield the rows of `sheet`, by default the first sheet with a header, or else the first.

    A formula is replaced by its cached result, or kept as text if it was never calculated.
    """
    with open_bytes(path) as stream:
        data = stream.read()
    try:
        if sum(part.file_size for part in _list_zip_members(data)) > limits.MAX_FILE_CHARACTERS:
            raise DataError(
                f"{path}: decompressed size exceeds {limits.MAX_FILE_CHARACTERS:,} bytes"
            )
        with warnings.catch_warnings(action="ignore"):  # warnings about styles and extensions
            workbook = _load_workbook(data, data_only=False)
            title = (
                _find_sheet_by_name(path, workbook, sheet)
                if sheet
                else _select_default_sheet(path, workbook, is_header)
            )
            rows = list(_iter_sheet_rows(path, workbook[title])) if title else []
            if any(isinstance(cell, str) and cell.startswith("=") for row in rows for cell in row):
                _replace_formulas(
                    rows, _iter_sheet_rows(path, _load_workbook(data, data_only=True)[title])
                )
    except (zipfile.BadZipFile, zlib.error, OSError, KeyError, ValueError, SyntaxError) as error:
        raise DataError(f"{path}: this is not a whole .xlsx workbook ({error})") from error
    yield from enumerate(([_format_sheet_cell(cell) for cell in row] for row in rows), 1)


def _list_zip_members(data: bytes) -> list[zipfile.ZipInfo]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.infolist()


def _load_workbook(data: bytes, *, data_only: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)


def _find_sheet_by_name(path: Path, workbook: Any, name: str) -> str:
    titles: list[str] = [sheet.title for sheet in workbook.worksheets]
    for title in titles:
        if title.strip().casefold() == name.strip().casefold():
            return title
    raise DataError(f"{path}: {format_invalid_choice('sheet', name, titles)}")


def _select_default_sheet(path: Path, workbook: Any, is_header: HeaderPredicate | None) -> str:
    """Return the title of the sheet to read, or "" if no visible sheet has two non-empty cells."""
    nonempty_titles: list[str] = []
    titles_with_header: list[str] = []
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            top_rows = islice(_iter_sheet_rows(path, sheet), _SAMPLE_ROWS)
            rows = [[_format_sheet_cell(cell).strip() for cell in row] for row in top_rows]
            if len([cell for row in rows for cell in row if cell]) > 1:
                nonempty_titles.append(sheet.title)
                if is_header and any(map(is_header, rows)):
                    titles_with_header.append(sheet.title)
    title = next(iter(titles_with_header or nonempty_titles), "")
    if ignored := [f"'{other}'" for other in nonempty_titles if other != title]:
        log.warning(
            "%s: read the sheet '%s' and ignored %s. Reorder the sheets, or pass %s to gather",
            path,
            title,
            ", ".join(ignored),
            format_option("sheet"),
        )
    return title


def _iter_sheet_rows(path: Path, sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()  # some writers record a wrong size
    return _enforce_sheet_limits(sheet.iter_rows(values_only=True), path)


def _replace_formulas(rows: list[list[object]], results: Iterable[list[object]]) -> None:
    for row, result_row in zip(rows, results, strict=False):
        row[:] = [
            original if result is None else result
            for original, result in zip(row, result_row, strict=True)
        ]


def _enforce_sheet_limits(rows: Iterable[Sequence[object]], path: Path) -> Iterator[list[object]]:
    """Yield `rows` up to the size limits. One distant cell implies all empty cells before it."""
    cell_count = 0
    for line_number, row in enumerate(rows, 1):
        if (
            line_number > limits.MAX_SHEET_ROWS
            or (cell_count := cell_count + len(row)) > limits.MAX_SHEET_CELLS
        ):
            raise DataError(
                f"{path}:{line_number}: the sheet exceeds the limit of {limits.MAX_SHEET_ROWS:,} "
                f"rows or {limits.MAX_SHEET_CELLS:,} cells, including empty ones. Copy its data to "
                "a new "
                "sheet"
            )
        yield list(row)


def _format_sheet_cell(value: object) -> str:
    """Format `value` as a spreadsheet displays it."""
    if isinstance(value, str) and "_x" in value:
        from openpyxl.utils.escape import unescape

        return unescape(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return format_cell(value)


def _reject_unsupported_spreadsheet(path: Path) -> RowIterator:
    raise DataError(f"{path}: save this spreadsheet as .xlsx, or as CSV in UTF-8")


ROW_READERS: dict[str, Callable[[Path], RowIterator]] = {
    ".parquet": _iter_parquet_rows,
    **dict.fromkeys((".jsonl", ".ndjson"), _iter_jsonl_rows),
    **dict.fromkeys(WORKBOOK_SUFFIXES, iter_workbook_rows),
    **dict.fromkeys((".xls", ".ods", ".numbers"), _reject_unsupported_spreadsheet),
}
