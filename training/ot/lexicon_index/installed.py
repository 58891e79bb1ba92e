"""Default lexicons of an OT model, built from installed packages."""

import hashlib

from curate.errors import DataError
from curate.phonology.languages import Language
from curate.phonology.languages.pronunciation_sources import SOURCES
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.pronunciation.lexicon.builder import build_lexicon
from curate.pronunciation.lexicon.word_sources import find_installed_packages, load_installed_words
from curate.pronunciation.lexicon_reader import Lexicon
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import resolve_source_function
from curate.training.ot.lexicon_index.index import LexiconIndex, load_or_build_index

_VOCABULARY_SIZE = 12_000


def load_installed_lexicon(language: Language) -> LexiconIndex | None:
    """Index the language's pronunciation dictionary, or else its most frequent words."""
    source = SOURCES[language.pronunciation]

    def read_entries() -> Lexicon:
        if source.entries:
            return _attach_frequencies(resolve_source_function(source.entries)(), language)
        table = build_lexicon(language.code, Resources(), top=source.default_lexicon_size).kept
        return Lexicon(*(table[name].fillna(0.0).tolist() for name in ("word", "ipa", "frequency")))

    return (
        load_or_build_index(
            language,
            ["installed", source.default_lexicon_size],
            read_entries,
            "the installed words",
        )
        if _has_installed_words(language)
        else None
    )


def load_installed_vocabulary(language: Language) -> LexiconIndex | None:
    """Index the most frequent words, or a deterministic sample if there are no frequencies."""

    def read_entries() -> Lexicon:
        counts = load_installed_words(
            find_installed_packages(language.code)[0], language
        ).frequencies
        ranked_words = sorted(
            counts, key=lambda word: (-counts[word], hashlib.sha256(word.encode()).digest())
        )
        words = [word for word in ranked_words if word.isalpha()][:_VOCABULARY_SIZE]
        pronounced = [
            (w, r.ipa) for w, r in zip(words, Pronouncer(language)(words), strict=True) if r.ipa
        ]
        pronunciations = [strip_ipa_stress_and_boundaries(ipa) for _, ipa in pronounced]
        return Lexicon([word for word, _ in pronounced], pronunciations, [0.0] * len(pronounced))

    try:
        return (
            load_or_build_index(language, "vocabulary", read_entries, "the installed vocabulary")
            if _has_installed_words(language)
            else None
        )
    except DataError:  # No word is in the script that the language definition supports.
        return None


def list_installed_sources(language: Language) -> list[str]:
    """Return the `CREDITS` keys for the installed lexicon and vocabulary of `language`."""
    source = SOURCES[language.pronunciation].label
    return (
        [*find_installed_packages(language.code), source] if _has_installed_words(language) else []
    )


def _has_installed_words(language: Language) -> bool:
    return language.pronunciation != "lexicon" and bool(find_installed_packages(language.code))


def _attach_frequencies(entries: list[tuple[str, str]], language: Language) -> Lexicon:
    counts = load_installed_words("wordfreq", language).frequencies
    words = [word for word, _ in entries]
    return Lexicon(words, [ipa for _, ipa in entries], [counts.get(word, 0.0) for word in words])
