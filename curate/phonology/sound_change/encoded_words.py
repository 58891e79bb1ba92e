"""Input encoding of the sound-change model: normalised segments and stem boundary costs."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from curate.core.arrays import (
    Floats,
    Ints,
    Numbering,
    Ragged,
    compute_offsets,
    concatenate_ranges,
    pack,
    pack_tokens,
)
from curate.phonology.features import LENGTH
from curate.phonology.languages import Language
from curate.phonology.languages.affixes import AffixMatcher
from curate.phonology.segments import BOUNDARY, normalise_segments
from curate.phonology.sound_change.edit_distance import DISALLOWED_COST
from curate.phonology.sound_change.letter_alignment import fit_letter_model

_ALIGNMENT_SAMPLE_SIZE, _ITERATIONS = 5_000, 3
# A script with more symbols is not an alphabet, and its symbols are too rare to learn from.
_MAX_ALPHABET_SIZE = 60


class EncodedWords(NamedTuple):
    """`segments` holds indices into `symbols`. Index 0 is the word boundary, as in `NGram`.

    The other arrays have one value per segment. `stem_start_costs` is the cost in nats of a stem
    that starts at the segment, and `stem_end_costs` of one that ends with it, or `DISALLOWED_COST`.
    `first_letter` and `end_letter` are the corresponding offsets in the word's key. `letters` is
    the index into `alphabet` of the letter that spells the segment, or 0 if unknown.
    """

    segments: Ragged
    symbols: list[str]
    stem_start_costs: Floats
    stem_end_costs: Floats
    first_letter: Ints
    end_letter: Ints
    letters: Ints
    alphabet: list[str]

    @property
    def size(self) -> int:
        return len(self.segments.starts) - 1

    def take(self, rows: Ints) -> "EncodedWords":
        lengths = self.segments.lengths[rows]
        indices = concatenate_ranges(self.segments.starts[rows], lengths)
        return self._replace(
            segments=Ragged(self.segments.values[indices], compute_offsets(lengths)),
            stem_start_costs=self.stem_start_costs[indices],
            stem_end_costs=self.stem_end_costs[indices],
            first_letter=self.first_letter[indices],
            end_letter=self.end_letter[indices],
            letters=self.letters[indices],
        )

    def allow_unlisted_affixes(self, cost: float, per_segment: float) -> Self:
        """Allow any prefix or suffix as an affix, at `cost` plus `per_segment` per segment."""
        word_indices, starts = self.segments.row_indices, self.segments.starts
        prefix_lengths = np.arange(len(word_indices)) - starts[word_indices]
        suffix_lengths = self.segments.lengths[word_indices] - 1 - prefix_lengths
        return self._replace(
            stem_start_costs=np.minimum(
                self.stem_start_costs, cost + per_segment * prefix_lengths, dtype=np.float32
            ),
            stem_end_costs=np.minimum(
                self.stem_end_costs, cost + per_segment * suffix_lengths, dtype=np.float32
            ),
        )

    def add_spelling(self, keys: Sequence[str], language: Language) -> Self:
        """Record the letter that spells each segment. Loans follow spelling as often as sound."""
        decomposed_keys = [unicodedata.normalize("NFD", key) or BOUNDARY for key in keys]
        alphabet = Numbering([""])
        letters = pack(decomposed_keys, alphabet)
        if not self.size or len(alphabet) > 4 * _MAX_ALPHABET_SIZE:
            return self
        start, end = _align_letters(letters, list(alphabet), self, language).T
        indices = concatenate_ranges(self.segments.starts[letters.row_indices] + start, end - start)
        segment_letters = np.zeros_like(self.letters)
        segment_letters[indices] = np.repeat(letters.values, end - start)
        by_frequency = np.argsort(
            -np.bincount(segment_letters, minlength=len(alphabet))[1:], kind="stable"
        )
        common = np.append(0, 1 + by_frequency[:_MAX_ALPHABET_SIZE])
        renumbered = np.zeros(len(alphabet), np.int32)
        renumbered[common] = np.arange(len(common))
        names = np.array(list(alphabet), object)[common].tolist()
        return self._replace(letters=renumbered[segment_letters], alphabet=names)

    def extract_stem(self, word: int, key: str, start: int, end: int) -> str:
        """Return the part of `key` for segments `start:end`. Only listed affixes are removed."""
        offset = self.segments.starts[word]
        first, last = self.first_letter[offset + start], self.end_letter[offset + end - 1]
        return key[first : last or None] or key


def encode_ipa_words(ipa: Sequence[str]) -> EncodedWords:
    """Encode words with no affixes. An empty word gets a placeholder that matches nothing."""
    tokens: Numbering[str] = Numbering()
    packed = pack_tokens(ipa, tokens)
    # This is `normalise_segments` applied to arrays: each distinct token is looked up once.
    symbols = Numbering([BOUNDARY])
    qualities = [symbols[(normalise_segments([token]) or [BOUNDARY])[0]] for token in tokens]
    values = np.array(qualities, np.int32)[packed.values]
    rows, values = packed.row_indices[values > 0], values[values > 0]
    is_new = (np.diff(values, prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
    lengths, values = np.bincount(rows[is_new], minlength=len(ipa)), values[is_new]
    if not lengths.all():
        values = np.insert(values, compute_offsets(lengths)[:-1][lengths == 0], symbols[LENGTH])
    return build_words(Ragged(values, compute_offsets(np.maximum(lengths, 1))), list(symbols))


def encode_sequences(sequences: Sequence[Sequence[str]]) -> EncodedWords:
    """Like `encode_ipa_words`, for arbitrary symbols such as letters, without normalisation."""
    symbols = Numbering([BOUNDARY])
    segments = pack([sequence or [LENGTH] for sequence in sequences], symbols)
    return build_words(segments, list(symbols))


def build_words(segments: Ragged, symbols: list[str]) -> EncodedWords:
    """Return words with no affixes or spelling. No sequence of `segments` may be empty."""
    before, after = np.full((2, len(segments.values)), DISALLOWED_COST, np.float32)
    before[segments.starts[:-1]] = 0
    after[segments.starts[1:] - 1] = 0
    first_letter, end_letter, letters = np.zeros((3, len(segments.values)), np.int32)
    return EncodedWords(segments, symbols, before, after, first_letter, end_letter, letters, [""])


def encode_affixed_words(
    keys: Sequence[str], ipa: Sequence[str], language: Language, affix_cost: float
) -> EncodedWords:
    """Encode words whose listed affixes may be stripped, at `affix_cost` nats per affix."""
    words, affixes = encode_ipa_words(ipa), AffixMatcher(language)
    if not affixes:
        return words
    edges = [
        (word, *edge) for word, key in enumerate(keys) for edge in affixes.iter_stem_boundaries(key)
    ]
    if not edges:
        return words
    word, letter, morphemes, ends_stem = np.array(edges).T
    affixed, row = np.unique(word, return_inverse=True)
    alphabet: Numbering[str] = Numbering()
    letters = pack([keys[word_index] for word_index in affixed.tolist()], alphabet)
    letter_spans = _align_letters(letters, list(alphabet), words.take(affixed), language)
    position = letter_spans[letters.starts[row] + letter, 0]
    inside = (position > 0) & (position < words.segments.lengths[word])
    segment = words.segments.starts[word] + position
    # The longest affixes are assigned last, so they win when two map to the same position.
    is_prefix, is_suffix = inside & (ends_stem == 0), inside & (ends_stem == 1)
    words.stem_start_costs[segment[is_prefix]] = affix_cost * morphemes[is_prefix]
    words.first_letter[segment[is_prefix]] = letter[is_prefix]
    words.stem_end_costs[segment[is_suffix] - 1] = affix_cost * morphemes[is_suffix]
    words.end_letter[segment[is_suffix] - 1] = letter[is_suffix]
    return words


def _align_letters(
    letters: Ragged, alphabet: list[str], words: EncodedWords, language: Language
) -> Ints:
    """Return each letter's (start, end) segment span, using an aligner trained on `words`."""
    sample = np.arange(0, words.size, 1 + words.size // _ALIGNMENT_SAMPLE_SIZE)
    model = fit_letter_model(
        letters.take(sample),
        alphabet,
        words.segments.take(sample),
        words.symbols,
        expected={
            letter: normalise_segments(ipa.split()) for letter, ipa in language.table.items()
        },
        iterations=_ITERATIONS,
    )
    return model.align(letters, words.segments, len(words.symbols))
