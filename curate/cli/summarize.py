"""The `summarize` command."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from curate.cli.arguments import TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.output import create_job
from curate.operations import summary as operations

app = typer.Typer()


@register_command(app, operations.summarize)
def summarize(
    context: typer.Context,
    table: Annotated[
        Path, typer.Argument(help="The output of `curate detect`, or a list with an origin column.")
    ],
    output: TableOutputOption = None,
    **options: Any,
) -> None:
    from curate.datasets.provenance.job import log_outcome
    from curate.publishing.summary.render import FORMATS, resolve_format

    file_format = resolve_format(options["format"], output)
    job = create_job(context, output, output_kind="table" if file_format == "tsv" else "file")
    summary = operations.summarize(table, job if job.output else None, **options)
    if not job.output:
        sys.stdout.write(FORMATS[file_format](summary))
        log_outcome(summary.rows, None)
