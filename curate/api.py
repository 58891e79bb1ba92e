"""The Python API: every command as a function on DataFrames. See docs/guides/python.md.

The examples in the docstrings assume these imports, and write to the current directory:

>>> from pathlib import Path
>>> import pandas as pd
>>> from curate import api
"""

from pathlib import Path

from curate.operations.decorator import operation
from curate.operations.detect import detect
from curate.operations.evaluation import compare, evaluate, judge
from curate.operations.fetch import fetch
from curate.operations.gather import gather
from curate.operations.lexicon import languages, lexicon
from curate.operations.lookup import lookup
from curate.operations.mining import mine_bitext, word_align
from curate.operations.mlp import cross_validate_mlp, train_mlp
from curate.operations.oov import translate_oov
from curate.operations.ot import cross_validate_ot, fit_tableaux, rank_constraints, train_ot
from curate.operations.publishing import adaptations, export, report
from curate.operations.queries import donors, explain, load_model, predict
from curate.operations.results import (
    ConstraintRanking,
    JudgementScores,
    ModelComparison,
    ModelScores,
    TableauxFit,
)
from curate.operations.summary import summarize
from curate.operations.tables import (
    align,
    apply_corrections,
    pronounce,
    read_pairs,
    split,
    validate,
)
from curate.operations.tagging import tag

__all__ = [
    "ConstraintRanking",
    "JudgementScores",
    "ModelComparison",
    "ModelScores",
    "TableauxFit",
    "adaptations",
    "align",
    "apply_corrections",
    "compare",
    "cross_validate_mlp",
    "cross_validate_ot",
    "detect",
    "donors",
    "evaluate",
    "explain",
    "export",
    "fetch",
    "fit_tableaux",
    "gather",
    "judge",
    "languages",
    "lexicon",
    "load_model",
    "lookup",
    "mine_bitext",
    "predict",
    "pronounce",
    "rank_constraints",
    "read_pairs",
    "report",
    "run",
    "split",
    "summarize",
    "tag",
    "train_mlp",
    "train_ot",
    "translate_oov",
    "validate",
    "word_align",
]


@operation
def run(
    recipe: str | Path,
    *,
    workdir: str | Path = ".",
    force: bool = False,
    corrections: str | Path | None = None,
) -> list[Path]:
    r"""Run a recipe as `curate run` does, printing its progress.

    Parameters
    ----------
    recipe : str or path
        A language such as "tr", a language pair such as "en-ja", or a TOML file.
    workdir : path
        The directory that contains raw/ and processed/.
    force : bool
        Also run the steps whose inputs and options are unchanged.
    corrections : path
        Review decisions saved from the report, to apply in every step.

    Returns
    -------
    list of Path
        The output of each step that has one.

    Raises
    ------
    DataError
        If the recipe or an input is invalid. All options are checked before the first step.
    UsageError
        If `recipe` is not a language, a language pair or a file.

    Examples
    --------
    >>> _ = Path("list.csv").write_text("donor,recipient\nbus,バス\n", "utf-8")
    >>> _ = Path("loans.toml").write_text('''
    ... pair = "en-ja"
    ... steps = [{ command = "gather", source = "list.csv", output = "pairs.tsv" }]
    ... ''')
    >>> outputs = api.run("loans.toml")  # doctest: +ELLIPSIS
    <BLANKLINE>
    gather ...
    >>> [path.as_posix() for path in outputs]
    ['processed/loans/pairs.tsv']
    """
    from curate.cli.recipe_runner import run_recipe

    return run_recipe(str(recipe), Path(workdir), force, Path(corrections) if corrections else None)
