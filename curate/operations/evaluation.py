"""Scoring and comparing models."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import (
    DataFrame,
    Kinds,
    Lexicons,
    ModelOrFile,
    Option,
    Translations,
    ensure_list,
)
from curate.operations.queries import resolve_model
from curate.operations.results import JudgementScores, ModelComparison, ModelScores
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    import pandas as pd


Split = Annotated[
    str | None,
    Option(
        "The rows to score: train, dev, test or all.  [default: test, if there is a split]",
        choices="inference.evaluation.held_out:SCORED_SPLITS",
    ),
]


@operation
def evaluate(
    model: ModelOrFile,
    table: DataFrame,
    *,
    split: Split = None,
    kinds: Kinds = (),
    errors: Annotated[bool, Option("Categorise the incorrect predictions.")] = False,
    lexicons: Lexicons = None,
    translations: Translations = None,
    baselines: Annotated[bool, Option("Also score the baselines. OT models only.")] = False,
) -> ModelScores:
    """Score a model on a table's held-out rows, or compare several models.

    An MLP is scored on loanword prediction. An OT model is scored on donor retrieval, as in its
    paper, and with `errors` also on loanword prediction, under the key `loanwords`. Words that the
    model was trained on are excluded unless `split` is "train". To compare models, call `compare`.

    Parameters
    ----------
    model : Model or path
        A trained model, or its file.
    table : DataFrame
        A pair table.

    Returns
    -------
    ModelScores
        A dict whose keys are also attributes: `words`, `accuracy` (percent), `signature` and more.

    Raises
    ------
    DataError
        If no row is selected, or the table's languages differ from the model's.
    UsageError
        If an option is invalid, or `translations` or `baselines` is given for an MLP.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> model = api.train_mlp(pairs[:2], preset="paper").model
    >>> scores = api.evaluate(model, pairs)
    >>> scores.words, scores["seen_in_training"]
    (1, 2)
    """
    from curate.inference.evaluation import evaluate as evaluation

    resources = Resources(lexicons, translations=translations)
    scores = evaluation.evaluate(
        resolve_model(model),
        table,
        resources,
        split=split,
        kinds=ensure_list(kinds),
        errors=errors,
        baselines=baselines,
    )
    if "loanwords" in scores:
        scores["loanwords"] = ModelScores(scores["loanwords"])
    return ModelScores(scores)


@operation
def compare(
    models: Mapping[str, ModelOrFile],
    table: DataFrame,
    *,
    split: Split = None,
    kinds: Kinds = (),
    lexicons: Lexicons = None,
) -> ModelComparison:
    """Score models on the same held-out words, with paired tests overall and by error category.

    Parameters
    ----------
    models : dict of name to Model or path
        At least two models of one language pair.
    table : DataFrame
        A pair table.

    Returns
    -------
    ModelComparison
        A dict with the scores by name in `models`, and the paired tests in `comparisons`.

    Raises
    ------
    DataError
        If every selected word was in the training data of some model.
    UsageError
        If there are fewer than two models, or an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> models = {f"seed {n}": api.train_mlp(pairs[:2], preset="paper", seed=n)[0] for n in (0, 1)}
    >>> api.compare(models, pairs).models["seed 1"].words
    1
    """
    from curate.inference.evaluation import evaluate as evaluation

    loaded_models = {name: resolve_model(model) for name, model in models.items()}
    result = evaluation.compare(
        loaded_models, table, Resources(lexicons), split=split, kinds=ensure_list(kinds)
    )
    scores_by_name = {name: ModelScores(scores) for name, scores in result["models"].items()}
    return ModelComparison(result, models=scores_by_name)


@operation
def judge(
    model: ModelOrFile, judgements: "str | Path | pd.DataFrame", *, lexicons: Lexicons = None
) -> JudgementScores:
    """Measure the agreement between a model's costs and speakers' ratings.

    Parameters
    ----------
    model : Model or path
        A trained model, or its file.
    judgements : path or DataFrame
        The columns `word` (the donor), `form` (an adaptation) and `rating`.

    Returns
    -------
    JudgementScores
        A dict with `forms`, `unreachable`, `spearman`, `pairs` and `pair_agreement`.

    Raises
    ------
    DataError
        If a column is missing or a rating is not a number.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> model = api.train_mlp(pairs, preset="paper").model
    >>> ratings = pd.DataFrame({"word": "cup", "form": ["カップ", "クプ"], "rating": [5, 1]})
    >>> api.judge(model, ratings).pair_agreement
    100.0
    """
    from curate.inference.evaluation import evaluate as evaluation

    return JudgementScores(
        evaluation.evaluate_judgements(resolve_model(model), judgements, Resources(lexicons))
    )
