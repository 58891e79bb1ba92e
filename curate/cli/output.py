"""Creating a command's `Job`, and writing its table to a file or to standard output."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import typer

if TYPE_CHECKING:
    import pandas as pd

    from curate.datasets.provenance.job import Job
    from curate.formats.tables.manifest import SourceMetadata
    from curate.formats.tables.outcome import Outcome


class RunConfig(NamedTuple):
    """Execution settings, stored in `context.obj`. A recipe sets them for each of its steps."""

    skip_unchanged: bool = False
    work_directory: Path | None = None


def create_job(
    context: typer.Context,
    output: Path | None,
    *,
    output_kind: Literal["table", "file", "folder"] = "table",
    extra_inputs: Iterable[Path] = (),
    output_parameters: Iterable[str] = (),
    sources: Iterable["SourceMetadata"] = (),
) -> "Job":
    """Create the current command's `Job`, with these keywords, and start compiling its kernels."""
    from curate.cli.warm_up import KERNEL_TASKS_BY_COMMAND, warm_up_caches
    from curate.datasets.provenance.job import Job

    command = context.command_path.partition(" ")[2]
    config = context.ensure_object(RunConfig)
    job = Job(
        command,
        context.params,
        output,
        skip_unchanged=config.skip_unchanged,
        working_directory=config.work_directory,
        cli_parameters=context.command.params,
        output_kind=output_kind,
        extra_inputs=extra_inputs,
        output_parameters=output_parameters,
        sources=sources,
    )
    if not config.work_directory:  # a recipe warms up the caches of all its steps
        context.with_resource(warm_up_caches(KERNEL_TASKS_BY_COMMAND.get(command, ())))
    return job


def write_outcome(
    job: "Job",
    outcome: "Outcome",
    statistics: Mapping[str, Any] | None = None,
    sidecars: "Mapping[str, pd.DataFrame] | None" = None,
) -> None:
    """Write `outcome.kept` as TSV, and each table in `sidecars` as `OUTPUT.role.tsv`."""
    from curate.datasets.provenance.job import log_outcome
    from curate.formats.tables.manifest import get_sidecar_path
    from curate.formats.tables.writer import format_tsv, write_table

    if job.output is None:
        sys.stdout.write(format_tsv(outcome.kept))
        log_outcome(outcome, None)
        return

    def write_tables(path: Path) -> None:
        write_table(outcome.kept, path)
        for role, table in (sidecars or {}).items():
            write_table(table, get_sidecar_path(path, role))

    job.save(write_tables, outcome, statistics)
