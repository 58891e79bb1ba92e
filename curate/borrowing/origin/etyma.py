"""Choosing the etymon among a word's candidates in one donor language."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curate.borrowing.origin.candidates import DonorCandidates, compute_similarity
from curate.borrowing.origin.network import ScoringNetwork
from curate.borrowing.origin.weights import load_weights
from curate.core.arrays import Floats

_BOUNDS = {"log_odds": (-6, 12), "by_meaning": (-8, 12), "by_sound": (-12, 10), "form": (-2, 25)}
_COLUMNS = (
    *("form_per_segment", "log_strength", "strength", "etymon_coverage", "word_coverage"),
    *("class_similarity", "sound_similarity", "spelling_similarity", "shared_suffix"),
    *("length_difference", "etymon_frequency", "etymon_senses", "is_etymon_lemma"),
    *("is_etymon_variant", "is_etymon_name", "is_etymon_noun", "is_same_category"),
    "is_other_category",
)
_MIN_RUNNER_UP_RATIO, _MAX_RUNNER_UP_COUNT = 0.1, 3
_COMPARED_COLUMNS = ("form", "log_odds", "sound_similarity", "spelling_similarity")


def build_etymon_features(donor: DonorCandidates) -> dict[str, Floats]:
    """Return the features of each row of the candidate table, which is sorted by word."""
    table = donor.table
    words = table["word"].to_numpy()
    is_first = np.diff(words, prepend=-1) > 0
    starts, groups = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    features = {name: table[name].to_numpy(np.float32) for name in _COLUMNS}
    features |= {name: table[name].to_numpy(np.float32).clip(*b) for name, b in _BOUNDS.items()}
    for name in _COMPARED_COLUMNS:
        values = table[name].to_numpy()
        gaps = np.maximum.reduceat(values, starts)[groups] - values
        features[f"{name}_gap"] = gaps.clip(max=10)
    # A candidate without a shared meaning gains from a relative that has one.
    by_meaning, keys = table["by_meaning"].to_numpy(), table["etymon_key"].to_numpy()
    anchors = np.lexsort((-by_meaning, words))[starts][groups]
    kinship = compute_similarity(keys.tolist(), keys[anchors].tolist())
    features["relative_meaning"] = kinship * by_meaning[anchors].clip(0, 6)
    lengths = np.fromiter(map(len, table["etymon_classes"].tolist()), np.float32, len(table))
    return features | {
        "length": lengths.clip(max=10),
        "donor_has_meanings": np.full(len(table), float(donor.has_meanings)),
        "shares_script": np.full(len(table), float(donor.shares_script)),
    }


def score_matches(donor: DonorCandidates, network: ScoringNetwork) -> DonorCandidates:
    """Sort each word's candidates by `network`, and add the column `match_log_odds`.

    These are the log odds that the word is related to one of its candidates, by any history.
    """
    if donor.table.empty:
        return donor._replace(table=donor.table.assign(match_log_odds=0.0))
    scores = network.score(build_etymon_features(donor)).astype(float).clip(-30, 30)
    words = donor.table["word"].to_numpy()
    table = donor.table.assign(match_log_odds=np.log(np.bincount(words, np.exp(scores))[words]))
    return donor._replace(table=table.iloc[np.lexsort((-scores, words))].reset_index(drop=True))


def score_candidates(donor: DonorCandidates) -> DonorCandidates:
    """Apply `score_matches`, and add the column `etymon_probability`. Neither depends on labels.

    That probability is conditional on a loan from this language. A word's probabilities sum to
    less than 1, as its etymon may be missing from the dictionary; that alternative scores 0.
    """
    weights = load_weights()
    donor = score_matches(donor, weights.match)
    if donor.table.empty:
        return donor._replace(table=donor.table.assign(etymon_probability=0.0))
    odds = np.exp(weights.etymon.score(build_etymon_features(donor)).astype(float).clip(max=30))
    words = donor.table["word"].to_numpy()
    probabilities = odds / (1 + np.bincount(words, odds)[words])
    return donor._replace(table=donor.table.assign(etymon_probability=probabilities))


def rank_etyma(donor: DonorCandidates) -> pd.DataFrame:
    """Return the table of `score_candidates` by word, and by descending `etymon_probability`."""
    table = donor.table
    return table.iloc[np.lexsort((-table["etymon_probability"], table["word"]))]


def list_other_etyma(ranked: pd.DataFrame, spellings: Sequence[str]) -> "pd.Series[str]":
    """Return, by word, the runners-up in the output of `rank_etyma`, joined by semicolons."""
    best = ranked.groupby("word")["etymon_probability"].transform("max")
    is_close = ranked["etymon_probability"] > _MIN_RUNNER_UP_RATIO * best
    others = ranked[is_close & ranked.duplicated("word")].groupby("word").head(_MAX_RUNNER_UP_COUNT)
    groups: dict[int, list[str]] = {}
    for word, etymon in zip(others["word"].tolist(), others["etymon"].tolist(), strict=True):
        groups.setdefault(word, []).append(spellings[etymon])
    return pd.Series({word: "; ".join(group) for word, group in groups.items()}, dtype=str)
