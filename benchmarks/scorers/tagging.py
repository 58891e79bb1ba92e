"""Token-level scores of `tag`, against records with `text` and `spans` of [start, end, label]."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorers.classification import compute_percentage, score_binary

_LETTER_RUN = re.compile(r"[^\W\d_]+")
_MALTESE_LABELS = {
    "Arabic": "native",
    "Code-Switching": "foreign",
    "Mixed": "loan",
    "Non-Arabic": "loan",
}


def _get_labels(spans, length: int, offsets: list[int]) -> list[str]:
    labels = np.full(length, "", object)
    for start, end, label in spans:
        labels[start:end] = label
    return labels[offsets].tolist()


def align_labels(records: Sequence[dict], tags: pd.DataFrame) -> pd.DataFrame:
    """Return the `predicted` and `expected` label at the start of each run of letters."""
    tags = tags.astype({"line": int, "start": int, "end": int})
    spans_by_line = {
        line: rows[["start", "end", "label"]].to_numpy() for line, rows in tags.groupby("line")
    }
    predicted, expected = [], []
    for line, record in enumerate(records, 1):
        offsets = [match.start() for match in _LETTER_RUN.finditer(record["text"])]
        predicted += _get_labels(spans_by_line.get(line, ()), len(record["text"]), offsets)
        expected += _get_labels(record["spans"], len(record["text"]), offsets)
    return pd.DataFrame({"predicted": predicted, "expected": expected})


def compute_foreign_f1(records: Sequence[dict], tags: pd.DataFrame) -> float:
    """Score the label `foreign` against every gold span."""
    labels = align_labels(records, tags)
    return score_binary(labels["predicted"] == "foreign", labels["expected"] != "")["F1"]


def compute_maltese_accuracy(records: Sequence[dict], tags: pd.DataFrame) -> float:
    """Score the tokens whose gold label is an origin or a name."""
    labels = align_labels(records, tags)
    is_name = labels["expected"].str.startswith("Name")
    expected = labels["expected"].map(_MALTESE_LABELS).mask(is_name, "name").dropna()
    return compute_percentage(labels["predicted"][expected.index] == expected)
