"""The words of one language, as the matcher and the origin model take them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from curate.borrowing.matching.meanings import Meanings, build_empty_meanings
from curate.borrowing.matching.skeletons import compute_skeleton_keys
from curate.core.arrays import Bools, Floats, Ints, compute_offsets
from curate.core.value_cache import compute_digest
from curate.formats.dictionaries import Entry
from curate.phonology.languages import Language
from curate.phonology.sound_change.encoded_words import (
    EncodedWords,
    encode_affixed_words,
    encode_sequences,
)
from curate.phonology.sound_change.ngram import NGram

PARTS_OF_SPEECH = ("noun", "verb", "adj")
_BIGRAM_SMOOTHING = 20.0
_MAX_VARIANTS = 8


@dataclass(frozen=True)
class Vocabulary:
    """Parallel arrays with one item per word.

    `pronunciations` are spaced IPA variants; a word with none matches nothing. `entries` are the
    word's dictionary entries. `frequencies` are occurrences per billion words, or 0 if unknown.
    `is_lemma` is false for a word that is not known to be a dictionary form. `sources` name the
    installed resources that the words and pronunciations come from.
    """

    language: Language
    spellings: list[str]
    pronunciations: list[tuple[str, ...]]
    entries: Sequence[list[Entry]]
    meanings: Meanings
    frequencies: Floats
    is_lemma: Bools
    is_name: Bools
    sources: frozenset[str] = frozenset()

    @property
    def size(self) -> int:
        return len(self.spellings)

    def take(self, rows: Ints) -> "Vocabulary":
        """Return the words at `rows`."""
        indices = rows.tolist()
        return Vocabulary(
            self.language,
            [self.spellings[row] for row in indices],
            [self.pronunciations[row] for row in indices],
            [self.entries[row] for row in indices],
            self.meanings._replace(weights=self.meanings.weights[rows]),
            self.frequencies[rows],
            self.is_lemma[rows],
            self.is_name[rows],
            self.sources,
        )

    def get_glosses(self, row: int) -> list[str]:
        """Return the distinct senses of the word at `row`."""
        return list(dict.fromkeys(gloss for entry in self.entries[row] for gloss in entry.glosses))

    @cached_property
    def digest(self) -> str:
        """A digest of all fields, for cache keys."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return compute_digest(values | {"sources": sorted(self.sources)})

    @cached_property
    def keys(self) -> list[str]:
        return to_keys(self.spellings, self.language)

    @cached_property
    def letter_counts(self) -> dict[str, int]:
        """The number of occurrences of each character in `keys`."""
        data = "".join(self.keys).encode("utf-32-le", "surrogatepass")
        counts = np.bincount(np.frombuffer(data, np.uint32))
        return {chr(code): int(counts[code]) for code in np.flatnonzero(counts).tolist()}

    @cached_property
    def is_readable(self) -> Bools:
        return np.fromiter(map(bool, self.pronunciations), bool, self.size)

    @cached_property
    def has_meaning(self) -> Bools:
        return np.diff(self.meanings.weights.indptr) > 0

    @cached_property
    def sense_counts(self) -> Ints:
        counts = (sum(len(entry.glosses) for entry in entries) for entries in self.entries)
        return np.fromiter(counts, np.int64, self.size)

    @cached_property
    def is_variant(self) -> Bools:
        """Whether all of a word's entries only point to another spelling."""
        relations = ({entry.relation for entry in entries} for entries in self.entries)
        return np.fromiter((names == {"variant"} for names in relations), bool, self.size)

    @cached_property
    def part_of_speech_masks(self) -> Ints:
        """Bit i is set for `PARTS_OF_SPEECH[i]`, and the next bit for any other part of speech."""
        bits = {"": 0} | {name: 1 << index for index, name in enumerate(PARTS_OF_SPEECH)}
        other_bit = 1 << len(PARTS_OF_SPEECH)
        masks = (
            sum({bits.get(entry.part_of_speech, other_bit) for entry in entries})
            for entries in self.entries
        )
        return np.fromiter(masks, np.int64, self.size)

    @cached_property
    def sounds(self) -> EncodedWords:
        """The first pronunciation of each word, as normalised segments."""
        return self.variant_sounds.take(self.variant_offsets[:-1])

    @cached_property
    def letters(self) -> EncodedWords:
        return encode_sequences(self.keys)

    @cached_property
    def variant_offsets(self) -> Ints:
        """Word i has the rows `variant_offsets[i] : variant_offsets[i + 1]` of `variant_sounds`."""
        counts = np.fromiter(map(len, self.pronunciations), np.int64, self.size)
        return compute_offsets(counts.clip(1, _MAX_VARIANTS))

    @cached_property
    def variant_keys(self) -> list[str]:
        """The key of each row of `variant_sounds`."""
        return list(np.repeat(np.array(self.keys, object), np.diff(self.variant_offsets)))

    @cached_property
    def variant_sounds(self) -> EncodedWords:
        """All pronunciations, whose listed affixes cost 1 each to remove."""
        ipa = [ipa for group in self.pronunciations for ipa in group[:_MAX_VARIANTS] or [""]]
        return encode_affixed_words(self.variant_keys, ipa, self.language, affix_cost=1.0)

    @cached_property
    def segment_letters(self) -> tuple[Ints, list[str]]:
        """The letter that writes each segment of `variant_sounds`, and the alphabet."""
        spelled = self.variant_sounds.add_spelling(self.variant_keys, self.language)
        return spelled.letters, spelled.alphabet

    @cached_property
    def skeletons(self) -> tuple[Ints, Ints]:
        """Parallel arrays of words and the skeleton keys of their first pronunciations."""
        return compute_skeleton_keys(self.sounds)

    @cached_property
    def skeleton_index(self) -> tuple[Ints, Ints]:
        """Parallel arrays of skeleton keys and words, for all pronunciations: sorted, distinct."""
        variants, keys = compute_skeleton_keys(self.variant_sounds)
        words = np.repeat(np.arange(self.size), np.diff(self.variant_offsets))[variants]
        cells = np.sort(keys * self.size + words)
        return np.divmod(cells[np.diff(cells, prepend=-1) > 0], max(1, self.size))

    @cached_property
    def atypicality(self) -> Floats:
        """Each word's bigram surprisal per segment, as a z-score within the vocabulary."""
        segments = self.sounds.segments
        weights = (self.is_readable & ~self.is_name).astype(float)
        if weights.sum() < 2:
            return np.zeros(self.size)
        model = NGram.fit(
            segments,
            len(self.sounds.symbols),
            order=2,
            smoothing=_BIGRAM_SMOOTHING,
            weights=weights,
        )
        surprisal = -model.score_words(segments) / (segments.lengths + 1)
        reference = surprisal[weights > 0]
        z_scores: Floats = (surprisal - reference.mean()) / (reference.std() + 1e-6)
        return z_scores


def build_vocabulary(
    language: Language,
    spellings: list[str],
    pronunciations: list[tuple[str, ...]],
    *,
    sources: Iterable[str] = (),
    entries: list[list[Entry]] | None = None,
    meanings: Meanings | None = None,
    frequencies: Floats | None = None,
) -> Vocabulary:
    """Return a vocabulary of lemmas. A word is a name if all of its `entries` are."""
    size = len(spellings)
    entries = [[] for _ in spellings] if entries is None else entries
    return Vocabulary(
        language,
        spellings,
        pronunciations,
        entries,
        build_empty_meanings(size) if meanings is None else meanings,
        np.zeros(size) if frequencies is None else frequencies,
        np.ones(size, bool),
        np.array(
            [bool(group) and all(entry.is_name for entry in group) for group in entries], bool
        ),
        frozenset(name for source in set(sources) for name in source.split("+") if name),
    )


def to_keys(words: Sequence[str], language: Language) -> list[str]:
    """Return `language.to_key` of each word, computed in one pass."""
    lines = "\n".join(words)
    if lines.count("\n") >= len(words):
        lines = "\n".join(word.replace("\n", " ") for word in words)
    return language.to_key(lines).split("\n") if words else []
