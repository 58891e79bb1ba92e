"""The `align` stage."""

import hashlib
from functools import cache, cached_property

import msgspec
import numpy as np
import pandas as pd

from curate.core import progress
from curate.core.arrays import Bools, Ints
from curate.core.cache import compute_code_digest, get_cache_path, memoize_on_disk
from curate.core.threads import map_in_threads
from curate.datasets.align.groups import AlignmentRanges, find_groups
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, keep_all_rows, partition_rows
from curate.formats.tables.pairs import SIDES, get_language_pair
from curate.formats.tables.schema import get_stage_columns
from curate.pronunciation.affixes import build_phonetic_affixes


def align(table: pd.DataFrame, *, training_mask: Bools, keep_mask: Bools) -> Outcome:
    """Add the three groups, `prefix` and `suffix` to a pronounced table.

    The aligner is trained on the rows in `training_mask` only, and their alignments do not depend
    on the other rows. Rows in `keep_mask` keep their existing alignment.
    """
    columns = get_stage_columns("align")
    if table.empty:
        return keep_all_rows(apply_schema(table.assign(**dict.fromkeys(columns, "")), "pairs"))
    cells = _load_alignment_cells(table, training_mask)
    if keep_mask.any():
        cells[keep_mask] = table.loc[keep_mask, columns].to_numpy()
    aligned = table.assign(
        **{name: pd.array(column, dtype=str) for name, column in zip(columns, cells.T, strict=True)}
    )
    reasons = np.where(aligned["head"] == "", "does not fit the three groups", "").tolist()
    kept, rejected = partition_rows(apply_schema(aligned, "pairs"), reasons)
    return Outcome(kept, rejected.drop(columns=columns))


class HeldOutAligner:
    """Realigns an aligned table so that held-out rows do not influence training rows.

    An alignment that differs from the aligner's output is treated as user-set and is kept.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table
        self._stored = table[get_stage_columns("align")].to_numpy(object)

    def realign(self, training_mask: Bools) -> pd.DataFrame:
        """Return the whole table, aligned by a model trained on the rows in `training_mask`."""
        cells = _load_alignment_cells(self._table, training_mask)
        if (cells == self._stored).all():
            return self._table
        realign_mask = self._is_automatic & (cells != "").any(axis=1)
        columns = np.where(realign_mask[:, None], cells, self._stored).T
        columns_by_name = zip(get_stage_columns("align"), columns, strict=True)
        return self._table.assign(
            **{name: pd.array(column, dtype=str) for name, column in columns_by_name}
        )

    @cached_property
    def _is_automatic(self) -> Bools:
        automatic = _load_alignment_cells(self._table, np.ones(len(self._table), bool))
        is_same: Bools = (automatic == self._stored).all(axis=1)
        return is_same


def _load_alignment_cells(table: pd.DataFrame, training_mask: Bools) -> np.ndarray:
    """Like `_compute_alignment_cells`, with a disk cache: several steps align the same pairs."""
    pair, ipa = get_language_pair(table), [table[f"{side}_ipa"].tolist() for side in SIDES]
    key = hashlib.sha256(msgspec.json.encode([pair, ipa, training_mask.tobytes()])).hexdigest()

    @cache
    def format_cells(_key: str) -> str:
        return "\t".join(_compute_alignment_cells(table, training_mask).ravel().tolist())

    path = get_cache_path("alignments.sqlite", compute_code_digest())
    text = memoize_on_disk(path, [key], format_cells, "Aligning")[key]
    return np.array(text.split("\t"), object).reshape(len(table), -1)


def _compute_alignment_cells(table: pd.DataFrame, training_mask: Bools) -> np.ndarray:
    """Return an array (rows, align columns), with empty strings for unalignable rows."""
    pair, columns = get_language_pair(table), get_stage_columns("align")
    affixes = build_phonetic_affixes(pair.recipient)
    donors, loans = (table[name].to_numpy(object) for name in ("donor_ipa", "recipient_ipa"))
    if not training_mask.any():  # no training rows, so nothing can leak
        training_mask = ~training_mask
    training, held_out = np.flatnonzero(training_mask), np.flatnonzero(~training_mask)
    cells = np.empty((len(table), len(columns)), object)

    def align_rows(rows: Ints) -> None:
        output_rows = rows[len(training) :] if len(rows) > len(training) else rows
        ranges = AlignmentRanges(len(training), output_start=len(rows) - len(output_rows))
        groups = find_groups(donors[rows].tolist(), loans[rows].tolist(), ranges, pair, affixes)
        for index, name in enumerate(columns):
            cells[output_rows, index] = groups[name]

    # Training rows are aligned separately: even other rows' segments would shift the prior.
    row_sets = [training, np.append(training, held_out)] if len(held_out) else [training]
    with progress.start_task("Aligning", len(row_sets)) as advance:
        for _ in map_in_threads(align_rows, row_sets):
            advance(1)
    cells[cells[:, columns.index("head")] == ""] = ""
    return cells
