"""CSV in which a spreadsheet does not evaluate text as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

# A leading =, +, - or @ starts a formula, unless the cell is a number or only that character.
_FORMULA_STARTS = frozenset("-=+@")
_FORMULA_PATTERN = re.compile(r"(?!-\d+(?:\.\d+)?(?:e[-+]\d+)?$)..")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write `rows`, with a space before each cell that would be evaluated as a formula.

    The caller must declare a dialect that removes the space. No dialect can remove the
    conventional apostrophe, which would therefore become part of the word.
    """
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(map(_escape_formulas, chain([header], rows)))


def _escape_formulas(row: Sequence[object]) -> list[object]:
    return [
        f" {cell}"
        if isinstance(cell, str) and cell[:1] in _FORMULA_STARTS and _FORMULA_PATTERN.match(cell)
        else cell
        for cell in row
    ]
