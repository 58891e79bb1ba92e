"""Exporting a pair table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from curate.core.progress import log, track_task
from curate.datasets.align.prerequisites import ensure_pronounced
from curate.datasets.provenance.job import Job
from curate.datasets.review.apply import CorrectedEntries, correct_entries
from curate.datasets.review.form_corrections import select_forms
from curate.datasets.review.side_files import UpstreamSteps
from curate.errors import UsageError, format_option
from curate.formats.tables import pairs
from curate.formats.tables.manifest import get_sidecar_path
from curate.formats.tables.outcome import Outcome
from curate.formats.tables.writer import write_table
from curate.pronunciation.resources import Resources
from curate.publishing.export.columns import resolve_requested_columns, select_published_columns
from curate.publishing.export.dataset import ExportDataset, Publication
from curate.publishing.export.formats import ExportFormat
from curate.publishing.export.sentence_filter import ExampleFilter
from curate.training.model import Model


class ExportSelection(NamedTuple):
    """Which rows and user-defined columns to export, and whether with example sentences."""

    kinds: Sequence[str]
    splits: Sequence[str]
    min_score: float | None
    examples: bool
    columns: Sequence[str]


@track_task("Exporting")
def export_pairs(
    input_outcome: Outcome,
    forms: pd.DataFrame | Path | None,
    job: Job,
    file_format: ExportFormat,
    selection: ExportSelection,
    resources: Resources,
    *,
    model: Model | None,
    publication: Publication,
) -> Outcome:
    """Correct and filter the rows, write them in `file_format`, and return those written."""
    if model and file_format.required_stage != "model":
        raise UsageError(f"{format_option('model')} applies only to the formats otsoft and praat")
    columns = resolve_requested_columns(input_outcome.kept, selection.columns)
    outcome, forms = _prepare_rows(input_outcome, forms, file_format, selection, resources)
    outcome = select_published_columns(outcome, columns)
    filter_examples = ExampleFilter(job.manifest, keep_examples=selection.examples)
    outcome = Outcome(
        filter_examples(outcome.kept, log_count=True), filter_examples(outcome.rejected)
    )
    dataset = ExportDataset(outcome.kept, job.build_final_manifest(outcome), publication)
    if file_format.is_directory:
        files = resources.corrections, UpstreamSteps(input_outcome.kept).find_corrections_file()
        dataset = replace(dataset, corrections=[file for file in files if isinstance(file, Path)])
    if file_format.required_stage == "model":
        dataset = _add_tableaux(dataset, model)

    def write_output(path: Path) -> None:
        file_format.write(dataset, path)
        if len(forms) and file_format.required_stage == "gather":
            target = (
                path / "attestations.tsv"
                if file_format.is_directory
                else get_sidecar_path(path, "forms")
            )
            write_table(filter_examples(forms), target)

    job.save(write_output, outcome)
    return outcome


def _prepare_rows(
    input_outcome: Outcome,
    forms: pd.DataFrame | Path | None,
    file_format: ExportFormat,
    selection: ExportSelection,
    resources: Resources,
) -> CorrectedEntries:
    """Correct, run the stages that the format needs, and filter."""
    if len(input_outcome.kept):
        pairs.get_language_codes(input_outcome.kept)
    needs = file_format.required_stage
    outcome, forms = correct_entries(input_outcome, forms, resources, align=needs == "align")
    outcome = outcome.apply_stage(pairs.reject_incomplete_pairs)
    if needs in ("pronounce", "model") or (resources.lexicons and needs == "gather"):
        outcome = outcome.apply_stage(lambda rows: ensure_pronounced(rows, resources))
    outcome = outcome.apply_stage(
        lambda rows: pairs.select_rows(
            rows, kinds=selection.kinds, splits=selection.splits, min_score=selection.min_score
        )
    )
    log.info("Exporting %s", pairs.format_kind_counts(outcome.kept))
    return CorrectedEntries(outcome, select_forms(outcome.kept, forms))


def _add_tableaux(dataset: ExportDataset, model: Model | None) -> ExportDataset:
    from curate.publishing.export.grammar import build_export_tableaux, require_ot_model

    grammar = require_ot_model(model, dataset.table)
    return replace(
        dataset, tableaux=build_export_tableaux(grammar, dataset.table), weights=grammar.weights
    )
