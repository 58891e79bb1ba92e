"""Scores against gold origins, with the columns word, origin, donor and earlier_origin."""

import pandas as pd

from scorers.classification import compute_percentage, score_binary
from scorers.normalisation import index_by_word, normalise_headword, normalise_language

LOAN_THRESHOLD = 0.5


def join_predictions(gold: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Return the row of the origin table `table` for each row of `gold`, with `gold`'s index.

    The added column `predicted_origin` is empty for a word without a row, a probability or a donor
    language.
    """
    rows = index_by_word(table, "word").reindex(gold["word"].map(normalise_headword))
    rows = rows.set_axis(gold.index).fillna({"donor_lang": "", "donor": "", "route": ""})
    probabilities = pd.to_numeric(rows["loan_probability"]).astype(float)
    is_loan = probabilities >= LOAN_THRESHOLD
    origins = rows["donor_lang"].map(normalise_language).where(is_loan, "native")
    return rows.assign(is_loan=is_loan, predicted_origin=origins.where(probabilities.notna(), ""))


def _get_earlier_origin(route: str) -> str:
    codes = route.split()
    return normalise_language(codes[-2]) if len(codes) > 1 else "native"


def score_origins(gold: pd.DataFrame, table: pd.DataFrame) -> dict[str, float]:
    rows = join_predictions(gold, table)
    is_correct = rows["predicted_origin"] == gold["origin"]
    has_donor_language = rows["is_loan"] & (rows["predicted_origin"] != "")
    is_etymon = rows["donor"].map(normalise_headword) == gold["donor"].map(normalise_headword)
    is_route = rows["route"].map(_get_earlier_origin) == gold["earlier_origin"]
    return {
        "Origin accuracy": compute_percentage(is_correct),
        "Donor precision": compute_percentage(is_correct[has_donor_language]),
        "Loan F1": score_binary(rows["is_loan"], gold["origin"] != "native")["F1"],
        "Etymon accuracy": compute_percentage((is_correct & is_etymon)[gold["donor"] != ""]),
        "Route accuracy": compute_percentage(is_route[is_correct & (gold["earlier_origin"] != "")]),
    }


def score_donor_language(gold: pd.DataFrame, pairs: pd.DataFrame, donor: str) -> dict[str, float]:
    """Score the `loan` rows of a pair table as predictions that a word's origin is `donor`."""
    origins = index_by_word(gold[::-1], "word")["origin"]
    loans = pairs.loc[pairs["kind"] == "loan", "recipient"].map(normalise_headword)
    return score_binary(origins.index.isin(loans), origins == normalise_language(donor))
