"""Separating a relative's later loans from inherited words, by the basic vocabulary.

Basic words are seldom borrowed, so their matches show how much inherited words have changed. Loans
are younger, and have changed less.
"""

import numpy as np
import pandas as pd

from curate.core.arrays import Bools

_MIN_BASIC_WORD_COUNT = 50
# With a lower AUC, the other matches have changed as much as the basic ones, so none are loans.
_MIN_AUC = 0.9


def detect_younger_layer(pairs: pd.DataFrame, is_cognate: Bools, is_basic: Bools) -> Bools:
    """Mark the cognates that form a distinct layer of closer words, if there is one."""
    closeness = pairs["spelling_similarity"].to_numpy(float)
    basic, others = np.sort(closeness[is_cognate & is_basic]), closeness[is_cognate & ~is_basic]
    if len(basic) < _MIN_BASIC_WORD_COUNT or not len(others):
        return np.zeros(len(pairs), bool)
    has_layer = np.searchsorted(basic, others).mean() / len(basic) >= _MIN_AUC
    is_closer = closeness > (np.median(basic) + np.median(others)) / 2
    return np.asarray(has_layer & is_cognate & ~is_basic & is_closer)
