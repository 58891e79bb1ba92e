"""The `split` stage."""

import hashlib

import numpy as np
import pandas as pd

from curate.core.arrays import Ints
from curate.datasets.split.families import compute_family_ids
from curate.errors import DataError, UsageError, format_option
from curate.formats.tables.conversion import apply_schema, get_table_name
from curate.formats.tables.outcome import Outcome, keep_all_rows
from curate.formats.tables.pairs import get_language_pair
from curate.formats.tables.variants import expand_variants


def split(table: pd.DataFrame, *, dev: float, test: float, seed: int) -> Outcome:
    """Add `split`, assigning whole word families at random up to the `dev` and `test` shares."""
    if min(dev, test) < 0 or dev + test >= 1:
        raise UsageError(
            f"{format_option('dev')} and {format_option('test')} must be non-negative and sum to "
            f"less than 1; got {dev} and {test}"
        )
    table = expand_variants(apply_schema(table, "pairs"))
    if table.empty:
        return keep_all_rows(apply_schema(table.assign(split=""), "pairs"))
    family_ids = compute_family_ids(table, get_language_pair(table))
    sizes, order = np.bincount(family_ids).tolist(), _shuffle_families(table, family_ids, seed)
    order.remove(int(np.argmax(sizes)))  # the largest family stays in train, so it is never empty
    split_by_family = np.full(len(sizes), "train", object)
    for name, share, candidates in (("test", test, order), ("dev", dev, order[::-1])):
        remaining_quota = _compute_row_quota(share, len(table))
        for family_id in candidates:
            if sizes[family_id] <= remaining_quota and split_by_family[family_id] == "train":
                split_by_family[family_id], remaining_quota = (
                    name,
                    remaining_quota - sizes[family_id],
                )
    return keep_all_rows(
        apply_schema(table.assign(split=pd.array(split_by_family[family_ids], dtype=str)), "pairs")
    )


def assign_folds(table: pd.DataFrame, fold_count: int, seed: int = 0) -> Ints:
    """Return each row's 0-based fold: from the `fold` column, or else by balancing families."""
    if "fold" in table and table["fold"].notna().any():
        if table["fold"].isna().any():
            raise DataError(
                f"{get_table_name(table)}:{table.index[table['fold'].isna()][0]}: no fold"
            )
        fold_labels, fold_indices = np.unique(table["fold"].to_numpy(int), return_inverse=True)
        if len(fold_labels) != fold_count:
            raise UsageError(
                f"{get_table_name(table)} has {len(fold_labels)} folds, but "
                f"{format_option('folds')} is {fold_count}"
            )
        return fold_indices
    family_ids = compute_family_ids(table, get_language_pair(table))
    sizes = np.bincount(family_ids)
    order = np.random.default_rng(seed).permutation(len(sizes))
    if len(sizes) < fold_count:
        raise DataError(
            f"{get_table_name(table)}: {len(sizes)} unrelated word families are too few for "
            f"{fold_count} folds"
        )
    fold_by_family, fold_sizes = np.zeros(len(sizes), int), np.zeros(fold_count, int)
    for family_id in sorted(order, key=lambda family_id: -sizes[family_id]):
        fold_by_family[family_id] = fold_sizes.argmin()
        fold_sizes[fold_by_family[family_id]] += sizes[family_id]
    return fold_by_family[family_ids]


def _shuffle_families(table: pd.DataFrame, family_ids: Ints, seed: int) -> list[int]:
    """Order families by a seeded hash of their first word, so table edits reassign few others."""
    first_word_by_family: dict[int, str] = {}
    for family_id, word in zip(family_ids.tolist(), table["recipient"].tolist(), strict=True):
        first_word_by_family[family_id] = min(word, first_word_by_family.get(family_id, word))
    digests = {
        family_id: hashlib.sha256(f"{seed} {word}".encode()).digest()
        for family_id, word in first_word_by_family.items()
    }
    return sorted(first_word_by_family, key=lambda family_id: (digests[family_id], family_id))


def _compute_row_quota(share: float, total: int) -> int:
    return max(1, round(share * total)) if share and total > 2 else 0
