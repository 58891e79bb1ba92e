"""Pronunciation lookup for the donor words passed to a model."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from curate.core import limits
from curate.phonology.segments import BOUNDARY, STRESS, segment
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import USER_SOURCE, TranscriptionResult, transcribe_each
from curate.training.attested_pairs import AttestedPair
from curate.training.model import Model

if TYPE_CHECKING:
    import pandas as pd

# Brackets after a word may contain a note, so only slashes may follow a spelling.
_TRANSCRIPTION = re.compile(r"(?:([^/]*\S)\s+)?/([^/]+)/|\[([^\[\]]+)\]")
# Even in space-separated IPA, a diphthong or an untied affricate may be a single token.
_MAX_SEGMENTS_PER_TOKEN = 2
_TRAINING_SOURCE = "training"


class Transcription(NamedTuple):
    """User-supplied IPA for a word. `spelling` may be empty."""

    spelling: str
    ipa: str


def parse_transcription(text: str) -> Transcription | None:
    """Parse `/plæb/`, `[plæb]` or `plab /plæb/`; return None for any other `text`."""
    if text.isalpha():
        return None
    if len(text) <= limits.MAX_WORD_CHARACTERS and (
        match := _TRANSCRIPTION.fullmatch(text.strip())
    ):
        spelling, slashed, bracketed = match.groups("")
        return Transcription(spelling, slashed or bracketed)
    return None


def parse_inline_readings(words: Sequence[str]) -> dict[str, TranscriptionResult]:
    """Return readings for those `words` that contain an inline transcription."""
    ipa_by_word = {
        word: transcription.ipa for word in words if (transcription := parse_transcription(word))
    }
    readings = transcribe_each(
        ipa_by_word.values(), lambda ipa: [_segment_transcription(ipa)], USER_SOURCE
    )
    return dict(zip(ipa_by_word, readings, strict=True))


def _segment_transcription(ipa: str) -> list[str]:
    """Segment `ipa`. Spaces are word boundaries, unless they separate single segments."""
    tokens = [segment(token) for token in ipa.split() if token.strip(STRESS)]
    if BOUNDARY in ipa or max(map(len, tokens), default=0) <= _MAX_SEGMENTS_PER_TOKEN:
        return segment(ipa)
    return [symbol for token in tokens for symbol in [BOUNDARY, *token]][1:]


def get_donor_readings(
    model: Model, words: Sequence[str], resources: Resources
) -> list[TranscriptionResult]:
    """Pronounce `words`. Priority: inline IPA, lexicon, IPA from training, default source."""
    donor = model.pair.donor
    readings = parse_inline_readings(words)
    orthographic_words = [word for word in words if word not in readings]
    training_readings = {
        word: reading
        for word in orthographic_words
        if (reading := _get_training_reading(model, word))
    }
    has_lexicon = donor.code in resources.lexicons
    lookup_words = [
        word for word in orthographic_words if has_lexicon or word not in training_readings
    ]
    readings.update(
        zip(
            lookup_words,
            resources.get_pronouncer_factory(model.pair)(donor)(lookup_words),
            strict=True,
        )
    )
    for word, reading in training_readings.items():
        if word not in readings or readings[word].source != "lexicon":
            readings[word] = reading
    return [readings[word] for word in words]


def _get_training_reading(model: Model, word: str) -> TranscriptionResult | None:
    if model.attested_pairs:
        if not (pairs := model.attested_pairs.find_by_spelling(word)):
            return None
        variants = tuple(dict.fromkeys(pair.donor_ipa for pair in pairs))
        return TranscriptionResult(variants, _TRAINING_SOURCE)
    ipa_by_key: dict[str, str] = getattr(model, "pronunciations_by_key", {})
    ipa = ipa_by_key and ipa_by_key.get(model.pair.donor.to_key(word))
    return TranscriptionResult((ipa,), "lexicon") if ipa else None


def find_attested_pairs(
    model: Model, word: str, reading: TranscriptionResult
) -> list[AttestedPair]:
    """Return the training pairs of `word`. With inline IPA, spelling and IPA must both match."""
    if (attested := model.attested_pairs) is None:
        return []
    if transcription := parse_transcription(word):
        return attested.find_by_pronunciation(transcription.spelling, reading.ipa)
    return attested.find_by_spelling(word) or attested.find_by_pronunciation(word, reading.ipa)


def get_table_readings(
    model: Model, rows: "pd.DataFrame", resources: Resources
) -> list[TranscriptionResult]:
    """Use the IPA in `rows`, but look up CMUdict and predicted words as `predict` does."""
    import pandas as pd

    from curate.pronunciation.pronounce_pairs import transcribe_side

    donor = model.pair.donor
    stored_mask = pd.Series(False, rows.index)
    if "donor_ipa" in rows:
        source = rows.get("donor_ipa_source", pd.Series("", rows.index))
        stored_mask = (rows["donor_ipa"] != "") & ~source.str.contains("cmudict|predicted")
    stored_readings = iter(
        transcribe_side(
            rows[stored_mask],
            "donor",
            resources.get_pronouncer(donor),
            recompute=bool(resources.lexicons),
        )
    )
    computed_readings = iter(
        get_donor_readings(model, rows["donor"][~stored_mask].tolist(), resources)
    )
    return [next(stored_readings if is_stored else computed_readings) for is_stored in stored_mask]
