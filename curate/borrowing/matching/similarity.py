"""How much better an etymon explains a word's form than chance does, by sound and by spelling."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from curate.borrowing.matching.vocabulary import Vocabulary
from curate.core.arrays import Bools, Floats, Ints, compute_offsets, concatenate_ranges
from curate.phonology.languages import LanguagePair
from curate.phonology.sound_change.model import SoundModel
from curate.phonology.sound_change.prior import is_vocalic
from curate.phonology.sound_change.scorer import MatchPenalties, SoundChangeScorer

# The cost in nats of removing a listed affix from an etymon. From the recipient's word, it is 1.
_DONOR_AFFIX_COST = 2.5
# The cost of removing any other prefix or suffix from the recipient's word, and per segment of it.
_UNLISTED_AFFIX_COSTS = 2.5, 0.5
_SOUND_PENALTIES = MatchPenalties(per_vowel=0.4, per_segment=0.3)
_LETTER_PENALTIES = MatchPenalties(per_vowel=0.2, per_segment=0.3)
# Each pronunciation variant is another chance to match, though variants are correlated.
_COST_PER_LOG_VARIANT_COUNT = 0.5
# A loan follows either the etymon's sound or its spelling, so the better channel weighs more.
_BETTER_CHANNEL_WEIGHT = 0.65
# Two languages share a script if this share of the recipient's letters occur in the donor.
_MIN_SHARED_LETTER_SHARE = 0.6
# A larger script has too few words per character to learn from.
_MAX_ALPHABET_SIZE = 250
# Phonotactics fitted to fewer words need more smoothing, or they memorise the words.
_MIN_WORD_COUNT = 200
_DIACRITIC_DISTANCE, _VOWEL_DISTANCE, _LETTER_DISTANCE = 0.15, 0.45, 0.8


class FormScores(NamedTuple):
    """Per pair: log odds by both channels and by sound only, and the best pronunciation's index."""

    form: Floats
    sound: Floats
    variant: Ints


class FormSimilarityModel:
    """Learned sound and spelling changes from `donor` to `recipient`.

    In every method, `pairs` has rows of (donor index, recipient index), both of readable words.
    The last `decoy_count` words of `recipient` are pseudowords. If `is_candidate` is given,
    only the donor's words that it marks may be in `pairs`.
    """

    def __init__(
        self,
        donor: Vocabulary,
        recipient: Vocabulary,
        is_candidate: Bools | None = None,
        decoy_count: int = 0,
    ) -> None:
        if is_candidate is None:
            is_candidate = np.ones(donor.size, bool)
        self._donor_keys, self._recipient_keys = donor.keys, recipient.keys
        variant_counts = np.diff(donor.variant_offsets)
        self._variant_offsets = compute_offsets(variant_counts * is_candidate)
        self._letter_rows = np.cumsum(is_candidate) - 1
        untrained = SoundModel.create_untrained(LanguagePair(donor.language, recipient.language))
        self._letters = None
        self.shares_script = _has_shared_script(donor.letter_counts, recipient.letter_counts)
        if self.shares_script:
            donor_letters, letters = (
                donor.letters.take(np.flatnonzero(is_candidate)),
                recipient.letters,
            )
            self._letters = SoundChangeScorer(
                untrained,
                donor_letters,
                letters.allow_unlisted_affixes(*_UNLISTED_AFFIX_COSTS),
                penalties=_LETTER_PENALTIES,
                distances=_compute_letter_distances(donor_letters.symbols[1:], letters.symbols[1:]),
            )
        donor_sounds = donor.variant_sounds
        if not self.shares_script:
            segment_letters, alphabet = donor.segment_letters
            donor_sounds = donor_sounds._replace(letters=segment_letters, alphabet=alphabet)
        donor_sounds = donor_sounds.take(np.flatnonzero(np.repeat(is_candidate, variant_counts)))
        self._sounds = SoundChangeScorer(
            untrained,
            donor_sounds._replace(
                stem_start_costs=_DONOR_AFFIX_COST * donor_sounds.stem_start_costs,
                stem_end_costs=_DONOR_AFFIX_COST * donor_sounds.stem_end_costs,
            ),
            recipient.sounds.allow_unlisted_affixes(*_UNLISTED_AFFIX_COSTS),
            penalties=_SOUND_PENALTIES,
            smoothing_scale=max(1.0, _MIN_WORD_COUNT / max(1, recipient.size - decoy_count)),
        )

    def score_pairs(self, pairs: Ints) -> FormScores:
        if not len(pairs):
            return FormScores(np.zeros(0), np.zeros(0), np.zeros(0, np.int64))
        first = self._variant_offsets[pairs[:, 0]]
        counts = self._variant_offsets[pairs[:, 0] + 1] - first
        variants = concatenate_ranges(first, counts)
        log_odds = self._sounds.compute_log_odds(
            np.column_stack([variants, np.repeat(pairs[:, 1], counts)])
        )
        starts = compute_offsets(counts)[:-1]
        best = np.maximum.reduceat(log_odds, starts)
        ties = np.where(log_odds == np.repeat(best, counts), variants, np.iinfo(np.int64).max)
        variant = np.minimum.reduceat(ties, starts) - first
        sound = best - _COST_PER_LOG_VARIANT_COUNT * np.log(counts, dtype=np.float32)
        if self._letters is None:
            return FormScores(sound, sound, variant)
        spelling = self._letters.compute_log_odds(self._to_letter_pairs(pairs))
        better, worse = np.maximum(sound, spelling), np.minimum(sound, spelling)
        form = _BETTER_CHANNEL_WEIGHT * better + (1 - _BETTER_CHANNEL_WEIGHT) * worse
        return FormScores(form, sound, variant)

    def fit_pairs(self, pairs: Ints, variants: Ints, weights: Floats) -> None:
        """Re-estimate the changes from weighted `pairs`, in one round of Viterbi EM."""
        self._sounds.learn(self._to_variant_pairs(pairs, variants), weights)
        if self._letters:
            self._letters.learn(self._to_letter_pairs(pairs), weights)

    def compute_coverage(self, pairs: Ints, variants: Ints) -> Floats:
        """Return the aligned share of the etymon's and of the word's segments: shape (pairs, 2)."""
        variant_pairs = self._to_variant_pairs(pairs, variants)
        spans = self._sounds.find_stems(variant_pairs)
        lengths = np.column_stack(
            [
                self._sounds.donors.segments.lengths[variant_pairs[:, 0]],
                self._sounds.loans.segments.lengths[pairs[:, 1]],
            ]
        )
        coverage: Floats = (spans[:, 1::2] - spans[:, ::2]) / lengths
        return coverage

    def extract_stems(self, pairs: Ints, variants: Ints) -> tuple[list[str], list[str]]:
        """Return each etymon's and each word's key without the listed affixes that were skipped."""
        variant_pairs = self._to_variant_pairs(pairs, variants)
        spans = self._sounds.find_stems(variant_pairs).tolist()
        donors, loans = self._sounds.donors, self._sounds.loans
        donor_stems, recipient_stems = [], []
        for etymon, (variant, word), span in zip(
            pairs[:, 0].tolist(), variant_pairs.tolist(), spans, strict=True
        ):
            donor_stems.append(donors.extract_stem(variant, self._donor_keys[etymon], *span[:2]))
            recipient_stems.append(loans.extract_stem(word, self._recipient_keys[word], *span[2:]))
        return donor_stems, recipient_stems

    def _to_variant_pairs(self, pairs: Ints, variants: Ints) -> Ints:
        return np.column_stack([self._variant_offsets[pairs[:, 0]] + variants, pairs[:, 1]])

    def _to_letter_pairs(self, pairs: Ints) -> Ints:
        return np.column_stack([self._letter_rows[pairs[:, 0]], pairs[:, 1]])


def _has_shared_script(donor_letters: Mapping[str, int], letters: Mapping[str, int]) -> bool:
    shared_count = sum(n for letter, n in letters.items() if donor_letters.get(letter, 0) > 1)
    is_alphabet = max(len(donor_letters), len(letters)) <= _MAX_ALPHABET_SIZE
    return is_alphabet and shared_count > _MIN_SHARED_LETTER_SHARE * sum(letters.values())


def _compute_letter_distances(donor_letters: Sequence[str], letters: Sequence[str]) -> Floats:
    def compute_distance(first: str, second: str) -> float:
        first_base, second_base = (unicodedata.normalize("NFD", c)[0] for c in (first, second))
        if first_base == second_base:
            return 0.0 if first == second else _DIACRITIC_DISTANCE
        are_vowels = is_vocalic(first_base) and is_vocalic(second_base)
        return _VOWEL_DISTANCE if are_vowels else _LETTER_DISTANCE

    return np.array([[compute_distance(a, b) for b in letters] for a in donor_letters])
