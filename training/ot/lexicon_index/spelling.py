"""Compare a loanword's spelling with those of lexicon words in the same script."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from curate.core.arrays import Ints
from curate.core.threads import get_thread_count

_MAX_WORD_LENGTH = 255  # so that a distance fits in uint8
_ACCENTS = re.compile("[\u0300-\u036f]")


def strip_accents(words: Sequence[str]) -> list[str]:
    text = _ACCENTS.sub("", unicodedata.normalize("NFD", "\n".join([*words, ""])))
    return [word[:_MAX_WORD_LENGTH] for word in text.split("\n")[:-1]]


def compute_edit_distances(loans: Sequence[str], donors: Sequence[str]) -> Ints:
    """Return Levenshtein distances of shape (loans, donors). Batching `loans` is much faster."""
    from rapidfuzz import distance, process

    scorer = distance.Levenshtein.distance
    return process.cdist(loans, donors, scorer=scorer, dtype=np.uint8, workers=get_thread_count())


def compute_paired_edit_distances(loans: Sequence[str], donors: Sequence[str]) -> Ints:
    """Return the Levenshtein distance of `loans[k]` and `donors[k]`, for each k."""
    from rapidfuzz import distance, process

    return process.cpdist(loans, donors, scorer=distance.Levenshtein.distance, dtype=np.uint8)
