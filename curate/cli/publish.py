"""The `export`, `report` and `adaptations` commands."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Context

from curate.cli.arguments import OutputOption, TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.output import create_job
from curate.operations import publishing as operations
from curate.operations.options import DEFAULT_ENCODING, Encoding

app = typer.Typer()

_PairsOrOrigins = Annotated[
    Path, typer.Argument(help="A pair table, or an origin table from `detect`.")
]


@register_command(app, operations.export)
def export(
    context: Context,
    table: _PairsOrOrigins,
    output: OutputOption,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    from curate.publishing.export.formats import resolve_format
    from curate.publishing.export.input import read_input

    is_directory = resolve_format(options["format"], output).is_directory
    job = create_job(context, output, output_kind="folder" if is_directory else "file")
    operations.export(read_input(table, encoding), job, **options)


@register_command(app, operations.report)
def report(
    context: Context,
    table: _PairsOrOrigins,
    output: OutputOption,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    from curate.publishing.export.input import read_input

    job = create_job(context, output, output_kind="file")
    operations.report(read_input(table, encoding), job, **options)


@register_command(app, operations.adaptations)
def adaptations(
    context: Context,
    table: Annotated[
        list[Path], typer.Argument(help="An origin table, or a pair table for each donor.")
    ],
    output: TableOutputOption = None,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    from curate.datasets.provenance.job import log_outcome
    from curate.formats.tables.writer import format_tsv, write_table
    from curate.publishing.export.input import read_input

    job = create_job(context, output)
    tables = [read_input(path, encoding) for path in table]
    counts, outcome = operations.adaptations(tables, **options)
    if job.output:
        job.save(lambda path: write_table(counts, path), outcome)
    else:
        sys.stdout.write(format_tsv(counts))
        log_outcome(outcome, None)
