"""Applying corrections to a finished origin table. Unlike `detect`, this re-estimates nothing."""

import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from curate.borrowing.detect.corrections import parse_origin_label
from curate.borrowing.detect.origin_table import apply_labels
from curate.borrowing.origin.labels import FROM_LABEL, LOAN, OriginLabel
from curate.core.atomic import compute_checksum
from curate.core.progress import log_warnings
from curate.datasets.gather.detected import LOAN_THRESHOLD
from curate.datasets.review.corrections import REJECT, REMOVE, Correction
from curate.datasets.review.reader import read_correction_lines
from curate.datasets.review.row_corrections import REJECTED
from curate.datasets.review.side_files import UpstreamSteps
from curate.errors import format_option
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.origins import ORIGIN_COLUMNS
from curate.formats.tables.outcome import Outcome, keep_all_rows, partition_rows
from curate.formats.tables.writer import format_column
from curate.pronunciation.resources import Resources
from curate.publishing.export.origins import clear_cells, convert_origin_table

# The origin table's column for each cell of a correction that is copied as it is.
_COPIED_COLUMNS = {"gloss": "gloss", "recipient_ipa": "ipa", "donor_ipa": "donor_ipa"}
_PAIR_ONLY_COLUMNS = ("kind", "head")


def correct_origins(table: pd.DataFrame, resources: Resources) -> Outcome:
    """Return the typed `table` with `resources.corrections` applied. The last decision wins.

    A loan whose donor is rejected becomes unjudged, because its other origins are unknown.
    """
    origins, source = convert_origin_table(table), resources.corrections
    if source is None or (
        isinstance(source, Path)
        and UpstreamSteps(table).is_latest_corrections_file(compute_checksum(source))
    ):
        return keep_all_rows(origins)
    names = list(dict.fromkeys([*origins, *ORIGIN_COLUMNS, *_COPIED_COLUMNS.values(), "reason"]))
    rows = apply_schema(origins.reindex(columns=names, fill_value=""), "origins")
    lines_by_position = _match_lines(read_correction_lines(source), rows)
    labels, reasons = [OriginLabel()] * len(rows), [""] * len(rows)
    for position, lines in lines_by_position.items():
        for line in lines:
            if line.decision == REMOVE:
                reasons[position] = REJECTED
            elif (label := _build_label(line, rows.iloc[position])) is not None:
                labels[position], reasons[position] = label, ""
    is_rejected = pd.Series([bool(label.rejected_donor) for label in labels], rows.index, bool)
    rows = clear_cells(apply_labels(rows, labels), is_rejected, ORIGIN_COLUMNS)
    rows["reason"] = rows["reason"].mask(np.array([bool(label.origin) for label in labels]), "")
    rows["reason"] = rows["reason"].mask(is_rejected, f"donor {REJECTED}")
    for position, lines in lines_by_position.items():
        for line in lines:
            for name in _COPIED_COLUMNS.keys() & line.cells.keys():
                rows.loc[rows.index[position], _COPIED_COLUMNS[name]] = line.cells[name]
    used_names = [name for name in names if name in origins or any(format_column(rows[name]))]
    rows = apply_schema(rows[used_names], "origins")
    rows.attrs = origins.attrs
    return partition_rows(rows, reasons)


def _match_lines(lines: list[Correction], rows: pd.DataFrame) -> dict[int, list[Correction]]:
    """Return the lines about each row, by position. An exact spelling excludes other matches."""
    words, glosses = rows["word"].tolist(), rows["gloss"].tolist()
    positions_by_key = defaultdict(list)
    for position, word in enumerate(words):
        positions_by_key[_normalise_word(word)].append(position)
    lines_by_position, warnings = defaultdict(list), []
    for line in lines:
        word, gloss = line.cells["recipient"], line.cells.get("of_gloss")
        positions = positions_by_key.get(_normalise_word(word), [])
        positions = [position for position in positions if words[position] == word] or positions
        positions = [position for position in positions if gloss in (None, glosses[position])]
        for position in positions:
            lines_by_position[position].append(line)
        if not positions:
            warnings.append(f"{line.location}: '{word}' matches no row")
        warnings += [
            f"{line.location}:{name}: not applied without {format_option('pair')}"
            for name in _PAIR_ONLY_COLUMNS
            if name in line.cells
        ]
    log_warnings(warnings, "… and %d more corrections were not applied")
    return lines_by_position


def _build_label(line: Correction, row: "pd.Series[str]") -> OriginLabel | None:
    """Return None if `line` decides nothing about `row`, and an empty label if it revokes."""
    etymon = line.cells["donor"]
    names_row_etymon = bool(etymon) and _normalise_word(etymon) == _normalise_word(row["donor"])
    language = line.cells.get("donor_lang") or (row["donor_lang"] if names_row_etymon else "")
    if line.cells.get("origin"):
        return parse_origin_label(line, language, row["language"])
    if line.decision == REJECT:
        is_stated = float(row["loan_probability"]) >= LOAN_THRESHOLD
        is_stated &= language == row["donor_lang"]
        return OriginLabel(rejected_donor=language if is_stated else "")
    if line.decision:
        etymon = line.cells.get("new_donor") or etymon
        return OriginLabel(language or LOAN, FROM_LABEL, etymon if language else "")
    return OriginLabel() if line.revokes_decision else None


def _normalise_word(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
