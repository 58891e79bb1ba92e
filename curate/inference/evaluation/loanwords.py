"""Evaluating any model on the loanwords that it predicts for donor words."""

from typing import Any, NamedTuple

import pandas as pd

from curate.datasets.align import prerequisites as prepare
from curate.inference.evaluation.error_analysis import (
    CATEGORIES,
    categorise_errors,
    summarise_errors,
)
from curate.pronunciation.resources import Resources
from curate.training.evaluation import run_prediction_trials, summarise_trials
from curate.training.mlp.groups import GroupEvaluator, compute_group_error_rates
from curate.training.mlp.model import MlpModel
from curate.training.model import Model
from curate.training.pronunciations import get_table_readings
from curate.training.scoring import compute_paired_p_value


class LoanwordScores(NamedTuple):
    """A model's aggregate scores, with the top-1 credit and error categories of each word."""

    scores: dict[str, Any]
    credits: list[float]
    categories: list[set[str]]

    def get_error_indicators(self, category: str) -> list[float]:
        return [float(category in categories) for categories in self.categories]


class LoanwordEvaluator:
    """Scores models on `rows` of `table`. Segment-level metrics use only the alignable rows."""

    def __init__(self, table: pd.DataFrame, rows: pd.DataFrame, resources: Resources) -> None:
        self._resources = resources
        self._aligned = prepare.align_subset(rows, table, resources)
        recipient_ipa = self._aligned["recipient_ipa"].reindex(rows.index, fill_value="")
        self._rows = rows.assign(recipient_ipa=recipient_ipa)

    def score(self, model: Model, errors: bool) -> LoanwordScores:
        trials = run_prediction_trials(
            model, self._rows, get_table_readings(model, self._rows, self._resources)
        )
        result = {
            "model": model.kind,
            "pair": str(model.pair),
            **summarise_trials(trials, model.pair.recipient),
        }
        if isinstance(model, MlpModel):
            rates = compute_group_error_rates(
                GroupEvaluator(model, self._aligned).count_errors(model)
            )
            result |= {f"{group}_error": rate for group, rate in rates.items()}
        categories = []
        if errors:
            categories = categorise_errors(trials, self._aligned, model.pair.donor)
            result["errors"] = summarise_errors(trials, categories)
        return LoanwordScores(result, [trial.top1_credit for trial in trials], categories)


def compare_scores(first: LoanwordScores, second: LoanwordScores) -> dict[str, Any]:
    """Return the accuracy difference and paired p-values, overall and by error category."""
    return {
        "difference": round(first.scores["accuracy"] - second.scores["accuracy"], 2),
        "p_value": compute_paired_p_value(first.credits, second.credits),
        "category_p_values": {
            name: compute_paired_p_value(
                first.get_error_indicators(name), second.get_error_indicators(name)
            )
            for name in CATEGORIES
        },
    }
