"""Keep the pairs whose loanword transliterates its donor."""

from functools import cache

import pandas as pd

from curate.core.logistic import compute_sigmoid
from curate.datasets.gather.transliteration import compute_transliteration_log_odds
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.phonology.languages import LanguagePair
from curate.phonology.languages.language import detect_script
from curate.pronunciation.pronounce_pairs import transcribe_side
from curate.pronunciation.pronouncer import Pronouncer, PronouncerFactory
from curate.pronunciation.transcriber import TranscriptionResult, get_pair_error

# A gloss further below its headword's best log odds is at most a relative of the etymon.
_MAX_LOG_ODDS_MARGIN = 2.0


def filter_transliterations(
    table: pd.DataFrame,
    pair: LanguagePair,
    pronouncers: PronouncerFactory,
    *,
    best_gloss_only: bool = False,
) -> Outcome:
    """Add `score`, and keep the pairs whose loanword transliterates its donor.

    With `best_gloss_only`, a headword keeps only its closest glosses: *index* but not *indexes*.
    """
    donors = transcribe_side(table, "donor", pronouncers(pair.donor))
    loans = transcribe_side(table, "recipient", pronouncers(pair.recipient))
    donor_variants = _add_spelling_pronunciations(table, donors, pronouncers(pair.recipient))
    log_odds = pd.Series(
        compute_transliteration_log_odds(table["donor"].tolist(), donor_variants, loans, pair)
    )
    group_keys = [table["source"].to_numpy(), table["recipient"].to_numpy()]
    outside_margin = log_odds < log_odds.groupby(group_keys).transform("max") - _MAX_LOG_ODDS_MARGIN
    reasons = [
        get_pair_error(donor, loan)
        or ("sounds unlike its donor" if odds < 0 else "")
        or ("another gloss is closer" if best_gloss_only and is_outside_margin else "")
        for donor, loan, odds, is_outside_margin in zip(
            donors, loans, log_odds.tolist(), outside_margin.tolist(), strict=True
        )
    ]
    locations = table["source"].tolist() if best_gloss_only else None
    scores = compute_sigmoid(log_odds.to_numpy(float)).round(3)
    return partition_rows(table.assign(score=scores), reasons, locations)


def _add_spelling_pronunciations(
    table: pd.DataFrame, donors: list[TranscriptionResult], recipient: Pronouncer
) -> list[TranscriptionResult]:
    """Add variants that read the donor's spelling by the recipient's rules, if scripts match."""
    words = table["donor"].tolist()
    detect_letter_script = cache(detect_script)

    def get_script(word: str) -> str:
        return detect_letter_script(word[:1]) or detect_script(word)

    rows = [
        row
        for row, loan in enumerate(table["recipient"].tolist())
        if get_script(words[row]) == get_script(loan) and not donors[row].error
    ]
    readings = list(donors)
    for row, spelling_reading in zip(rows, recipient(words[row] for row in rows), strict=True):
        readings[row] = donors[row]._replace(
            variants=donors[row].variants + spelling_reading.variants
        )
    return readings
