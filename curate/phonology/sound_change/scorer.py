"""Score donor-loan pairs with a sound-change model, and train the model on them."""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged
from curate.phonology.segments import normalise_segments
from curate.phonology.sound_change import edit_distance
from curate.phonology.sound_change.encoded_words import EncodedWords
from curate.phonology.sound_change.model import (
    CLASS_COUNT,
    CONTEXT_COUNT,
    DELETED,
    VOWEL,
    SoundModel,
    classify_symbols,
)
from curate.phonology.sound_change.ngram import EDGE, NGram

_PHONOTACTIC_SMOOTHING = 20.0
# A small word list covers few segments, which inflates their outcome probabilities. Below this
# count, the recipient's inventory is added, or else a cross-linguistically common one.
_MIN_SYMBOL_COUNT = 25
_DEFAULT_INVENTORY = "p t k b d ɡ t͡ʃ f s ʃ h m n l r j w a e i o u"


class MatchPenalties(NamedTuple):
    """Penalties in nats that suppress chance matches. Tuned on Arabic loans in Swahili text."""

    # Unrelated words often share vowels, and G2P has to guess unwritten ones.
    per_vowel: float = 0.4
    # Prevents a long word from scoring well on a partial match.
    per_segment: float = 0.3


class SoundChangeScorer:
    """The methods take `pairs`: rows of (donor, loan) indices into `donors` and `loans`.

    `native` weights each loan in the bigram model of the recipient's phonotactics. `distances`
    overrides the phonetic distances between the two symbol lists, excluding index 0 of each.
    `smoothing_scale` multiplies the bigram model's pseudo-count.
    """

    def __init__(
        self,
        model: SoundModel,
        donors: EncodedWords,
        loans: EncodedWords,
        *,
        native: Floats | None = None,
        penalties: MatchPenalties | None = None,
        distances: Floats | None = None,
        smoothing_scale: float = 1.0,
    ) -> None:
        if len(loans.symbols) < _MIN_SYMBOL_COUNT and distances is None:
            unseen = normalise_segments(
                (model.pair.recipient.inventory or _DEFAULT_INVENTORY).split()
            )
            loans = loans._replace(symbols=list(dict.fromkeys(loans.symbols + unseen)))
        self.model = model.reindex(donors.symbols, loans.symbols, donors.alphabet)
        self.donors, self.loans = donors, loans
        self._penalties = penalties or MatchPenalties()
        self._distances = distances
        self._smoothing = smoothing_scale * _PHONOTACTIC_SMOOTHING
        # The kernel's donor symbols are states: a segment in a context, with its letter.
        classes = classify_symbols(donors.symbols)
        before, after = _get_neighbours(donors.segments)
        contexts = CLASS_COUNT * classes[before] + classes[after]
        shape = len(donors.symbols), CONTEXT_COUNT, len(donors.alphabet)
        cells = np.ravel_multi_index((donors.segments.values, contexts, donors.letters), shape)
        occurs = np.bincount(cells, minlength=1) > 0
        self._states = np.unravel_index(np.flatnonzero(occurs), shape)
        self._donor_states = (np.cumsum(occurs) - 1).astype(np.int32)[cells]
        before, after = _get_neighbours(loans.segments)
        self._loan_contexts = before, loans.segments.values, classify_symbols(loans.symbols)[after]
        self._fit_phonotactics(native)
        self._set_costs()

    def compute_log_odds(self, pairs: Ints) -> Floats:
        """Return log P(loan stem | donor stem) - log P(loan stem) - affix costs - penalties."""
        return -edit_distance.compute_edit_costs(
            self.donor_costs, self.loan_costs, pairs, self.substitute
        )

    def find_paths(self, pairs: Ints) -> edit_distance.EditPaths:
        return edit_distance.find_best_paths(
            self.donor_costs, self.loan_costs, pairs, self.substitute
        )

    def find_stems(self, pairs: Ints) -> Ints:
        """Return each pair's (donor start, donor end, loan start, loan end) stem offsets."""
        return self.find_paths(pairs).stems

    def compute_excess_costs(self, paths: edit_distance.EditPaths) -> Floats:
        """Return each edit's cost in nats above the most probable edit at its position."""
        states = self._donor_states[paths.donor]
        odds = (
            self._outcomes[states, self._get_outcomes(paths)] / self._outcomes.max(axis=1)[states]
        )
        return np.where(paths.donor >= 0, -np.log(odds), self._insertion_costs[paths.loan])

    def learn(self, pairs: Ints, weights: Floats, native: Floats | None = None) -> None:
        """Run one Viterbi EM iteration: set `model` to the weighted edit counts of best paths."""
        steps = self.find_paths(pairs)
        step_weights = weights[steps.pair]
        from_donor, in_loan = steps.donor >= 0, steps.loan >= 0
        outcomes = self._get_outcomes(steps)[from_donor]
        states = self._donor_states[steps.donor[from_donor]]
        segments, contexts, letters = (part[states] for part in self._states)
        loan_contexts = tuple(part[steps.loan[in_loan]] for part in self._loan_contexts)
        model, donor_weights = self.model, step_weights[from_donor]
        insertion_weights = np.where(from_donor, 0, step_weights)
        self.model = model._replace(
            in_context=_count_weighted(
                model.in_context, (segments, contexts, outcomes), donor_weights
            ),
            by_letter=_count_weighted(
                model.by_letter, (segments, letters, outcomes), donor_weights
            ),
            inserted=_count_weighted(model.inserted, loan_contexts, insertion_weights[in_loan]),
            occurring=_count_weighted(model.occurring, loan_contexts, step_weights[in_loan]),
        )
        if native is not None:
            self._fit_phonotactics(native)
        self._set_costs()

    def _get_outcomes(self, paths: edit_distance.EditPaths) -> Ints:
        return np.where(paths.loan >= 0, self.loans.segments.values[paths.loan], DELETED)

    def _fit_phonotactics(self, native: Floats | None) -> None:
        segments, symbols = self.loans.segments, len(self.loans.symbols)
        bigrams = NGram.fit(segments, symbols, order=2, smoothing=self._smoothing, weights=native)
        self._phonotactic_costs = -bigrams.score_segments(segments).astype(float)

    def _set_costs(self) -> None:
        donors, loans = self.donors, self.loans
        counts = np.bincount(loans.segments.values, minlength=len(loans.symbols)) + 1
        frequencies = counts / counts.sum()
        segments, contexts, letters = self._states
        self._outcomes = self.model.compute_outcome_probabilities(
            segments, contexts, letters, frequencies, self._distances
        )
        self.substitute = -np.log(self._outcomes).astype(np.float32)
        self.substitute[:, classify_symbols(loans.symbols) == VOWEL] += self._penalties.per_vowel
        deletion = self.substitute[self._donor_states, DELETED]
        self.donor_costs = edit_distance.WordCosts(
            self._donor_states,
            donors.segments.starts,
            deletion,
            donors.stem_start_costs,
            donors.stem_end_costs,
        )
        # The stem's phonotactic cost is subtracted through prefix sums in `enter` and `leave`. An
        # inserted segment is generated by the recipient's phonotactics, so `gap` adds it back.
        self._insertion_costs = -np.log(
            self.model.compute_insertion_probabilities()[self._loan_contexts]
        )
        credit = self._phonotactic_costs - self._penalties.per_segment
        cumulative_credit = np.cumsum(credit)
        cumulative_credit -= np.repeat(
            (cumulative_credit - credit)[loans.segments.starts[:-1]], loans.segments.lengths
        )
        self.loan_costs = edit_distance.WordCosts(
            *loans.segments,
            (self._insertion_costs + self._phonotactic_costs).astype(np.float32),
            (loans.stem_start_costs + cumulative_credit - credit).astype(np.float32),
            (loans.stem_end_costs - cumulative_credit).astype(np.float32),
        )


def _get_neighbours(words: Ragged) -> tuple[Ints, Ints]:
    before, after = np.roll(words.values, 1), np.roll(words.values, -1)
    before[words.starts[:-1]] = EDGE
    after[words.starts[1:] - 1] = EDGE
    return before, after


def _count_weighted(template: Floats, indices: tuple[Ints, ...], weights: Floats) -> Floats:
    cells = np.ravel_multi_index(indices, template.shape)
    return np.bincount(cells, weights, template.size).astype(float).reshape(template.shape)
