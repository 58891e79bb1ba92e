"""Predicting loanwords from donor words. A one-word query imports neither pandas nor numba."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from math import isfinite

from curate.core import limits
from curate.core.kernels import use_interpreter
from curate.core.progress import log_warnings
from curate.errors import UsageError, format_invalid_choice, format_option
from curate.inference.attested import MarkedAnswer, prepend_attested_answers
from curate.inference.donor_script import check_donor_script
from curate.pronunciation.resources import Resources
from curate.pronunciation.speller import build_romaniser
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.model import Answer, Model
from curate.training.pronunciations import get_donor_readings, parse_transcription

COLUMNS = ("word", "rank", "answer", "cost", "attested")
SCRIPTS = ("native", "romaji", "ipa")
_MAX_INTERPRETED_LETTERS = 24
_WORD_INTERNAL_CHARACTERS = "'-\u200c\u200d"


def predict_rows(
    model: Model, words: Sequence[str], resources: Resources, top: int, script: str, attested: bool
) -> list[tuple[str, int, str, float | None, bool]]:
    """Return rows of `COLUMNS` in the order of `words`. Logs the words that have no answer.

    If `attested` is true, loanwords from the training pairs precede the model's predictions.
    """
    validate_top(top)
    format_answer, unique_words = _get_answer_formatter(model, script), list(dict.fromkeys(words))
    with use_interpreter(
        model.kind == "mlp" and sum(map(len, unique_words)) <= _MAX_INTERPRETED_LETTERS
    ):
        texts, readings = pronounce_readable_parts(model, unique_words, resources)
        predictions = model.predict(texts, readings, top)
        if attested and model.attested_pairs:
            marked = prepend_attested_answers(model, texts, readings, predictions, resources)
        else:
            marked = [[MarkedAnswer(answer, False) for answer in ranked] for ranked in predictions]
    answers = dict(zip(unique_words, marked, strict=True))
    warn_unanswered(
        (word, reading.error or "the model cannot adapt it")
        for word, reading in zip(unique_words, readings, strict=True)
        if not answers[word]
    )
    rows: list[tuple[str, int, str, float | None, bool]] = []
    for word in words:
        for rank, (answer, is_attested) in enumerate(answers[word][:top], 1):
            cost = answer.cost if isfinite(answer.cost) else None
            rows.append((word, rank, format_answer(answer), cost, is_attested))
        if not answers[word]:
            rows.append((word, 1, "", None, False))
    return rows


def pronounce_readable_parts(
    model: Model, texts: Sequence[str], resources: Resources
) -> tuple[list[str], list[TranscriptionResult]]:
    """Return each text without its unreadable tokens, and its reading. Logs removed tokens.

    A text with no readable token is returned unchanged, and its reading has an `error`.
    """
    readings = dict(zip(texts, _pronounce_words(model, texts, resources), strict=True))
    unreadable_texts = [text for text in texts if readings[text].error]
    reduced_by_text = (
        _remove_unreadable_tokens(model, unreadable_texts, resources) if unreadable_texts else {}
    )
    if reduced_texts := list(reduced_by_text.values()):
        readings.update(
            zip(reduced_texts, _pronounce_words(model, reduced_texts, resources), strict=True)
        )
    parts = [reduced_by_text.get(text, text) for text in texts]
    return parts, [readings[part] for part in parts]


def _pronounce_words(
    model: Model, words: Sequence[str], resources: Resources
) -> list[TranscriptionResult]:
    return check_donor_script(model, words, get_donor_readings(model, words, resources))


def _remove_unreadable_tokens(
    model: Model, texts: Sequence[str], resources: Resources
) -> dict[str, str]:
    """Map each partly readable text to its readable tokens, and log the removed tokens."""
    pronouncer = resources.get_pronouncer(model.pair.donor)
    tokens_by_text = {
        text: [
            "".join(run)
            for word in pronouncer.split_words(text)
            for _, run in groupby(word, _is_word_character)
        ]
        for text in texts
        if not parse_transcription(text)
    }
    unique_tokens = list({token: None for tokens in tokens_by_text.values() for token in tokens})
    readings = zip(unique_tokens, _pronounce_words(model, unique_tokens, resources), strict=True)
    readable = {token for token, reading in readings if not reading.error}
    reduced_by_text, warnings = {}, []
    for text, tokens in tokens_by_text.items():
        if reduced_text := " ".join(token for token in tokens if token in readable):
            reduced_by_text[text] = reduced_text
            runs = groupby(tokens, readable.__contains__)
            omitted = ", ".join(f"'{''.join(run)}'" for is_readable, run in runs if not is_readable)
            suffix = f": cannot read {omitted}" if omitted else ""
            warnings.append(f"Answered '{text[:80]}' as '{reduced_text[:80]}'{suffix}")
    log_warnings(warnings, "Answered %d more lines in part")
    return reduced_by_text


def _is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" or character in _WORD_INTERNAL_CHARACTERS


def validate_top(top: int) -> None:
    if not 1 <= top <= limits.MAX_ANSWERS:
        raise UsageError(f"{format_option('top')} must be in [1, {limits.MAX_ANSWERS}]; got {top}")


def warn_unanswered(word_errors: Iterable[tuple[str, str]]) -> None:
    """Log a warning for each (word, reason) in `word_errors`."""
    warnings = [f"No answer for '{word[:80]}': {error}" for word, error in word_errors]
    log_warnings(warnings, "No answer for %d more words")


def _get_answer_formatter(model: Model, script: str) -> Callable[[Answer], str]:
    if script not in SCRIPTS:
        raise UsageError(format_invalid_choice("script", script, SCRIPTS))
    if script != "romaji":
        return lambda answer: answer.ipa if script == "ipa" else answer.word
    romanise = build_romaniser(model.pair.recipient)
    return lambda answer: romanise(answer.ipa.split())
