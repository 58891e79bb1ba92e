"""Finding each word's candidate etyma in one donor language.

Candidates come from shared meanings and from the search by sound. The form model is learned
without labels: score the candidates, calibrate against decoys, and refit on the probable pairs.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from curate.borrowing.matching.calibration import Calibration, fit_calibration
from curate.borrowing.matching.meanings import select_top_k_per_row
from curate.borrowing.matching.similarity import FormSimilarityModel
from curate.borrowing.matching.sound_search import find_skeleton_candidates
from curate.borrowing.matching.vocabulary import Vocabulary, build_vocabulary
from curate.core.arrays import Floats, Ints
from curate.core.top_k import find_top_k
from curate.phonology.features import is_vowel

_ROUNDS = 4
_TRAINING_WORD_COUNT, _TRAINING_CANDIDATE_COUNT = 6_000, 12
# If a smaller share of words have a candidate by meaning, the form model is learned by sound.
_MIN_MEANING_SHARE = 0.3
_BATCH_SIZE = 5_000
_CANDIDATES_BY_MEANING, _CANDIDATES_BY_SOUND = 5, 3
# A candidate this many nats below a word's best is dropped.
_MAX_SCORE_MARGIN = 8.0
# The score is form + a·log(strength) + b·strength. These constants only rank candidates and seed
# the calibration; the origin model weights form and strength separately.
_LOG_STRENGTH_WEIGHT, _STRENGTH_WEIGHT = 1.1, 2.0
_NON_LEMMA_PENALTY, _VARIANT_PENALTY, _NAME_MISMATCH_PENALTY = 3.5, 1.0, 4.0
# A smaller vocabulary is only a sample of the words that the donor could have lent.
_MIN_VOCABULARY_SIZE = 1_500
# Scores by sound include a log prior, and are this much lower than the calibration's prior expects.
_SOUND_SCORE_SHIFT = 5.0
_MIN_DECOY_COUNT, _SOUND_TRAINING_WORD_COUNT = 400, 3_000
# Where meanings are known, a match by sound with another meaning needs log odds of 1 to break even.
_OTHER_MEANING_CALIBRATION = Calibration(slope=1.0, midpoint=1.0)
NO_MATCH = -20.0
_COLUMN_TYPES = {"word": int, "etymon": int, "variant": int} | dict.fromkeys(
    ("form", "sound", "strength", "score"), float
)
# A structured array with the fields of `_COLUMN_TYPES`. A DataFrame is slow for few rows.
_Records = NDArray[Any]


class EtymonMatches(NamedTuple):
    """The candidate etyma in `donor`, sorted by word and then by descending `log_odds`.

    `candidates` has the indices `word`, `etymon` and `variant` (a pronunciation); the form model's
    `form` and `sound`; the meaning `strength`; and the log odds `by_meaning`, `by_sound` and their
    combination `log_odds`. `similarity` is None if there are no candidates.
    """

    donor: Vocabulary
    candidates: pd.DataFrame
    similarity: FormSimilarityModel | None


def match_donor(
    recipient: Vocabulary, donor: Vocabulary, strengths: csr_array, seed: int
) -> EtymonMatches:
    """Match `recipient` to `donor`, given meaning `strengths` of shape (words, donor words)."""
    strengths = _drop_unreadable_pairs(strengths, recipient, donor)
    rng = np.random.default_rng(seed)
    words = rng.permutation(np.flatnonzero(recipient.is_readable))
    sample = words[np.diff(strengths.indptr)[words] > 0]
    is_sound_only = len(sample) <= _MIN_MEANING_SHARE * len(words)
    sample = sample[:_TRAINING_WORD_COUNT]
    scored_words = _append_decoy_words(recipient, words, rng) if is_sound_only else recipient
    log_priors = _compute_etymon_log_priors(donor)
    by_skeleton = find_skeleton_candidates(scored_words, donor, log_priors)
    if not (strengths.nnz or by_skeleton.nnz):
        columns = _COLUMN_TYPES | dict.fromkeys(("by_meaning", "by_sound", "log_odds"), float)
        return EtymonMatches(donor, pd.DataFrame(columns=list(columns)).astype(columns), None)
    is_candidate = np.zeros(donor.size, bool)
    is_candidate[strengths.indices] = is_candidate[by_skeleton.indices] = True
    decoy_count = scored_words.size - recipient.size
    similarity = FormSimilarityModel(donor, scored_words, is_candidate, decoy_count)
    ranker = _CandidateRanker(scored_words, donor, log_priors, similarity)
    if is_sound_only:
        decoys = np.arange(recipient.size, scored_words.size)
        sound_calibration = ranker.fit_by_sound(
            words[:_SOUND_TRAINING_WORD_COUNT], decoys, by_skeleton
        )
    else:
        ranker.fit_by_meaning(sample, strengths[sample])
        sound_calibration = _OTHER_MEANING_CALIBRATION
    _, calibration = ranker.calibrate(sample, strengths[sample])
    words = np.sort(words)
    by_meaning = ranker.rank(words, strengths[words], _CANDIDATES_BY_MEANING, by_meaning=True)
    by_sound = ranker.rank(words, by_skeleton[words], _CANDIDATES_BY_SOUND, by_meaning=False)
    meaning_cells, sound_cells = (
        r["word"] * donor.size + r["etymon"] for r in (by_meaning, by_sound)
    )
    by_sound = by_sound[(by_sound["form"] > 0) & ~np.isin(sound_cells, meaning_cells)]
    ranked = np.concatenate([by_meaning, by_sound])
    table = {name: ranked[name] for name in _COLUMN_TYPES}
    table["by_meaning"] = np.append(
        calibration.to_log_odds(by_meaning["score"]), np.full(len(by_sound), NO_MATCH)
    )
    table["by_sound"] = np.maximum(table["form"] + log_priors[table["etymon"]], NO_MATCH)
    sound_log_odds = sound_calibration.to_log_odds(table["by_sound"])
    table["log_odds"] = np.maximum(table["by_meaning"], sound_log_odds)
    order = np.lexsort((-table["log_odds"], table["word"]))
    candidates = pd.DataFrame({name: column[order] for name, column in table.items()})
    return EtymonMatches(donor, candidates, similarity)


def _append_decoy_words(recipient: Vocabulary, words: Ints, rng: np.random.Generator) -> Vocabulary:
    """Append pseudowords that each join the start of one of `words` to the end of another."""
    spellings, pronunciations = list(recipient.spellings), list(recipient.pronunciations)
    decoy_count = int(np.clip(len(words), _MIN_DECOY_COUNT, _SOUND_TRAINING_WORD_COUNT))
    for first, second in rng.choice(words, (decoy_count if len(words) else 0, 2)).tolist():
        start, end = (recipient.pronunciations[word][0].split() for word in (first, second))
        vowels = [[i for i, s in enumerate(word) if is_vowel(s)] or [0] for word in (start, end)]
        # The cut follows a vowel of each word, so that the pseudoword is pronounceable.
        start_cut, end_cut = (indices[(len(indices) - 1) // 2] + 1 for indices in vowels)
        if first != second and end[end_cut:]:
            start_key, end_key = recipient.keys[first], recipient.keys[second]
            spellings.append(
                start_key[: len(start_key) * start_cut // len(start)]
                + end_key[len(end_key) * end_cut // len(end) :]
            )
            pronunciations.append((" ".join(start[:start_cut] + end[end_cut:]),))
    vocabulary = build_vocabulary(recipient.language, spellings, pronunciations)
    return replace(
        vocabulary, is_name=np.pad(recipient.is_name, (0, vocabulary.size - recipient.size))
    )


class _CandidateRanker:
    """In each method, row k of `candidates` holds the etyma to score for `words[k]`."""

    def __init__(
        self,
        recipient: Vocabulary,
        donor: Vocabulary,
        log_priors: Floats,
        similarity: FormSimilarityModel,
    ) -> None:
        self._similarity = similarity
        self._recipient, self._donor, self._log_priors = recipient, donor, log_priors
        self._penalties = _VARIANT_PENALTY * donor.is_variant
        if donor.is_lemma.any():
            self._penalties = self._penalties + _NON_LEMMA_PENALTY * ~donor.is_lemma

    def rank(self, words: Ints, candidates: csr_array, k: int, *, by_meaning: bool) -> _Records:
        """Return the `k` best candidates of each word, best first."""
        batches = [slice(i, i + _BATCH_SIZE) for i in range(0, max(1, len(words)), _BATCH_SIZE)]
        tables = [
            self._rank_batch(words[rows], candidates[rows], k, by_meaning) for rows in batches
        ]
        return np.concatenate(tables)

    def calibrate(self, words: Ints, candidates: csr_array) -> tuple[_Records, Calibration]:
        """Return each word's best candidate, and the calibration of their scores.

        Decoys are scored by rotating `words` against `candidates`, so `words` must be shuffled.
        """
        best = self.rank(words, candidates, 1, by_meaning=True)
        decoys = self.rank(np.roll(words, 1), candidates, 1, by_meaning=True)
        decoy_scores = decoys["score"] if len(words) > 1 else np.zeros(0)
        return best, fit_calibration(best["score"], decoy_scores)

    def fit_by_meaning(self, words: Ints, candidates: csr_array) -> None:
        """Self-train the form model on the strongest `candidates` of shuffled `words`."""
        shortlist = select_top_k_per_row(candidates, _TRAINING_CANDIDATE_COUNT)
        for _ in range(_ROUNDS):
            best, calibration = self.calibrate(words, shortlist)
            self._fit_matches(best, calibration.to_log_odds(best["score"]))

    def fit_by_sound(self, words: Ints, decoys: Ints, by_skeleton: csr_array) -> Calibration:
        """Self-train the form model without meanings, and return the calibration of its scores."""
        for index in range(_ROUNDS):
            best, decoy_best = (
                self.rank(rows, by_skeleton[rows], 1, by_meaning=False) for rows in (words, decoys)
            )
            scores = best["score"]
            slope, midpoint = fit_calibration(
                scores + _SOUND_SCORE_SHIFT, decoy_best["score"] + _SOUND_SCORE_SHIFT
            )
            calibration = Calibration(slope, midpoint - _SOUND_SCORE_SHIFT)
            if index < _ROUNDS - 1:
                self._fit_matches(best, calibration.to_log_odds(scores))
        return calibration

    def _fit_matches(self, best: _Records, log_odds: Floats) -> None:
        """Refit the form model on each word's `best` candidate."""
        pairs = np.column_stack([best["etymon"], best["word"]])
        # Names are copied unchanged, and would teach the model that nothing is adapted.
        probabilities = expit(log_odds) * ~self._recipient.is_name[pairs[:, 1]]
        # The forms and derivatives of one loan share an etymon, and count once together.
        # Squaring keeps the many doubtful pairs from outweighing the confident ones.
        totals = np.bincount(pairs[:, 0], probabilities)[pairs[:, 0]]
        weights = probabilities**2 / np.maximum(totals, 1)
        self._similarity.fit_pairs(pairs, best["variant"], weights)

    def _rank_batch(self, words: Ints, candidates: csr_array, k: int, by_meaning: bool) -> _Records:
        rows, etyma = (
            np.repeat(np.arange(len(words)), np.diff(candidates.indptr)),
            candidates.indices,
        )
        word_indices = words[rows]
        form, sound, variant = self._similarity.score_pairs(np.column_stack([etyma, word_indices]))
        is_name_mismatch = self._donor.is_name[etyma] & ~self._recipient.is_name[word_indices]
        form = form - _NAME_MISMATCH_PENALTY * is_name_mismatch
        if by_meaning:
            strength = np.minimum(candidates.data, 1)
            score = form + _LOG_STRENGTH_WEIGHT * np.log(strength) + _STRENGTH_WEIGHT * strength
            score -= self._penalties[etyma]
        else:
            strength, score = np.zeros_like(form), form + self._log_priors[etyma]
        kept = find_top_k(score, etyma, candidates.indptr, k)
        best = kept[np.searchsorted(rows[kept], rows[kept])]
        kept = kept[score[kept] >= score[best].astype(float) - _MAX_SCORE_MARGIN]
        columns = (word_indices, etyma, variant, form, sound, strength, score)
        records = np.empty(len(kept), list(_COLUMN_TYPES.items()))
        for name, column in zip(_COLUMN_TYPES, columns, strict=True):
            records[name] = column[kept]
        return records


def _compute_etymon_log_priors(donor: Vocabulary) -> Floats:
    """Return log P(etymon) for the search by sound, so a large dictionary gains nothing by size."""
    # Polysemy and frequency both indicate a well-known word.
    weights = np.sqrt(1.0 + donor.sense_counts) * (1 + donor.frequencies / 100) ** 0.3
    weights *= donor.is_readable & (donor.is_lemma | ~donor.is_lemma.any())
    total = weights.sum() * max(1, _MIN_VOCABULARY_SIZE / max(1, int(np.count_nonzero(weights))))
    with np.errstate(divide="ignore"):
        log_priors: Floats = np.log(weights / max(float(total), 1))
    return log_priors


def _drop_unreadable_pairs(
    strengths: csr_array, recipient: Vocabulary, donor: Vocabulary
) -> csr_array:
    matrix = csr_array(strengths.astype(np.float32))
    is_readable = np.repeat(recipient.is_readable, np.diff(matrix.indptr))
    matrix.data[~(is_readable & donor.is_readable[matrix.indices])] = 0
    matrix.eliminate_zeros()
    return matrix
