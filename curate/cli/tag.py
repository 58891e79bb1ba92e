"""The `tag` command."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.output import create_job
from curate.core.progress import format_count, log, start_task
from curate.operations import tagging as operations

app = typer.Typer()


@register_command(app, operations.tag)
def tag(
    context: Context,
    model: Annotated[
        Path, Argument(help="An origin model, from `curate run LANG` or `curate detect --save`.")
    ],
    text: Annotated[Path, Argument(help="Plain text, JSON Lines or CoNLL-U.")],
    output: TableOutputOption = None,
    **options: Any,
) -> None:
    from curate.formats.tables.manifest import get_sidecar_path
    from curate.inference.tagging.summary import TagSummary
    from curate.inference.tagging.table import TABLE_HEADER, format_table_rows

    job = create_job(context, output, output_parameters=["conllu", "html"])
    summary = TagSummary()
    blocks = map(format_table_rows, operations.stream_tags(model, text, summary, **options))
    # The first block is computed before the header is written, so invalid input prints nothing.
    table_blocks = chain([TABLE_HEADER, next(blocks, "")], blocks)

    def write_tables(path: Path) -> None:
        with (
            path.open("w", encoding="utf-8", newline="") as stream,
            start_task("Tagging tokens") as advance,
        ):
            for block in table_blocks:
                stream.write(block)
                advance(block.count("\n"))
        get_sidecar_path(path, "summary").write_bytes(summary.format_tsv().encode())

    if job.output is None:
        sys.stdout.writelines(table_blocks)
    else:
        job.save(write_tables)
    log.info(f"Tagged {format_count(summary.token_count, 'token')}")
    for line in summary.format_lines() if summary.token_count else ():
        log.info(line)
