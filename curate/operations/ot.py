"""Training of Optimality Theory grammars, on pairs or on user-supplied tableaux."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.operations.decorator import operation
from curate.operations.options import (
    DEFAULT_ENCODING,
    DEFAULT_SEED,
    FOLDS_OPTION,
    Corrections,
    DataFrame,
    Encoding,
    Files,
    Kinds,
    Lexicons,
    Option,
    Seed,
    Translations,
    ensure_list,
    ensure_paths,
)
from curate.operations.results import ConstraintRanking, ModelScores, TableauxFit
from curate.pronunciation.resources import Resources

if TYPE_CHECKING:
    from curate.formats.tables.outcome import Outcome
    from curate.training.ot.model import OTModel
    from curate.training.ot.tableaux.fit import Tableaux


Preset = Annotated[
    str,
    Option(
        "The constraint set: default, small (a few dozen constraints), own (only --constraints) "
        "or paper (Tsvetkov, Ammar and Dyer 2015).",
        choices="training.ot.settings:PRESETS",
    ),
]
Uniform = Annotated[bool, Option("With --preset paper, give all constraints equal weights.")]
Constraints = Annotated[
    Files, Option("A TOML file of user-defined constraints.", typed_as=list[Path])
]
Numbers = float | Sequence[float] | None


@operation
def train_ot(
    table: DataFrame,
    *,
    preset: Preset = "default",
    uniform: Uniform = False,
    kinds: Kinds = (),
    lexicons: Lexicons = None,
    translations: Translations = None,
    constraints: Constraints = (),
    corrections: Corrections = None,
    seed: Seed = DEFAULT_SEED,
) -> "tuple[OTModel, Outcome]":
    r"""Train an Optimality Theory grammar, which retrieves donors and predicts loanwords.

    Parameters
    ----------
    table : DataFrame
        A pair table. Its `train` rows are used, or all rows if it has no `split` column.

    Returns
    -------
    model : OTModel
        The trained model, with its constraint `weights`. `model.save(path)` writes it.
    rows : Outcome
        The rows that were used for training, and those that were not.

    Raises
    ------
    DataError
        If no pair is usable, or a constraint file is invalid.
    UsageError
        If an option is invalid or conflicts with `preset`.

    Examples
    --------
    >>> words = {"donor": ["كتاب", "خبر"], "recipient": ["kitabu", "habari"]}
    >>> pairs = api.gather(pd.DataFrame(words), "ar-sw").kept
    >>> _ = Path("ar.tsv").write_text("كتاب\tk i t aː b\nخبر\tx a b a r\n", "utf-8")
    >>> _ = Path("sw.tsv").write_text("kitabu\tk i t a b u\nhabari\th a b a r i\n")
    >>> lexicons = {"ar": "ar.tsv", "sw": "sw.tsv"}
    >>> model, rows = api.train_ot(pairs, preset="small", lexicons=lexicons)
    >>> len(rows.kept)
    2
    """
    from curate.training.ot import pipeline
    from curate.training.ot.settings import OTSettings

    settings = OTSettings(preset=preset, uniform=uniform, seed=seed, all_variants=preset == "paper")
    resources = Resources(lexicons, corrections=corrections, translations=translations)
    return pipeline.train_ot(
        table, settings, ensure_list(kinds), ensure_paths(constraints), resources
    )


@operation
def cross_validate_ot(
    table: DataFrame,
    folds: Annotated[int, FOLDS_OPTION],
    *,
    preset: Preset = "default",
    uniform: Uniform = False,
    kinds: Kinds = (),
    lexicons: Lexicons = None,
    translations: Translations = None,
    constraints: Constraints = (),
    corrections: Corrections = None,
    seed: Seed = DEFAULT_SEED,
) -> ModelScores:
    r"""Score donor retrieval on each fold with an OT model that was trained on the other folds.

    Parameters
    ----------
    table : DataFrame
        A pair table.

    Returns
    -------
    ModelScores
        A dict of scores over all folds.

    Raises
    ------
    DataError
        If no pair is usable.
    UsageError
        If there is no donor lexicon, or an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["كتاب", "خبر"], "recipient": ["kitabu", "habari"]}
    >>> pairs = api.gather(pd.DataFrame(words), "ar-sw").kept
    >>> _ = Path("ar.tsv").write_text("كتاب\tk i t aː b\nخبر\tx a b a r\n", "utf-8")
    >>> _ = Path("sw.tsv").write_text("kitabu\tk i t a b u\nhabari\th a b a r i\n")
    >>> lexicons = {"ar": "ar.tsv", "sw": "sw.tsv"}
    >>> api.cross_validate_ot(pairs, folds=2, preset="small", lexicons=lexicons).words
    2
    """
    from curate.training.ot import pipeline
    from curate.training.ot.settings import OTSettings

    settings = OTSettings(preset=preset, uniform=uniform, seed=seed, all_variants=preset == "paper")
    resources = Resources(lexicons, corrections=corrections, translations=translations)
    scores = pipeline.cross_validate_ot(
        table, folds, settings, ensure_list(kinds), ensure_paths(constraints), resources
    )
    return ModelScores(scores)


@operation
def rank_constraints(
    table: DataFrame,
    constraints: Constraints,
    *,
    kinds: Kinds = (),
    lexicons: Lexicons = None,
    corrections: Corrections = None,
    seed: Seed = DEFAULT_SEED,
) -> ConstraintRanking:
    r"""Find the strict ranking of `constraints` that makes the most attested loanwords optimal.

    Parameters
    ----------
    table : DataFrame
        A pair table.

    Returns
    -------
    ConstraintRanking
        A dict with the strata in `ranking`, its `accuracy` and its `exceptions`.

    Raises
    ------
    DataError
        If no pair is usable, or a constraint file is invalid.
    UsageError
        If `constraints` is empty, or an option is invalid.

    Examples
    --------
    >>> words = {"donor": ["كتاب", "خبر"], "recipient": ["kitabu", "habari"]}
    >>> pairs = api.gather(pd.DataFrame(words), "ar-sw").kept
    >>> _ = Path("ar.tsv").write_text("كتاب\tk i t aː b\nخبر\tx a b a r\n", "utf-8")
    >>> _ = Path("sw.tsv").write_text("kitabu\tk i t a b u\nhabari\th a b a r i\n")
    >>> lexicons = {"ar": "ar.tsv", "sw": "sw.tsv"}
    >>> _ = Path("con.toml").write_text('[NO-CODA]\n[DEP-V]\ninput = "∅"\noutput = "V"', "utf-8")
    >>> api.rank_constraints(pairs, ["con.toml"], lexicons=lexicons).ranking
    [['NO-CODA'], ['DEP-V']]
    """
    from curate.training.ot import pipeline

    resources = Resources(lexicons, corrections=corrections)
    return ConstraintRanking(
        pipeline.rank_constraints(
            table, ensure_list(kinds), ensure_paths(constraints), resources, seed
        )
    )


@operation
def fit_tableaux(
    tableaux: "Tableaux",
    *,
    mu: Annotated[
        Numbers,
        Option(
            "For tableaux: the prior mean, as one value or one per constraint (0,1.3,2).",
            typed_as=str,
        ),
    ] = None,
    sigma: Annotated[
        Numbers,
        Option(
            "For tableaux: the prior standard deviation, like --mu.  [default: no prior]",
            typed_as=str,
        ),
    ] = None,
    strict: Annotated[
        bool,
        Option("Fit a strict ranking instead of weights. A pair table requires --constraints."),
    ] = False,
    test: Annotated[
        "Tableaux | None", Option("For tableaux: held-out tableaux to predict.", typed_as=Path)
    ] = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> TableauxFit:
    r"""Fit MaxEnt weights with a Gaussian prior, or a strict ranking, to tableaux.

    Parameters
    ----------
    tableaux : path or list of Tableau
        Tableaux in the format of OTSoft or maxent.ot.

    Returns
    -------
    TableauxFit
        A dict with `weights` and `log_likelihood`, or with `strict` a `ranking`; and the
        `accuracy` and `predictions` for `test`, or else for `tableaux`.

    Raises
    ------
    DataError
        If the tableaux are malformed, or with `strict` no ranking is consistent with them.
    UsageError
        If `mu` or `sigma` is invalid.

    Examples
    --------
    >>> _ = Path("tableaux.csv").write_text(
    ...     "Input,Output,Frequency,NoCoda,Max\npat,pa,1,0,1\npat,pat,0,1,0\n"
    ... )
    >>> api.fit_tableaux("tableaux.csv", strict=True)
    TableauxFit(ranking=[['NoCoda'], ['Max']], accuracy=100.0, ...)
    """
    from curate.training.ot.tableaux import fit

    grammar = fit.fit_tableaux(
        tableaux, mu=mu, sigma=sigma, strict=strict, test=test, encoding=encoding
    )
    return TableauxFit(grammar)
