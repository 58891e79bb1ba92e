"""The order in which to review the rows of an origin table."""

import numpy as np
import pandas as pd

from curate.datasets.gather.detected import LOAN_THRESHOLD
from curate.formats.tables.writer import format_column

_KNOWN_SOURCES = ("label", "dictionary")
# The priority of the n-th word of one confusion is its uncertainty times n ** -exponent.
_REPETITION_EXPONENT = 0.25
# A name's label says little about the common words.
_NAME_WEIGHT = 0.5


def compute_review_order(origins: pd.DataFrame) -> list[int]:
    """Return the row positions of `origins`, those whose labels are most informative first.

    The priority is the probability that the predicted origin is wrong, discounted for each earlier
    word with the same best origin and runner-up. Inflected forms and repeated words follow the
    other predictions. Rows with a known origin, or with no prediction, come last.
    """
    text_columns = ["word", "donor_lang", "other_origins", "origin_source", "form_of"]
    number_columns = ["loan_probability", "donor_lang_probability"]
    columns = origins.reindex(columns=[*text_columns, "part_of_speech", *number_columns])
    rows = pd.DataFrame({name: format_column(columns[name]) for name in columns}, dtype=str)
    loan_probability, language_probability = (
        pd.to_numeric(rows[name], errors="coerce") for name in number_columns
    )
    is_loan = loan_probability >= LOAN_THRESHOLD
    uncertainty = loan_probability.mask(is_loan, 1 - language_probability.fillna(loan_probability))
    uncertainty = uncertainty.mask(rows["part_of_speech"] == "name", uncertainty * _NAME_WEIGHT)
    is_settled = rows["origin_source"].isin(_KNOWN_SOURCES) | loan_probability.isna()
    is_redundant = rows["word"].duplicated() | (rows["form_of"] != "")
    tiers = np.where(is_settled, 2, is_redundant)
    confusions = (
        rows["donor_lang"].where(is_loan, "native")
        + " "
        + rows["other_origins"].str.replace(" .*", "", regex=True)
    )
    ranks = uncertainty.groupby([confusions, pd.Series(tiers)]).rank("first", ascending=False)
    priorities = (uncertainty * ranks**-_REPETITION_EXPONENT).fillna(-1)
    order: list[int] = np.lexsort((-priorities.to_numpy(), tiers)).tolist()
    return order
