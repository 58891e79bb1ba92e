"""The `fetch` command."""

from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.console import print_message
from curate.cli.declaration import register_command
from curate.cli.output import RunConfig
from curate.core.text_table import format_columns
from curate.operations import fetch as operations

app = typer.Typer()

_MAX_DISPLAYED_LANGUAGES = 8


@register_command(app, operations.fetch)
def fetch(
    context: Context,
    name: Annotated[
        list[str] | None, Argument(help="Data set names. If omitted, list the available data sets.")
    ] = None,
    **options: Any,
) -> None:
    from curate.datasets.fetch.registry import load_registry
    from curate.datasets.provenance.job import UnchangedError

    if not name:
        rows = [
            (dataset_name, entry.licence, _format_languages(entry.languages), entry.about)
            for dataset_name, entry in load_registry(options["registry"]).items()
        ]
        print(*format_columns(rows), sep="\n")
        return
    changed_by_directory = operations.fetch(name, **options)
    if context.ensure_object(RunConfig).skip_unchanged and not any(changed_by_directory.values()):
        raise UnchangedError
    for directory, has_changed in changed_by_directory.items():
        print_message(f"Wrote {directory}" if has_changed else f"{directory} is complete")


def _format_languages(codes: list[str]) -> str:
    return (
        " ".join(codes) if len(codes) <= _MAX_DISPLAYED_LANGUAGES else f"{len(codes):,} languages"
    )
