"""Reject query words that are not in the script of a model's donor words."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from curate.phonology.languages.language import detect_script
from curate.pronunciation.transcriber import TranscriptionResult, build_failure
from curate.training.model import Model
from curate.training.pronunciations import parse_transcription

_ROMANISATION_SOURCE = "romanisation"
# A script counts as the donors' if at least this fraction of their letters is in it.
_MIN_SCRIPT_FRACTION = 0.1
_LAST_LATIN_1_CHARACTER = "\xff"


def check_donor_script(
    model: Model, words: Sequence[str], readings: Sequence[TranscriptionResult]
) -> list[TranscriptionResult]:
    """Return `readings`, with an error that names the script for each word in a foreign one.

    Romanisation rules read any Latin letters, even English. Their reading is kept only if the
    model was trained on romanised donors, or the word has a scholarly letter (kitāb, baḥr).
    """
    suspect_indices = [
        index
        for index, (word, reading) in enumerate(zip(words, readings, strict=True))
        if (reading.error and not parse_transcription(word))
        or (_ROMANISATION_SOURCE in reading.source and not _has_scholarly_letter(word))
    ]
    checked = list(readings)
    donor_scripts = _detect_donor_scripts(model) if suspect_indices else []
    for index in suspect_indices:
        scripts = map(detect_script, filter(_is_script_letter, words[index]))
        foreign_script = next((name for name in scripts if name not in donor_scripts), "")
        if foreign_script and donor_scripts:
            cause = f" ({readings[index].error})" if readings[index].error else ""
            checked[index] = build_failure(
                f"expected {' or '.join(map(str.title, donor_scripts))} script "
                f"or /IPA/; got {foreign_script.title()} script{cause}"
            )
    return checked


def _detect_donor_scripts(model: Model) -> list[str]:
    letters = filter(_is_script_letter, "".join(model.sample_donor_spellings()))
    counts = Counter(map(detect_script, letters))
    min_count = _MIN_SCRIPT_FRACTION * counts.total()
    return [script for script, count in counts.most_common() if count >= min_count]


def _is_script_letter(character: str) -> bool:
    """Whether `character` is a letter other than a modifier letter, which has no script."""
    return character.isalpha() and unicodedata.category(character) != "Lm"


def _has_scholarly_letter(word: str) -> bool:
    return any(
        character > _LAST_LATIN_1_CHARACTER and detect_script(character) in ("LATIN", "MODIFIER")
        for character in unicodedata.normalize("NFC", word)
    )
