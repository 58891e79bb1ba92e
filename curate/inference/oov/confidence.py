"""Estimating the probability that a translation is correct.

A conditional logit chooses among a word's candidate donors, from all models, and "no donor". Each
model's scores are taken relative to its scores on pseudowords, because a large lexicon or a
permissive similarity model matches any string. The share of the text that is borrowed from each
language is estimated by EM as a prior shift (Saerens, Latinne and Decaestecker 2002), so that the
probabilities stay calibrated for texts with few or many loans.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from curate.core.arrays import Bools, Floats
from curate.inference.oov.candidates import RARE_LOG_RANK, OovCandidates
from curate.inference.oov.queries import OovQueries

# The prior share of OOV words borrowed from each language, and its weight as a pseudocount.
_PRIOR_SHARE, _PRIOR_WORD_COUNT = 0.1, 10
_EM_ITERATIONS = 30
_MAX_LENGTH_FEATURE = 12
_MAX_SCORE = 30.0
# The baseline score is this quantile of the pseudowords' best scores. It is shrunk towards
# `_DEFAULT_BASELINE` (measured on English donors of Swahili words), weighted as a pseudocount.
_PSEUDOWORD_QUANTILE = 0.8
_DEFAULT_BASELINE, _DEFAULT_BASELINE_WEIGHT = -2.9, 20
_MIN_BASELINE = -10.0


class ConfidenceWeights(NamedTuple):
    """Fitted by `benchmarks/fit_oov_weights.py`, on Swahili news with English and Arabic donors.

    A translation is labelled correct if the reference contains it in any inflection. For a true
    donor, P(correct) = `ceiling` * P(translation | donor) ** `exponent`.
    """

    intercept: float = -2.96
    form: float = 0.34
    log_rank: float = -0.41
    rare: float = -1.18
    loan_log_odds: float = 0.78
    letters: float = 0.62
    name: float = -1.07
    ceiling: float = 0.9
    exponent: float = 0.91


class PlattScaling(NamedTuple):
    """Platt scaling of the best translation's log odds, fitted after `ConfidenceWeights`."""

    slope: float = 1.06
    shift: float = 0.64
    name_shift: float = -0.42

    def apply(self, probabilities: Floats, is_name: Bools) -> Floats:
        shifts = np.where(is_name, self.name_shift, self.shift)
        scaled: Floats = expit(self.slope * logit(probabilities) + shifts)
        return scaled


class OovTranslation(NamedTuple):
    """A word's best translation. `donor` is the donor that contributes most to `confidence`."""

    donor: str = ""
    translation: str = ""
    confidence: float = 0.0
    loan_probability: float = 0.0


def compute_donor_probabilities(
    candidates_by_model: Sequence[OovCandidates], queries: OovQueries, weights: ConfidenceWeights
) -> list[Floats]:
    """Return P(donor | word) for each model's candidates, excluding those of pseudowords."""
    word_count = queries.real_word_count
    ratios = [
        _compute_likelihood_ratios(candidates, queries, weights)
        for candidates in candidates_by_model
    ]
    word_ids_by_model = [
        candidates.word_ids[candidates.word_ids < word_count] for candidates in candidates_by_model
    ]
    by_language = np.array(
        [
            np.bincount(word_ids, ratio, word_count)
            for word_ids, ratio in zip(word_ids_by_model, ratios, strict=True)
        ]
    )
    # The last share is that of the words with no donor.
    likelihoods = np.vstack([by_language, np.ones(word_count)])
    loan_shares = np.full(
        len(candidates_by_model), min(_PRIOR_SHARE, 0.5 / len(candidates_by_model))
    )
    shares = prior = np.append(loan_shares, 1 - loan_shares.sum())
    for _ in range(_EM_ITERATIONS):
        expected_counts = shares * (likelihoods / (shares @ likelihoods)).sum(axis=1)
        shares = (expected_counts + _PRIOR_WORD_COUNT * prior) / (word_count + _PRIOR_WORD_COUNT)
    totals = shares @ likelihoods
    return [
        share * ratio / totals[word_ids]
        for word_ids, ratio, share in zip(word_ids_by_model, ratios, shares, strict=False)
    ]


def select_calibrated_translations(
    candidates_by_model: Sequence[OovCandidates], queries: OovQueries
) -> list[OovTranslation]:
    """Return each real word's best translation, with its confidence after Platt scaling."""
    answers = select_translations(candidates_by_model, queries, ConfidenceWeights())
    unscaled = np.array([answer.confidence for answer in answers])
    confidences = (
        PlattScaling().apply(unscaled, queries.is_name[: queries.real_word_count]).tolist()
    )
    return [
        answer._replace(confidence=confidence)
        for answer, confidence in zip(answers, confidences, strict=True)
    ]


def select_translations(
    candidates_by_model: Sequence[OovCandidates], queries: OovQueries, weights: ConfidenceWeights
) -> list[OovTranslation]:
    """Return each word's translation that maximises Σ P(donor | word) · P(correct | donor)."""
    word_count = queries.real_word_count
    loan_probabilities = np.zeros(word_count)
    votes: list[dict[str, list[tuple[float, str]]]] = [defaultdict(list) for _ in range(word_count)]
    for candidates, probabilities in zip(
        candidates_by_model,
        compute_donor_probabilities(candidates_by_model, queries, weights),
        strict=True,
    ):
        word_ids = candidates.word_ids[candidates.word_ids < word_count]
        loan_probabilities += np.bincount(word_ids, probabilities, word_count)
        for word_id, donor, translations, probability in zip(
            word_ids.tolist(),
            candidates.donors,
            candidates.translations,
            probabilities.tolist(),
            strict=False,
        ):
            for text, share in translations.items():
                vote = probability * weights.ceiling * share**weights.exponent
                votes[word_id][text].append((vote, donor))
    return list(map(_select_translation, votes, loan_probabilities.tolist()))


def _select_translation(
    votes: dict[str, list[tuple[float, str]]], loan_probability: float
) -> OovTranslation:
    totals = {text: sum(vote for vote, _ in votes[text]) for text in sorted(votes)}
    if not totals:
        return OovTranslation(loan_probability=loan_probability)
    text = max(totals, key=totals.__getitem__)
    _, donor = max(votes[text])
    return OovTranslation(donor, text, totals[text], loan_probability)


def _compute_likelihood_ratios(
    candidates: OovCandidates, queries: OovQueries, weights: ConfidenceWeights
) -> Floats:
    """Return the likelihood ratio of each real word's candidates against "no donor"."""
    scores, is_real = (
        _score_candidates(candidates, queries, weights),
        candidates.word_ids < queries.real_word_count,
    )
    best_of_pseudowords = np.full(len(queries.words) - queries.real_word_count, _MIN_BASELINE)
    np.maximum.at(
        best_of_pseudowords,
        candidates.word_ids[~is_real] - queries.real_word_count,
        scores[~is_real],
    )
    relative = (
        scores[is_real] - _compute_pseudoword_baseline(best_of_pseudowords) + weights.intercept
    )
    ratios: Floats = np.exp(np.minimum(relative, _MAX_SCORE))
    return ratios


def _compute_pseudoword_baseline(best_scores: Floats) -> float:
    if not len(best_scores):
        return _DEFAULT_BASELINE
    baselines = [float(np.quantile(best_scores, _PSEUDOWORD_QUANTILE)), _DEFAULT_BASELINE]
    return float(np.average(baselines, weights=[len(best_scores), _DEFAULT_BASELINE_WEIGHT]))


def _score_candidates(
    candidates: OovCandidates, queries: OovQueries, weights: ConfidenceWeights
) -> Floats:
    word_lengths = np.fromiter(map(len, queries.words), float, len(queries.words))[
        candidates.word_ids
    ]
    is_name = queries.is_name[candidates.word_ids]
    scores: Floats = (
        weights.form * candidates.form_log_odds
        + weights.log_rank * candidates.log_rank
        + weights.rare * np.maximum(0, candidates.log_rank - RARE_LOG_RANK)
        + weights.loan_log_odds * candidates.loan_log_odds
        + weights.letters * np.minimum(word_lengths, _MAX_LENGTH_FEATURE)
        + np.where(is_name, weights.name, 0)
    )
    return scores
