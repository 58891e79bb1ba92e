"""Run the prerequisite stages (`pronounce`, `align`) that a pair table lacks."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from curate.core.arrays import Bools
from curate.core.cache import compute_code_digest, get_cache_path
from curate.core.progress import log
from curate.formats.tables import pairs
from curate.formats.tables.alignments import ALIGNMENT_COLUMNS, validate_alignments
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, keep_all_rows
from curate.formats.tables.schema import get_stage_columns
from curate.formats.tables.writer import encode_tsv
from curate.pronunciation.pronounce_pairs import pronounce
from curate.pronunciation.resources import Resources

# A smaller table is checked about as quickly as it is hashed.
_MIN_CACHED_ROW_COUNT = 5_000


def ensure_pronounced(table: pd.DataFrame, resources: Resources) -> Outcome:
    """Add missing IPA. If `resources` has lexicons, recompute all IPA but the user-supplied."""
    table = apply_schema(table, "pairs")
    pronouncers = (
        resources.get_pronouncer_factory(pairs.get_language_pair(table))
        if len(table)
        else resources.get_pronouncer
    )
    return pronounce(table, pronouncers, recompute=bool(resources.lexicons))


def ensure_aligned(table: pd.DataFrame, resources: Resources) -> Outcome:
    """Add the three groups. Rows with a valid alignment are unchanged.

    If the table is split, the correspondences are learned from its training rows alone.
    """
    is_cacheable = not resources.lexicons and len(table) >= _MIN_CACHED_ROW_COUNT
    if is_cacheable and _get_marker_path(table := apply_schema(table, "pairs")).exists():
        return keep_all_rows(table)
    outcome = ensure_pronounced(table, resources).apply_stage(_align_remaining_rows)
    if is_cacheable and len(outcome.kept):
        with suppress(OSError):  # the cache is read-only or full
            marker = _get_marker_path(outcome.kept)
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
    return outcome


def _get_marker_path(table: pd.DataFrame) -> Path:
    """Return the cache file that exists if `table` is known to be pronounced and aligned."""
    digest = hashlib.sha256(encode_tsv(table)).hexdigest()
    return get_cache_path("aligned", digest, pairs.get_language_pair(table), compute_code_digest())


def align_subset(rows: pd.DataFrame, table: pd.DataFrame, resources: Resources) -> pd.DataFrame:
    """Return the alignable `rows`, aligned within `table`: a small subset would align worse."""
    if all(name in rows for name in get_stage_columns("align")):
        pronounced_rows = ensure_pronounced(rows, resources).kept
        if "head" in pronounced_rows and _is_well_aligned(pronounced_rows).all():
            return pronounced_rows
    aligned_table = ensure_aligned(table, resources).kept
    return aligned_table[aligned_table.index.isin(rows.index)]


def _align_remaining_rows(table: pd.DataFrame) -> Outcome:
    well_aligned = np.zeros(len(table), bool)
    if all(name in table for name in ALIGNMENT_COLUMNS):
        table = table.assign(
            **{name: "" for name in get_stage_columns("align") if name not in table}
        )
        well_aligned = _is_well_aligned(table)
        if well_aligned.all():
            return keep_all_rows(table)
        if invalid_count := int((~well_aligned & (table["head"] != "")).sum()):
            log.warning("Realigning %d rows whose groups do not match their IPA", invalid_count)
    from curate.datasets.align import align_pairs

    held_out = table["split"].isin(["dev", "test"]) if "split" in table else False
    return align_pairs.align(
        table, training_mask=~np.broadcast_to(held_out, len(table)), keep_mask=well_aligned
    )


def _is_well_aligned(table: pd.DataFrame) -> Bools:
    errors = validate_alignments(table.reset_index(drop=True))
    return ~pd.RangeIndex(len(table)).isin([error.row for error in errors])
