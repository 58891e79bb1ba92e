"""The `train ot` command, which trains an Optimality Theory grammar."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import FoldsOption, JsonOption, require_output_or_folds
from curate.cli.declaration import register_command, select_options
from curate.cli.output import create_job
from curate.cli.scores import print_constraints, print_grammar, print_scores, to_json
from curate.errors import UsageError, format_option
from curate.operations import ot as operations
from curate.operations.tables import read_pairs

if TYPE_CHECKING:
    import pandas as pd

    from curate.datasets.provenance.job import Job

app = typer.Typer()


_PAIR_TABLE_OPTIONS = (
    "uniform",
    "folds",
    "kind",
    "lexicon",
    "translations",
    "constraints",
    "corrections",
)
_TABLEAU_OPTIONS = ("mu", "sigma", "test")
_WEIGHTED_GRAMMAR_OPTIONS = ("mu", "sigma", "uniform", "folds", "translations")


@register_command(app, operations.train_ot, operations.fit_tableaux)
def ot(
    context: Context,
    table: Annotated[Path, Argument(help="A pair table, or tableaux from OTSoft or maxent.ot.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The model file to write. Optional with --folds or with tableaux.",
        ),
    ] = None,
    folds: FoldsOption = None,
    as_json: JsonOption = False,
    **options: Any,
) -> None:
    from curate.training.ot.tableaux.files import is_tableau_file

    job = create_job(context, output, output_kind="file")
    if options["strict"]:
        _reject_options(
            context,
            _WEIGHTED_GRAMMAR_OPTIONS,
            f"weighted grammars, not to {format_option('strict')}",
        )
    if is_tableau_file(table, options["encoding"]):
        _reject_options(context, _PAIR_TABLE_OPTIONS, f"a pair table, but {table} holds tableaux")
        options |= {name: _parse_floats(name, options[name]) for name in ("mu", "sigma")}
        fit_options = select_options(operations.fit_tableaux, options)
        grammar: dict[str, Any] = operations.fit_tableaux(table, **fit_options)
    else:
        pairs = read_pairs(table, options["encoding"])
        _reject_options(context, _TABLEAU_OPTIONS, f"tableaux, but {table} is a pair table")
        if not options["strict"]:
            _train_weighted_grammar(
                pairs, job, folds, select_options(operations.train_ot, options), as_json
            )
            return
        if options["preset"] not in ("default", "own"):
            raise UsageError(
                f"{format_option('strict')} ranks only {format_option('constraints')}, so "
                f"{format_option('preset')} must be default or own; got '{options['preset']}'"
            )
        ranking_options = select_options(operations.rank_constraints, options)
        grammar = operations.rank_constraints(pairs, **ranking_options)
    print_grammar(grammar, as_json)
    if output:
        job.save(lambda path: path.write_text(to_json(grammar), "utf-8"))


def _train_weighted_grammar(
    pairs: "pd.DataFrame", job: "Job", folds: int | None, options: dict[str, Any], as_json: bool
) -> None:
    require_output_or_folds(job.output, folds)
    scores = operations.cross_validate_ot(pairs, folds, **options) if folds else {}
    if job.output:
        model, outcome = operations.train_ot(pairs, **options)
        job.save(model.save, outcome, scores | model.metrics)
        if model.settings.is_interpretable and not as_json:
            print_constraints(model.weights, model.grammar.definitions, model.metrics)
        scores = scores or {"model": "ot", "pairs": len(outcome.kept), "weights": model.weights}
        scores |= model.metrics
    if folds or as_json:
        print_scores(scores, as_json)


def _reject_options(context: typer.Context, names: tuple[str, ...], scope: str) -> None:
    for name in names:
        if context.params[name]:
            raise UsageError(f"{format_option(name)} applies only to {scope}")


def _parse_floats(option: str, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise UsageError(
            f"{format_option(option)} must be comma-separated numbers; got '{text}'"
        ) from None
