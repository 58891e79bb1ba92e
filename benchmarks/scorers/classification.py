"""Rates over Boolean sequences. A rate with no cases is 0."""

import numpy as np


def compute_percentage(flags) -> float:
    return 100 * float(np.mean(flags)) if len(flags) else 0.0


def score_binary(predicted, expected) -> dict[str, float]:
    predicted, expected = np.asarray(predicted, bool), np.asarray(expected, bool)
    positive_count = int(predicted.sum() + expected.sum())
    return {
        "Precision": compute_percentage(expected[predicted]),
        "Recall": compute_percentage(predicted[expected]),
        "F1": 200 * int((predicted & expected).sum()) / positive_count if positive_count else 0.0,
    }
