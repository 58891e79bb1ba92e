"""Attributing a listed word's origin scores to groups of features, by occlusion."""

import re

import numpy as np

from curate.borrowing.origin.analysis import OriginAnalysis
from curate.borrowing.origin.weights import load_weights
from curate.core.arrays import Floats

# A feature belongs to the first group whose pattern matches its name.
_PATTERN_BY_GROUP = {
    "derivation": "base|affix|deriv|compound",
    "word shape": "form_(loan_)?evidence|^(atypicality|length|relative_length|is_phrase)$",
    "meaning": "meaning_(loan_)?evidence|^(has_meaning|sense_count|is_(basic|noun|verb|adj))$",
    "other donors": "rival|proxy|redundancy|_lead$",
    "etymon match": "",
}


def compute_contributions(analysis: OriginAnalysis) -> dict[str, Floats]:
    """Return the last network's score minus its score with a group at its mean over all words.

    Each array has shape (words, origins).
    """
    network, features = load_weights().rounds[-1], dict(analysis.features)
    scores, remaining = network.score(features), list(network.feature_names)
    contributions: dict[str, Floats] = {}
    for group, pattern in _PATTERN_BY_GROUP.items():
        names = [name for name in remaining if re.search(pattern, name)]
        remaining = [name for name in remaining if name not in names]
        means = {
            name: np.broadcast_to(
                np.broadcast_to(features[name], scores.shape).mean(axis=0), scores.shape
            )
            for name in names
        }
        contributions[group] = scores - network.score(features | means)
    return contributions
