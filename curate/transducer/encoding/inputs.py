"""Network input features: for each position, a row of slots that hold embedding indices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.phonology.features import (
    FEATURES,
    compute_distance,
    compute_feature_values,
    describe_segment,
)
from curate.phonology.segments import STRESS, split_long_vowels
from curate.phonology.sound_change.letter_alignment import LetterModel, fit_letter_model
from curate.transducer.encoding.relatives import OUTCOME_COUNT, AnalogyIndex
from curate.transducer.encoding.tracks import (
    EDGES,
    SymbolTrack,
    build_letter_track,
    build_sound_track,
)
from curate.transducer.settings import NetworkSettings

# Stress and aligned letters are included for this many segments on each side.
_LOCAL_RADIUS = 2
# Embeddings for counts and other small integers, stored after the sound and letter embeddings.
_NUMERIC_EMBEDDING_COUNT = 16
# Letter-to-sound EM does not improve with more words than this.
_ALIGNMENT_SAMPLE_SIZE = 10_000
# Placeholder spelling of a word that is given only as IPA. It is encoded as an unknown letter.
UNKNOWN_SPELLING = "?"


class NetworkInputs(NamedTuple):
    """The input symbol and the slots at each position of each word.

    `word_indices` changes at each word start, including within a phrase.
    """

    symbols: Ragged
    slots: Ints
    word_indices: Ints

    def take(self, words: Ints) -> "NetworkInputs":
        return self.select_positions(
            Ragged(np.arange(len(self.slots)), self.symbols.starts).take(words)
        )

    def select_positions(self, positions: Ragged) -> "NetworkInputs":
        indices = positions.values
        symbols = Ragged(self.symbols.values[indices], positions.starts)
        return NetworkInputs(symbols, self.slots[indices], self.word_indices[indices])


class EncodedBatch(NamedTuple):
    """Network inputs by view. `ends` is the end offset of each letter's run of sounds."""

    views: dict[str, NetworkInputs]
    ends: Ints

    def get_inputs(self, view: str) -> NetworkInputs:
        return self.views[view.removesuffix("-backward")]


@dataclass(frozen=True)
class InputEncoder:
    """Builds network inputs. ID 0 of `sounds` and `letters` is padding, or an unknown letter."""

    settings: NetworkSettings
    sounds: list[str]
    letters: list[str]
    edges: bool
    spelling: LetterModel | None = None
    relatives: AnalogyIndex | None = None

    def __call__(
        self, words: Sequence[str], ipa: Sequence[str], training: bool = False
    ) -> EncodedBatch:
        """Encode spellings and their IPA. `#` separates the words of a phrase in `words`."""
        segment_track, letter_track = self.build_tracks(words, ipa)
        sounds, letters = self.encode_sounds(segment_track), self.encode_letters(letter_track)
        ends: Ints = np.zeros(0, int)
        if self.spelling:
            ends = self.spelling.compute_run_ends(letters, sounds, len(self.sounds))
        slots = self._build_sound_slots(
            segment_track, sounds.values, letter_track, letters.values, ends
        )
        views = {"sounds": NetworkInputs(sounds, slots, segment_track.word_indices)}
        if self.settings.has_letter_view:
            views["letters"] = self.build_letter_inputs(letter_track)
        if self.relatives:
            outcomes, strengths = self.relatives.compute_hints(
                letter_track, letters.values, exclude_self=training
            )
            hints = self._stack_slots([], [], [strengths, outcomes + _NUMERIC_EMBEDDING_COUNT])
            for view, inputs in views.items():
                view_hints = hints[_get_letter_indices(ends)] if view == "sounds" else hints
                views[view] = inputs._replace(slots=np.hstack([inputs.slots, view_hints]))
        return EncodedBatch(views, ends)

    def build_tracks(
        self, words: Sequence[str], ipa: Sequence[str]
    ) -> tuple[SymbolTrack, SymbolTrack]:
        return (
            build_sound_track(ipa, boundaries=self.settings.boundaries, edges=self.edges),
            build_letter_track(words, boundaries=self.settings.boundaries, edges=self.edges),
        )

    def encode_sounds(self, segment_track: SymbolTrack) -> Ragged:
        """Return sound IDs. A sound not seen in training maps to the nearest one that was."""
        id_by_name = self._sound_ids
        symbol_ids = [
            id_by_name.get(name) or id_by_name[self._find_nearest_sound(name)]
            for name in (stressed_name.lstrip(STRESS) for stressed_name in segment_track.names)
        ]
        return Ragged(
            np.array(symbol_ids, np.int32)[segment_track.symbols.values],
            segment_track.symbols.starts,
        )

    def encode_letters(self, letter_track: SymbolTrack) -> Ragged:
        id_by_name = self._letter_ids
        symbol_ids = np.array([id_by_name.get(name, 0) for name in letter_track.names], np.int32)
        return Ragged(symbol_ids[letter_track.symbols.values], letter_track.symbols.starts)

    def build_letter_inputs(self, letter_track: SymbolTrack) -> NetworkInputs:
        letters = self.encode_letters(letter_track)
        columns = [letter_track.extract_windows(letters.values, self.settings.window + 1)]
        columns.append(letter_track.extract_endings(letters.values, 3))
        if self.settings.boundaries:
            columns.append(letter_track.extract_boundary_neighbours(letters.values))
        counts = np.column_stack([letter_track.left_counts, letter_track.right_counts]).clip(
            max=_NUMERIC_EMBEDDING_COUNT - 1
        )
        return NetworkInputs(
            letters, self._stack_slots([], columns, [counts]), letter_track.word_indices
        )

    def initialize_embeddings(self, rng: np.random.Generator) -> Floats:
        """Return the initial table. Sounds start from their 13 features, also used when frozen."""
        width = self.settings.width if self.settings.embeddings else len(FEATURES)
        rows = (
            len(self.sounds)
            + len(self.letters)
            + _NUMERIC_EMBEDDING_COUNT
            + (OUTCOME_COUNT if self.relatives else 0)
        )
        table = rng.normal(0, 0.3, (rows, width))
        if not self.settings.embeddings:
            table[: len(self.sounds)] = 0
        for index, name in enumerate(self.sounds):
            if name and name not in EDGES:
                table[index, : len(FEATURES)] += np.array(compute_feature_values(name)) * 2 - 1
        return table

    @cached_property
    def _sound_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.sounds)}

    @cached_property
    def _letter_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.letters)}

    def _find_nearest_sound(self, name: str) -> str:
        phonemes = (sound for sound in self.sounds[1:] if sound not in EDGES)
        return min(phonemes, key=lambda other: compute_distance(name, other))

    def _build_sound_slots(
        self,
        segment_track: SymbolTrack,
        sounds: Ints,
        letter_track: SymbolTrack,
        letters: Ints,
        ends: Ints,
    ) -> Ints:
        sound_columns, letter_columns, numbers = (
            [segment_track.extract_windows(sounds, self.settings.window)],
            [],
            [],
        )
        if self.settings.boundaries:
            sound_columns.append(segment_track.extract_boundary_neighbours(sounds))
        if self.settings.stress:
            numbers.append(_compute_prosody_features(segment_track))
        if self.settings.letters:
            letter = _get_letter_indices(ends)
            letter_columns.append(
                letter_track.extract_windows(letters, self.settings.window).take(letter, axis=0)
            )
            letter_columns.append(letter_track.extract_endings(letters, 2).take(letter, axis=0))
            neighbours = segment_track.extract_windows(letters[letter], _LOCAL_RADIUS)
            letter_columns += neighbours[:, :_LOCAL_RADIUS], neighbours[:, _LOCAL_RADIUS + 1 :]
            # The letter offsets from this sound to the previous and next sounds.
            gaps = np.zeros(len(letter) + 1, int)
            gaps[1:-1] = letter[1:] - letter[:-1]
            previous_gap = np.where(
                segment_track.left_counts > 0, gaps[:-1], letter_track.left_counts[letter] + 1
            )
            next_gap = np.where(
                segment_track.right_counts > 0, gaps[1:], letter_track.right_counts[letter] + 1
            )
            numbers.append(4 * np.minimum(previous_gap, 3) + np.minimum(next_gap, 3))
        return self._stack_slots(sound_columns, letter_columns, numbers)

    def _stack_slots(self, sounds: list[Ints], letters: list[Ints], numbers: list[Ints]) -> Ints:
        columns = sounds + [values + len(self.sounds) for values in letters]
        columns += [values + len(self.sounds) + len(self.letters) for values in numbers]
        blocks = [values.reshape(len(values), -1) for values in columns]
        return np.ascontiguousarray(
            np.concatenate(blocks, axis=1, dtype=np.uint16, casting="unsafe")
        )


def fit_encoder(
    words: Sequence[str],
    ipa: Sequence[str],
    inventory: Sequence[str],
    settings: NetworkSettings,
    edges: bool,
) -> InputEncoder:
    """Fit an encoder. With frozen embeddings, unseen `inventory` sounds also get their own IDs."""
    segment_track, letter_track = InputEncoder(settings, [], [], edges).build_tracks(words, ipa)
    sound_names = {name.lstrip(STRESS) for name in segment_track.names}
    if not settings.embeddings:
        sound_names |= set(split_long_vowels(inventory))
    letter_names = set(letter_track.names) - {UNKNOWN_SPELLING}
    encoder = InputEncoder(settings, ["", *sorted(sound_names)], ["", *sorted(letter_names)], edges)
    if not (settings.letters or settings.has_letter_view):
        return encoder
    sample = sample_evenly(len(words), _ALIGNMENT_SAMPLE_SIZE)
    letters = encoder.encode_letters(letter_track).take(sample)
    sounds = encoder.encode_sounds(segment_track).take(sample)
    spelling = fit_letter_model(letters, encoder.letters, sounds, encoder.sounds, anchors=EDGES)
    return replace(encoder, spelling=spelling)


def sample_evenly(count: int, max_count: int) -> Ints:
    """Return at most `max_count` evenly spaced indices in `range(count)`."""
    return np.arange(0, count, -(-count // max_count) or 1)


def _get_letter_indices(ends: Ints) -> Ints:
    """Return the index of the letter aligned to each sound."""
    return Ragged(ends, np.concatenate([[0], ends])).row_indices


def _compute_prosody_features(segment_track: SymbolTrack) -> Ints:
    """Return stress in the window, stress of the adjacent nuclei, and nucleus counts per side."""
    level = np.array([_get_stress_level(name) for name in segment_track.names])[
        segment_track.symbols.values
    ]
    position, nucleus_offsets = np.arange(len(level)), compute_offsets(level > 0)
    nuclei_before = nucleus_offsets[1:] - nucleus_offsets[position - segment_track.left_counts]
    nuclei_after = nucleus_offsets[position + segment_track.right_counts + 1] - nucleus_offsets[1:]
    levels = np.concatenate([[0], level[level > 0], [0]])
    previous_stress = np.where(nuclei_before > 0, levels[nucleus_offsets[1:]], 0)
    next_stress = np.where(nuclei_after > 0, levels[nucleus_offsets[1:] + 1], 0)
    counts = 4 * np.minimum(nuclei_before, 3) + np.minimum(nuclei_after, 3)
    return np.column_stack(
        [
            segment_track.extract_windows(level, _LOCAL_RADIUS),
            4 * previous_stress + next_stress,
            counts,
        ]
    )


@cache
def _get_stress_level(name: str) -> int:
    """Return 0 for a non-nucleus, and 1, 2 or 3 for no, primary or secondary stress."""
    if name in EDGES or name == "ː" or not describe_segment(name).syllabic:
        return 0
    return STRESS.find(name[0]) + 2
