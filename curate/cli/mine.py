"""The `mine-bitext` and `word-align` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import UNKNOWN_LICENCE, CreditOption, LicenceOption, TableOutputOption
from curate.cli.console import print_message
from curate.cli.declaration import register_command
from curate.cli.donor_inputs import record_donor_inputs
from curate.cli.output import create_job, write_outcome
from curate.errors import UsageError, format_option
from curate.operations import mining as operations
from curate.operations.options import Corrections, Option
from curate.pronunciation.resources import Resources

app = typer.Typer()


@register_command(app, operations.mine_bitext)
def mine_bitext(
    context: Context,
    paths: Annotated[
        list[Path] | None, Argument(help="Parallel text: files, directories or zip archives.")
    ] = None,
    output: TableOutputOption = None,
    corrections: Corrections = None,
    licence: LicenceOption = UNKNOWN_LICENCE,
    credit: CreditOption = "",
    **options: Any,
) -> None:
    from curate.cli.link_writer import report_skipped_lines
    from curate.datasets.provenance.job import build_user_sources
    from curate.datasets.review.apply import correct_entries
    from curate.formats.tables.outcome import Outcome
    from curate.formats.tables.pairs import format_kind_counts

    paths = paths or []
    input_paths = [*paths, *(file.path for file in options["texts"] or ())]
    fetched = record_donor_inputs(
        context, "other_donor", options["other_donors"], options["workdir"]
    )
    job = create_job(
        context,
        output,
        extra_inputs=fetched,
        sources=build_user_sources(input_paths, licence, credit),
    )
    result = operations.mine_bitext(paths, **options)
    if corpus_sizes := [
        f"{line_count:,} lines of {codes}" for codes, line_count in result.lines.items()
    ]:
        print_message("Read " + ", ".join(corpus_sizes))
    statistics = {
        "lines": result.lines,
        "skipped": report_skipped_lines(result.skipped),
        "unread": result.unread,
    }
    outcome, forms = correct_entries(
        Outcome(result.kept, result.rejected), result.forms, Resources(corrections=corrections)
    )
    print_message(format_kind_counts(outcome.kept))
    sidecars = {**result.translations, "forms": forms, "skipped": result.skipped}
    write_outcome(job, outcome, statistics, sidecars)


@register_command(app, operations.word_align)
def word_align(
    context: Context,
    left: Annotated[Path, Argument(help="A text file with one sentence per line.")],
    right: Annotated[Path, Argument(help="A text file with the translation of each line.")],
    output: TableOutputOption = None,
    save: Annotated[Path | None, Option("Save the trained aligner to this file.")] = None,
    **options: Any,
) -> None:
    from curate.cli.link_writer import write_links
    from curate.word_alignment import inputs
    from curate.word_alignment.word_align import align_bitext

    if save and options["aligner"] != "builtin":
        raise UsageError(
            f"{format_option('save')} requires {format_option('aligner')} builtin; "
            f"got '{options['aligner']}'"
        )
    job = create_job(context, output, output_kind="file", output_parameters=["save"])
    bitext = inputs.build_bitext(left, right, options.pop("encoding"))
    write_links(job, bitext, align_bitext(bitext, **options), save)
