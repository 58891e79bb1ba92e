"""A command's inputs, options and output, and the manifest that records them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import pandas as pd

from curate.core.atomic import compute_checksum, list_files
from curate.core.cache import compute_code_digest
from curate.core.progress import log
from curate.core.text_io import strip_compression_suffix
from curate.datasets.provenance.credits import (
    get_built_in_sources,
    get_placeholder_lexicon_sources,
    infer_row_sources,
    list_source_files,
)
from curate.datasets.provenance.destination import Destination, check_no_input_overwritten
from curate.datasets.provenance.redaction import (
    CliParameter,
    PathRedactor,
    build_command_line,
    get_base_name,
)
from curate.errors import DataError, UsageError
from curate.formats.dictionaries import list_dictionary_files, read_dictionary_source
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.manifest import (
    Manifest,
    SourceMetadata,
    find_manifest,
    get_manifest_path,
    get_sidecar_path,
)
from curate.formats.tables.outcome import Outcome
from curate.formats.tables.rows import is_binary_table
from curate.phonology.languages.registry import find_user_language_files
from curate.pronunciation.resources import LanguageFile, Resources

_MAX_LOGGED_LOCATIONS = 20
_MAX_REASON_LENGTH = 120
# These parameters do not affect the content of the output.
_UNRECORDED_PARAMETERS = ("output", "scheduler")
# Files of these parameters contribute no content to the output, or hold the user's own decisions.
_NON_SOURCE_PARAMETERS = ("corrections", "constraints", "judgements", "links", "registry", "forms")
# Key in `DataFrame.attrs` of the values to copy into `Manifest.facts`.
FACTS_ATTR = "facts"


class UnchangedError(Exception):
    """The output is up to date, so the command does not need to run."""


class Job:
    """One run of a command. Construct it before processing, so that an invalid path fails early.

    Every path in `parameters` is an input, except `output` and those in `output_parameters`.
    `extra_inputs` lists further inputs. An input is credited from its manifest, else from
    `sources`, else as a separate source. `cli_parameters` declares the command-line syntax.
    """

    def __init__(
        self,
        command: str,
        parameters: Mapping[str, Any],
        output: Path | None,
        *,
        output_kind: Literal["table", "file", "folder"] = "table",
        extra_inputs: Iterable[Path] = (),
        output_parameters: Iterable[str] = (),
        sources: Iterable[SourceMetadata] = (),
        skip_unchanged: bool = False,
        cli_parameters: Sequence[Any] = (),
        working_directory: Path | None = None,
    ) -> None:
        output = None if str(output) in ("-", "/dev/stdout") else output
        self._command = command
        self._cli_parameters: Sequence[CliParameter] = cli_parameters
        self._working_directory = working_directory or Path()
        self._parameters = {
            name: value
            for name, value in parameters.items()
            if name not in (*_UNRECORDED_PARAMETERS, *output_parameters)
        }
        self.inputs = _collect_inputs(self._parameters, extra_inputs)
        self._sources = list(sources)
        for path in _iter_paths(parameters.get(name) for name in output_parameters):
            check_no_input_overwritten(path, self.inputs)
            if output and path.resolve() == output.resolve():
                raise UsageError(f"{path} is named for two outputs")
        if output and output_kind == "table":
            _check_tsv_suffix(output)
        is_directory = output_kind == "folder"
        self._destination = (
            Destination(output, self.inputs, is_directory=is_directory) if output else None
        )
        self.output = self._destination.path if self._destination else None
        if skip_unchanged and self._destination and self._destination.is_up_to_date(self.manifest):
            raise UnchangedError

    @cached_property
    def manifest(self) -> Manifest:
        """The manifest fields known before processing: inputs, options, sources and history."""
        manifest = Manifest(
            command=self._command,
            output=self.output.name if self.output else "",
            build=compute_code_digest(),
            seed=self._parameters.get("seed"),
        )
        path_redactor, sources = PathRedactor(self._working_directory), list(self._sources)
        for path in self.inputs:
            digest, upstream = compute_checksum(path), find_manifest(path)
            # Omit the directory of a rebuildable input, so equal inputs give equal manifests.
            can_be_rebuilt = upstream is not None and _can_be_rebuilt(path, digest, upstream)
            manifest.inputs[path_redactor.redact_path(path, base_name_only=can_be_rebuilt)] = digest
            if upstream:
                sources += upstream.sources
                manifest.history += [
                    step for step in upstream.get_steps() if step not in manifest.history
                ]
        manifest.options = {
            name: path_redactor.redact_value(value)
            for name, value in sorted(self._parameters.items())
        }
        manifest.arguments = build_command_line(self._cli_parameters, manifest.options)
        manifest.sources = list(dict.fromkeys([*sources, *self._iter_uncredited_sources()]))
        return manifest

    def save(
        self,
        write: Callable[[Path], object],
        outcome: Outcome | None = None,
        facts: Mapping[str, Any] | None = None,
    ) -> None:
        """Call `Destination.save`, then log `outcome` and the output path."""
        if self._destination is None:
            raise UsageError("an output path is required: only tables go to standard output")
        self._destination.save(write, self.build_final_manifest(outcome, facts), outcome)
        if outcome:
            log_outcome(outcome, get_sidecar_path(self._destination.path, "rejected"))
        log.info(f"Wrote {self.output}")

    def build_final_manifest(
        self, outcome: Outcome | None, facts: Mapping[str, Any] | None = None
    ) -> Manifest:
        """Return the manifest with the row counts of `outcome` and the sources its rows name."""
        manifest = msgspec.structs.replace(self.manifest, facts=dict(facts or {}))
        rows = outcome.kept if outcome else pd.DataFrame()
        sources = [*manifest.sources, *get_built_in_sources(rows)]
        for table in _iter_paths([self._parameters.get("table")]):
            if not find_manifest(table):
                sources = [*infer_row_sources(rows, get_base_name(table)), *sources]
        if credit := self._parameters.get("credit"):
            sources = [
                msgspec.structs.replace(source, credit=source.credit or credit)
                for source in sources
            ]
        manifest.sources = list(dict.fromkeys(sources))
        if outcome:
            manifest.kept, manifest.rejected = len(outcome.kept), outcome.count_reasons()
            manifest.facts |= outcome.kept.attrs.get(FACTS_ATTR, {})
        return manifest

    def _iter_uncredited_sources(self) -> Iterator[SourceMetadata]:
        """Yield a source for each lexicon, dictionary, list or model that has no source record."""
        credited = {source.name for source in self._sources}
        skipped_parameters = {*_NON_SOURCE_PARAMETERS, "table"}
        if self._sources:
            skipped_parameters |= {
                parameter.name
                for parameter in self._cli_parameters
                if parameter.param_type_name == "argument"
            }
        values = (
            value for name, value in self._parameters.items() if name not in skipped_parameters
        )
        for path in _iter_paths(values):
            if get_base_name(path) not in credited and not find_manifest(path):
                yield _read_source_record(path)


def get_output_path(output: str | Path | Job) -> Path:
    return (output.output or Path("-")) if isinstance(output, Job) else Path(output)


def create_table_job(
    command: str,
    table: pd.DataFrame,
    output: str | Path | Job,
    resources: Resources,
    *,
    is_directory: bool = False,
    **options: object,
) -> Job:
    """Create a job for an in-memory `table`, using the manifest of its file if it has one.

    Warns if `table` lost its source records. A CLI command passes its own `Job` as `output`, which
    is returned unchanged because it holds the options as they were typed.
    """
    if isinstance(output, Job):
        return output
    file = Path(get_table_name(table))
    is_saved = "path" in table.attrs and file.exists()
    parameters = {
        "table": file if is_saved else None,
        "lexicon": [LanguageFile(*entry) for entry in resources.lexicons.items()],
        "corrections": resources.corrections if isinstance(resources.corrections, Path) else None,
        **options,
    }
    sources = [] if is_saved else infer_row_sources(table, file.name)
    if not is_saved:
        _warn_if_source_records_missing(table)
    # Unquotable sources must be known before the output is written.
    sources += [source for source in get_built_in_sources(table) if source.unquotable]
    upstream = find_manifest(file) if is_saved else None
    steps = upstream.get_steps() if upstream else []
    if not resources.lexicons and not any(step.options.get("lexicon") for step in steps):
        sources += get_placeholder_lexicon_sources(table)
    output_kind: Literal["folder", "file"] = "folder" if is_directory else "file"
    return Job(command, parameters, Path(output), output_kind=output_kind, sources=sources)


def _warn_if_source_records_missing(table: pd.DataFrame) -> None:
    """Warn if the in-memory `table` was derived from files whose manifests it does not carry.

    `attrs["path"]` links a table to its manifest. `pd.concat` and `merge` drop `attrs` unless it
    is equal in all operands, so a combination of different files never retains that link.
    Rows that the caller created in memory never had a record, and cause no warning.
    """
    if table.empty:
        return
    if "sources" in table.attrs:
        cause = (
            "The functions mine_bitext and detect do not record their input files. To record them, "
            "run the command and load its output with read_pairs"
        )
    elif list_source_files(table) - {get_table_name(table)}:
        cause = (
            "Its rows come from files, and combining tables (pd.concat, merge, or gather on "
            "several inputs) drops the records. To keep them, combine the files with "
            "`curate gather` and load the result with read_pairs"
        )
    else:
        return
    log.warning("table has no source records, so the output may omit licences. %s", cause)


def build_user_sources(
    paths: Iterable[Path], licence: str = "unknown", credit: str = ""
) -> list[SourceMetadata]:
    """Return a source record for each of `paths` that has no manifest."""
    return [
        SourceMetadata(get_base_name(path), licence, credit, files=_list_file_names(path))
        for path in paths
        if not find_manifest(path)
    ]


def _read_source_record(path: Path) -> SourceMetadata:
    try:
        return read_dictionary_source(path)
    except DataError:  # not a dictionary: a list, a model or a text file
        return SourceMetadata(get_base_name(path))


def _list_file_names(path: Path) -> tuple[str, ...]:
    return tuple(sorted({file.name for file in list_files(path)})) if path.is_dir() else ()


def _collect_inputs(parameters: Mapping[str, Any], extra_inputs: Iterable[Path]) -> list[Path]:
    parameter_files = (
        file for path in _iter_paths(parameters.values()) for file in list_dictionary_files(path)
    )
    inputs = list(dict.fromkeys([*parameter_files, *extra_inputs, *find_user_language_files()]))
    for path in inputs:
        if not path.exists():
            raise DataError(f"{path}: there is no such file")
    return inputs


def _check_tsv_suffix(output: Path) -> None:
    if (
        is_binary_table(output)
        or output.suffix.lower() == ".csv"
        or strip_compression_suffix(output).name != output.name
    ):
        raise UsageError(
            f"{output}: this command writes TSV. `curate export` converts it to xlsx, Parquet "
            "and more, and to CSV with --format datapackage"
        )


def _iter_paths(values: Iterable[object]) -> Iterator[Path]:
    for value in values:
        if isinstance(value, Path):
            yield value
        elif isinstance(value, list | tuple):
            yield from _iter_paths(value)


def _can_be_rebuilt(path: Path, digest: str, upstream: Manifest) -> bool:
    """Return whether a recorded command reproduces `path`. Logs a notice if it was edited."""
    if upstream.outputs.get(path.name, digest) != digest:
        log.info(
            f"{path} has changed since its manifest was written. It is credited to the same "
            f"sources; if it has others, delete {get_manifest_path(path).name}"
        )
        return False
    return bool(upstream.arguments)


def log_outcome(outcome: Outcome, rejected_path: Path | None) -> None:
    """Log the row counts of `outcome`, with one example per category of rejection."""
    kept, rejected = outcome
    log.info(f"{len(kept):,} of {len(kept) + len(rejected):,} kept")
    reasons = rejected["reason"].tolist()
    examples = {reason.partition(":")[0]: reason for reason in reversed(reasons)}
    for category, row_count in outcome.count_reasons().items():
        ellipsis = ", …" if row_count > 1 and ":" in examples[category] else ""
        log.info(f"  {row_count:>9,}  {examples[category][:_MAX_REASON_LENGTH]}{ellipsis}")
    if reasons and rejected_path:
        log.info(f"  The rejected rows are in {rejected_path}")
    elif reasons:
        locations = rejected["place"].unique().tolist()
        if len(locations) < len(reasons) and not any(":" in location for location in locations):
            # These locations name whole sources, such as wordfreq, not individual rows.
            log.info("  With -o, the others are saved too.")
            return
        ellipsis = ", …" if len(locations) > _MAX_LOGGED_LOCATIONS else ""
        shown = ", ".join(locations[:_MAX_LOGGED_LOCATIONS])
        log.info(f"  Rejected: {shown}{ellipsis}. Pass -o to save the rejected rows.")
