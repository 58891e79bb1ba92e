"""Rows that corrections add to a table: restored rejected rows, and new pairs."""

import pandas as pd

from curate.core.progress import format_count, log
from curate.datasets.review.corrections import (
    ACCEPT,
    ADD,
    Corrections,
    PairKey,
    collect_keys,
    get_row_keys,
)
from curate.datasets.review.row_corrections import REJECTED
from curate.datasets.review.side_files import UpstreamSteps
from curate.datasets.split.families import compute_family_ids
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, concatenate_tables
from curate.formats.tables.pairs import get_language_pair, has_split
from curate.formats.tables.schema import load_schema_fields

ADDED_IN_REVIEW = "added in review"
# Rows that the user filtered out by kind, split or language are never restored.
_USER_FILTER_PATTERN = "not asked for|another language"


def apply_additions(outcome: Outcome, corrections: Corrections, upstream: UpstreamSteps) -> Outcome:
    """Restore accepted pairs that this or an upstream step rejected, and append added pairs."""
    kept, rejected = outcome
    pending_keys = {
        key for key, correction in corrections.items() if correction.decision in (ACCEPT, ADD)
    }
    pending_keys |= _find_revoked_rejections(corrections, upstream)
    pending_keys -= collect_keys(kept)
    if not pending_keys:
        return outcome
    is_restored = _select_rows_to_restore(rejected, pending_keys)
    additions = [convert_rejected_to_pairs(rejected[is_restored], kept)]
    for table in upstream.rejected if pending_keys else ():
        additions.append(
            convert_rejected_to_pairs(table[_select_rows_to_restore(table, pending_keys)], kept)
        )
    added_keys = [
        key
        for key, correction in corrections.items()
        if key in pending_keys and correction.decision == ADD
    ]
    # A key with a kind inherits `add` from the key without one; they are one row.
    added_keys = [
        key for key in added_keys if not key.of_kind or key.without_kind not in added_keys
    ]
    if added_keys and len(
        template := concatenate_tables([kept, convert_rejected_to_pairs(rejected.head(1), kept)])
    ):
        additions.append(_build_added_rows(added_keys, corrections, template))
    if not (added_count := sum(map(len, additions))):
        return outcome
    log.info("Added %s from the corrections", format_count(added_count, "pair"))
    return Outcome(append_rows(kept, concatenate_tables(additions)), rejected[~is_restored])


def _find_revoked_rejections(corrections: Corrections, upstream: UpstreamSteps) -> set[PairKey]:
    undecided = {key for key, correction in corrections.items() if correction.revokes_decision}
    if not undecided:
        return undecided
    review_rejections = (
        rows[rows["reason"].str.startswith(REJECTED)] for rows in upstream.rejected
    )
    return undecided & collect_keys(*review_rejections)


def convert_rejected_to_pairs(rejected: pd.DataFrame, template: pd.DataFrame) -> pd.DataFrame:
    """Return `rejected` without its rejection columns, and with the columns of `template`."""
    user_column_names = {
        f"user_{name}": name for name in load_schema_fields("rejected") if name in template
    }
    rows = rejected.drop(columns=list(load_schema_fields("rejected"))).rename(
        columns=user_column_names
    )
    original_columns = [
        name for name in rows if str(name).startswith("original_") and name not in template
    ]
    return apply_schema(
        rows.reindex(columns=[*template.columns, *original_columns], fill_value=""), "pairs"
    )


def append_rows(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Append `rows` to `table`, preserving the index (line numbers) and `attrs` of `table`."""
    start = int(table.index.max()) + 1 if len(table) and table.index.dtype.kind == "i" else 0
    combined = apply_schema(
        concatenate_tables([table, rows.set_axis(pd.RangeIndex(start, start + len(rows)))]), "pairs"
    )
    combined.attrs = table.attrs
    return combined


def assign_new_row_splits(table: pd.DataFrame, is_new: "pd.Series[bool]") -> pd.DataFrame:
    """Assign each new row the split of its word family, else its own split, else train.

    Other rows keep their split, so scores on the test split remain comparable.
    """
    if not (has_split(table) and is_new.any()):
        return table
    family_ids = pd.Series(compute_family_ids(table, get_language_pair(table)), table.index)
    has_fixed_split = ~is_new & (table["split"] != "")
    # "train" sorts after "dev" and "test", so `max` selects it for a family in several splits.
    split_by_family = table["split"][has_fixed_split].groupby(family_ids[has_fixed_split]).max()
    default_split = table["split"].replace("", "train")
    split = table["split"].mask(is_new, family_ids.map(split_by_family).fillna(default_split))
    return table.assign(split=split.astype(str))


def _select_rows_to_restore(
    rejected: pd.DataFrame, pending_keys: set[PairKey]
) -> "pd.Series[bool]":
    """Mask the first row of each pending key, if restorable. Removes keys from `pending_keys`."""
    is_selected = [False] * len(rejected)
    for position, key in enumerate(get_row_keys(rejected)):
        if key in pending_keys or key.without_kind in pending_keys:
            pending_keys -= {key, key.without_kind}
            is_selected[position] = True
    reasons = rejected["reason"]
    # The reason of a row rejected in review ends in the user's note, which may be any text.
    is_filtered = reasons.str.contains(_USER_FILTER_PATTERN) & ~reasons.str.startswith(REJECTED)
    return pd.Series(is_selected, rejected.index, bool) & ~is_filtered


def _build_added_rows(
    keys: list[PairKey], corrections: Corrections, template: pd.DataFrame
) -> pd.DataFrame:
    languages = template.filter(["donor_lang", "recipient_lang"]).iloc[0].to_dict()
    rows = [
        {
            "donor": key.donor,
            "recipient": key.recipient,
            **languages,
            "gloss": corrections[key].cells.get("gloss", ""),
            "kind": key.of_kind or corrections[key].cells.get("kind", "loan"),
            "source": ADDED_IN_REVIEW,
        }
        for key in keys
    ]
    return apply_schema(pd.DataFrame(rows, dtype=str), "pairs")
