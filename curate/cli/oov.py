"""The `translate-oov` command."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.output import create_job, write_outcome
from curate.operations import oov as operations
from curate.operations.options import Option

app = typer.Typer()


@register_command(app, operations.translate_oov)
def translate_oov(
    context: Context,
    text: Annotated[Path, Argument(help="Text in the recipient language.")],
    output: TableOutputOption = None,
    phrase_table: Annotated[Path | None, Option("Also write a Moses phrase table.")] = None,
    **options: Any,
) -> None:
    from curate.core.atomic import stage_output
    from curate.inference.oov.phrase_table import format_phrase_table as phrase_lines

    job = create_job(context, output, output_parameters=["phrase_table"])
    outcome = operations.translate_oov(text, **options)
    write_outcome(job, outcome)
    if phrase_table:
        with stage_output(phrase_table) as staged_path:
            staged_path.write_bytes(
                "".join(phrase_lines(outcome.kept.itertuples(index=False))).encode()
            )
