"""The general table reader, which tolerates hand-edited files and spreadsheet exports."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from curate.core import limits
from curate.errors import DataError
from curate.formats.tables.binary import check_column_count
from curate.formats.tables.fast_reader import is_unmodified_output, read_unmodified_output
from curate.formats.tables.rows import (
    HeaderPredicate,
    OverflowHandler,
    Row,
    normalize_column_name,
    read_rows,
    split_header,
)

BREAK_CHARACTERS = "\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_BREAKS = re.compile(f"\r\n|[{BREAK_CHARACTERS}]")
_LINE_END = re.compile(r"[,;]?\s*\n\s*")


def to_single_line(text: str) -> str:
    """Replace tabs and line breaks in `text` with spaces."""
    return text if text.isprintable() else _BREAKS.sub(" ", text)


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    known: Iterable[str] = (),
    encoding: str = "utf-8",
    sheet: str | None = None,
    is_header: HeaderPredicate | None = None,
    hint: str = "",
    on_overflow: OverflowHandler | None = None,
) -> pd.DataFrame:
    """Read a table with every cell as text, indexed by line number.

    The header is the first row that has the `required` columns, or whose keys pass `is_header`.
    `required` and `known` columns are renamed to the given spelling; others are not. Where
    `required` are numbers, the file has no header and its columns are named 1, 2, ….
    Lines within a cell are joined by a space or, in a required column, by a semicolon.
    """
    required_keys = {normalize_column_name(name) for name in required}
    is_headerless = bool(required) and all(name.isdecimal() for name in required)

    def matches_header(cells: list[str]) -> bool:
        keys = [normalize_column_name(cell) for cell in cells]
        if is_headerless:
            return len(keys) >= max(map(int, required))
        return is_header(keys) if is_header else required_keys <= set(keys)

    canonical_names = {normalize_column_name(name): name for name in [*known, *required]}
    if not is_headerless and is_unmodified_output(path):
        table = read_unmodified_output(path)
        if matches_header(list(table.columns)):
            table.attrs["path"] = str(path)
            return table.rename(
                columns=lambda title: canonical_names.get(normalize_column_name(title), title)
            )

    rows = read_rows(path, None if is_headerless else matches_header, encoding, sheet)
    if not rows:
        raise DataError(f"{path}: the file is empty")
    if is_headerless:
        _insert_numbered_header(rows, matches_header)
    header, body = split_header(path, rows, matches_header, on_overflow)
    if header is None:
        line, cells = max(rows[: limits.MAX_LINES_ABOVE_HEADER], key=lambda row: len(row[1]))
        raise DataError(
            f"{path}:{line}: expected a header with the columns {', '.join(required)}, "
            f"but found {', '.join(cells)[:200]}{'. ' + hint if hint else ''}"
        )
    check_column_count(path, header[0], list(filter(None, header[1])))
    table = _build_dataframe(path, header, body, canonical_names, set(required))
    table.attrs["path"] = str(path)
    return table


def _insert_numbered_header(rows: list[Row], is_wide_enough: HeaderPredicate) -> None:
    width = max(len(cells) for _, cells in rows)
    for index, (line, cells) in enumerate(rows):
        if is_wide_enough(cells):
            rows.insert(index, (line, [str(number + 1) for number in range(width)]))
            return


def _build_dataframe(
    path: Path,
    header: Row,
    body: list[Row],
    canonical_names: dict[str, str],
    list_columns: set[str],
) -> pd.DataFrame:
    header_line, titles = header
    # Spreadsheets can have many empty cells beyond the last title and the longest row.
    titled_width = max(index for index, title in enumerate(titles, 1) if title)
    width = max(titled_width, min(len(titles), max((len(cells) for _, cells in body), default=0)))
    for _, cells in body:
        if len(cells) < width:
            cells.extend([""] * (width - len(cells)))
    columns: dict[str, Sequence[str]] = {}
    for position, title in enumerate(titles[:width]):
        values = [cells[position] for _, cells in body]
        if not (title or any(values)):
            continue
        name = canonical_names.get(
            normalize_column_name(title), to_single_line(title) or f"column_{position + 1}"
        )
        if name in columns:
            raise DataError(f"{path}:{header_line}: two columns are named '{name}'; rename one")
        if _BREAKS.search("".join(values)):
            if name in list_columns:
                values = [_LINE_END.sub("; ", value) for value in values]
            values = list(map(to_single_line, values))
        columns[name] = values
    return pd.DataFrame(columns, index=pd.Index([line for line, _ in body], dtype=int), dtype=str)
