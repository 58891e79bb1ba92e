"""Sound-to-letter and letter-to-sound rules, learned from a recipient's loanwords.

Inverting a pronunciation table is insufficient: Romanian writes /k/ as ch only before e and i,
Korean has separate onset and coda letters, and Hindi writes a vowel after a consonant as a sign.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import msgspec

from curate.core.arrays import Ints, Numbering, Ragged, pack
from curate.phonology.features import LENGTH, compute_distance, is_vowel
from curate.phonology.languages import Language
from curate.phonology.languages.language import detect_script
from curate.phonology.sound_change.letter_alignment import LetterModel, fit_letter_model
from curate.pronunciation.speller import Speller, build_spelling_table
from curate.training.context_rules import ContextRules, learn_context_rules
from curate.training.scripts import repair_script, to_jamo
from curate.transducer.encoding.inputs import sample_evenly

# Rules learned from fewer words overfit.
_MIN_WORD_COUNT = 25
_MAX_WORD_COUNT = 5_000
# The language's spelling table is used if it reaches this accuracy, as for kana and Swahili.
_MIN_TABLE_ACCURACY = 0.93


class LearnedOrthography(msgspec.Struct, frozen=True, dict=True):
    """Spells segments with `rules`, falling back to `table`.

    `repairs_script` (absent in release 0.1.0) applies `repair_script` to the result.
    """

    table: dict[str, str]
    geminate: str = ""
    rules: ContextRules | None = None
    repairs_script: bool = False

    def __call__(self, segments: Sequence[str]) -> str:
        if self._writable_segments and not self._writable_segments.issuperset(segments):
            segments = [
                substitute
                for segment in segments
                for substitute in self._find_nearest_writable(segment)
            ]
        if self.rules:
            letters = "".join(
                self._table_speller([segment]) if chunk is None else chunk
                for segment, chunk in zip(segments, self.rules(segments), strict=True)
            )
        else:
            letters = self._table_speller(segments)
        return repair_script(letters) if self.repairs_script else letters

    def _find_nearest_writable(self, segment: str) -> list[str]:
        if segment in self._writable_segments:
            return [segment]
        if segment == LENGTH:
            return []
        return [
            min(sorted(self._writable_segments), key=lambda other: compute_distance(segment, other))
        ]

    @cached_property
    def _writable_segments(self) -> frozenset[str]:
        """The segments that have a spelling; empty if unspellable segments may remain in IPA."""
        if self.rules:
            return frozenset(self.rules.defaults) | {ipa for ipa in self.table if " " not in ipa}
        if self.repairs_script and detect_script("".join(self.table.values())) not in ("", "LATIN"):
            return frozenset(" ".join(self.table).split())
        return frozenset()

    @cached_property
    def _table_speller(self) -> Speller:
        return Speller(self.table, self.geminate)


class SpellingCorpus(NamedTuple):
    """Words as indices into `sound_names` and into `letter_names`. Index 0 is the blank."""

    sounds: Ragged
    sound_names: list[str]
    letters: Ragged
    letter_names: list[str]

    @classmethod
    def from_words(cls, language: Language, words: Sequence[str], ipa: Sequence[str]) -> Self:
        sound_ids, letter_ids = Numbering([""]), Numbering([""])
        sounds = pack([transcription.split() for transcription in ipa], sound_ids)
        letters = pack([normalise_letters(word, language) for word in words], letter_ids)
        return cls(sounds, list(sound_ids), letters, list(letter_ids))

    def sample(self) -> "SpellingCorpus":
        rows = sample_evenly(len(self.sounds.lengths), _MAX_WORD_COUNT)
        return self._replace(sounds=self.sounds.take(rows), letters=self.letters.take(rows))

    def learn_spelling(self, table: dict[str, str]) -> LetterModel:
        """Learn the letters of each sound by EM, initialised from the spelling `table`."""
        expected = {sound: to_jamo(letters) for sound, letters in table.items()}
        return fit_letter_model(*self.sample(), expected=expected)

    def compute_letter_ends(self, spelling: LetterModel) -> Ints:
        """Return the end offset of each sound's letters."""
        return spelling.compute_run_ends(self.sounds, self.letters, len(self.letter_names))

    def learn_spelling_rules(self, spelling: LetterModel) -> ContextRules:
        sample = self.sample()
        chunks = _join_chunks(
            self.letter_names, sample.letters, sample.compute_letter_ends(spelling), ""
        )
        vowels = [sound for sound in self.sound_names[1:] if is_vowel(sound)]
        return learn_context_rules(sample.sounds, self.sound_names, chunks, vowels)

    def learn_reading_rules(self, table: dict[str, str]) -> ContextRules:
        """Learn rules that map each letter to its space-separated sounds."""
        sounds, sound_names, letters, letter_names = self.sample()
        expected = {to_jamo(spelling): ipa.split() for ipa, spelling in table.items()}
        # Syllabic scripts need longer chunks of sounds per letter.
        max_chunk_length = 4 if len(sounds.values) > 2 * len(letters.values) else 3
        reading_model = fit_letter_model(
            letters,
            letter_names,
            sounds,
            sound_names,
            expected=expected,
            max_run_length=max_chunk_length,
        )
        chunks = _join_chunks(
            sound_names,
            sounds,
            reading_model.compute_run_ends(letters, sounds, len(sound_names)),
            " ",
        )
        default_sounds = learn_context_rules(letters, letter_names, chunks, []).defaults
        vowels = [
            letter for letter, ipa in default_sounds.items() if ipa and is_vowel(ipa.split()[-1])
        ]
        return learn_context_rules(letters, letter_names, chunks, vowels)


def learn_orthography(
    language: Language, words: Sequence[str], ipa: Sequence[str]
) -> LearnedOrthography:
    """Use the language's spelling table if it is accurate on `words`; otherwise learn rules."""
    table_orthography = LearnedOrthography(
        build_spelling_table(language), language.geminate, repairs_script=True
    )
    examples = [(word, sounds) for word, sounds in zip(words, ipa, strict=True) if sounds]
    examples = [examples[row] for row in sample_evenly(len(examples), _MAX_WORD_COUNT)]
    if len(examples) < _MIN_WORD_COUNT:
        return table_orthography
    table_accuracy = _compute_spelling_accuracy(table_orthography, examples, language)
    if table_accuracy >= _MIN_TABLE_ACCURACY:
        return table_orthography
    corpus = SpellingCorpus.from_words(language, *zip(*examples, strict=True))
    rules = corpus.learn_spelling_rules(corpus.learn_spelling(table_orthography.table))
    rule_orthography = msgspec.structs.replace(table_orthography, rules=rules)
    return (
        rule_orthography
        if _compute_spelling_accuracy(rule_orthography, examples, language) >= table_accuracy
        else table_orthography
    )


def normalise_letters(word: str, language: Language) -> str:
    """Return `word` in lower case, without optional marks, and with Hangul decomposed to jamo."""
    letters = language.lower(language.normalise(word))
    if language.optional_marks:
        letters = "".join(letter for letter in letters if letter not in language.optional_marks)
    return to_jamo(letters) or word


def _join_chunks(names: list[str], words: Ragged, ends: Ints, separator: str) -> list[str]:
    symbols = [names[symbol_id] for symbol_id in words.values.tolist()]
    return [separator.join(symbols[start:end]) for start, end in pairwise([0, *ends.tolist()])]


def _compute_spelling_accuracy(
    orthography: LearnedOrthography, words: list[tuple[str, str]], language: Language
) -> float:
    correct_count = sum(
        language.to_key(orthography(ipa.split())) == language.to_key(word) for word, ipa in words
    )
    return correct_count / len(words)
