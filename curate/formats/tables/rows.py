"""Reading of table files as (line number, cells), with dialect detection. No pandas import."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from curate.core import limits
from curate.core.progress import format_count, log
from curate.core.text_io import read_first_lines, read_text, strip_compression_suffix
from curate.errors import DataError, UsageError, format_option
from curate.formats.tables.binary import ROW_READERS, WORKBOOK_SUFFIXES, iter_workbook_rows

Row = tuple[int, list[str]]
HeaderPredicate = Callable[[list[str]], bool]
# Called with the row's line number, the header's column count and the error message.
OverflowHandler = Callable[[int, int, str], None]

# Semicolon precedes comma, since semicolon-separated files use decimal commas.
_SEPARATORS = "\t;,|"
_MAX_CELL_LINES = 20


def normalize_column_name(name: str) -> str:
    """Normalise the case and spacing of a column `name`: `Donor IPA` becomes `donor_ipa`."""
    return re.sub(r"[\s_-]+", "_", name.strip(" \t\ufeff\u00a0").casefold())


def is_translation_header(keys: list[str]) -> bool:
    """Return whether the first two `keys` have the form of language codes."""
    return len(keys) >= 2 and all(re.fullmatch("[a-z]{2,3}", key) for key in keys[:2])


def is_binary_table(path: Path) -> bool:
    """Return whether `path` has the suffix of a spreadsheet or another non-delimited format."""
    return strip_compression_suffix(path).suffix.lower() in ROW_READERS


def is_totals_label(cell: str) -> bool:
    return normalize_column_name(cell).rstrip(":") in ("total", "totals", "grand_total", "sum")


def find_header(
    path: Path, is_header: HeaderPredicate, encoding: str = "utf-8"
) -> tuple[int, list[str]] | None:
    """Return (row index, keys) of the first leading row whose keys satisfy `is_header`."""
    lines = read_first_lines(path, encoding)
    for line_index, _, cells in _iter_candidate_splits(lines):
        if is_header(keys := list(map(normalize_column_name, cells))):
            return line_index, keys
    return None


def read_rows(
    path: Path, is_header: HeaderPredicate | None, encoding: str = "utf-8", sheet: str | None = None
) -> list[Row]:
    """Return the non-blank rows, split by the separator for which a row satisfies `is_header`.

    If `is_header` is None, use the separator that occurs in the most rows.
    """
    suffix = strip_compression_suffix(path).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        rows = iter_workbook_rows(path, is_header, sheet)
    elif sheet:
        raise UsageError(f"{format_option('sheet')} requires an .xlsx workbook; got {path}")
    elif suffix in ROW_READERS:
        rows = ROW_READERS[suffix](path)
    else:
        rows = _iter_text_rows(path, is_header, encoding)
    stripped = ((line, list(map(str.strip, cells))) for line, cells in rows)
    return [(line, cells) for line, cells in stripped if any(cells)]


def split_header(
    path: Path,
    rows: list[Row],
    is_header: HeaderPredicate,
    on_overflow: OverflowHandler | None = None,
) -> tuple[Row | None, list[Row]]:
    """Return the header and the rows after it without repeated headers, or (None, `rows`).

    A row with too many fields is passed to `on_overflow`, or raises `DataError` if that is None.
    """
    sample = rows[: limits.MAX_LINES_ABOVE_HEADER]
    start = next(
        (line_index for line_index, (_, cells) in enumerate(sample) if is_header(cells)), None
    )
    if start is None:
        return None, rows
    header_line, titles = rows[start]
    body = [(line, cells) for line, cells in rows[start + 1 :] if cells != titles]
    if start:
        log.info("%s: the table starts on line %d; skipped the preceding lines", path, header_line)
    # Do not report a header that is repeated immediately, as in OTSoft files.
    adjacent_repeats = [cells for _, cells in rows[start + 1 : start + 2] if cells == titles]
    if repeat_count := len(rows) - start - 1 - len(body) - len(adjacent_repeats):
        log.info("%s: skipped %s of the header", path, format_count(repeat_count, "repeat"))
    width = len(titles)
    for line, cells in body:
        if len(cells) > width and any(cells[width:]):
            message = f"{len(cells)} fields, but the header has {width}. Is a separator unquoted?"
            if on_overflow is None:
                raise DataError(f"{path}:{line}: {message}")
            on_overflow(line, width, message)
    return rows[start], body


def drop_leading_empty_columns(rows: list[Row]) -> list[Row]:
    """Remove the leading columns that are empty in all `rows`."""
    margin = 0
    while rows and all(margin < len(cells) and not cells[margin] for _, cells in rows):
        margin += 1
    return [(line, cells[margin:]) for line, cells in rows] if margin else rows


def get_cell(cells: list[str], position: int | None) -> str:
    return cells[position] if position is not None and position < len(cells) else ""


def _iter_text_rows(path: Path, is_header: HeaderPredicate | None, encoding: str) -> Iterator[Row]:
    lines = read_text(path, encoding).split("\n")
    separator, quoted, start = _detect_dialect(lines, is_header)
    yield from ((line_number, [line]) for line_number, line in enumerate(lines[:start], 1))
    if not quoted:
        for line_number, line in enumerate(lines[start:], start + 1):
            if '"' in line and _is_multiline_cell_start(
                lines, line_number - 1, lines[start].count("\t")
            ):
                raise DataError(
                    f"{path}:{line_number}: a quoted field spans multiple lines, but quotation "
                    "marks are plain text in TSV. Remove the line break, or save as CSV or xlsx"
                )
            yield line_number, line.split(separator)
        return
    csv.field_size_limit(limits.MAX_LINE_CHARACTERS)
    terminated_lines = (line.replace("\r", " ") + "\n" for line in lines[start:])
    reader = csv.reader(terminated_lines, delimiter=separator, skipinitialspace=True, strict=True)
    line_number = start + 1
    try:
        for cells in reader:
            yield line_number, cells
            line_number = start + reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{path}:{line_number}: a quotation mark is unpaired ({error}). Double it and quote "
            "the field, or save the file with tabs, where quotation marks are plain text"
        ) from error


def _is_multiline_cell_start(lines: list[str], index: int, tab_count: int) -> bool:
    """Return whether a row with a quoted multi-line cell starts at `lines[index]`."""
    text = "\n".join(lines[index : index + _MAX_CELL_LINES])
    row = re.match(r'(?:[^\n]*\t)?"(?:[^"\t\n]|"")*\n(?:[^"\t]|"")*"(?:\t[^\n]*)?$', text, re.M)
    return bool(row and row[0].count("\t") == tab_count)


def _detect_dialect(lines: list[str], is_header: HeaderPredicate | None) -> tuple[str, bool, int]:
    """Return the separator, whether fields may be quoted, and the header's line index."""
    nonblank_indices = (index for index, line in enumerate(lines) if line.strip())
    indices = list(islice(nonblank_indices, limits.MAX_LINES_ABOVE_HEADER))
    sample = [lines[index] for index in indices]
    if is_header is None:
        separator = _detect_separator(sample)
        return separator, is_quoted(sample, separator), 0
    for line_index, separator, cells in _iter_candidate_splits(sample):
        if is_header(cells):
            return separator, is_quoted([sample[line_index]], separator), indices[line_index]
    return _detect_separator(sample), False, 0


def _detect_separator(lines: list[str]) -> str:
    def score_separator(separator: str) -> tuple[int, int]:
        """Count lines with `separator`, and those where no space follows it (not punctuation)."""
        matching_lines = [line for line in lines if separator in line]
        unspaced = [
            line for line in matching_lines if separator in line.replace(f"{separator} ", "")
        ]
        return len(matching_lines), len(unspaced)

    tab_line_count, _ = score_separator("\t")
    return "\t" if tab_line_count * 2 > len(lines) else max(_SEPARATORS, key=score_separator)


def is_quoted(lines: list[str], separator: str) -> bool:
    """Return whether quotes delimit fields. With tabs, a majority of `lines` must be quoted."""
    quoted = [line for line in lines if re.match(r'"[^\t]+"(\t|$)', line)]
    return separator != "\t" or len(quoted) * 2 > len(lines)


def _iter_candidate_splits(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Yield (line index, separator, cells) for each separator in each line, ignoring quoting."""
    for line_index, line in enumerate(lines):
        for separator in [candidate for candidate in _SEPARATORS if candidate in line] or "\t":
            yield line_index, separator, line[:10_000].replace('"', "").split(separator)
