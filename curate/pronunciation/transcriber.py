"""The interface of pronunciation sources: each builds a `Transcriber` for a language."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

from curate.errors import UnreadableWordError

# The `*_ipa_source` value of user-supplied IPA.
USER_SOURCE = "given"


class TranscriptionResult(NamedTuple):
    """A word's pronunciations, the primary one first. On failure, `error` holds the reason."""

    variants: tuple[str, ...]
    source: str
    error: str = ""

    @property
    def ipa(self) -> str:
        return self.variants[0] if self.variants else ""


# Takes a batch of normalised single words, because some sources have a high start-up cost.
Transcriber = Callable[[Sequence[str]], list[TranscriptionResult]]


def build_failure(error: str) -> TranscriptionResult:
    return TranscriptionResult((), "", error)


@cache
def resolve_source_function(name: str) -> Any:
    """Import the function `name`, given as `module:function` as in `SOURCES`."""
    return resolve_name(f"curate.pronunciation.sources.{name}")


def get_pair_error(donor: TranscriptionResult, loan: TranscriptionResult) -> str:
    """Return the first error of the two transcriptions, prefixed with its side, or ""."""
    return (donor.error and f"donor {donor.error}") or (loan.error and f"recipient {loan.error}")


def transcribe_each(
    words: Iterable[str], transcribe: Callable[[str], Iterable[Sequence[str]]], source: str
) -> list[TranscriptionResult]:
    """Apply `transcribe`, which returns one word's variants as segment lists, to each word."""

    def transcribe_word(word: str) -> TranscriptionResult:
        try:
            texts = map(" ".join, transcribe(word))
            variants = tuple(dict.fromkeys(text for text in texts if text.strip("# ")))
        except UnreadableWordError as error:
            return build_failure(str(error))
        return (
            TranscriptionResult(variants, source)
            if variants
            else build_failure(f"no sound in '{word}'")
        )

    return list(map(transcribe_word, words))
