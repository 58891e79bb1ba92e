"""The model data that the report displays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from curate.core.progress import format_count
from curate.formats.tables.pairs import check_languages
from curate.pronunciation.resources import Resources
from curate.publishing.export import grammar
from curate.publishing.export.loans import select_loans
from curate.training.mlp.model import MlpModel
from curate.training.model import Model

_TABLEAU_COUNT = 6
# Number of words evaluated when there is no test split; enough to show the error categories.
_SAMPLE_SIZE = 2_000
# Preferred minimum score, and range of donor segment counts, for the loans shown in tableaux.
_MIN_CONFIDENT_SCORE = 0.9
_MIN_SEGMENT_COUNT, _MAX_SEGMENT_COUNT = 4, 7


class AccuracySummary(NamedTuple):
    """`accuracy` is a percentage; `scope` is a sentence that describes the evaluated words."""

    task: str
    accuracy: float
    scope: str


@dataclass
class ModelView:
    """Each kind of model sets only the fields that apply. `tableaux` is HTML, with its legend."""

    name: str
    kind: str
    scores: list[AccuracySummary] = field(default_factory=list)
    history: Mapping[str, Mapping[str, Sequence[float]]] = field(default_factory=dict)
    errors: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    weights: Sequence[tuple[str, float]] = ()
    definitions: Mapping[str, str] = field(default_factory=dict)
    tableaux: str = ""


def build_model_view(name: str, model: Model, table: pd.DataFrame) -> ModelView:
    """Evaluate `model` on the aligned `table`, and collect the data to display."""
    check_languages(table, model.pair)
    view = ModelView(name, model.kind)
    if len(table):
        _add_scores(view, model, table)
    if isinstance(model, MlpModel):
        view.history = {
            part: groups for part, groups in model.history.items() if any(groups.values())
        }
        return view
    ot_model = grammar.require_ot_model(model, table)
    weights = [(constraint, weight) for constraint, weight in ot_model.weights.items() if weight]
    view.weights = sorted(weights, key=lambda item: -abs(item[1]))
    view.definitions = grammar.get_constraint_definitions(ot_model)
    view.tableaux = grammar.render_html_tableaux(ot_model, _select_example_loans(table))
    return view


def _add_scores(view: ModelView, model: Model, table: pd.DataFrame) -> None:
    """Evaluate like `evaluate --kind loan`, which excludes the model's training words."""
    from curate.inference.evaluation.evaluate import evaluate

    rows = select_loans(table)
    subset_label = "the table" if len(rows) == len(table) else "the table's loans"
    if "split" in rows and (rows["split"] == "test").any():
        rows, subset_label = rows[rows["split"] == "test"], f"the test split of {subset_label}"
    elif len(words := rows["donor"].drop_duplicates()) > _SAMPLE_SIZE:
        rows = rows[rows["donor"].isin(words.sample(_SAMPLE_SIZE, random_state=0))]
        subset_label = f"a sample of {subset_label}"
    result = evaluate(model, rows, Resources(), split="all", errors=True)
    view.errors = result.get("errors", {})
    view.scores = [
        _summarize_accuracy(
            "loanword right, given its donor", result.get("loanwords", result), subset_label
        )
    ]
    if "loanwords" in result:
        view.scores.append(
            _summarize_accuracy("donor right, given its loanword", result, subset_label)
        )


def _summarize_accuracy(task: str, scores: Mapping[str, Any], subset_label: str) -> AccuracySummary:
    seen_count = scores["seen_in_training"]
    if not scores["words"]:
        words = format_count(seen_count, "word")
        scope = f"Not held out: the model was trained on all {words} of {subset_label}."
        return AccuracySummary(f"{task}, on training words", scores["training_accuracy"], scope)
    low, high = scores["accuracy_interval"]
    if seen_count is None:
        training_note = "The model has no record of its training, so they may not be held out."
    elif seen_count:
        training_note = f"They are held out; {seen_count:,} more were trained on, and do not count."
    else:
        training_note = "They are held out."
    words = format_count(scores["words"], "word")
    scope = f"95% interval: {low:.0f} to {high:.0f}. On {words} of {subset_label}. {training_note}"
    return AccuracySummary(task, scores["accuracy"], scope)


def _select_example_loans(table: pd.DataFrame) -> pd.DataFrame:
    """Select distinct loans, preferring confident, unaffixed and short ones. Model-independent."""
    rows = select_loans(table).reset_index(drop=True)
    if rows.empty:
        return rows
    scores = rows["score"].fillna(1.0) if "score" in rows else pd.Series(1.0, rows.index)
    if "review" in rows:
        scores = scores.mask(rows["review"] == "accepted", 1.0)
    lengths = rows["donor_ipa"].str.count(" ") + 1
    sort_keys = pd.DataFrame(
        {
            "confidence": -scores.clip(upper=_MIN_CONFIDENT_SCORE),
            "is_affixed": rows["prefix"] + rows["suffix"] != "",
            "is_length_out_of_range": ~lengths.between(_MIN_SEGMENT_COUNT, _MAX_SEGMENT_COUNT),
            "score": -scores,
        }
    )
    ranked_rows = rows.loc[sort_keys.sort_values(list(sort_keys.columns), kind="stable").index]
    return ranked_rows.drop_duplicates("recipient").drop_duplicates("donor").head(_TABLEAU_COUNT)
