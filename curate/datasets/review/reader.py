"""Reading and validating a corrections file."""

from pathlib import Path

import msgspec
import pandas as pd

from curate.datasets.review.corrections import (
    ADD,
    ALIGNMENT_COLUMNS,
    PHONETIC_COLUMNS,
    REMOVE,
    Correction,
    PairKey,
    merge_lines,
)
from curate.errors import DataError, UnreadableWordError
from curate.formats.tables.conversion import apply_schema, get_table_name
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.reader import read_table
from curate.formats.tables.schema import get_schema_path, load_schema_fields
from curate.formats.tables.writer import format_column, to_text_series
from curate.phonology.segments import EMPTY, segment, strip_stress_and_boundaries

# How R, pandas, SQL clients and spreadsheets write an empty cell. Case-sensitive.
MISSING_VALUE_MARKERS: list[str] = msgspec.json.decode(get_schema_path("corrections").read_bytes())[
    "missingValues"
]
# Markers that are also words. They are words in a file that writes empty cells as empty.
_WORDLIKE_MARKERS = ("nan", "null")
_SPREADSHEET_ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!")
_EDIT_COLUMNS = ("decision", "kind", *PHONETIC_COLUMNS, "new_donor")
_WORD_EDIT_COLUMNS = ("origin", "donor_lang", "gloss")


def read_corrections_table(source: Path | pd.DataFrame) -> pd.DataFrame:
    """Read and validate `source` as a table, keeping user-defined columns."""
    if isinstance(source, Path):
        source = read_table(source, ["recipient"], known=load_schema_fields("corrections"))
    names_pairs = "donor" in source and any(name in source for name in _EDIT_COLUMNS)
    names_words = "origin" in source or ("donor" not in source and "gloss" in source)
    names_words |= "decision" in source and "donor_lang" in source
    if "recipient" not in source or not (names_pairs or names_words):
        raise DataError(
            f"{get_table_name(source)}: corrections require the columns donor and recipient, "
            f"and at least one of {', '.join(_EDIT_COLUMNS)}; or recipient and origin"
        )
    return apply_schema(_clear_missing_values(source), "corrections")[list(source.columns)]


def read_correction_lines(
    source: Path | pd.DataFrame, *, verbatim: bool = False
) -> list[Correction]:
    """Read the lines of `source` in order. IPA is segmented unless `verbatim` is set."""
    table = read_corrections_table(source)
    names = list(map(str, table.columns))
    rows = zip(*(format_column(table[name]) for name in table.columns), strict=True)
    lines: list[Correction] = []
    for line_number, row in zip(table.index, rows, strict=True):
        location = f"{get_table_name(table)}:{line_number}"
        cells = {
            name: cell if verbatim else _normalize_cell(name, cell, location)
            for name, cell in zip(names, row, strict=True)
            if cell
        }
        # With the column `origin`, any line without a donor is about a word.
        may_name_word = "origin" in table or not cells.keys().isdisjoint(_WORD_EDIT_COLUMNS)
        may_name_word &= cells.get("decision") != ADD and "kind" not in cells
        if "recipient" not in cells or not ("donor" in cells or may_name_word):
            raise DataError(f"{location}: a correction needs both the donor and the recipient")
        if cells.setdefault("donor", "") and cells.get("decision") == REMOVE:
            raise DataError(f"{location}:decision: '{REMOVE}' requires an empty donor")
        if "head" not in cells and not cells.keys().isdisjoint(ALIGNMENT_COLUMNS):
            raise DataError(f"{location}:head: head is required when an alignment column is set")
        lines.append(Correction(cells, location, len(lines)))
    return lines


def build_publishable_corrections(source: Path) -> pd.DataFrame:
    """Return the lines of `source`, with only the cells that affect the data or the data card.

    Notes and user-defined columns are omitted: they may be private, or quote restricted text.
    """
    lines = read_correction_lines(source, verbatim=True)
    corrections, records = merge_lines(lines), []
    for line in lines:
        published_columns = {*_EDIT_COLUMNS, "sample", "origin", "donor_lang"}
        if ADD in (line.decision, corrections[line.key].decision) or not line.names_pair:
            published_columns |= {"gloss", "of_gloss"}
        if "sample" in corrections[line.key].cells:  # the data card names the judges of a sample
            published_columns |= {"judge", "sample_list"}
        if published_columns & line.cells.keys():
            published_columns |= set(PairKey._fields)
            records.append(
                {name: cell for name, cell in line.cells.items() if name in published_columns}
            )
    used_columns = {*SIDES, "decision"}.union(*records)
    columns = [name for name in load_schema_fields("corrections") if name in used_columns]
    return pd.DataFrame(records, columns=columns, dtype=str).fillna("")


def _clear_missing_values(table: pd.DataFrame) -> pd.DataFrame:
    """Replace missing-value markers with "" in the optional columns of the schema."""
    fields, table_name = load_schema_fields("corrections"), get_table_name(table)
    columns = {
        name: to_text_series(table[name]) for name in fields if name in table and name not in SIDES
    }
    has_empty_cells = any((cells == "").any() for cells in columns.values())
    for name, cells in columns.items():
        for line_number, cell in cells[cells.isin(_SPREADSHEET_ERRORS)].items():
            raise DataError(f"{table_name}:{line_number}:{name}: '{cell}' is a spreadsheet error")
        is_missing = cells.isin(MISSING_VALUE_MARKERS)
        if not (has_empty_cells and fields[name].is_free_text):
            is_missing |= cells.isin(_WORDLIKE_MARKERS)
        columns[name] = cells.mask(is_missing, "")
    return table.assign(**columns)


def _normalize_cell(name: str, cell: str, location: str) -> str:
    try:
        if name == "donor_ipa":
            return " ".join(segment(cell))
        if name == "recipient_ipa":
            return " ".join(strip_stress_and_boundaries(segment(cell)))
        if name in ALIGNMENT_COLUMNS:
            segment_groups = (
                [token] if token == EMPTY else segment(token) for token in cell.split()
            )
            return " ".join(symbol for group in segment_groups for symbol in group)
    except UnreadableWordError as error:
        raise DataError(f"{location}:{name}: {error}") from error
    return cell
