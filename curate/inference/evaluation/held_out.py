"""Selecting evaluation rows. Words in a model's training data never count as held out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.core.progress import format_count, log
from curate.errors import DataError, format_option
from curate.formats.tables import pairs
from curate.formats.tables.conversion import get_table_name
from curate.training.model import Model

SCORED_SPLITS = (*pairs.SPLITS, "all")


class HeldOutPartition(NamedTuple):
    """Rows by training status. `seen_word_count` is None if a model has no training record."""

    unseen: pd.DataFrame
    seen: pd.DataFrame
    seen_word_count: int | None


def select_evaluation_rows(
    table: pd.DataFrame, split: str | None, kinds: Sequence[str]
) -> pd.DataFrame:
    """Return the rows of `split`, which may be `all`. It defaults to `test` in a split table."""
    split = split or ("test" if pairs.has_split(table) else "all")
    rows = pairs.select_rows(table, kinds=kinds, splits=[] if split == "all" else [split]).kept
    if rows.empty:
        raise DataError(
            f"{get_table_name(table)}: no pairs to score with {format_option('split')} {split}"
        )
    return rows


def partition_held_out(
    rows: pd.DataFrame, models: Sequence[Model], side: str, split: str | None
) -> HeldOutPartition:
    """Partition `rows` by whether any model was trained on the query word in column `side`.

    If `split` is `train`, seen rows are requested explicitly, so `unseen` contains all rows.
    """
    language = getattr(models[0].pair, side)
    is_seen = np.zeros(len(rows), bool)
    for model in models:
        if model.trained_on is not None:
            is_seen |= model.trained_on.contains(rows[side].tolist(), side, language)
    seen = rows[is_seen]
    seen_word_count = seen[side].map(language.to_key).nunique()
    if seen_word_count and split != "train":
        log.warning(
            "Excluded %s that a model was trained on", format_count(seen_word_count, "word")
        )
    has_records = all(model.trained_on is not None for model in models)
    if not has_records:
        log.warning(
            "A model from release 0.1.0 has no record of its training words, so the score may "
            "include some. Retrain the model to exclude them"
        )
    return HeldOutPartition(
        rows if split == "train" else rows[~is_seen], seen, seen_word_count if has_records else None
    )
