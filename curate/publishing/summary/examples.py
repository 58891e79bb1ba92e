"""Typical loans of each donor, for a preview."""

import pandas as pd

from curate.datasets.gather.detected import DONOR_THRESHOLD
from curate.formats.tables.schema import parse_number
from curate.publishing.summary.origins import get_cells, get_origins

_CONFIDENT_PROBABILITY = 0.8


def select_example_loans(table: pd.DataFrame, donor: str, limit: int) -> pd.DataFrame:
    """Return `word`, `donor` and `gloss` of up to `limit` loans from the language `donor`.

    Names and loans with an uncertain etymon are omitted. Loans with a confident etymon come first,
    ordered by their `count` in the text.
    """
    names = ("word", "donor", "gloss", "part_of_speech", "form_of", "count", "donor_probability")
    rows = pd.DataFrame({name: get_cells(table, name) for name in names}, dtype=str)
    rows = rows.loc[[origin == donor for origin in get_origins(table)]]
    probabilities = rows["donor_probability"].map(parse_number).astype(float)
    rows = rows.assign(
        is_confident=probabilities >= _CONFIDENT_PROBABILITY,
        count=rows["count"].map(parse_number),
        probability=probabilities,
    )
    is_common_lemma = (rows["part_of_speech"] != "name") & (rows["form_of"] == "")
    rows = rows[is_common_lemma & (probabilities >= DONOR_THRESHOLD)]
    rows = rows.sort_values(["is_confident", "count", "probability"], ascending=False)
    return rows.drop_duplicates("word").head(limit)[["word", "donor", "gloss"]]
