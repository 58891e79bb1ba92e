"""Applying corrections, and rerunning the stages that they invalidate."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import msgspec
import pandas as pd

from curate.core.atomic import compute_checksum
from curate.core.progress import log, log_warnings
from curate.datasets.align.prerequisites import ensure_aligned, ensure_pronounced
from curate.datasets.provenance.job import FACTS_ATTR
from curate.datasets.review import row_corrections
from curate.datasets.review.additions import apply_additions, assign_new_row_splits
from curate.datasets.review.corrections import Corrections, PairKey, collect_keys
from curate.datasets.review.form_corrections import resolve_forms, select_forms
from curate.datasets.review.identity import load_pair_identity
from curate.datasets.review.matching import match_lines, record_removed_pairs
from curate.datasets.review.reader import read_correction_lines
from curate.datasets.review.sample import summarize_samples
from curate.datasets.review.side_files import UpstreamSteps, read_forms
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, concatenate_tables, keep_all_rows
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.schema import load_schema_fields
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import USER_SOURCE

# Key in `DataFrame.attrs` of the digest of the corrections last applied in this process.
_APPLIED_DIGEST_ATTR = "corrections"


class CorrectedEntries(NamedTuple):
    """The corrected rows, and the attested forms of the kept rows."""

    outcome: Outcome
    forms: pd.DataFrame


def correct_table(
    table: pd.DataFrame | Outcome, resources: Resources, *, align: bool = False
) -> Outcome:
    """Apply `resources.corrections`, and log those that match no row. Idempotent.

    Added and changed pairs are pronounced, aligned and split if the other rows are.
    With `align`, the result is pronounced and aligned even if there are no corrections.
    """
    if resources.corrections is None:
        return _align_if_requested(align, _as_outcome(table), resources)
    return correct_entries(table, None, resources, align=align).outcome


def correct_entries(
    table: pd.DataFrame | Outcome,
    forms: pd.DataFrame | Path | None,
    resources: Resources,
    *,
    align: bool = False,
) -> CorrectedEntries:
    """Like `correct_table`, but also correct `forms` (default: the mining step's side file)."""
    outcome, source = _as_outcome(table), resources.corrections
    upstream = UpstreamSteps(outcome.kept)
    if forms is None:
        forms = pd.DataFrame() if upstream.forms is None else upstream.forms
    forms = read_forms(forms)
    if source is None:
        outcome = _align_if_requested(align, outcome, resources)
        return CorrectedEntries(outcome, select_forms(outcome.kept, forms))

    lines, digest = read_correction_lines(source), _compute_digest(source)
    word_lines = [line for line in lines if not line.names_pair]
    lines = [line for line in lines if line.names_pair]
    input_table = outcome.kept
    is_first_application = not (
        input_table.attrs[_APPLIED_DIGEST_ATTR] == digest
        if _APPLIED_DIGEST_ATTR in input_table.attrs
        else upstream.is_latest_corrections_file(digest)
    )
    raw_corrections, ambiguous = match_lines(
        lines, outcome, upstream, forms, is_reapplied=not is_first_application
    )
    identity = load_pair_identity(*outcome)
    pairs_before = _build_pair_keys(outcome.kept)
    corrections: Corrections = {
        key: correction for key, correction in raw_corrections.items() if key not in ambiguous
    }
    outcome, corrections, forms = resolve_forms(outcome, corrections, forms, identity)
    # On later applications a missing pair was removed deliberately, e.g. a test row in training.
    if is_first_application:
        outcome = apply_additions(outcome, corrections, upstream)
        _log_ignored_columns(raw_corrections)
        log_warnings(
            [
                f"{line.location}: not applied: only detect applies a line without a donor"
                for line in word_lines
            ],
            "… and %d more lines without a donor",
        )
        _warn_if_unmatched(outcome, corrections, upstream)
        _warn_if_ambiguous(raw_corrections, ambiguous)
    outcome = outcome.apply_stage(
        lambda rows: row_corrections.apply_row_corrections(rows, corrections)
    )

    has_new_pairs = not _build_pair_keys(outcome.kept).isin(pairs_before).all()
    outcome = _update_pronunciations_and_alignments(
        outcome, corrections, resources, has_new_pairs, align
    )
    kept = assign_new_row_splits(outcome.kept, ~_build_pair_keys(outcome.kept).isin(pairs_before))
    kept.attrs[_APPLIED_DIGEST_ATTR] = digest
    record_removed_pairs(kept, input_table, outcome.rejected)
    if samples := summarize_samples(raw_corrections, identity.donor):
        kept.attrs[FACTS_ATTR] = {"samples": msgspec.to_builtins(samples)}
    return CorrectedEntries(Outcome(kept, outcome.rejected), select_forms(kept, forms))


def _as_outcome(table: pd.DataFrame | Outcome) -> Outcome:
    return table if isinstance(table, Outcome) else keep_all_rows(apply_schema(table, "pairs"))


def _align_if_requested(align: bool, outcome: Outcome, resources: Resources) -> Outcome:
    return outcome.apply_stage(lambda rows: ensure_aligned(rows, resources)) if align else outcome


def _build_pair_keys(table: pd.DataFrame) -> "pd.Series[str]":
    donors, recipients = (table[side].astype(object) for side in SIDES)
    return donors + "\t" + recipients


def _update_pronunciations_and_alignments(
    outcome: Outcome,
    corrections: Corrections,
    resources: Resources,
    has_new_pairs: bool,
    align: bool,
) -> Outcome:
    phonetic_columns = {"donor_ipa", "recipient_ipa", "head"}
    has_phonetic_edits = any(
        phonetic_columns & correction.cells.keys() for correction in corrections.values()
    )
    align = align or ("head" in outcome.kept and (has_new_pairs or has_phonetic_edits))
    sources = outcome.kept.filter([f"{side}_ipa_source" for side in SIDES])
    was_pronounced = not sources.isin(["", USER_SOURCE]).all(axis=None)
    if align or (was_pronounced and has_new_pairs):
        outcome = outcome.apply_stage(lambda rows: _pronounce_unaligned_rows(rows, resources))
    if align:
        outcome = outcome.apply_stage(
            lambda rows: ensure_aligned(
                row_corrections.set_alignments(rows, corrections), Resources()
            )
        )
    return outcome


def _pronounce_unaligned_rows(table: pd.DataFrame, resources: Resources) -> Outcome:
    """Pronounce unaligned rows separately: a new pronunciation drops all alignments of a table."""
    if resources.lexicons or "head" not in table or not table.index.is_monotonic_increasing:
        return ensure_pronounced(table, resources)
    is_aligned = table["head"] != ""
    pronounced_rows, unreadable = ensure_pronounced(table[~is_aligned], resources)
    combined = concatenate_tables([table[is_aligned], pronounced_rows]).sort_index(kind="stable")
    combined.attrs = table.attrs
    return Outcome(apply_schema(combined, "pairs"), unreadable)


def _compute_digest(source: Path | pd.DataFrame) -> str:
    if isinstance(source, Path):
        return compute_checksum(source)
    return hashlib.sha256(source.to_csv(index=False).encode()).hexdigest()


def _log_ignored_columns(corrections: Corrections) -> None:
    names = {name: None for correction in corrections.values() for name in correction.cells}
    if ignored_columns := [name for name in names if name not in load_schema_fields("corrections")]:
        log.info("Ignoring unknown columns in the corrections: %s", ", ".join(ignored_columns))


def _warn_if_unmatched(outcome: Outcome, corrections: Corrections, upstream: UpstreamSteps) -> None:
    """Warn of corrections that match no row. Rows rejected upstream count as matches."""
    unmatched_keys = corrections.keys() - collect_keys(*outcome)
    if unmatched_keys:
        unmatched_keys -= collect_keys(*upstream.rejected)
    warnings = [
        f"{correction.location}: the correction of {key.donor} → {key.recipient} matches no row"
        for key, correction in corrections.items()
        if key in unmatched_keys
    ]
    log_warnings(warnings, "… and %d more corrections match no row")


def _warn_if_ambiguous(corrections: Corrections, ambiguous: dict[PairKey, list[PairKey]]) -> None:
    warnings = [
        f"{corrections[key].location}: the correction of {key.donor} → {key.recipient} is not "
        "applied, because it matches several pairs; spell it as one of "
        + ", ".join(f"{pair.donor} → {pair.recipient}" for pair in pairs)
        for key, pairs in ambiguous.items()
    ]
    log_warnings(warnings, "… and %d more corrections match several pairs")
