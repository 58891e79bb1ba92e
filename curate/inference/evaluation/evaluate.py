"""Evaluating models on a pair table or on speakers' ratings, and comparing models."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from curate.core.progress import log, track_task
from curate.errors import DataError, UsageError, format_option
from curate.formats.tables import pairs
from curate.formats.tables.conversion import apply_schema, get_table_name
from curate.formats.tables.variants import expand_variants
from curate.inference.evaluation.donors import evaluate_donors
from curate.inference.evaluation.held_out import (
    HeldOutPartition,
    partition_held_out,
    select_evaluation_rows,
)
from curate.inference.evaluation.judgements import compute_agreement, read_judgements
from curate.inference.evaluation.loanwords import LoanwordEvaluator, compare_scores
from curate.phonology.segments import strip_stress_and_boundaries
from curate.pronunciation.resources import Resources
from curate.training.model import Model
from curate.training.ot.model import OTModel
from curate.training.pronunciations import get_donor_readings
from curate.training.record import build_training_record
from curate.training.scoring import format_signature

Scores = dict[str, Any]


@track_task("Evaluating")
def evaluate(
    model: Model,
    table: pd.DataFrame,
    resources: Resources,
    *,
    split: str | None,
    kinds: Sequence[str] = (),
    errors: bool,
    baselines: bool = False,
) -> Scores:
    """Return scores on the held-out rows; with `errors`, also the wrong loanwords by category.

    An MLP is scored on its loanwords. An OT model is scored on its donors, as in its paper, and
    with `errors` also on its loanwords, under `loanwords`.
    """
    table = _prepare_table(table, [model])
    rows = select_evaluation_rows(table, split, kinds)

    def score_held_out(side: str, score: Callable[[pd.DataFrame], Scores]) -> Scores:
        partition = partition_held_out(rows, [model], side, split)
        if partition.unseen.empty:
            training_accuracy = score(partition.seen)["accuracy"]
            scores: Scores = {"words": 0, "accuracy": 0.0, "training_accuracy": training_accuracy}
        else:
            scores = score(partition.unseen)
        return _add_signature(scores, model, partition, split, kinds)

    def score_loanwords(subset: pd.DataFrame) -> Scores:
        return LoanwordEvaluator(table, subset, resources).score(model, errors).scores

    if not isinstance(model, OTModel):
        if resources.translations or baselines:
            raise UsageError(
                f"{format_option('translations')} and {format_option('baselines')} require an OT "
                f"model; got '{model.kind}'"
            )
        return score_held_out("donor", score_loanwords)
    result = score_held_out(
        "recipient", lambda subset: evaluate_donors(model, subset, resources, baselines)
    )
    if errors:
        result["loanwords"] = score_held_out("donor", score_loanwords)
        result["errors"] = result["loanwords"].pop("errors", {})
    return result


@track_task("Evaluating")
def compare(
    models: Mapping[str, Model],
    table: pd.DataFrame,
    resources: Resources,
    *,
    split: str | None,
    kinds: Sequence[str],
) -> Scores:
    """Score `models` on the donor words that none was trained on, with paired bootstrap tests."""
    if len(models) < 2:
        raise UsageError(f"a comparison needs at least two different models; got {len(models)}")
    table = _prepare_table(table, list(models.values()))
    partition = partition_held_out(
        select_evaluation_rows(table, split, kinds), list(models.values()), "donor", split
    )
    if partition.unseen.empty:
        raise DataError(
            f"{get_table_name(table)}: a model was trained on every word to be scored. Split the "
            f"table before training, or pass {format_option('split')} train"
        )
    test = LoanwordEvaluator(table, partition.unseen, resources)
    results = {name: test.score(model, errors=True) for name, model in models.items()}
    return {
        "models": {
            name: _add_signature(results[name].scores, model, partition, split, kinds)
            for name, model in models.items()
        },
        "comparisons": [
            {"first": first, "second": second, **compare_scores(results[first], results[second])}
            for first, second in combinations(results, 2)
        ],
    }


def evaluate_judgements(
    model: Model, judgements: str | Path | pd.DataFrame, resources: Resources
) -> dict[str, Any]:
    """Return the agreement of `model`'s costs with the columns `word`, `form` and `rating`."""
    ratings = read_judgements(Path(judgements) if isinstance(judgements, str) else judgements)
    words = ratings["word"].tolist()
    readings = get_donor_readings(model, words, resources)
    forms = resources.get_pronouncer_factory(model.pair)(model.pair.recipient)(
        ratings["form"].tolist()
    )
    errors = [word.error or form.error for word, form in zip(readings, forms, strict=True)]
    for error in dict.fromkeys(filter(None, errors)):
        log.warning("Counted as unreachable: %s", error)
    valid_indices = [index for index, error in enumerate(errors) if not error]
    loans = [strip_stress_and_boundaries(forms[index].ipa.split()) for index in valid_indices]
    costs = (
        model.compute_costs(
            [words[index] for index in valid_indices],
            [readings[index] for index in valid_indices],
            loans,
        )
        if valid_indices
        else []
    )
    cost_by_index = dict(zip(valid_indices, costs, strict=True))
    return compute_agreement(
        ratings.assign(cost=[cost_by_index.get(index, inf) for index in range(len(ratings))])
    )


def _prepare_table(table: pd.DataFrame, models: Sequence[Model]) -> pd.DataFrame:
    table = expand_variants(apply_schema(table, "pairs"))
    for model in models:
        pairs.check_languages(table, model.pair)
    return table.reset_index(drop=True)


def _add_signature(
    scores: Scores,
    model: Model,
    partition: HeldOutPartition,
    split: str | None,
    kinds: Sequence[str],
) -> Scores:
    """Return `scores` with `seen_in_training` and a signature of the model, data and seed."""
    model_fields = {
        "model": f"{model.kind}-{model.to_archive().digest}",
        "pair": model.pair,
        "trained-on": model.trained_on.digest if model.trained_on else "unknown",
        "seed": "unknown" if model.seed is None else model.seed,
        "tested-on": build_training_record(partition.unseen, model.pair).digest,
        "split": split or "default",
        "kinds": "+".join(kinds) or "all",
    }
    # Keep the signature fields of the donor search, such as its lexicon.
    search_fields = dict(
        part.split(":", 1) for part in scores.get("signature", "").split("|") if part
    )
    search_fields.pop("curate", None)
    return scores | {
        "seen_in_training": partition.seen_word_count,
        "signature": format_signature(search_fields | model_fields),
    }
