"""Applying corrections to the rows of a pair table. All operations are idempotent."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import pandas as pd

from curate.core.progress import log
from curate.datasets.review.corrections import (
    ADD,
    ALIGNMENT_COLUMNS,
    PHONETIC_COLUMNS,
    REJECT,
    Correction,
    Corrections,
    match_corrections_to_rows,
)
from curate.formats.tables.alignments import validate_alignments
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.schema import get_stage_columns
from curate.phonology.segments import EMPTY, GROUPS, split_long_vowels, strip_stress_and_boundaries
from curate.pronunciation.transcriber import USER_SOURCE

ACCEPTED, CORRECTED = "accepted", "corrected"
REJECTED = "rejected in review"
REPEATED = "repeated in review"
# Columns derived from the donor, which are cleared when the donor changes.
_DONOR_DEPENDENT_COLUMNS = (
    *("donor_ipa", "donor_ipa_source", "donor_stem", "donor_gloss", "donor_romanisation"),
    *("pronounced_as", "score"),
)

Row = Mapping[str, str]
# Maps column name -> row position -> new value.
Edits = dict[str, dict[int, str]]


def apply_row_corrections(table: pd.DataFrame, corrections: Corrections) -> Outcome:
    """Apply decisions, and changes of kind, donor and pronunciation, to `table`.

    Cells that a change invalidates, such as the alignment, are cleared.
    """
    matches = match_corrections_to_rows(table, corrections)
    rows = table.iloc[list(matches)].astype(object).fillna("").astype(str).to_dict("records")
    reasons = [""] * len(table)
    edits: Edits = defaultdict(dict)
    for (position, correction), row in zip(matches.items(), rows, strict=True):
        if correction.decision == REJECT:
            note = correction.cells.get("note")
            reasons[position] = f"{REJECTED}: {note}" if note else REJECTED
            continue
        cells = {str(name): cell for name, cell in row.items()}
        for name, value in _compute_row_edits(cells, correction).items():
            edits[name][position] = value
    table = _apply_edits(table, edits)
    if "donor" in edits:
        _reject_duplicates(table, list(edits["donor"]), reasons)
    return partition_rows(table, reasons)


def set_alignments(table: pd.DataFrame, corrections: Corrections) -> pd.DataFrame:
    """Apply corrected alignments to a pronounced table; skip and log those that are invalid."""
    matches = {
        position: correction
        for position, correction in match_corrections_to_rows(table, corrections).items()
        if "head" in correction.cells
    }
    if not matches:
        return table
    edits: Edits = {name: {} for name in get_stage_columns("align")}
    for position, correction in matches.items():
        donor_segments = split_long_vowels(
            strip_stress_and_boundaries(table["donor_ipa"].iloc[position].split())
        )
        edits["donor_segments"][position] = " ".join(donor_segments)
        for name in ALIGNMENT_COLUMNS:
            default_cell = " ".join([EMPTY] * len(donor_segments)) if name in GROUPS else ""
            edits[name][position] = correction.cells.get(name, default_cell)
    edited_rows = _apply_edits(table, edits).reset_index(drop=True).iloc[list(matches)]
    for error in validate_alignments(edited_rows):
        position = int(str(error.row))
        log.warning(
            "%s: this alignment is not applied: %s", matches[position].location, error.message
        )
        for column in edits.values():
            column.pop(position, None)
    return _apply_edits(table, edits)


def _compute_row_edits(row: Row, correction: Correction) -> dict[str, str]:
    cells, edits = correction.cells, {}
    changed_columns = {
        name
        for name in ("kind", *PHONETIC_COLUMNS)
        if name in cells and row.get(name) != cells[name]
    }
    if "kind" in changed_columns:
        edits["kind"] = cells["kind"]
        edits["original_kind"] = row.get("original_kind") or row.get("kind", "")
    if cells.get("new_donor", row["donor"]) != row["donor"]:
        edits |= _compute_donor_edits(row, cells["new_donor"])
    if correction.decision == ADD and "gloss" in cells:
        edits["gloss"] = cells["gloss"]
    for name in ("donor_ipa", "recipient_ipa"):
        if name in cells:
            edits |= {name: cells[name], f"{name}_source": USER_SOURCE}
    if "head" in row and ("donor" in edits or changed_columns & {"donor_ipa", "recipient_ipa"}):
        edits |= dict.fromkeys(get_stage_columns("align"), "")
    if correction.decision:
        edits["review"] = ACCEPTED
    elif changed_columns or "donor" in edits:
        edits["review"] = CORRECTED
    elif correction.revokes_decision and row.get("review") == ACCEPTED:
        edits["review"] = CORRECTED if cells.keys() & {"kind", *PHONETIC_COLUMNS} else ""
    for name in ("donor", "kind"):
        if name in edits and edits[name] == edits[f"original_{name}"]:  # reverted to the original
            edits[f"original_{name}"] = ""
            edits["review"] = ACCEPTED if correction.decision else ""
    return edits


def _compute_donor_edits(row: Row, donor: str) -> dict[str, str]:
    edits = {name: "" for name in _DONOR_DEPENDENT_COLUMNS if name in row}
    edits |= {"donor": donor, "original_donor": row.get("original_donor") or row["donor"]}
    if "other_donors" in row:
        alternative_donors = [row["donor"], *parse_other_donors(row["other_donors"])]
        edits["other_donors"] = "; ".join(
            alternative for alternative in alternative_donors if alternative != donor
        )
    return edits


def parse_other_donors(cell: str) -> list[str]:
    return [donor.strip() for donor in cell.split(";") if donor.strip()]


def _reject_duplicates(
    table: pd.DataFrame, edited_positions: list[int], reasons: list[str]
) -> None:
    """Set `reasons` for rows that duplicate another row after their donor was changed."""
    pairs = list(table.filter([*SIDES, "kind"]).itertuples(index=False))
    counts = Counter(pair for pair, reason in zip(pairs, reasons, strict=True) if not reason)
    for position in reversed(edited_positions):
        if counts[pairs[position]] > 1:
            counts[pairs[position]] -= 1
            reasons[position] = f"{REPEATED}: with its new donor, it is the same as another row"


def _apply_edits(table: pd.DataFrame, edits: Edits) -> pd.DataFrame:
    columns = {}
    for name, changes in edits.items():
        cells = table[name].astype(object).tolist() if name in table else [""] * len(table)
        for position, value in changes.items():
            cells[position] = value
        columns[name] = pd.array(cells, dtype=str)
    return apply_schema(table.assign(**columns), "pairs") if columns else table
