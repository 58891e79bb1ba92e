"""The `detect` command."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import UNKNOWN_LICENCE, CreditOption, LicenceOption, TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.donor_inputs import list_default_donor_files, record_donor_inputs
from curate.cli.output import RunConfig, create_job, write_outcome
from curate.core.progress import log
from curate.operations import detect as operations

app = typer.Typer()


@register_command(app, operations.detect)
def detect(
    context: Context,
    wordlist: Annotated[
        Path, Argument(help="A table of words and glosses, a CLDF word list, or a dictionary.")
    ],
    output: TableOutputOption = None,
    licence: LicenceOption = UNKNOWN_LICENCE,
    credit: CreditOption = "",
    **options: Any,
) -> None:
    from curate.borrowing.detect.pipeline import summarise_detection
    from curate.datasets.provenance.job import build_user_sources
    from curate.formats.dictionaries import is_word_table
    from curate.formats.tables.outcome import keep_all_rows

    fetched = record_donor_inputs(context, "donor", options["donors"], options["workdir"])
    if not options["donors"]:
        fetched = list_default_donor_files(options)
    if options["save"] and not Path(options["save"]).exists():
        context.obj = context.ensure_object(RunConfig)._replace(skip_unchanged=False)
    job = create_job(
        context,
        output,
        extra_inputs=fetched,
        output_parameters=["save"],
        sources=build_user_sources([wordlist], licence, credit) if is_word_table(wordlist) else [],
    )
    table = operations.detect(wordlist, **options)
    for line in summarise_detection(table):
        log.info(line)
    write_outcome(job, keep_all_rows(table))
