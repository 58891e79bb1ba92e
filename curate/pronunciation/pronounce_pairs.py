"""The `pronounce` stage."""

from itertools import starmap

import pandas as pd

from curate.core.progress import track_task
from curate.formats.tables.conversion import apply_schema
from curate.formats.tables.outcome import Outcome, keep_all_rows, partition_rows
from curate.formats.tables.pairs import SIDES, get_language_pair
from curate.formats.tables.schema import get_stage_columns
from curate.formats.tables.variants import expand_variants, has_ambiguous_slash
from curate.phonology.segments import (
    BOUNDARY,
    STRESS,
    is_standard_ipa,
    segment,
    strip_ipa_stress_and_boundaries,
)
from curate.pronunciation.pronouncer import Pronouncer, PronouncerFactory
from curate.pronunciation.staleness import add_checksums, find_stale_rows
from curate.pronunciation.transcriber import (
    USER_SOURCE,
    TranscriptionResult,
    get_pair_error,
    transcribe_each,
)

_COLUMNS = [f"{side}{end}" for end in ("_ipa", "_ipa_source") for side in SIDES]
_PROSODY = f"[{BOUNDARY}{STRESS}]"
_AMBIGUOUS_SLASH_REASON = "a slash on one side only: part variants with a comma, or give the IPA"


def pronounce(
    table: pd.DataFrame, pronouncers: PronouncerFactory = Pronouncer, *, recompute: bool = False
) -> Outcome:
    """Add `donor_ipa` and `recipient_ipa`, and the source of each.

    Existing IPA is kept and converted to standard segments. With `recompute`, only user-supplied
    IPA is kept. A word that was edited since its transcription is transcribed again.
    """
    missing_columns = {name: "" for name in _COLUMNS if name not in table}
    table = apply_schema(table.assign(**missing_columns), "pairs")
    if table.empty:
        return keep_all_rows(table)
    pair = get_language_pair(table)
    table = expand_variants(table)
    if not recompute and _is_pronounced(table):
        sides = zip(SIDES, map(pronouncers, pair), strict=True)
        if not any(find_stale_rows(table, side, pronouncer) for side, pronouncer in sides):
            return keep_all_rows(table)
    original_ipa = table[["donor_ipa", "recipient_ipa"]]
    donors, loans = (
        transcribe_side(table, side, pronouncers(language), recompute=recompute)
        for side, language in zip(SIDES, pair, strict=True)
    )
    for side, readings in zip(SIDES, (donors, loans), strict=True):
        table[f"{side}_ipa"] = pd.array([reading.ipa for reading in readings], dtype=str)
        table[f"{side}_ipa_source"] = pd.array([reading.source for reading in readings], dtype=str)
    # The three alignment groups must concatenate to recipient_ipa, so remove prosodic marks.
    if table["recipient_ipa"].str.contains(_PROSODY).any():
        table["recipient_ipa"] = table["recipient_ipa"].map(strip_ipa_stress_and_boundaries)
    for name in original_ipa.columns:
        table[name] = table[name].mask(table[name] == "", original_ipa[name])
    if not table[original_ipa.columns].equals(original_ipa):
        table = table.drop(columns=get_stage_columns("align"), errors="ignore")
    rows = zip(table["donor"].tolist(), table["recipient"].tolist(), donors, loans, strict=True)
    return partition_rows(
        apply_schema(add_checksums(table), "pairs"), list(starmap(_get_rejection_reason, rows))
    )


def _get_rejection_reason(
    donor: str, loan: str, donor_reading: TranscriptionResult, loan_reading: TranscriptionResult
) -> str:
    if has_ambiguous_slash(donor, loan) and {donor_reading.source, loan_reading.source}.isdisjoint(
        (USER_SOURCE, "lexicon")
    ):
        return _AMBIGUOUS_SLASH_REASON
    return get_pair_error(donor_reading, loan_reading)


def _is_pronounced(table: pd.DataFrame) -> bool:
    return (
        bool((table[_COLUMNS] != "").all(axis=None))
        and not table["recipient_ipa"].str.contains(_PROSODY).any()
        and not table["donor_ipa"].str.fullmatch(f"[ {BOUNDARY}]*").any()
        and all(is_standard_ipa(table[f"{side}_ipa"].tolist()) for side in SIDES)
    )


@track_task("Pronouncing")
def transcribe_side(
    table: pd.DataFrame, side: str, pronouncer: Pronouncer, *, recompute: bool = False
) -> list[TranscriptionResult]:
    """Return each row's transcription on `side`: the table's IPA, or else `pronouncer`'s."""
    words = table[side].tolist()
    empty_cells = [""] * len(words)
    ipa, sources = (
        table[name].tolist() if name in table else empty_cells
        for name in (f"{side}_ipa", f"{side}_ipa_source")
    )
    if recompute:
        ipa = [
            text if source in ("", USER_SOURCE) else ""
            for text, source in zip(ipa, sources, strict=True)
        ]
    ipa = list(ipa)
    for row in find_stale_rows(table, side, pronouncer):
        ipa[row] = ""
    existing_ipa = [text for text in dict.fromkeys(ipa) if text]
    parsed = dict(
        zip(
            existing_ipa,
            transcribe_each(existing_ipa, lambda text: [segment(text)], USER_SOURCE),
            strict=True,
        )
    )
    new_readings = iter(pronouncer(word for word, text in zip(words, ipa, strict=True) if not text))
    return [
        TranscriptionResult(parsed[text].variants, source or USER_SOURCE, parsed[text].error)
        if text
        else next(new_readings)
        for text, source in zip(ipa, sources, strict=True)
    ]
