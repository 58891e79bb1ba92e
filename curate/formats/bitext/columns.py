"""Parallel text with one column per language: `|||`-separated, tab-separated or a spreadsheet."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from curate.core import limits
from curate.core.text_io import (
    InputFile,
    read_first_lines,
    stream_sentences,
    strip_compression_suffix,
)
from curate.errors import DataError, format_option
from curate.formats.bitext.file_names import parse_language_code
from curate.formats.bitext.readers import Segments
from curate.formats.tables.reader import to_single_line
from curate.formats.tables.rows import Row, is_quoted, normalize_column_name, read_rows
from curate.phonology.languages.names import get_language_name

_BAR_SEPARATOR = "|||"
_SPREADSHEET_SUFFIXES = (".csv", ".xlsx")
_GENERIC_TITLES = {"source", "target", "src", "tgt", "trg", "donor", "recipient"}


class ColumnLayout(NamedTuple):
    """`separator` is empty in a spreadsheet. `header_line` is 0 if there is no header."""

    separator: str
    width: int
    header_line: int = 0
    # The language code of each column, from the header. Empty for other columns, such as an ID.
    languages: tuple[str, ...] = ()
    is_pair_table: bool = False

    @property
    def has_columns(self) -> bool:
        return self.width > 1


def detect_column_layout(file: InputFile, encoding: str, languages: Iterable[str]) -> ColumnLayout:
    """Detect the layout from the first rows. Titles may be codes or names of `languages`."""
    separator = _detect_separator(file, encoding)
    nonempty_rows = (row for row in _iter_rows(file, encoding, separator) if any(row[1]))
    top_rows = list(islice(nonempty_rows, limits.MAX_LINES_ABOVE_HEADER))
    if not top_rows:
        return ColumnLayout(separator, 0)
    ((width, _),) = Counter(len(cells) for _, cells in top_rows).most_common(1)
    # A title line above the header fills only its first cell. Unlike `split_header`, test only the
    # first full row: in later rows, "English" next to "Kiswahili" is ordinary text.
    full_rows = [
        (line, cells) for line, cells in top_rows if len(cells) == width and any(cells[1:])
    ]
    line, titles = (full_rows or top_rows)[0]
    keys = list(map(normalize_column_name, titles))
    if set(keys) <= _GENERIC_TITLES:
        return ColumnLayout(separator, width, line, is_pair_table="donor" in keys)
    code_by_name = {normalize_column_name(get_language_name(code)): code for code in languages}
    codes = [code_by_name.get(key) or parse_language_code(key) for key in keys]
    requested_codes = [code for code in codes if code in code_by_name.values()]
    if len(set(requested_codes)) > 1 or (requested_codes and all(codes) and width > 1):
        return ColumnLayout(separator, width, line, tuple(codes))
    return ColumnLayout(separator, width)


def iter_column_segments(
    file: InputFile,
    encoding: str,
    layout: ColumnLayout,
    column_indices: tuple[int, int],
    width: int,
) -> Segments:
    """Yield (line, left, right) from the two `column_indices` of a file with `width` columns."""
    for line, cells in _iter_rows(file, encoding, layout.separator):
        if line <= layout.header_line:
            continue
        # A spreadsheet does not save the empty cells at the end of a row.
        may_be_short = not any(cells) or (layout.has_columns and layout.separator != _BAR_SEPARATOR)
        if any(cells[width:]) or (len(cells) < width and not may_be_short):
            separator_name = {
                _BAR_SEPARATOR: _BAR_SEPARATOR,
                "\t": f"tabs or {_BAR_SEPARATOR}",
            }.get(layout.separator, "cells")
            raise DataError(
                f"{file}:{line}: expected {width} texts separated by {separator_name}; got "
                f"{len(cells)}. Add a header with the columns' languages; for a monolingual "
                f"file, name it like news.sw or pass {format_option('texts')} sw=FILE"
            )
        left, right = (cells[index] if index < len(cells) else "" for index in column_indices)
        yield line, left, right


def _detect_separator(file: InputFile, encoding: str) -> str:
    """Return tab or `|||` if `file` can be streamed, or "" if it requires the table reader."""
    suffix = strip_compression_suffix(file).suffix.lower() if isinstance(file, Path) else ""
    if suffix in _SPREADSHEET_SUFFIXES:
        return ""
    sample_lines = read_first_lines(file, encoding)
    bar_lines, tab_lines = (
        [line for line in sample_lines if separator in line] for separator in (_BAR_SEPARATOR, "\t")
    )
    if bar_lines and len(bar_lines) >= len(tab_lines):
        return _BAR_SEPARATOR
    is_spreadsheet_export = suffix == ".tsv" and (not tab_lines or is_quoted(sample_lines, "\t"))
    return "" if is_spreadsheet_export else "\t"


def _iter_rows(file: InputFile, encoding: str, separator: str) -> Iterator[Row]:
    if not separator and isinstance(file, Path):
        for line, cells in read_rows(file, None, encoding):
            yield line, list(map(to_single_line, cells))
        return
    for line, text in enumerate(stream_sentences(file, encoding), 1):
        cells = text.split(separator) if text.strip() else []
        yield line, [cell.strip(" ") for cell in cells]
