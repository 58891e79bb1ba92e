"""The features of each word and origin that do not depend on self-training.

Arrays broadcast to (words, origins). The origins are `NATIVE`, `DERIVED`, `UNLISTED`, and then
one for each donor language.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from curate.borrowing.origin.candidates import DonorCandidates
from curate.borrowing.origin.contacts import ContactTable, get_contacts
from curate.borrowing.origin.word_features import RecipientWords
from curate.core.arrays import Bools, Floats

NATIVE, DERIVED, UNLISTED, FIRST_DONOR = range(4)
# Columns of the candidate table that describe a word's best etymon: their lower and upper bounds.
# A word without a candidate has the lower bound.
_MATCH_BOUNDS = {
    "match_log_odds": (-5, 7),
    "log_odds": (-5, 10),
    "by_meaning": (-6, 10),
    "by_sound": (-10, 8),
    "form": (0, 20),
    "sound": (0, 20),
    "form_per_segment": (0, 3),
    "log_strength": (-9.3, 0),
    "word_coverage": (0.3, 1),
    "class_similarity": (0.3, 1),
    "sound_similarity": (0.2, 1),
    "spelling_similarity": (0.2, 1),
    "shared_suffix": (0, 4),
}
# Columns whose level depends on the dictionary or the pair. They are centred on the donor's mean,
# and scaled by the probability of the match.
_CENTRED_COLUMNS = (
    *("etymon_frequency", "etymon_senses", "etymon_atypicality", "etymon_coverage"),
    *("length_difference", "is_same_category", "is_other_category", "form_per_segment"),
    *("sound_similarity", "spelling_similarity"),
)
# Columns that are also compared with the best rival language's.
_COMPARED_COLUMNS = (
    "log_odds",
    "form",
    "class_similarity",
    "sound_similarity",
    "spelling_similarity",
)
# Pseudo-counts for the statistics of a donor language.
_SMOOTHING = 5.0
# Shares of loans: the least for languages that are no candidates, and that of a typical donor.
_MIN_UNLISTED_PRIOR, _TYPICAL_PRIOR = 0.03, 0.15
# About this share of words match some language by chance, which smooths the exclusive shares.
_CHANCE_MATCH_SHARE, _MIN_EXCLUSIVE_SHARE = 0.03, 0.01


class OriginProblem(NamedTuple):
    """The input of the origin model for one recipient language.

    `concept_log_odds` is how much more than average other languages borrow each word's meaning.
    """

    words: RecipientWords
    donors: Sequence[DonorCandidates]
    contacts: ContactTable
    concept_log_odds: Floats | None = None

    @property
    def size(self) -> int:
        return self.words.vocabulary.size

    @property
    def is_representative(self) -> Bools:
        """The words that statistics are computed on: readable ones that are not names."""
        return self.words.vocabulary.is_readable & ~self.words.vocabulary.is_name


def compute_match_probabilities(problem: OriginProblem) -> Floats:
    """Return P(a word is related to its best etymon), with shape (words, donors)."""
    (log_odds,) = _collect_best(problem, {"match_log_odds": -20.0}).values()
    probabilities: Floats = expit(log_odds)
    return probabilities


def compute_basic_match_shares(problem: OriginProblem, matches: Floats) -> Floats:
    """Return the share of basic words that match each donor, which indicates a common ancestor."""
    is_basic = problem.words.features["is_basic"] * problem.is_representative
    shares: Floats = (is_basic[:, None] * matches).sum(axis=0) / (is_basic.sum() + 2 * _SMOOTHING)
    return shares


def build_static_features(problem: OriginProblem) -> dict[str, Floats]:
    """Return all features that the first network reads.

    Few of them describe a language as a whole: those overfit the few training languages.
    """
    matches = compute_match_probabilities(problem)
    exclusive_shares = _compute_exclusive_shares(problem, matches)
    priors = _compute_priors(problem, exclusive_shares)
    relative_matches = matches * compute_basic_match_shares(problem, matches)
    code = problem.words.vocabulary.language.code
    codes = [donor.code for donor in problem.donors]
    donor_features = _describe_matches(problem, matches) | _describe_rivals(
        problem, matches, priors
    )
    donor_features |= {
        "relative_match": relative_matches,
        "basic_relative_match": relative_matches * problem.words.features["is_basic"][:, None],
        "exclusive_share": np.log(exclusive_shares + _MIN_EXCLUSIVE_SHARE),
        "contact_prior": np.log(priors),
        "matched_contact_prior": matches * np.log(priors / _TYPICAL_PRIOR),
        "reverse_contact": compute_contact_levels(problem.contacts, codes, [code])[:, 0],
    }
    # Loans from a relative are younger than inherited words, and so closer than basic words are.
    basic_weights = matches * problem.words.features["is_basic"][:, None]
    for name in ("sound_similarity", "spelling_similarity"):
        totals = basic_weights.sum(axis=0) + 1e-6
        basic_mean = (basic_weights * donor_features[name]).sum(axis=0) / totals
        donor_features[f"{name}_over_basic"] = relative_matches * (
            donor_features[name] - basic_mean
        )
    # A language without words differs from `UNLISTED` only by what labels teach about it.
    has_words = np.array([donor.word_count > 0 for donor in problem.donors], bool)
    features = {
        name: np.pad(np.atleast_2d(values * has_words), ((0, 0), (FIRST_DONOR, 0)))
        for name, values in donor_features.items()
    }
    origins = np.arange(FIRST_DONOR + len(codes))
    is_unlisted = (origins >= UNLISTED) & ~np.pad(has_words, (FIRST_DONOR, 0))
    unlisted_prior = max(1 - priors[has_words].sum(), 0) + _MIN_UNLISTED_PRIOR
    if not get_contacts(problem.contacts, code).donors:
        unlisted_prior = min(unlisted_prior, _TYPICAL_PRIOR)
    features["contact_prior"] += is_unlisted * np.log(unlisted_prior)
    features |= {
        "is_native": origins == NATIVE,
        "is_derived": origins == DERIVED,
        "is_unlisted": is_unlisted,
    }
    bases = problem.words.bases
    word_features = problem.words.features | {
        "best_log_odds": donor_features["match_log_odds"].max(axis=1, initial=0),
        # A short list holds mostly basic vocabulary, and a dictionary many more loans.
        "is_dictionary_size": np.full(problem.size, np.log(problem.size / 2_000 + 1e-9).clip(0, 1)),
        "match_count": np.log1p(matches.sum(axis=1)),
        "best_relative_match": relative_matches.max(axis=1, initial=0),
        "base_match": np.where(bases >= 0, matches.max(axis=1, initial=0)[bases], 0),
    }
    features |= {name: values[:, None] for name, values in word_features.items()}
    return {name: values.astype(np.float32) for name, values in features.items()}


def compute_contact_levels(
    contacts: ContactTable, recipients: Sequence[str], donors: Sequence[str]
) -> Floats:
    """Return 1 for a major donor, 0.4 for a minor one and 0 otherwise: (recipients, donors)."""
    rows = [get_contacts(contacts, code) for code in recipients]
    levels = [
        [max(code in row.major, 0.4 * (code in row.minor)) for code in donors] for row in rows
    ]
    return np.array(levels, float).reshape(len(recipients), len(donors))


def _compute_exclusive_shares(problem: OriginProblem, matches: Floats) -> Floats:
    """Return each donor's share of the words that only one donor matches."""
    exclusive = _compute_mean(matches**2 * (1 - _get_rival_maximum(matches)), problem)
    shares: Floats = exclusive / (exclusive.sum() + _CHANCE_MATCH_SHARE)
    return shares


def _compute_priors(problem: OriginProblem, exclusive_shares: Floats) -> Floats:
    """Return each donor's prior share of loans. Many exclusive matches overrule the table."""
    contacts = get_contacts(problem.contacts, problem.words.vocabulary.language.code)
    shares = [contacts.estimate_share(donor.code) for donor in problem.donors]
    priors: Floats = np.maximum(shares, exclusive_shares**3)
    return priors


def _collect_best(problem: OriginProblem, defaults: Mapping[str, float]) -> dict[str, Floats]:
    """Return the columns in `defaults` for each word's best candidate: shape (words, donors)."""
    shape = problem.size, len(problem.donors)
    columns: dict[str, Floats] = {
        name: np.full(shape, default, np.float32) for name, default in defaults.items()
    }
    for index, donor in enumerate(problem.donors):
        if len(donor.table):
            words = donor.table["word"].to_numpy()
            rows = np.flatnonzero(np.diff(words, prepend=-1))
            for name, values in columns.items():
                values[words[rows], index] = donor.table[name].to_numpy()[rows]
    return columns


def _describe_matches(problem: OriginProblem, matches: Floats) -> dict[str, Floats]:
    best = _collect_best(problem, {name: low for name, (low, _) in _MATCH_BOUNDS.items()})
    features = {
        name: best[name].clip(low, high) - low for name, (low, high) in _MATCH_BOUNDS.items()
    }
    uncentred = _collect_best(problem, dict.fromkeys(_CENTRED_COLUMNS, 0))
    weights = matches**2
    totals = _compute_mean(weights, problem) + 1 / max(1, problem.size)
    for name, values in uncentred.items():
        features[f"centred_{name}"] = matches * (
            values - _compute_mean(weights * values, problem) / totals
        )
    for name in _COMPARED_COLUMNS:
        features[f"{name}_lead"] = matches * (
            features[name] - _get_rival_maximum(features[name] * matches)
        )
    return features | {"match": matches, "rival_match": _get_rival_maximum(matches)}


def _describe_rivals(problem: OriginProblem, matches: Floats, priors: Floats) -> dict[str, Floats]:
    """Return what the other languages' matches say about each donor."""
    is_rival = 1 - np.eye(len(priors))
    # precedence[i, j] is the prior probability of language i, if the donor is i or j.
    precedence = priors[:, None] / (priors[:, None] + priors) * is_rival
    # overlap[i, j] is the share of the words that match language j which match language i too.
    confident = matches[problem.is_representative].astype(float) ** 2
    overlap = (confident.T @ confident / ((confident**2).sum(axis=0) + _SMOOTHING)).clip(max=1)
    # A dictionary may lack the etymon. A language that usually shares its words then stands in.
    proxy, stronger_rival = (
        (matches[:, None, :] * weights.astype(np.float32)).max(axis=2, initial=0)
        for weights in (overlap * precedence, precedence.T)
    )
    return {
        # A language whose matches are mostly another's too may only have borrowed the same words.
        "redundancy": matches * (overlap * precedence).max(axis=0, initial=0),
        "proxy_match": proxy * matches,
        "proxy_only": proxy * (1 - matches),
        "stronger_rival_match": stronger_rival * matches,
        "stronger_rival_only": stronger_rival * (1 - matches),
    }


def _get_rival_maximum(values: Floats) -> Floats:
    """Return, for each cell of non-negative `values`, the maximum of its row's other cells."""
    top = np.sort(np.pad(values, ((0, 0), (2, 0))), axis=1)[:, -2:]
    return np.where(values == top[:, 1:], top[:, :1], top[:, 1:])


def _compute_mean(values: Floats, problem: OriginProblem) -> Floats:
    rows = problem.is_representative
    means: Floats = values[rows].sum(axis=0) / max(1, rows.sum())
    return means
