"""Training and cross-validation of the MLP."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import (
    DEFAULT_SEED,
    FOLDS_OPTION,
    Corrections,
    DataFrame,
    Kinds,
    Lexicons,
    Option,
    Seed,
    ensure_list,
)
from curate.operations.results import ModelScores
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    from curate.training.mlp.pipeline import MlpTrainingResult


Preset = Annotated[
    str,
    Option(
        "The configuration: default, quick, or paper (the network of Blair and Ingram 1998).",
        choices="training.mlp.settings:PRESETS",
    ),
]
Without = Annotated[
    Sequence[str],
    Option(
        "Disable a component: stress, boundaries, letters, accents, sounds, window, history, "
        "tiers, ngram, beam, embeddings, joint, spelling, importance, relatives or ensemble.",
        typed_as=list[str],
        metavar="PART",
        choices="training.mlp.settings:ABLATIONS",
        noun="part",
    ),
]
SettingOverrides = Annotated[
    Mapping[str, object] | None,
    Option(
        "Override a setting of the preset, such as epochs=20.",
        flag="set",
        typed_as=dict,
        metavar="NAME=VALUE",
        choices="training.mlp.settings:MlpSettings.__struct_fields__",
        noun="setting",
    ),
]


@operation
def train_mlp(
    table: DataFrame,
    *,
    preset: Preset = "default",
    without: Without = (),
    settings: SettingOverrides = None,
    kinds: Kinds = (),
    seed: Seed = DEFAULT_SEED,
    lexicons: Lexicons = None,
    corrections: Corrections = None,
) -> "MlpTrainingResult":
    """Train a neural network (MLP) that predicts loanwords from donor words.

    Parameters
    ----------
    table : DataFrame
        A pair table. Its `train` rows are used, or all rows if it has no `split` column.

    Returns
    -------
    model : MlpModel
        The trained model. `model.save(path)` writes it.
    rows : Outcome
        The rows that were used for training, and those that were not.

    Raises
    ------
    DataError
        If no pair can be pronounced and aligned.
    UsageError
        If an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> model, rows = api.train_mlp(pairs, preset="paper", settings={"epochs": 5})
    >>> len(rows.kept)
    3
    >>> model.save("en-ja.model")
    """
    from curate.training.mlp import pipeline
    from curate.training.mlp.settings import build_settings

    resolved_settings = build_settings(preset, ensure_list(without), settings)
    return pipeline.train_mlp(
        table,
        resolved_settings,
        ensure_list(kinds),
        Resources(lexicons, corrections=corrections),
        seed,
    )


@operation
def cross_validate_mlp(
    table: DataFrame,
    folds: Annotated[int, FOLDS_OPTION],
    *,
    preset: Preset = "default",
    without: Without = (),
    settings: SettingOverrides = None,
    kinds: Kinds = (),
    seed: Seed = DEFAULT_SEED,
    lexicons: Lexicons = None,
    corrections: Corrections = None,
) -> ModelScores:
    """Score each fold of the training rows with an MLP that was trained on the other folds.

    Parameters
    ----------
    table : DataFrame
        A pair table.

    Returns
    -------
    ModelScores
        A dict of scores over all folds, with the mean learning curves in `history`.

    Raises
    ------
    DataError
        If fewer than two folds have pairs that can be aligned.
    UsageError
        If an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["bus", "cup", "map"], "recipient": ["バス", "カップ", "マップ"]}
    >>> pairs = api.gather(pd.DataFrame(words), "en-ja").kept
    >>> scores = api.cross_validate_mlp(pairs, folds=2, preset="paper")
    >>> scores.folds, scores.words
    (2, 3)
    """
    from curate.training.mlp import pipeline
    from curate.training.mlp.settings import build_settings

    resolved_settings = build_settings(preset, ensure_list(without), settings)
    resources = Resources(lexicons, corrections=corrections)
    return ModelScores(
        pipeline.cross_validate_mlp(
            table, folds, preset, resolved_settings, ensure_list(kinds), resources, seed
        )
    )
