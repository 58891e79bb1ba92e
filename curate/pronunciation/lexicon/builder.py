"""The `lexicon` stage. Slow transcriptions are cached incrementally, so a rerun resumes."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import pandas as pd

from curate.errors import UsageError, format_option
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.phonology.languages import load_language
from curate.phonology.languages.language import JOINERS, detect_script
from curate.phonology.languages.pronunciation_sources import SOURCES
from curate.pronunciation.lexicon import word_sources
from curate.pronunciation.lexicon.word_lists import read_user_words
from curate.pronunciation.lexicon.word_sources import FrequencyList
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import TranscriptionResult, resolve_source_function
from curate.pronunciation.vocabulary import MIN_READABLE_SHARE, build_unreadable_error

# A script with a smaller share of the running text is treated as foreign to the language.
_MIN_NATIVE_SCRIPT_SHARE = 0.04
_SCRIPT_SAMPLE_SIZE = 20_000
# The share of readable words is not checked on fewer words; their rejected rows give the reasons.
_MIN_READABILITY_SAMPLE = 200


def build_lexicon(
    code: str,
    resources: Resources,
    *,
    words: str | Path | Sequence[str] | None = None,
    corpus: Sequence[Path] = (),
    installed: bool | None = None,
    top: int | None = None,
    encoding: str = "utf-8",
) -> Outcome:
    """Build a table of `word`, `ipa` and `frequency`, in descending order of frequency.

    `words` is a file or a sequence of words. It replaces the installed packages' words unless
    `installed` is true, but takes their frequencies if it has none. `corpus` adds to either.
    The table's `attrs["sources"]` names the packages that require attribution.
    """
    lexicon_language = load_language(code)
    if unexpected_codes := set(resources.lexicons) - {lexicon_language.code}:
        raise UsageError(
            f"{format_option('lexicons')} has a lexicon for '{min(unexpected_codes)}', "
            f"but the language is '{code}'"
        )
    packages = word_sources.find_installed_packages(lexicon_language.code)
    lists, used_packages = [], []
    if words is not None:
        user_words = read_user_words(
            Path(words) if isinstance(words, str) else words, encoding, lexicon_language.code
        )
        if (
            not any(user_words.frequencies.values())
            and "wordfreq" in packages
            and installed is None
        ):
            user_words, used_packages = (
                word_sources.add_frequencies(user_words, lexicon_language),
                ["wordfreq"],
            )
        lists.append(user_words)
    if installed or (installed is None and words is None):
        lists += [
            word_sources.load_installed_words(package, lexicon_language) for package in packages
        ]
        used_packages = packages
    if files := word_sources.find_corpus_files(corpus, lexicon_language.code):
        lists.append(word_sources.count_corpus_words(files, lexicon_language, encoding))
    if not lists:
        raise UsageError(
            f"no installed word list is available for '{code}'; "
            f"pass {format_option('words')} or {format_option('corpus')}"
        )
    outcome = build_from_word_lists(lists, resources.get_pronouncer(lexicon_language), top)
    outcome.kept.attrs["sources"] += used_packages
    return outcome


def build_from_word_lists(
    lists: Sequence[FrequencyList], pronouncer: Pronouncer, top: int | None = None
) -> Outcome:
    """Return a row per pronunciation of each word, in descending order of frequency."""
    frequencies = _merge_frequencies(lists)
    user_words = {word for word_list in lists if word_list.lines for word in word_list.frequencies}
    validate_spelling = _build_spelling_validator(frequencies)
    errors = {
        word: error
        for word in frequencies
        if word not in user_words and (error := validate_spelling(word))
    }
    candidates = [word for word in frequencies if word not in errors]
    readings, transcription_errors = _transcribe_first_readable(
        candidates, pronouncer, top or len(candidates)
    )
    errors |= transcription_errors
    for word in candidates[len(readings) + len(transcription_errors) :]:
        errors[word] = f"rare: not among the commonest {top}"
    rounded = {frequency: float(f"{frequency:.4g}") for frequency in set(frequencies.values())}
    kept = pd.DataFrame(
        [
            (word, ipa, rounded[frequencies[word]])
            for word, reading in readings.items()
            for ipa in reading.variants
        ],
        columns=["word", "ipa", "frequency"],
    ).astype({"word": str, "ipa": str, "frequency": float})
    sources = {reading.source for reading in readings.values()}
    kept.attrs["sources"] = sorted({name for source in sources for name in source.split("+")})
    excluded = pd.DataFrame({"word": list(errors)}, dtype=str)
    locations = [_get_location(word, lists) for word in errors]
    return Outcome(kept, partition_rows(excluded, list(errors.values()), locations).rejected)


def _transcribe_first_readable(
    words: Sequence[str], pronouncer: Pronouncer, limit: int
) -> tuple[dict[str, TranscriptionResult], dict[str, str]]:
    """Return the first `limit` successful transcriptions, and the error of each skipped word."""
    readings: dict[str, TranscriptionResult] = {}
    errors: dict[str, str] = {}
    while len(readings) < limit and (offset := len(readings) + len(errors)) < len(words):
        # The batch size grows with the error count, so a long run of errors needs few calls.
        batch = words[
            offset : offset + max(limit - len(readings), min(len(errors), _MIN_READABILITY_SAMPLE))
        ]
        for word, reading in zip(
            batch, _transcribe_with_homographs(batch, pronouncer), strict=True
        ):
            if len(readings) == limit:
                break
            if reading.error:
                errors[word] = reading.error
            else:
                readings[word] = reading
        attempt_count = len(readings) + len(errors)
        if (
            attempt_count >= _MIN_READABILITY_SAMPLE
            and len(readings) < MIN_READABLE_SHARE * attempt_count
        ):
            summary = f"only {len(readings):,} of the first {attempt_count:,} words can be read"
            raise build_unreadable_error(summary, list(errors.values()), pronouncer.language.code)
    return readings, errors


def _merge_frequencies(lists: Sequence[FrequencyList]) -> dict[str, float]:
    """Return each word's mean frequency over the lists with frequencies, in descending order."""
    list_count = sum(any(word_list.frequencies.values()) for word_list in lists) or 1
    total: dict[str, float] = {}
    for word_list in lists:
        for word, frequency in word_list.frequencies.items():
            total[word] = total.get(word, 0) + frequency / list_count
    return {word: total[word] for word in sorted(total, key=total.__getitem__, reverse=True)}


def _get_location(word: str, lists: Sequence[FrequencyList]) -> str:
    word_list = next(word_list for word_list in lists if word in word_list.frequencies)
    return f"{word_list.name}:{word_list.lines[word]}" if word_list.lines else word_list.name


def _build_spelling_validator(frequencies: Mapping[str, float]) -> Callable[[str], str]:
    """Build a function that returns a rejection reason for a word, or "" if it is valid.

    Frequency lists and corpora also contain numbers, emoji and words in other scripts.
    """
    shares: Counter[str] = Counter()
    for word, frequency in islice(frequencies.items(), _SCRIPT_SAMPLE_SIZE):
        for letter in filter(str.isalpha, word):
            shares[detect_script(letter)] += round(frequency) + 1
    native_scripts = {
        name for name, share in shares.items() if share >= _MIN_NATIVE_SCRIPT_SHARE * shares.total()
    }

    @cache
    def get_letter_error(letter: str) -> str:
        category = unicodedata.category(letter)
        if category[0] == "M" or category == "Lm" or letter in f"'-{JOINERS}":
            return ""
        if category[0] != "L":
            return "not a word"
        return "" if detect_script(letter) in native_scripts else "in another script"

    return lambda word: max(map(get_letter_error, word), default="not a word")


def _transcribe_with_homographs(
    words: Sequence[str], pronouncer: Pronouncer
) -> list[TranscriptionResult]:
    """Transcribe `words` and add homograph variants, such as an Arabic spelling's verb reading."""
    readings, language = pronouncer(words), pronouncer.language
    homographs = SOURCES[language.pronunciation].homographs
    if not homographs:
        return readings
    word_by_index = {
        index: parts[0]
        for index, reading in enumerate(readings)
        if reading.source == SOURCES[language.pronunciation].label
        and len(parts := pronouncer.split_words(words[index])) == 1
    }
    homograph_readings = resolve_source_function(homographs)(language)(list(word_by_index.values()))
    for index, homograph in zip(word_by_index, homograph_readings, strict=True):
        variants = tuple(dict.fromkeys(readings[index].variants + homograph.variants))
        readings[index] = readings[index]._replace(variants=variants)
    return readings
