"""Transcribe all words of a text or dictionary, and report the unreadable ones."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from curate.core.progress import format_count, log
from curate.errors import DataError, format_option
from curate.phonology.languages import Language
from curate.phonology.languages.language import detect_script
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.transcriber import TranscriptionResult

# A lower share of readable words indicates the wrong language or pronunciation source.
MIN_READABLE_SHARE = 0.5
# An unreadable share above this is logged as a warning, otherwise at info level.
_WARNING_THRESHOLD = 0.1


class TranscribedVocabulary(NamedTuple):
    """A transcription for each word, and the number of words that failed."""

    readings: list[TranscriptionResult]
    unreadable_count: int


def transcribe_vocabulary(
    pronouncer: Pronouncer, words: Sequence[str], counts: Sequence[float] | None = None
) -> TranscribedVocabulary:
    """Transcribe `words` and log how many fail. Raise `DataError` if most do.

    A Latin-script word in a language with another script is treated as foreign, not romanised.
    """
    readings = pronouncer(words, romanised=False)
    errors = [reading.error for reading in readings]
    return TranscribedVocabulary(
        readings, report_unreadable_words(pronouncer.language, words, errors, counts)
    )


def report_unreadable_words(
    language: Language,
    words: Sequence[str],
    errors: Sequence[str],
    counts: Sequence[float] | None = None,
) -> int:
    """Log and return the number of words with an error. Raise `DataError` if most have one.

    Tokens without letters are ignored. With `counts`, the share is weighted by token count.
    """
    weights = [1.0] * len(words) if counts is None else counts
    word_indices = [index for index, word in enumerate(words) if detect_script(word)]
    unreadable_indices = [index for index in word_indices if errors[index]]
    if not unreadable_indices:
        return 0
    share = sum(weights[k] for k in unreadable_indices) / (
        sum(weights[k] for k in word_indices) or 1
    )
    total_text = format_count(len(word_indices), f"{language.name or language.code} word")
    share_suffix = "" if counts is None else " of the text"
    summary = (
        f"{len(unreadable_indices):,} of {total_text} cannot be read ({share:.1%}{share_suffix})"
    )
    reasons = [errors[index] for index in unreadable_indices]
    if share > 1 - MIN_READABLE_SHARE:
        raise build_unreadable_error(summary, reasons, language.code)
    if share > _WARNING_THRESHOLD:
        log.warning("%s; example: %s", summary, _get_typical_error(reasons))
    else:
        log.info("%s", summary)
    return len(unreadable_indices)


def build_unreadable_error(summary: str, errors: Sequence[str], code: str) -> DataError:
    return DataError(
        f"{summary}; example: {_get_typical_error(errors)}. Check that the words are in '{code}' "
        f"and in a script that `curate languages {code}` lists, or pass a lexicon for '{code}' "
        "with "
        f"{format_option('lexicons')}"
    )


def _get_typical_error(errors: Sequence[str]) -> str:
    """Return the first error of the most frequent type. The type is the text before the colon."""
    ((kind, _),) = Counter(error.partition(":")[0] for error in errors).most_common(1)
    return next(error for error in errors if error.startswith(kind))
