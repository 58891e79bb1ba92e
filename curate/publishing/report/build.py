"""The report on a pair table and its models."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from curate.core.progress import format_count, log, track_task
from curate.datasets.provenance.job import Job
from curate.datasets.review.additions import convert_rejected_to_pairs
from curate.datasets.review.apply import correct_entries
from curate.datasets.review.matching import match_lines
from curate.datasets.review.row_corrections import REJECTED, REPEATED
from curate.datasets.review.sample import compute_list_id, select_current_samples
from curate.datasets.review.side_files import UpstreamSteps
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, concatenate_tables
from curate.formats.tables.pairs import KINDS, SPLITS
from curate.phonology.languages.names import get_language_name
from curate.phonology.segments import GROUPS
from curate.pronunciation.resources import Resources
from curate.publishing.export.columns import select_published_columns
from curate.publishing.export.correspondences import iter_alignments
from curate.publishing.export.dataset import ExportDataset, Publication
from curate.publishing.export.loans import deduplicate_loans, select_loans
from curate.publishing.export.provenance import collect_caveats
from curate.publishing.export.sentence_filter import ExampleFilter
from curate.publishing.report.charts import build_charts
from curate.publishing.report.corrections_data import build_corrections_data, read_page_corrections
from curate.publishing.report.data import build_evidence, build_pair_data
from curate.publishing.report.models import build_model_view
from curate.publishing.report.overview import build_pair_overview
from curate.publishing.report.page import PageContent, write_report
from curate.publishing.report.rows import IN_TABLE, ORIGIN, UNDER_THRESHOLD, build_review_rows
from curate.training.model import Model


@track_task("Building the report")
def build_report(
    input_outcome: Outcome,
    forms: pd.DataFrame | Path | None,
    job: Job,
    models: Mapping[str, Model],
    resources: Resources,
    plots: Sequence[str],
    title: str,
) -> Outcome:
    """Correct and align the rows, write the report, and return the rows that it lists."""
    upstream = UpstreamSteps(input_outcome.kept)
    lines = read_page_corrections(upstream, resources)
    outcome, forms = correct_entries(input_outcome, forms, resources, align=True)
    views = [build_model_view(name, model, outcome.kept) for name, model in models.items()]
    outcome = _restore_unaligned_rows(outcome, input_outcome.rejected)

    filter_examples = ExampleFilter(job.manifest)
    outcome = Outcome(
        filter_examples(outcome.kept, log_count=True), filter_examples(outcome.rejected)
    )
    pair_lines = [line for line in lines or () if line.names_pair]
    corrections = match_lines(pair_lines, outcome, upstream, forms).corrections
    rows = build_review_rows(outcome.kept, [outcome.rejected, *upstream.rejected], corrections)
    rows = filter_examples(rows)
    outcome = Outcome(outcome.kept, _drop_private_cells(outcome.rejected))
    dataset = ExportDataset(outcome.kept, job.build_final_manifest(outcome), Publication(title))
    steps, codes = dataset.manifest.get_steps(), ExportDataset(rows, dataset.manifest).codes
    alignments = list(iter_alignments(rows))
    charts = build_charts(rows[rows[IN_TABLE] != ""], alignments, codes[0])
    data, page_lines = build_pair_data(rows, alignments, filter_examples(forms), corrections, codes)
    data["corrections"] = build_corrections_data(page_lines, lines)
    data["listId"] = compute_list_id(steps)
    kinds, splits = (Counter(dataset.get_column_text(name)) for name in ("kind", "split"))
    content = PageContent(
        dataset.name,
        dataset.manifest,
        codes,
        (get_language_name(codes[0]), get_language_name(codes[1])),
        figures={
            "pairs": len(outcome.kept),
            f"distinct {charts.unit}": len(deduplicate_loans(select_loans(outcome.kept))),
            **{
                f"{name} pairs": kinds[name]
                for name in KINDS
                if 0 < kinds[name] < len(outcome.kept)
            },
        },
        overview=build_pair_overview(outcome.kept, select_current_samples(steps)),
        charts=[charts],
        data=data,
        evidence=build_evidence(rows),
        caveats=collect_caveats(dataset),
        models=views,
        kinds={kind: kinds[kind] for kind in KINDS},
        splits={name: splits[name] for name in SPLITS if splits[name]},
        has_examples=any(dataset.get_column_text("example")),
        under_threshold=int((rows[ORIGIN] == UNDER_THRESHOLD).sum()),
    )
    job.save(lambda path: write_report(content, path, plots), outcome)
    return outcome


def _drop_private_cells(rejected: pd.DataFrame) -> pd.DataFrame:
    """Drop notes and user-defined columns, since the rejected rows are saved beside the page."""
    published = select_published_columns(Outcome(pd.DataFrame(), rejected), ())
    return published.rejected.drop(columns="note", errors="ignore")


def _restore_unaligned_rows(outcome: Outcome, input_rejected: pd.DataFrame) -> Outcome:
    """Restore pairs that could not be pronounced or aligned, because they also need review."""
    aligned, rejected = outcome
    reasons = rejected["reason"]
    remains_rejected = reasons.str.startswith((REJECTED, REPEATED)) | reasons.isin(
        input_rejected["reason"]
    )
    if remains_rejected.all():
        return outcome
    unaligned = convert_rejected_to_pairs(rejected[~remains_rejected], aligned).drop(
        columns=list(GROUPS), errors="ignore"
    )
    log.info(
        "Listed without an alignment: %s. `curate align` reports the reasons",
        format_count(len(unaligned), "pair"),
    )
    table = apply_schema(concatenate_tables([aligned, unaligned]), "pairs")
    table.attrs = aligned.attrs
    return Outcome(table, rejected[remains_rejected])
