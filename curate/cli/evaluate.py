"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import JsonOption
from curate.cli.declaration import register_command, select_options
from curate.cli.output import create_job
from curate.cli.scores import print_scores, to_json
from curate.errors import DataError, UsageError, format_option
from curate.operations import evaluation as operations
from curate.operations.options import DEFAULT_ENCODING, Encoding, Option
from curate.operations.queries import assign_model_names, resolve_model
from curate.operations.tables import read_pairs

app = typer.Typer()


@register_command(app, operations.evaluate)
def evaluate(
    context: Context,
    paths: Annotated[
        list[Path],
        Argument(
            metavar="MODEL... TABLE",
            help="One or more models, then a pair table. Several models are compared.",
        ),
    ],
    judgements: Annotated[
        Path | None,
        Option("Speakers' ratings, with columns word, form and rating. Makes TABLE optional."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also save the scores, as JSON.")
    ] = None,
    as_json: JsonOption = False,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    job = create_job(context, output, output_kind="file")
    table = None if judgements and _is_model_file(paths[-1]) else paths[-1]
    model_paths = assign_model_names(list(dict.fromkeys(paths[:-1] if table else paths)))
    models = {name: resolve_model(file) for name, file in model_paths.items()}
    if not models:
        raise UsageError(f"expected MODEL... TABLE; got only '{paths[-1]}'")
    scores: dict[str, Any] = {"models": {name: {} for name in models}} if len(models) > 1 else {}
    if table and len(models) == 1:
        (model,) = models.values()
        scores = operations.evaluate(model, read_pairs(table, encoding), **options)
    elif table:
        if options["translations"] or options["baselines"]:
            raise UsageError(
                f"{format_option('translations')} and {format_option('baselines')} require "
                f"exactly one OT model; got {len(models)} models"
            )
        compare_options = select_options(operations.compare, options)
        scores = operations.compare(models, read_pairs(table, encoding), **compare_options)
    if judgements:
        for name, model in models.items():
            model_scores = scores["models"][name] if len(models) > 1 else scores
            model_scores["judgements"] = operations.judge(
                model, judgements, lexicons=options["lexicons"]
            )
    is_empty = scores.get("words") == 0 and not as_json
    print_scores(scores | {"accuracy": None} if is_empty else scores, as_json)
    if output:
        statistics = {
            name: value for name, value in scores.items() if isinstance(value, int | float | str)
        }
        job.save(lambda path: path.write_text(to_json(scores), "utf-8"), facts=statistics)


def _is_model_file(path: Path) -> bool:
    from curate.core.archive import load_archive

    try:
        load_archive(path)
    except DataError:
        return False
    return True
