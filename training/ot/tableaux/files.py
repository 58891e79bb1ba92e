"""Reading tableaux in the formats of OTSoft and of maxent.ot."""

import math
import re
import unicodedata
from pathlib import Path

import numpy as np

from curate.core import limits
from curate.core.progress import log
from curate.core.text_io import read_first_lines
from curate.errors import DataError
from curate.formats.tables.rows import (
    Row,
    find_header,
    get_cell,
    is_binary_table,
    is_totals_label,
    normalize_column_name,
    read_rows,
    split_header,
)
from curate.formats.tables.schema import find_ambiguous_counts, parse_number
from curate.training.ot.tableaux.tableau import Tableau

_INPUT_HEADERS = ("input", "inputs", "ur", "underlying", "underlying_form")
_OUTPUT_HEADERS = ("output", "outputs", "sr", "surface", "surface_form", "candidate", "candidates")
_FREQUENCY_HEADER_PATTERN = (
    "^([fnp%]|weight|share)?$|freq|count|obs|pro[bp]|percent|winner|optim|attest|token"
)


def is_tableau_file(path: Path, encoding: str = "utf-8") -> bool:
    """Return whether the first header row in `path` is that of tableaux, not of a pair table."""

    def is_tableau_or_pair_header(cells: list[str]) -> bool:
        return _is_header(cells) or {"donor", "recipient"} <= set(map(normalize_column_name, cells))

    if is_binary_table(path):
        top_rows = read_rows(path, is_tableau_or_pair_header)[: limits.MAX_LINES_ABOVE_HEADER]
        return _is_header(
            next((cells for _, cells in top_rows if is_tableau_or_pair_header(cells)), [])
        )
    if "ooTextFile" in "".join(read_first_lines(path, encoding)[:1]):
        raise DataError(f"{path}: Praat's grammars cannot be read; use OTSoft's format")
    header = find_header(path, is_tableau_or_pair_header, encoding)
    return header is not None and _is_header(header[1])


def read_tableaux(path: Path, encoding: str = "utf-8") -> list[Tableau]:
    """Read `path`. Rows with the same input form one tableau even if not adjacent (maxent.ot)."""
    header, rows = split_header(path, read_rows(path, _is_header, encoding), _is_header)
    if header is None:
        raise DataError(
            f"{path}: expected tableaux: a header of three empty cells (OTSoft) or of Input, "
            "Output and Frequency (maxent.ot), and then the constraints' names"
        )
    names = _parse_constraint_names(path, header)
    candidates_by_input: dict[str, list[tuple[str, list[float]]]] = {}
    current_input = ""
    rows = _filter_candidate_rows(path, rows)
    for row_index, message in find_ambiguous_counts([get_cell(cells, 2) for _, cells in rows]):
        raise DataError(f"{path}:{rows[row_index][0]}: {message}")
    for line, cells in rows:
        current_input = unicodedata.normalize("NFC", cells[0]) or current_input
        if not current_input:
            raise DataError(f"{path}:{line}: the input of the first candidate is empty")
        if any(cells[3 + len(names) :]):
            raise DataError(f"{path}:{line}: there are more violations than constraints")
        _, candidate, *numbers = [*cells, *[""] * (3 + len(names))][: 3 + len(names)]
        if not candidate:
            raise DataError(f"{path}:{line}: the candidate is empty; write ∅ for a null candidate")
        candidates_by_input.setdefault(current_input, []).append(
            (candidate, [_parse_count(number, path, line) for number in numbers])
        )
    if not candidates_by_input:
        raise DataError(f"{path}: the file has no candidate rows")
    return [
        _build_tableau(name, candidates, names) for name, candidates in candidates_by_input.items()
    ]


def _is_header(cells: list[str]) -> bool:
    keys = [normalize_column_name(cell) for cell in cells[:3]]
    has_column_names = get_cell(keys, 0) in _INPUT_HEADERS and get_cell(keys, 1) in _OUTPUT_HEADERS
    return any(map(str.strip, cells[3:])) and (has_column_names or not any(keys))


def _filter_candidate_rows(path: Path, rows: list[Row]) -> list[Row]:
    """Drop OTSoft's row of short constraint names, and a final row of totals."""
    if rows and not any(rows[0][1][:3]):
        rows = rows[1:]
    if rows and is_totals_label("".join(rows[-1][1][:2])) and _has_totals_row(path, rows):
        log.info("%s:%d: skipped a row of totals", path, rows[-1][0])
        return rows[:-1]
    return rows


def _has_totals_row(path: Path, rows: list[Row]) -> bool:
    """Return whether the last row holds the column sums; a candidate may also be named "sum"."""
    *data_rows, (last_line, totals) = rows
    return all(
        math.isclose(
            _parse_count(total, path, last_line),
            sum(_parse_count(get_cell(cells, column), path, line) for line, cells in data_rows),
            rel_tol=0.01,
        )
        for column, total in enumerate(totals[2:], 2)
        if total
    )


def _parse_constraint_names(path: Path, header: Row) -> list[str]:
    line, names = header[0], header[1][3:]
    if not re.search(_FREQUENCY_HEADER_PATTERN, normalize_column_name(header[1][2])):
        raise DataError(
            f"{path}:{line}: the third column must be Frequency, not '{header[1][2]}'. "
            "Add it, with 1 for each winner"
        )
    while not names[-1]:
        names.pop()
    if "" in names or len(set(names)) < len(names):
        raise DataError(f"{path}:{line}: constraint names must be unique and non-empty: {names}")
    return names


def _parse_count(text: str, path: Path, line: int) -> float:
    marks = text.replace("!", "")
    count = len(marks) if set(marks) <= {"*"} else parse_number(text)
    if not 0 <= count < math.inf:
        raise DataError(
            f"{path}:{line}: frequencies and violations must be finite numbers >= 0; got '{text}'"
        )
    return count


def _build_tableau(
    name: str, rows: list[tuple[str, list[float]]], constraints: list[str]
) -> Tableau:
    numbers = np.array([counts for _, counts in rows], float)
    return Tableau(
        name,
        [candidate for candidate, _ in rows],
        constraints,
        numbers[:, 1:],
        numbers[:, 0].tolist(),
    )
