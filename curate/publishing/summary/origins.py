"""The origin of each row of an origin table or a labelled word list."""

import re

import pandas as pd

from curate.borrowing.detect.origin_labels import MISSING_VALUES, parse_origin
from curate.borrowing.origin.labels import LOAN, NATIVE
from curate.datasets.gather.detected import LOAN_THRESHOLD
from curate.errors import DataError
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.schema import parse_number
from curate.formats.tables.writer import format_column
from curate.phonology.languages.names import find_language_code, get_language_name

# WOLD's intermediate ratings. Its own statistics count "probably borrowed" as a loan.
_WOLD_RATINGS = {
    "probably borrowed": LOAN,
    "perhaps borrowed": NATIVE,
    "very little evidence for borrowing": NATIVE,
}
_RATING_NUMBER = re.compile(r"^\d\. ")
_LANGUAGE_CODE = re.compile("[a-z]{2,3}")
_CLASS_NAMES = {NATIVE: "Native", LOAN: "Unidentified donor"}


def get_cells(table: pd.DataFrame, column: str) -> list[str]:
    """Return the cells of `column` as text, with "" for an absent column or a value such as NA."""
    if column not in table:
        return [""] * len(table)
    return ["" if cell in MISSING_VALUES else cell.strip() for cell in format_column(table[column])]


def get_origins(table: pd.DataFrame) -> list[str]:
    """Return for each row a donor's code or name, `NATIVE`, `LOAN`, or "" if it has no origin.

    `LOAN` is a loan with no identified donor. A row without `loan_probability` uses `origin`.
    """
    origins = []
    label_cells = get_cells(table, "origin")
    column_values = {cell.casefold() for cell in label_cells}
    labels: dict[tuple[str, str], str] = {}
    columns = (get_cells(table, name) for name in ("loan_probability", "donor_lang", "language"))
    for line, label, cell, donor, language in zip(table.index, label_cells, *columns, strict=True):
        if cell:
            if not 0 <= (probability := parse_number(cell)) <= 1:
                raise DataError(
                    f"{get_table_name(table)}:{line}:loan_probability: expected a probability in "
                    f"[0, 1]; got '{cell}'"
                )
            origins.append((donor or LOAN) if probability >= LOAN_THRESHOLD else NATIVE)
            continue
        if (label, language) not in labels:
            try:
                labels[label, language] = _parse_label(label, language, column_values)
            except ValueError as error:
                raise DataError(f"{get_table_name(table)}:{line}:origin: {error}") from None
        origins.append(labels[label, language])
    return origins


def get_origin_name(origin: str) -> str:
    """Return the English name of a result of `get_origins`."""
    if _LANGUAGE_CODE.fullmatch(origin):
        return get_language_name(origin)
    return _CLASS_NAMES.get(origin, origin)


def _parse_label(cell: str, language: str, column_values: set[str]) -> str:
    if rating := _WOLD_RATINGS.get(_RATING_NUMBER.sub("", cell.casefold())):
        return rating
    try:
        return parse_origin(cell, {language, find_language_code(language)} - {""}, column_values)
    except ValueError:
        # Donors such as Proto-Bantu have a name but no code.
        if cell[0].isupper() and not find_language_code(cell):
            return cell
        raise
