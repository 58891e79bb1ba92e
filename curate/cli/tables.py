"""The `pronounce`, `align`, `split` and `validate` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import TableArgument, TableOutputOption
from curate.cli.console import print_message
from curate.cli.declaration import register_command
from curate.cli.output import create_job, write_outcome
from curate.core.progress import format_count
from curate.errors import DataError
from curate.operations import tables as operations
from curate.operations.options import DEFAULT_ENCODING, Corrections, Encoding
from curate.operations.tables import apply_corrections, read_pairs

app = typer.Typer()


@register_command(app, operations.pronounce)
def pronounce(
    context: Context,
    table: TableArgument,
    output: TableOutputOption = None,
    corrections: Corrections = None,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    job = create_job(context, output)
    outcome = apply_corrections(read_pairs(table, encoding), corrections)
    write_outcome(job, outcome.apply_stage(lambda rows: operations.pronounce(rows, **options)))


@register_command(app, operations.align)
def align(
    context: Context,
    table: TableArgument,
    output: TableOutputOption = None,
    corrections: Corrections = None,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    job = create_job(context, output)
    write_outcome(
        job, apply_corrections(read_pairs(table, encoding), corrections, align=True, **options)
    )


@register_command(app, operations.split)
def split(
    context: Context,
    table: TableArgument,
    output: TableOutputOption = None,
    corrections: Corrections = None,
    encoding: Encoding = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    from curate.formats.tables.pairs import SPLITS

    job = create_job(context, output)
    outcome = apply_corrections(read_pairs(table, encoding), corrections)
    outcome = outcome.apply_stage(lambda rows: operations.split(rows, **options))
    sizes = {name: int((outcome.kept["split"] == name).sum()) for name in SPLITS}
    print_message(", ".join(f"{size:,} {name}" for name, size in sizes.items()))
    write_outcome(job, outcome, statistics={"splits": sizes})


@register_command(app)
def validate(
    path: Annotated[Path, Argument(help="A table, or a directory of tables.")],
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Check tables against their schemas, and print every error as file:row:column."""
    from curate.formats.tables.validation import find_tables, validate_file

    files = find_tables(path, encoding) if path.is_dir() else [path]
    if not files:
        raise DataError(
            f"{path}: the directory contains no curate tables. For an export in another format, "
            "use its own validator: `cldf validate` or `frictionless validate`"
        )
    invalid_file_count = 0
    for file in files:
        try:
            table, violations = validate_file(file, encoding)
        except DataError as error:
            print(error)
            invalid_file_count += 1
            continue
        for violation in violations:
            print(violation.format_message(file))
        invalid_file_count += bool(violations)
        status = format_count(len(violations), "error") if violations else "valid"
        print_message(f"{file}: {format_count(len(table), 'row')}, {status}")
    if invalid_file_count:
        raise typer.Exit(1)
