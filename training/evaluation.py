"""Evaluation of a model's predicted loanwords against a pair table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd
from rapidfuzz.distance import Levenshtein

from curate.phonology.languages import Language
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.model import Answer, Model
from curate.training.scoring import compute_accuracies, compute_credit

TOP_K = 5


class PredictionTrial(NamedTuple):
    """The result for one donor word. `expected` is the reference nearest to the top answer."""

    word: str
    reading: TranscriptionResult
    expected: str
    answers: list[Answer]
    top1_credit: float
    top5_credit: float
    edit_distance: int


def run_prediction_trials(
    model: Model, rows: pd.DataFrame, readings: Sequence[TranscriptionResult]
) -> list[PredictionTrial]:
    """Return one trial per distinct donor. Every row with that donor is a valid reference."""
    donor, recipient = model.pair
    spelling_by_key: dict[str, str] = {}
    reading_by_key: dict[str, TranscriptionResult] = {}
    loans_by_key: dict[str, dict[str, str]] = {}
    loan_ipas = rows["recipient_ipa"].tolist() if "recipient_ipa" in rows else [""] * len(rows)
    columns = zip(
        rows["donor"].tolist(), readings, rows["recipient"].tolist(), loan_ipas, strict=True
    )
    for word, reading, loan, ipa in columns:
        key = donor.to_key(word)
        if key not in reading_by_key or reading_by_key[key].error:
            spelling_by_key[key], reading_by_key[key] = word, reading
        loans_by_key.setdefault(key, {})[loan] = ipa
    words, distinct_readings = list(spelling_by_key.values()), list(reading_by_key.values())
    answers = model.predict(words, distinct_readings, TOP_K)
    return [
        _score_trial(*arguments, recipient)
        for arguments in zip(words, distinct_readings, loans_by_key.values(), answers, strict=True)
    ]


def _score_trial(
    word: str,
    reading: TranscriptionResult,
    loans: dict[str, str],
    answers: list[Answer],
    language: Language,
) -> PredictionTrial:
    reference_by_key = {language.to_key(loan): loan for loan in loans}
    # Models without an orthography answer in IPA.
    key_by_ipa = {ipa.replace(" ", ""): language.to_key(loan) for loan, ipa in loans.items()}
    ranked = [
        (key_by_ipa.get(answer.word) or language.to_key(answer.word), answer.cost)
        for answer in answers
    ]
    top_key = next((key for key, _ in ranked), "")
    edit_distance, _, nearest_key = min(
        (Levenshtein.distance(top_key, key), -len(key), key) for key in reference_by_key
    )
    credits = (
        compute_credit(ranked, reference_by_key),
        compute_credit(ranked, reference_by_key, TOP_K),
    )
    return PredictionTrial(
        word, reading, reference_by_key[nearest_key], answers, *credits, edit_distance
    )


def summarise_trials(trials: Sequence[PredictionTrial], recipient: Language) -> dict[str, Any]:
    """Return rates in percent. Unpronounceable and unanswered words count as errors."""
    character_count = sum(len(recipient.to_key(trial.expected)) for trial in trials)
    return {
        **compute_accuracies(
            [trial.top1_credit for trial in trials], [trial.top5_credit for trial in trials]
        ),
        "character_error": round(
            100 * sum(trial.edit_distance for trial in trials) / max(1, character_count), 2
        ),
        "unanswered": sum(not trial.answers for trial in trials),
    }
