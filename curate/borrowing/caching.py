"""Disk caching of vocabularies, and of other results that do not depend on labels."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from curate.borrowing.matching.meanings import Meanings
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.core.arrays import Bools, Floats, Ints
from curate.core.cache import compute_code_digest, get_cache_path
from curate.core.value_cache import Value, compute_digest, memoize_value
from curate.formats.dictionaries import Entry
from curate.phonology.languages import Language
from curate.phonology.sound_change.encoded_words import EncodedWords

# Results for fewer words are recomputed, which is fast and keeps the cache small.
MIN_CACHED_WORD_COUNT = 5_000
_PACKAGES = ("borrowing", "core", "formats", "phonology", "pronunciation", "word_alignment")
_ENTRY_DECODER = msgspec.msgpack.Decoder(list[Entry])


class _Properties(NamedTuple):
    """The cached properties of `Vocabulary` that are slow to compute."""

    digest: str
    keys: list[str]
    letter_counts: dict[str, int]
    sense_counts: Ints
    is_variant: Bools
    part_of_speech_masks: Ints
    variant_offsets: Ints
    variant_sounds: EncodedWords
    segment_letters: tuple[Ints, list[str]]
    letters: EncodedWords
    skeleton_index: tuple[Ints, Ints]
    atypicality: Floats


class _StoredVocabulary(NamedTuple):
    language: Language
    spellings: list[str]
    pronunciations: list[tuple[str, ...]]
    entries: list[bytes]
    meanings: Meanings
    frequencies: Floats
    is_lemma: Bools
    is_name: Bools
    sources: frozenset[str]
    properties: _Properties


class _LazyEntries(Sequence[list[Entry]]):
    """Each word's entries, decoded on access. Few words of a donor are etyma."""

    def __init__(self, encoded: list[bytes]) -> None:
        self._encoded = encoded

    def __len__(self) -> int:
        return len(self._encoded)

    def __getitem__(self, row: Any) -> Any:
        return _ENTRY_DECODER.decode(self._encoded[row])


def get_result_path(name: str, *inputs: object) -> Path:
    """Return the cache path of the result `name`, keyed by `inputs` and the source code."""
    code = compute_code_digest(*_PACKAGES)
    return get_cache_path(f"{name}.msgpack", code, compute_digest(*inputs))


def memoize_result(
    name: str,
    value_type: type[Value],
    vocabularies: Sequence[Vocabulary],
    inputs: object,
    compute: Callable[[], Value],
) -> Value:
    """Cache `compute()`, a function of `vocabularies` and `inputs`. The first is the recipient."""
    if vocabularies[0].size < MIN_CACHED_WORD_COUNT:
        return compute()
    digests = [vocabulary.digest for vocabulary in vocabularies]
    return memoize_value(get_result_path(name, digests, inputs), value_type, compute)


def memoize_vocabulary(path: Path | None, compute: Callable[[], Vocabulary]) -> Vocabulary:
    """Like `memoize_value`, for a vocabulary and its cached properties."""
    if path is None:
        return compute()
    stored = memoize_value(path, _StoredVocabulary, lambda: _encode_vocabulary(compute()))
    fields: dict[str, Any] = stored._asdict() | {"entries": _LazyEntries(stored.entries)}
    properties = fields.pop("properties")
    vocabulary = Vocabulary(**fields)
    vars(vocabulary).update(properties._asdict())
    return vocabulary


def _encode_vocabulary(words: Vocabulary) -> _StoredVocabulary:
    fields = {name: getattr(words, name) for name in _StoredVocabulary._fields[:-1]}
    fields["entries"] = list(map(msgspec.msgpack.encode, words.entries))
    properties = _Properties._make(getattr(words, name) for name in _Properties._fields)
    return _StoredVocabulary(**fields, properties=properties)
