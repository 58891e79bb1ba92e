"""Exporting an origin table whole: native words, and the loans from every donor."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from curate.core.progress import format_count, log, track_task
from curate.datasets.gather.detected import UNDETERMINED, normalise_words
from curate.datasets.provenance.job import Job
from curate.datasets.review.side_files import UpstreamSteps
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.schema import load_schema_fields
from curate.phonology.languages import load_language
from curate.phonology.languages.names import find_language_code
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.pronunciation.pronounce_pairs import transcribe_side
from curate.pronunciation.resources import Resources
from curate.publishing.export.columns import resolve_requested_columns, select_published_columns
from curate.publishing.export.dataset import OriginDataset, Publication
from curate.publishing.export.export_table import ExportSelection
from curate.publishing.export.formats import ExportFormat
from curate.publishing.export.input import align_donor_pairs
from curate.publishing.export.origin_corrections import correct_origins
from curate.publishing.export.origins import FROM_MODEL, LOAN, NATIVE, clear_guesses
from curate.publishing.export.sentence_filter import ExampleFilter


@track_task("Exporting")
def export_origins(
    table: pd.DataFrame,
    job: Job,
    file_format: ExportFormat,
    selection: ExportSelection,
    resources: Resources,
    publication: Publication,
) -> Outcome:
    """Correct and filter the words, write them in `file_format`, and return those written."""
    columns = resolve_requested_columns(table, selection.columns)
    outcome = correct_origins(table, resources)
    outcome = Outcome(*map(clear_guesses, outcome))
    outcome = outcome.apply_stage(lambda rows: _select_words(rows, selection.min_score))
    outcome = select_published_columns(outcome, columns, "origins")
    filter_examples = ExampleFilter(job.manifest, keep_examples=selection.examples)
    outcome = Outcome(*map(filter_examples, outcome))
    counts = outcome.kept["origin_type"].value_counts()
    log.info(
        "Exporting %s: %s",
        format_count(len(outcome.kept), "word"),
        ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none",
    )
    files = resources.corrections, UpstreamSteps(table).find_corrections_file()
    dataset = OriginDataset(
        outcome.kept,
        job.build_final_manifest(outcome),
        publication,
        corrections=[file for file in files if isinstance(file, Path)],
    )
    if file_format.origin_writer:
        dataset = _add_segments(dataset, resources)
    job.save(lambda path: file_format.write(dataset, path), outcome)
    return outcome


def _select_words(origins: pd.DataFrame, min_score: float | None) -> Outcome:
    """Reject empty words, and predictions whose `origin_type` is less probable than `min_score`."""
    reasons = pd.Series("", origins.index, dtype=str)
    if min_score is not None:
        loan_probabilities, origin_types = origins["loan_probability"], origins["origin_type"]
        is_uncertain = (origin_types == LOAN) & (loan_probabilities < min_score)
        is_uncertain |= (origin_types == NATIVE) & ((1 - loan_probabilities).round(6) < min_score)
        is_uncertain &= origins["origin_source"] == FROM_MODEL
        reasons = reasons.mask(is_uncertain, f"low score: under {min_score:g}")
    return partition_rows(origins, reasons.mask(origins["word"] == "", "no word").tolist())


def _add_segments(dataset: OriginDataset, resources: Resources) -> OriginDataset:
    """Pronounce every word, and align each loan with its etymon."""
    origins = dataset.table.filter(list(load_schema_fields("origins")))
    words = normalise_words(origins)
    word_ipa = pd.Series("", origins.index, dtype=str)
    for name, rows in words.groupby("language"):
        language = load_language(find_language_code(str(name)) or UNDETERMINED)
        readings = transcribe_side(rows, "recipient", resources.get_pronouncer(language))
        ipa = [strip_ipa_stress_and_boundaries(reading.ipa) for reading in readings]
        word_ipa.update(pd.Series(ipa, rows.index, dtype=str))
    tables = [outcome.kept for outcome in align_donor_pairs(origins, resources).values()]
    tables = [table for table in tables if len(table)]
    pairs = pd.concat(tables) if tables else pd.DataFrame(columns=["recipient_ipa", "donor_ipa"])
    word_ipa.update(pairs["recipient_ipa"])
    if unaligned_count := int((origins["donor"] != "").sum()) - len(pairs):
        log.info("Exported without an alignment: %s", format_count(unaligned_count, "loan"))
    phonetics = pairs.reindex(origins.index).assign(recipient_ipa=word_ipa)
    if "donor_ipa" in origins:
        phonetics["donor_ipa"] = phonetics["donor_ipa"].fillna(origins["donor_ipa"])
    return replace(dataset, phonetics=phonetics.astype(object).fillna(""))
