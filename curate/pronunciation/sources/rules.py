"""Transcription by a language file's rewrite rules, and the wrapper for rule-based sources."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress

import regex

from curate.errors import format_character
from curate.phonology.languages import Language
from curate.phonology.languages.character_map import compile_character_map
from curate.phonology.languages.language import JOINERS
from curate.phonology.languages.rewrites import compile_rewriter
from curate.phonology.languages.scripts import compile_foreign_character_pattern
from curate.phonology.segments import segment
from curate.pronunciation.transcriber import (
    Transcriber,
    TranscriptionResult,
    build_failure,
    transcribe_each,
)

# Takes lower-case words and returns the IPA of each.
Converter = Callable[[Sequence[str]], Sequence[str]]

# For a word that it cannot convert, a converter returns this prefix followed by the reason.
ERROR_PREFIX = "!"


def build_transcriber(language: Language) -> Transcriber:
    return wrap_converter(language, compile_rewriter(language.rules), "rules")


def build_marked_transcriber(language: Language) -> Transcriber:
    """For words with optional marks that the language's source would ignore, such as маши́на."""
    base_language = Language(code=language.code, script=language.script)
    return wrap_converter(base_language, compile_rewriter(language.marked), "rules")


def build_romanisation_transcriber(language: Language) -> Transcriber:
    """For words that scholars cite in Latin letters, such as baḥr."""
    latin = Language(code=language.code, script="Latn")
    return wrap_converter(latin, compile_rewriter(language.transliteration), "romanisation")


def wrap_converter(
    language: Language,
    convert: Converter,
    label: str,
    *,
    extra_characters: str = "",
    removed_marks: str = "",
) -> Transcriber:
    """Build a transcriber that applies the language's `before` rules, `convert`, then `after`.

    Words with characters outside the language's script and `extra_characters` fail.
    `removed_marks` are stress marks that the `after` rules may match and that are then removed,
    unless the language sets `keep_stress`.
    """
    foreign = compile_foreign_character_pattern(language.script, extra_characters)
    removed_stress = "" if language.keep_stress else removed_marks
    remove_marks = compile_character_map(dict.fromkeys(f"'{JOINERS}{removed_stress}", ""))

    def transcribe(words: Sequence[str]) -> list[TranscriptionResult]:
        spellings = [language.lower(word) for word in words]
        errors = {
            word: f"unreadable letter: {format_character(match[0])} in {word}"
            for word in spellings
            if (match := foreign.search(word))
        }
        native = [word for word in dict.fromkeys(spellings) if word not in errors]
        converted = dict(
            zip(native, convert(compile_rewriter(language.before)(native)), strict=True)
        )
        errors |= {word: ipa[1:] for word, ipa in converted.items() if ipa.startswith(ERROR_PREFIX)}
        ipa_by_word = dict(zip(native, _correct_ipa(converted, language), strict=True))
        native_readings = transcribe_each(
            native, lambda word: [segment(remove_marks(ipa_by_word[word]))], label
        )
        readings = dict(zip(native, native_readings, strict=True))
        return [
            build_failure(errors[word]) if word in errors else readings[word] for word in spellings
        ]

    return transcribe


def _correct_ipa(ipa_by_word: Mapping[str, str], language: Language) -> list[str]:
    """Apply `missing_marks`, `after` and `after_by_variety` to each IPA value, in that order."""
    transcriptions = [ipa.replace("g", "ɡ") for ipa in ipa_by_word.values()]
    for letters, sounds, mark in language.missing_marks:
        add_mark = partial(_add_missing_mark, regex.compile(letters), regex.compile(sounds), mark)
        transcriptions = list(map(add_mark, ipa_by_word, transcriptions))
    variety_rules = language.after_by_variety.get(language.variety or language.code, ())
    return compile_rewriter(variety_rules)(compile_rewriter(language.after)(transcriptions))


def _add_missing_mark(
    letter_pattern: regex.Pattern[str],
    sound_pattern: regex.Pattern[str],
    mark: str,
    word: str,
    ipa: str,
) -> str:
    """Pair letter and sound matches in order; mark a sound if its letter match has a group."""
    is_marked = [bool(letter.lastindex) for letter in letter_pattern.finditer(word)]
    sounds = list(sound_pattern.finditer(ipa)) if any(is_marked) else []
    if len(sounds) == len(is_marked):
        for sound in reversed(list(compress(sounds, is_marked))):
            if not ipa.startswith(mark, sound.end()):
                ipa = ipa[: sound.end()] + mark + ipa[sound.end() :]
    return ipa
