"""Agreement between a model's costs and speakers' ratings of (word, form)."""

import math
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from curate.errors import DataError
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.reader import read_table
from curate.formats.tables.schema import parse_number
from curate.training.scoring import compute_mean_percent

COLUMNS = ["word", "form", "rating"]


def read_judgements(source: Path | pd.DataFrame) -> pd.DataFrame:
    """Return one row for each (word, form), with its mean rating."""
    hint = "Expected columns: word (donor), form (loanword) and rating (higher is better)"
    table = read_table(source, COLUMNS, hint=hint) if isinstance(source, Path) else source
    if table.empty or not set(COLUMNS) <= set(table):
        raise DataError(f"{get_table_name(table)}: there are no ratings. {hint}")
    ratings = []
    for line, word, form, text in table[COLUMNS].astype(str).itertuples():
        rating = parse_number(str(text))
        if not (word and form and math.isfinite(rating)):
            raise DataError(
                f"{get_table_name(table)}:{line}: expected a word, a form and a number, "
                f"but found '{word}', '{form}' and '{text}'"
            )
        ratings.append(rating)
    parsed_table = table[COLUMNS].assign(rating=ratings)
    return parsed_table.groupby(["word", "form"], sort=False).mean().reset_index()


def compute_agreement(table: pd.DataFrame) -> dict[str, Any]:
    """Return agreement metrics for `table`'s `rating` and `cost`. Unreachable forms rank last.

    `spearman` is over all forms, so it also reflects the words' lengths. `pair_agreement` is the
    share of a word's differently rated forms that the model orders as the speakers do.
    """
    agreements = [
        0.5 if cost == other_cost else float((cost < other_cost) == (rating > other_rating))
        for _, forms in table.groupby("word")
        for (rating, cost), (other_rating, other_cost) in combinations(
            zip(forms["rating"], forms["cost"], strict=True), 2
        )
        if rating != other_rating
    ]
    rating_ranks, model_ranks = table["rating"].rank(), (-table["cost"]).rank()
    has_variance = rating_ranks.nunique() > 1 and model_ranks.nunique() > 1
    return {
        "forms": len(table),
        "unreachable": int((table["cost"] == math.inf).sum()),
        "spearman": round(float(rating_ranks.corr(model_ranks)), 3) if has_variance else None,
        "pairs": len(agreements),
        "pair_agreement": compute_mean_percent(agreements) if agreements else None,
    }
