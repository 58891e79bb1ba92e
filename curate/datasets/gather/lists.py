"""Read users' pair lists: a table with a column per side, or `|||`-delimited fields."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from curate.core.progress import log
from curate.core.text_io import iter_numbered_lines
from curate.errors import DataError, UsageError, format_invalid_choice, format_option
from curate.formats.tables.conversion import get_table_name, validate_column
from curate.formats.tables.outcome import Outcome, get_unused_column_name
from curate.formats.tables.pairs import (
    build_pair_table,
    get_language_codes,
    reject_incomplete_pairs,
)
from curate.formats.tables.reader import to_single_line
from curate.formats.tables.rows import normalize_column_name
from curate.formats.tables.schema import load_schema_fields
from curate.formats.tables.variants import expand_variants
from curate.formats.tables.writer import format_column
from curate.phonology.languages import LanguagePair, normalise_code

FIELD_SEPARATOR = "|||"
# Columns that a user may supply for later stages. curate computes the other schema columns.
_USER_SUPPLIED_COLUMNS = {
    "gloss",
    "kind",
    "donor_ipa",
    "recipient_ipa",
    "split",
    "fold",
    "note",
    "other_donors",
    *("part_of_speech", "form_of", "donor_gloss", "donor_romanisation", "route"),
}


class _ListLine(NamedTuple):
    number: int
    cells: list[str]


def read_pipe_delimited_list(path: Path, pair: LanguagePair, encoding: str) -> pd.DataFrame:
    """Read `gloss ||| loanwords ||| donors` or `donor ||| loanword`, or the file name's order.

    In `train.en-sw-ar` the fields are English, Swahili and Arabic. Outside the two-field form, a
    field holds alternatives separated by spaces, and each combination becomes a row.
    """
    lines = [
        _ListLine(number, line.split(FIELD_SEPARATOR))
        for number, line in iter_numbered_lines(path, encoding)
    ]
    while len(lines[0].cells) == 1:
        log.info("%s:%d: skipped a preamble line", path, lines.pop(0).number)
    field_count = 2 if len(lines[0].cells) == 2 else 3
    gloss, donor, recipient = _get_field_order(path, pair, field_count)
    rows: list[tuple[str, str, str]] = []
    line_numbers: list[int] = []
    for number, cells in lines:
        if len(cells) < field_count or (field_count == 2 and len(cells) > 2):
            raise DataError(
                f"{path}:{number}: expected {field_count} fields between {FIELD_SEPARATOR}, found "
                f"{len(cells)}"
            )
        cells = [to_single_line(cell).strip() for cell in cells]  # noqa: PLW2901
        donors, loans = (
            cells[side].split() or [""] if field_count == 3 else [cells[side]]
            for side in (donor, recipient)
        )
        gloss_text = "" if gloss is None else cells[gloss]
        rows += [(word, loan, gloss_text) for loan in loans for word in donors]
        line_numbers += [number] * (len(rows) - len(line_numbers))
    table = pd.DataFrame(
        rows, index=line_numbers, columns=["donor", "recipient", "gloss"], dtype=str
    )
    table.attrs["path"] = str(path)
    return table


def _get_field_order(
    path: Path, pair: LanguagePair, field_count: int
) -> tuple[int | None, int, int]:
    """Return the field indices of the gloss, the donor and the loanword."""
    extension = path.name.removesuffix(".gz").rpartition(".")[2]
    codes = list(map(normalise_code, extension.split("-")))
    if len(codes) != field_count or not {pair.donor.code, pair.recipient.code} <= set(codes):
        return (None, 0, 1) if field_count == 2 else (0, 2, 1)
    donor, recipient = codes.index(pair.donor.code), codes.index(pair.recipient.code)
    remaining_indices = (index for index in range(field_count) if index not in (donor, recipient))
    return next(remaining_indices, None), donor, recipient


def convert_to_pairs(
    table: pd.DataFrame,
    pair: LanguagePair,
    donor_column: str = "donor",
    recipient_column: str = "recipient",
) -> Outcome:
    """Convert a user's list to a pair table. Only rows that lack a word are rejected.

    If `table` is already a pair table, such as an export, its words are unchanged.
    """
    pairs = to_pair_table(table, pair, donor_column, recipient_column)
    return reject_incomplete_pairs(pairs) if _has_languages(table) else expand_variant_pairs(pairs)


def _has_languages(table: pd.DataFrame) -> bool:
    return {"donor_lang", "recipient_lang"} <= set(table.columns)


def expand_variant_pairs(table: pd.DataFrame) -> Outcome:
    """Move annotations to `note`, give each variant a row, and reject rows that lack a word."""
    return reject_incomplete_pairs(expand_variants(table))


def to_pair_table(
    table: pd.DataFrame,
    pair: LanguagePair,
    donor_column: str = "donor",
    recipient_column: str = "recipient",
) -> pd.DataFrame:
    """Give `table` the columns of a pair table, without adding or removing rows."""
    if normalize_column_name(donor_column) == normalize_column_name(recipient_column):
        raise UsageError(
            f"{format_option('donor_column')} and {format_option('recipient_column')} must "
            f"differ; both are '{donor_column}'"
        )
    sides = {donor_column: "donor", recipient_column: "recipient"}
    for name in sides:
        if name not in table:
            raise DataError(
                f"{get_table_name(table)}: "
                f"{format_invalid_choice('column', name, map(str, table.columns))}"
            )
    table = table.rename(columns=_rename_conflicting_columns(table, pair, sides) | sides)
    for side in sides.values():
        table[side] = pd.array([word.strip() for word in format_column(table[side])], dtype=str)
    if "source" not in table:
        table["source"] = f"{Path(get_table_name(table)).name}:" + table.index.astype(str)
    table = build_pair_table(table, pair.donor.code, pair.recipient.code)
    table["kind"] = table["kind"].replace("", "loan")
    return table


def _rename_conflicting_columns(
    table: pd.DataFrame, pair: LanguagePair, sides: dict[str, str]
) -> dict[str, str]:
    """Return new names for user columns that have a schema column's name but not its meaning."""
    schema = load_schema_fields("pairs")
    is_pair_table = _has_languages(table) and all(name == side for name, side in sides.items())
    if is_pair_table and len(table):
        pair_code = "-".join(normalise_code(code) for code in get_language_codes(table))
        if all(len(code) <= 3 for code in pair_code.split("-")) and pair_code != str(pair):
            raise DataError(
                f"{get_table_name(table)}: its rows are {pair_code}, but {format_option('pair')} "
                f"is {pair}"
            )
    renamed = {}
    for name in table.columns:
        if name in schema and name not in sides:
            error = next(validate_column(table[name], schema[name]), None)
            if error or not (is_pair_table or name in _USER_SUPPLIED_COLUMNS):
                renamed[name] = get_unused_column_name(name, table)
                detail = f" (row {error.row}: {error.message})" if error else ""
                log.warning("The column '%s' is renamed to '%s'%s", name, renamed[name], detail)
    return renamed
