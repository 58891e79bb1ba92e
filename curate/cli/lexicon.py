"""The `lexicon` and `languages` commands."""

from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import UNKNOWN_LICENCE, CreditOption, LicenceOption, TableOutputOption
from curate.cli.console import print_message
from curate.cli.declaration import register_command
from curate.cli.output import create_job, write_outcome
from curate.core.progress import format_count
from curate.core.text_table import format_columns
from curate.errors import format_option
from curate.operations import lexicon as operations

app = typer.Typer()


@register_command(app, operations.lexicon)
def lexicon(
    context: Context,
    language: Annotated[str, Argument(help="An ISO 639 code, such as ar or sw.")],
    output: TableOutputOption = None,
    licence: LicenceOption = UNKNOWN_LICENCE,
    credit: CreditOption = "",
    **options: Any,
) -> None:
    from curate.datasets.provenance.job import build_user_sources

    files = filter(None, [options["words"], *options["corpus"]])
    job = create_job(context, output, sources=build_user_sources(files, licence, credit))
    outcome = operations.lexicon(language, **options)
    word_count = outcome.kept["word"].nunique()
    print_message(
        f"{format_count(word_count, 'word')} with "
        f"{format_count(len(outcome.kept), 'pronunciation')}"
    )
    write_outcome(job, outcome, statistics={"words": word_count})


@register_command(app, operations.languages)
def languages(
    code: Annotated[
        list[str] | None,
        Argument(help="ISO 639 codes. If omitted, all languages that have a language file."),
    ] = None,
    **options: Any,
) -> None:
    rows = [("code", "name", "script", "source", "error", "rules", "examples")]
    for row in operations.languages(code or (), **options):
        error = "-" if row.phone_error is None else f"{row.phone_error:.1f}%"
        examples = [f"{word} /{ipa.replace(' ', '')}/" for word, ipa in row.examples.items()]
        rules = "unvalidated" if row.is_unvalidated else "-"
        rows.append((row.code, row.name, row.script, row.source, error, rules, ", ".join(examples)))
    print(*format_columns(rows, right_aligned=[rows[0].index("error")]), sep="\n")
    print_message("error: phone error rate on a sample of Wiktionary; - means not measured.")
    print_message("rules: unvalidated means that no speaker has checked them; - means unknown.")
    if not (code or options["every"]):
        print_message(
            f"Pass {format_option('every')} to list several hundred languages that have no file."
        )
