"""Selecting and deduplicating the loans of a pair table."""

import pandas as pd

from curate.core.arrays import Bools
from curate.phonology.segments import GROUPS

_SORT_COLUMNS = [
    *("recipient", "donor", "donor_ipa", "recipient_ipa", "donor_stem", "recipient_stem"),
    *GROUPS,
]
_MIN_CONFIDENT_SCORE = 0.9


def select_loans(table: pd.DataFrame) -> pd.DataFrame:
    """Return rows of kind `loan` or no kind: names adapt differently, inherited words not at all.

    A table with no `loan` row, such as a list of names, is returned whole.
    """
    if "kind" not in table or not (table["kind"] == "loan").any():
        return table
    return table[table["kind"].isin(["loan", ""])]


def deduplicate_loans(table: pd.DataFrame) -> pd.DataFrame:
    """Return the highest-scoring row of each loan, in table order.

    Rows are duplicates if they share both stems, or the recipient and the donor's pronunciation.
    Mined rows with the same recipient are duplicates whatever the donor: only one is the etymon.
    Rows of an origin table with the same etymon are duplicates too; see `_find_derivatives`.
    Tied scores are ordered by the cells, so the selection does not depend on the order of `table`.
    """
    rows = table.reindex(columns=_SORT_COLUMNS, fill_value="").reset_index(drop=True)
    # A pair without a score comes from a trusted list, so it ranks as 1.0.
    ranks = -table["score"].fillna(1.0).to_numpy() if "score" in table else 0
    rows = rows.assign(rank=ranks).sort_values(["rank", *_SORT_COLUMNS])
    is_mined = rows["recipient_stem"] != ""
    donors = rows["donor_ipa"].mask(rows["donor_ipa"] == "", rows["donor"]).mask(is_mined, "")
    is_duplicate = rows.assign(donor=donors).duplicated(["donor", "recipient"])
    is_duplicate |= is_mined & rows.duplicated(["donor_stem", "recipient_stem"])
    table = table[~is_duplicate.sort_index().to_numpy()]
    return table[~_find_derivatives(table)] if "origin_source" in table else table


def _find_derivatives(table: pd.DataFrame) -> Bools:
    """Mask all but one row of each etymon: the shortest headword among the most probable."""
    columns = ["donor", "donor_ipa", "form_of", "recipient", "origin_source"]
    rows = table.reindex(columns=columns, fill_value="").reset_index(drop=True)
    rows = rows.assign(
        is_form=rows["form_of"] != "",
        is_doubtful=table["score"].to_numpy() < _MIN_CONFIDENT_SCORE if "score" in table else False,
        length=rows["recipient"].map(len),
    ).sort_values(["is_form", "is_doubtful", "length", *columns])
    is_derivative = rows.duplicated("donor") & (rows["origin_source"] != "")
    return is_derivative.sort_index().to_numpy(bool)
