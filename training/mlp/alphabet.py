"""Output alphabets of a network: the recipient's segments, or its letters.

An output is a string whose code points index the alphabet's symbols. Symbol 0 is the blank.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from curate.phonology.features import LENGTH, is_vowel
from curate.phonology.languages import Language
from curate.training.context_rules import ContextRules
from curate.training.orthography import LearnedOrthography, normalise_letters
from curate.transducer.network.outputs import Chunk


@dataclass(frozen=True)
class SoundAlphabet:
    """The alphabet for a recipient whose spelling is predictable from its sounds.

    `phonemic` maps the recipient's marginal sounds to its inventory. `doubles_long_vowels`
    repeats the vowel in place of a length mark, as in the paper's *kaato*.
    """

    language: Language
    segments: list[str]
    orthography: LearnedOrthography
    phonemic: bool
    doubles_long_vowels: bool

    @property
    def symbol_sounds(self) -> list[str]:
        return self.segments

    def normalise_segments(self, segments: Sequence[str]) -> list[str]:
        """Map each of `segments` to its output symbol, which may be blank."""
        if not self.phonemic:
            return list(segments)
        phonemes, previous_vowel = [], ""
        for segment in segments:
            phoneme = (
                previous_vowel
                if segment == LENGTH
                else self.language.marginal.get(segment, segment)
            )
            phonemes.append(phoneme)
            previous_vowel = phoneme if phoneme and is_vowel(phoneme) else ""
        return phonemes

    def encode(self, segments: Sequence[str]) -> str | None:
        """Encode `segments` as an output; None if a segment is not in the alphabet."""
        return _encode_symbols(
            [segment for segment in self.normalise_segments(segments) if segment], self.segment_ids
        )

    def decode(self, output: str) -> tuple[str, str]:
        """Return the spelling and the IPA of `output`."""
        segments = [self.segments[ord(code)] for code in output]
        if self.doubles_long_vowels:
            for k in range(1, len(segments)):
                if segments[k] == segments[k - 1] and is_vowel(segments[k]):
                    segments[k] = LENGTH
        return self.orthography(segments), " ".join(segments)

    def to_sound_chunks(self, chunks: Sequence[Chunk]) -> Sequence[Chunk]:
        """Return the `chunks` of one output as indices into `segments`."""
        return chunks

    @cached_property
    def segment_ids(self) -> dict[str, int]:
        return _build_symbol_ids(self.segments)


@dataclass(frozen=True)
class LetterAlphabet:
    """The alphabet for other recipients. `reading_rules` maps `letters` to `segments`."""

    language: Language
    segments: list[str]
    orthography: LearnedOrthography
    letters: list[str]
    reading_rules: ContextRules

    @cached_property
    def symbol_sounds(self) -> list[str]:
        """Each letter's default sound, which determines its group: head, consonant or vowel."""
        return [
            self.reading_rules.defaults.get(letter, "").partition(" ")[0] for letter in self.letters
        ]

    def normalise_segments(self, segments: Sequence[str]) -> list[str]:
        return list(segments)

    def encode(self, segments: Sequence[str]) -> str | None:
        """Encode the default spelling of `segments`; None if a letter is not in the alphabet."""
        return _encode_symbols(
            normalise_letters(self.orthography(segments), self.language), self._letter_ids
        )

    def decode(self, output: str) -> tuple[str, str]:
        letters = output.translate(self.letters)
        return unicodedata.normalize("NFC", letters), " ".join(
            filter(None, self.reading_rules(letters))
        )

    def to_sound_chunks(self, chunks: Sequence[Chunk]) -> Sequence[Chunk]:
        sounds = iter(
            self.reading_rules([self.letters[symbol_id] for chunk in chunks for symbol_id in chunk])
        )
        texts = (" ".join(filter(None, islice(sounds, len(chunk)))) for chunk in chunks)
        return [tuple(self.segment_ids[segment] for segment in text.split()) for text in texts]

    @cached_property
    def segment_ids(self) -> dict[str, int]:
        return _build_symbol_ids(self.segments)

    @cached_property
    def _letter_ids(self) -> dict[str, int]:
        return _build_symbol_ids(self.letters)


Alphabet = SoundAlphabet | LetterAlphabet


def build_sound_alphabet(
    loans: Sequence[str], recipient: Language, orthography: LearnedOrthography, phonemic: bool
) -> SoundAlphabet:
    """Build the alphabet from the training `loans`, given as space-separated segments."""
    segments = set(" ".join(loans).split())
    doubles_long_vowels = phonemic and LENGTH in segments
    if phonemic:
        segments = {recipient.marginal.get(segment, segment) for segment in segments - {LENGTH}}
        segments |= set(recipient.inventory.split())
    return SoundAlphabet(
        recipient, ["", *sorted(segments - {""})], orthography, phonemic, doubles_long_vowels
    )


def _build_symbol_ids(names: Sequence[str]) -> dict[str, int]:
    return {name: symbol_id for symbol_id, name in enumerate(names)}


def _encode_symbols(symbols: Sequence[str], symbol_ids: dict[str, int]) -> str | None:
    if not all(symbol in symbol_ids for symbol in symbols):
        return None
    return "".join(chr(symbol_ids[symbol]) for symbol in symbols)
