"""The `train mlp` command."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Context

from curate.cli.arguments import FoldsOption, JsonOption, TableArgument, require_output_or_folds
from curate.cli.declaration import register_command
from curate.cli.output import create_job
from curate.cli.scores import print_scores
from curate.operations import mlp as operations
from curate.operations.options import DEFAULT_ENCODING, Encoding
from curate.operations.tables import read_pairs

app = typer.Typer()


@register_command(app, operations.train_mlp)
def mlp(
    context: Context,
    table: TableArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The model file to write. Optional with --folds."),
    ] = None,
    folds: FoldsOption = None,
    as_json: JsonOption = False,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    require_output_or_folds(output, folds)
    job = create_job(context, output, output_kind="file")
    pairs = read_pairs(table, encoding)
    scores = operations.cross_validate_mlp(pairs, folds, **options) if folds else {}
    if output:
        model, outcome = operations.train_mlp(pairs, **options)
        statistics = {name: value for name, value in scores.items() if name != "history"}
        job.save(model.save, outcome, statistics)
        scores = scores or {"model": "mlp", "pairs": len(outcome.kept), "history": model.history}
    if folds or as_json:
        print_scores(scores, as_json)
