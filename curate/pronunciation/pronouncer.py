"""Transcribe words and phrases: by the user's lexicon first, then by the language's source."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from curate.core import limits
from curate.phonology.languages import Language
from curate.phonology.languages.language import detect_script
from curate.phonology.languages.pronunciation_sources import SOURCES
from curate.phonology.segments import BOUNDARY
from curate.pronunciation.lexicon_reader import Lexicon, read_lexicon
from curate.pronunciation.transcriber import (
    Transcriber,
    TranscriptionResult,
    build_failure,
    resolve_source_function,
)

# Spaces, hyphens and punctuation separate words. Other symbols are transcribed or reported.
_WORD_SEPARATOR = re.compile(r"""[\s\-‐‑–—・゠=.,;:!?/"“”«»()\[\]،؛؟۔।。、，]+""")
_MAX_VARIANT_COUNT = 6
# For a smaller lexicon, the G2P network module is not imported.
_MIN_TRAINING_ENTRIES = 300
# Modifier letters that Unicode assigns to no script.
_AYN_AND_HAMZA = "ʿʾˁˀʻ"


class Pronouncer:
    """Transcribes the words and phrases of one language.

    `fallback` transcribes the words that neither `lexicon` nor the language's source can.
    With `learn`, a G2P model trained on `lexicon` precedes the source if its error is lower.
    """

    def __init__(
        self,
        language: Language,
        lexicon: Lexicon | None = None,
        fallback: Transcriber | None = None,
        *,
        learn: bool = False,
    ) -> None:
        self.language = language
        self._source = SOURCES[language.pronunciation]
        self._transcribers: dict[str, Transcriber] = {}
        self._fallback = fallback
        self._reading_caches: dict[bool, dict[str, TranscriptionResult]] = {False: {}, True: {}}
        self._training_lexicon = lexicon if learn else None
        self._ipa_by_word: dict[str, list[str]] = {}
        if lexicon:
            entries = list(zip(lexicon.words, lexicon.ipa, strict=True))
            # An exact spelling takes precedence over one differing in case or optional marks.
            for word, ipa in entries:
                self._ipa_by_word.setdefault(language.normalise(word), []).append(ipa)
            exact_spellings = set(self._ipa_by_word)
            for word, ipa in entries:
                if (key := language.to_key(word)) not in exact_spellings:
                    self._ipa_by_word.setdefault(key, []).append(ipa)

    def __call__(
        self, texts: Iterable[str], *, romanised: bool = True
    ) -> list[TranscriptionResult]:
        """Return one transcription per text. `#` separates the words of a phrase.

        With `romanised`, a Latin-script word is read by the language's `transliteration` rules.
        """
        texts, reading_by_text = list(texts), self._reading_caches[romanised]
        new_texts = (text for text in dict.fromkeys(texts) if text not in reading_by_text)
        phrases = {text: self.split_words(text) for text in new_texts}
        unique_words = dict.fromkeys(word for words in phrases.values() for word in words)
        readings = self._transcribe_words(list(unique_words), romanised=romanised)
        reading_by_text |= {
            text: _join_readings(text, [readings[w] for w in words])
            for text, words in phrases.items()
        }
        return [reading_by_text[text] for text in texts]

    def split_words(self, text: str) -> list[str]:
        """Split `text` into the normalised words that are transcribed separately."""
        if len(text) > limits.MAX_WORD_CHARACTERS:
            return []
        normalised_text = self.language.normalise(text)
        if self._get_lexicon_variants(normalised_text):
            return [normalised_text]
        if self._source.parts:
            words: list[str] = resolve_source_function(self._source.parts)(
                normalised_text, _split_at_separators, self.language
            )
        else:
            words = _split_at_separators(normalised_text)
        if self.language.abbreviations.keys().isdisjoint(map(str.lower, words)):
            return words
        return [part for word in words for part in self._expand_abbreviation(word)]

    def is_in_lexicon(self, word: str) -> bool:
        """Whether the user's lexicon has the word."""
        return bool(self._get_lexicon_variants(self.language.normalise(word)))

    def _expand_abbreviation(self, word: str) -> list[str]:
        """Expand Dr to doctor. An upper-case word such as DR is an initialism and is unchanged."""
        expansion = None if word.isupper() else self.language.abbreviations.get(word.lower())
        return expansion.split() if expansion and not self._get_lexicon_variants(word) else [word]

    def _get_lexicon_variants(self, word: str) -> list[str] | None:
        if not self._ipa_by_word:
            return None
        return self._ipa_by_word.get(word) or self._ipa_by_word.get(self.language.to_key(word))

    def _transcribe_words(
        self, words: list[str], *, romanised: bool
    ) -> dict[str, TranscriptionResult]:
        readings = {
            word: TranscriptionResult(tuple(variants), "lexicon")
            for word in words
            if (variants := self._get_lexicon_variants(word))
        }
        remaining = [word for word in words if word not in readings]
        if self._training_lexicon and self._source.entries:
            # A dictionary source's entries take precedence over the learned model's predictions.
            readings |= _transcribe_readable(
                self._get_transcriber(self._source.transcriber), remaining
            )
            remaining = [word for word in remaining if word not in readings]
        if remaining and self._learned_transcriber:
            readings |= _transcribe_readable(self._learned_transcriber, remaining)
            remaining = [word for word in remaining if word not in readings]
        source_readings = self._transcribe_by_source(remaining, romanised=romanised)
        return readings | dict(zip(remaining, source_readings, strict=True))

    @cached_property
    def _learned_transcriber(self) -> Transcriber | None:
        if not self._training_lexicon or len(self._training_lexicon.words) < _MIN_TRAINING_ENTRIES:
            return None
        from curate.pronunciation.sources.learned import train_transcriber

        return train_transcriber(self._training_lexicon, self.language, self._transcribe_by_source)

    def _transcribe_by_source(
        self, words: Sequence[str], *, romanised: bool = False
    ) -> list[TranscriptionResult]:
        words_by_source: defaultdict[str, list[str]] = defaultdict(list)
        for word in words:
            words_by_source[self._select_transcriber_name(word, romanised=romanised)].append(word)
        readings: dict[str, TranscriptionResult] = {}
        for name, source_words in words_by_source.items():
            readings.update(
                zip(source_words, self._get_transcriber(name)(source_words), strict=True)
            )
        if self._fallback and (failed_words := [word for word in words if readings[word].error]):
            readings.update(zip(failed_words, self._fallback(failed_words), strict=True))
        return [readings[word] for word in words]

    def _select_transcriber_name(self, word: str, *, romanised: bool) -> str:
        language = self.language
        if romanised and language.transliteration and _is_romanised(word):
            return "rules:build_romanisation_transcriber"
        if language.marked and any(mark in word for mark in language.optional_marks):
            return "rules:build_marked_transcriber"
        return self._source.transcriber

    def _get_transcriber(self, name: str) -> Transcriber:
        if name not in self._transcribers:
            self._transcribers[name] = resolve_source_function(name)(self.language)
        return self._transcribers[name]


# Passed to stages, so that they do not depend on how lexicons and fallbacks are loaded.
PronouncerFactory = Callable[[Language], Pronouncer]


def build_pronouncer(language: Language, lexicon: Path | None = None) -> Pronouncer:
    """Build the pronouncer of `language`, with its fallback and the optional `lexicon` file."""
    fallback = SOURCES[language.pronunciation].fallback

    def transcribe_with_fallback(words: Sequence[str]) -> list[TranscriptionResult]:
        readings: list[TranscriptionResult] = resolve_source_function(fallback)(words)
        return readings

    user_lexicon = read_lexicon(lexicon, language.code) if lexicon else None
    return Pronouncer(
        language, user_lexicon, transcribe_with_fallback if fallback else None, learn=True
    )


def _transcribe_readable(
    transcriber: Transcriber, words: Sequence[str]
) -> dict[str, TranscriptionResult]:
    """Return the transcriptions by word, omitting the words on which `transcriber` fails."""
    readings = zip(words, transcriber(words), strict=True)
    return {word: reading for word, reading in readings if not reading.error}


def _is_romanised(word: str) -> bool:
    return detect_script(word.lstrip(_AYN_AND_HAMZA)) == "LATIN"


def _split_at_separators(text: str) -> list[str]:
    if text.isalpha():
        return [text]
    return [word for word in _WORD_SEPARATOR.split(text) if word.strip("'")]


def _join_readings(text: str, words: Sequence[TranscriptionResult]) -> TranscriptionResult:
    if len(words) == 1:
        return words[0]
    if len(text) > limits.MAX_WORD_CHARACTERS:
        return build_failure(f"too long: over the limit of {limits.MAX_WORD_CHARACTERS} characters")
    if not words:
        return build_failure(f"no letters: '{text}'")
    variants = [""]
    for word in words:
        if word.error:
            return word
        extended = [f"{prefix} {BOUNDARY} {ipa}" for prefix in variants for ipa in word.variants]
        variants = extended[:_MAX_VARIANT_COUNT]
    source = "+".join(dict.fromkeys(word.source for word in words))
    return TranscriptionResult(tuple(ipa.removeprefix(f" {BOUNDARY} ") for ipa in variants), source)
