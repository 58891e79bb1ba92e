"""The sound-change model: counts of edits in context, smoothed towards the phonetic prior.

A donor segment is substituted or deleted, conditioned on its neighbours' classes and on the
letter that spells it. A loan segment is inserted or not, conditioned on its neighbours. Each
estimate backs off to one with less context by Dirichlet smoothing, and finally to the prior.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from curate.core.arrays import Floats, Ints
from curate.phonology.languages import LanguagePair
from curate.phonology.segments import BOUNDARY
from curate.phonology.sound_change.prior import (
    compute_insertion_prior,
    compute_outcome_prior,
    is_vocalic,
)

# Neighbour classes. A segment's context is CLASS_COUNT * (previous class) + (next class).
EDGE, VOWEL, CONSONANT = range(3)
CLASS_COUNT = 3
CONTEXT_COUNT = CLASS_COUNT**2
# Deletion reuses the column of the word boundary, which is never an outcome.
DELETED = 0

_PRIOR_OBSERVATIONS = 15.0
_CONTEXT_OBSERVATIONS = 10.0
# Prior probability that a vowel is adapted from its spelling rather than its sound.
_SPELLING_PRONUNCIATION_PRIOR = 0.3


class SoundModel(NamedTuple):
    """Edit counts. Index 0 is the word boundary in both segment lists, and no letter in `alphabet`.

    in_context[donor segment, context, outcome] and by_letter[donor segment, letter, outcome]
    count outcomes. inserted[segment before, segment, class after] counts the loans' inserted
    segments, and `occurring` all their segments.
    """

    pair: LanguagePair
    donor_segments: list[str]
    loan_segments: list[str]
    alphabet: list[str]
    in_context: Floats
    by_letter: Floats
    inserted: Floats
    occurring: Floats

    @classmethod
    def create_untrained(cls, pair: LanguagePair) -> Self:
        outcomes = np.zeros((1, CONTEXT_COUNT, 1)), np.zeros((1, 1, 1))
        return cls(pair, [BOUNDARY], [BOUNDARY], [""], *outcomes, *np.zeros((2, 1, 1, CLASS_COUNT)))

    def reindex(
        self, donor_segments: list[str], loan_segments: list[str], alphabet: list[str]
    ) -> "SoundModel":
        """Return the same counts indexed by the given symbols. New symbols have zero counts."""
        donors = _find_indices(donor_segments, self.donor_segments)
        loans = _find_indices(loan_segments, self.loan_segments)
        letters = _find_indices(alphabet, self.alphabet)
        return SoundModel(
            self.pair,
            donor_segments,
            loan_segments,
            alphabet,
            _take_counts(self.in_context, donors, np.arange(CONTEXT_COUNT), loans),
            _take_counts(self.by_letter, donors, letters, loans),
            _take_counts(self.inserted, loans, loans, np.arange(CLASS_COUNT)),
            _take_counts(self.occurring, loans, loans, np.arange(CLASS_COUNT)),
        )

    def compute_outcome_probabilities(
        self,
        segments: Ints,
        contexts: Ints,
        letters: Ints,
        frequencies: Floats,
        distances: Floats | None = None,
    ) -> Floats:
        """Return P(outcome | donor segment, context, letter), of shape (states, loan segments).

        Context and letter are treated as independent evidence. `frequencies` is the relative
        frequency of each loan segment, and `distances` is as in `compute_outcome_prior`.
        """
        donors, loans = self.donor_segments[1:], self.loan_segments[1:]
        prior = compute_outcome_prior(donors, loans, frequencies[1:], self.pair, distances)[
            segments - 1
        ]
        context_free = _smooth(self.in_context.sum(axis=1)[segments], prior, _PRIOR_OBSERVATIONS)
        joint = _smooth(self.in_context[segments, contexts], context_free, _CONTEXT_OBSERVATIONS)
        with_letter = np.flatnonzero(letters)
        as_letter = self._compute_letter_prior(frequencies)[letters[with_letter]]
        both_vowels = as_letter.any(axis=1) & (
            classify_symbols(self.donor_segments)[segments[with_letter]] == VOWEL
        )
        spelling_weight = np.where(both_vowels, _SPELLING_PRONUNCIATION_PRIOR, 0)[:, None]
        by_letter = _smooth(
            self.by_letter[segments[with_letter], letters[with_letter]],
            (1 - spelling_weight) * context_free[with_letter] + spelling_weight * as_letter,
            _CONTEXT_OBSERVATIONS,
        )
        joint[with_letter] *= by_letter / context_free[with_letter]
        probabilities: Floats = joint / joint.sum(axis=1, keepdims=True)
        return probabilities

    def compute_insertion_probabilities(self) -> Floats:
        """Return P(inserted), with the shape of `inserted`."""
        prior = compute_insertion_prior(self.loan_segments, self.pair.recipient)[:, :, None]
        classes = classify_symbols(self.loan_segments)
        same_class = (classes[:, None] == classes).astype(float)
        observed, expected = (
            np.tensordot(same_class, counts.sum(axis=2, keepdims=True), 1)
            for counts in (self.inserted, prior * self.occurring)
        )
        # Scale the prior by the observed/expected insertion ratio, pooled over the previous class.
        pseudo_counts = _PRIOR_OBSERVATIONS * prior
        by_class = np.minimum(
            prior * (_discount(observed) + pseudo_counts) / (expected + pseudo_counts), 1
        )
        probabilities: Floats = (_discount(self.inserted) + _CONTEXT_OBSERVATIONS * by_class) / (
            self.occurring + _CONTEXT_OBSERVATIONS
        )
        return probabilities

    def _compute_letter_prior(self, frequencies: Floats) -> Floats:
        """Return P(outcome | letter) for letters that are also IPA vowels, and 0 for the others."""
        vowels = [k for k, name in enumerate(self.alphabet) if is_vocalic(name)]
        table = np.zeros((len(self.alphabet), len(self.loan_segments)))
        names = [self.alphabet[k] for k in vowels]
        table[vowels] = compute_outcome_prior(
            names, self.loan_segments[1:], frequencies[1:], self.pair
        )
        return table


def classify_symbols(symbols: Sequence[str]) -> Ints:
    return np.array([EDGE] + [VOWEL if is_vocalic(symbol) else CONSONANT for symbol in symbols[1:]])


def _discount(counts: Floats) -> Floats:
    """Apply absolute discounting by 1, so that an edit seen in only one pair has no effect."""
    return np.maximum(0, counts - 1)


def _smooth(counts: Floats, prior: Floats, observations: float) -> Floats:
    posterior = _discount(counts) + observations * prior
    probabilities: Floats = posterior / posterior.sum(axis=1, keepdims=True)
    return probabilities


def _find_indices(symbols: list[str], vocabulary: list[str]) -> Ints:
    index_by_symbol = {symbol: index for index, symbol in enumerate(vocabulary)}
    return np.array([index_by_symbol.get(symbol, -1) for symbol in symbols])


def _take_counts(counts: Floats, *indices: Ints) -> Floats:
    """Return `counts` at `indices` along each axis, and 0 where an index is -1."""
    return np.pad(counts, (0, 1))[np.ix_(*indices)]
