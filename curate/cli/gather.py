"""The `gather` command."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context

from curate.cli.arguments import UNKNOWN_LICENCE, CreditOption, LicenceOption, TableOutputOption
from curate.cli.declaration import register_command
from curate.cli.output import create_job, write_outcome
from curate.operations import gather as operations
from curate.operations.options import Corrections
from curate.operations.tables import apply_corrections

app = typer.Typer()


@register_command(app, operations.gather)
def gather(
    context: Context,
    source: Annotated[
        list[str],
        Argument(help="jmdict, jmnedict, a dictionary, a CLDF directory, or a list of pairs."),
    ],
    output: TableOutputOption = None,
    corrections: Corrections = None,
    licence: LicenceOption = UNKNOWN_LICENCE,
    credit: CreditOption = "",
    **options: Any,
) -> None:
    from curate.datasets.gather.built_in import BUILT_IN_SOURCES
    from curate.datasets.gather.licences import read_declared_source
    from curate.datasets.gather.sources import list_source_files
    from curate.datasets.provenance.credits import BUILT_IN_CREDITS
    from curate.datasets.provenance.job import build_user_sources
    from curate.formats.tables.manifest import SourceMetadata
    from curate.phonology.languages import parse_pair

    files = [Path(name) for name in source if name not in BUILT_IN_SOURCES]
    sources = [BUILT_IN_CREDITS[name] for name in source if name in BUILT_IN_SOURCES]
    pair, encoding = parse_pair(options["pair"]), options["encoding"] or "utf-8"
    for file in files:
        declared_source = read_declared_source(
            file, pair, encoding, SourceMetadata(file.name, licence, credit)
        )
        sources += (
            [declared_source] if declared_source else build_user_sources([file], licence, credit)
        )
    job = create_job(context, output, extra_inputs=list_source_files(files), sources=sources)
    write_outcome(job, apply_corrections(operations.gather(source, **options), corrections))
