"""A searchable lexicon: words sorted by key, and a trie of their pronunciations."""

import hashlib
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from curate.core.arrays import Ints, Numbering, Ragged, compute_offsets, concatenate_ranges
from curate.core.cache import get_cache_path
from curate.core.progress import log, start_task
from curate.errors import DataError
from curate.phonology.languages import Language
from curate.phonology.languages.language import detect_script
from curate.phonology.segments import BOUNDARY
from curate.pronunciation.lexicon.rarity import compute_rarities
from curate.pronunciation.lexicon_reader import Lexicon
from curate.training.ot.lexicon_index.array_cache import Arrays, load_or_build_arrays
from curate.training.ot.lexicon_index.spelling import strip_accents
from curate.training.ot.lexicon_index.trie import NODE_DTYPE, Trie, build_trie

_CACHE_FORMAT_VERSION = 7
_ENDING_LENGTH = 2


class LexiconIndex:
    """Words are indexed in key order. An entry is one pronunciation of a word."""

    def __init__(self, language: Language, arrays: Arrays) -> None:
        self.language = language
        self.packed: Ints = arrays["packed"]
        self.digest = arrays["digest"].tobytes().hex()
        self.segments = arrays["segments"].tobytes().decode().split()
        self.trie = Trie(arrays["nodes"].view(NODE_DTYPE), arrays["ends"], arrays["entries"])
        self.depth = int(arrays["depth"][0])
        self.rarity: Ints = arrays["rarity"]
        self.ending_indices: Ints = arrays["ending_of"]
        self.word_indices: Ints = arrays["word_of"]
        self.entry_offsets: Ints = arrays["first_entry"]
        self.sounds = _get_ragged(arrays, "sounds")
        self._words = _get_ragged(arrays, "words")
        self._keys = _get_ragged(arrays, "keys")
        self._spellings = _get_ragged(arrays, "spellings")
        self._endings = _get_ragged(arrays, "endings")

    def __len__(self) -> int:
        return len(self.rarity)

    @cached_property
    def spellings(self) -> list[str]:
        """The keys without accents, for comparison with another language's spellings."""
        return _decode_lines(self._spellings)

    @cached_property
    def endings(self) -> list[str]:
        """The distinct two-letter endings of `spellings`; `ending_indices` maps words to them."""
        return _decode_lines(self._endings)

    @cached_property
    def script(self) -> str:
        """The script of the median key, since outliers in other scripts sort first or last."""
        return detect_script(self.get_key(len(self) // 2))

    def has_script_of(self, word: str) -> bool:
        """Return whether the spelling of `word` can be compared with those of the lexicon."""
        return bool(self.script) and detect_script(word) == self.script

    def get_word(self, word_index: int) -> str:
        return _get_line_bytes(self._words, word_index).decode()

    def get_key(self, word_index: int) -> str:
        return _get_line_bytes(self._keys, word_index).decode()

    def list_keys(self) -> list[str]:
        return _decode_lines(self._keys)

    def find_word(self, word: str) -> int | None:
        key = self.language.to_key(word).encode(errors="replace")
        word_index = bisect_left(
            range(len(self)), key, key=lambda k: _get_line_bytes(self._keys, k)
        )
        return (
            word_index
            if word_index < len(self) and _get_line_bytes(self._keys, word_index) == key
            else None
        )

    def get_ipa(self, entry: int) -> str:
        start, end = self.sounds.starts[entry : entry + 2]
        return " ".join([self.segments[k] for k in self.sounds.values[start:end].tolist()])

    def map_symbols(self, inventory: Mapping[str, int]) -> Ints:
        """Return the index in `inventory` of each of `segments`."""
        return np.array([inventory[segment] for segment in self.segments], np.int32)

    def encode_entries(self, inventory: Mapping[str, int], entries: Ints) -> Ragged:
        values, starts = self.sounds.take(entries)
        return Ragged(self.map_symbols(inventory)[values], starts)

    def get_pronunciations(self, word_index: int) -> list[str]:
        return [
            self.get_ipa(entry) for entry in range(*self.entry_offsets[word_index : word_index + 2])
        ]

    def find_homophones(self, indices: Ints) -> Ints:
        """Return the words at `indices`, and all words that share a pronunciation with one."""
        first = self.entry_offsets[indices]
        entries = concatenate_ranges(first, self.entry_offsets[indices + 1] - first)
        nodes = np.searchsorted(self.trie.ends, self._trie_positions[entries], side="right") - 1
        positions = concatenate_ranges(
            self.trie.ends[nodes], self.trie.ends[nodes + 1] - self.trie.ends[nodes]
        )
        return np.unique(self.word_indices[self.trie.entries[positions]])

    @cached_property
    def _trie_positions(self) -> Ints:
        return np.argsort(self.trie.entries)

    def extract_lexicon(self, words: Iterable[str]) -> Lexicon:
        """Return a lexicon of the entries for `words`, skipping unknown words."""
        indices = (
            word_index
            for word in dict.fromkeys(words)
            if (word_index := self.find_word(word)) is not None
        )
        entries = [(self.get_word(k), ipa) for k in indices for ipa in self.get_pronunciations(k)]
        return Lexicon([w for w, _ in entries], [ipa for _, ipa in entries], [0.0] * len(entries))


def load_embedded_index(packed: Ints, digest: str, language: Language) -> LexiconIndex:
    """Return the index of the compressed lexicon `packed` that is embedded in a model."""

    def unpack() -> Lexicon:
        return msgspec.msgpack.decode(zlib.decompress(packed.data), type=Lexicon)

    return load_or_build_index(language, digest, unpack, "the model's lexicon")


def load_or_build_index(
    language: Language, key: object, read: Callable[[], Lexicon], name: str
) -> LexiconIndex:
    """Return the index cached under `key`. `read` is called only on a cache miss."""

    def build() -> Arrays:
        with start_task(f"Reading {name}"):
            lexicon = read()
        if not lexicon.words:
            raise DataError(f"{name}: the lexicon has no words")
        log.info("Indexing %s entries of %s for the cache", f"{len(lexicon.words):,}", name)
        with start_task("Indexing"):
            return _build_arrays(lexicon, language)

    arrays = load_or_build_arrays(_get_index_path(language, key), build)
    index = LexiconIndex(language, arrays)
    # Also cache it by content digest, which is the key that a saved model looks up.
    if not _get_index_path(language, index.digest).exists():
        load_or_build_arrays(_get_index_path(language, index.digest), lambda: arrays)
    return index


def build_index(lexicon: Lexicon, language: Language) -> LexiconIndex:
    return LexiconIndex(language, _build_arrays(lexicon, language))


def _get_index_path(language: Language, key: object) -> Path:
    return get_cache_path(f"lexicon-{language.code}.index", _CACHE_FORMAT_VERSION, language, key)


def _get_ragged(arrays: Arrays, name: str) -> Ragged:
    return Ragged(arrays[name], arrays[f"{name}_starts"])


def _get_line_bytes(texts: Ragged, word_index: int) -> bytes:
    return texts.values[texts.starts[word_index] : texts.starts[word_index + 1] - 1].tobytes()


def _decode_lines(lines: Ragged) -> list[str]:
    return lines.values.tobytes().decode().split("\n")[:-1]


def _as_array(data: bytes) -> Ints:
    return np.frombuffer(bytearray(data), np.uint8)


def _encode_lines(texts: Sequence[str]) -> Ragged:
    values = _as_array("\n".join([*texts, ""]).encode())
    return Ragged(values, np.append(0, np.flatnonzero(values == ord("\n")) + 1).astype(np.int32))


def _build_arrays(lexicon: Lexicon, language: Language) -> Arrays:
    packed = zlib.compress(msgspec.msgpack.encode(lexicon), 3)
    keys = list(map(language.to_key, lexicon.words))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    keys = [keys[k] for k in order]
    is_new = np.fromiter(map(str.__ne__, keys, chain(["\n"], keys)), bool, len(keys))
    first = np.flatnonzero(is_new)
    keys = [keys[k] for k in first.tolist()]
    word_indices = (np.cumsum(is_new) - 1).astype(np.int32)
    frequencies = np.maximum.reduceat(np.array(lexicon.frequencies)[order], first)
    rarity = compute_rarities(keys, frequencies, language)
    segments, sounds = _encode_pronunciations([lexicon.ipa[k] for k in order])
    spellings = strip_accents(keys)
    endings: Numbering[str] = Numbering()
    ending_indices = [endings[spelling[-_ENDING_LENGTH:]] for spelling in spellings]
    trie = build_trie(sounds, len(segments), rarity[word_indices])
    arrays: Arrays = {
        "packed": _as_array(packed),
        "digest": _as_array(hashlib.sha256(packed).digest()),
        "segments": _as_array(" ".join(segments).encode()),
        "depth": sounds.lengths.max(keepdims=True),
        "rarity": rarity,
        "ending_of": np.array(ending_indices, np.int32),
        "word_of": word_indices,
        "first_entry": np.append(first, len(order)).astype(np.int32),
        **trie._replace(nodes=trie.nodes.view(np.uint8))._asdict(),
    }
    sequences = {
        "sounds": sounds,
        "words": _encode_lines([lexicon.words[order[k]] for k in first.tolist()]),
        "keys": _encode_lines(keys),
        "spellings": _encode_lines(spellings),
        "endings": _encode_lines(list(endings)),
    }
    for name, (values, starts) in sequences.items():
        arrays |= {name: values, f"{name}_starts": starts.astype(np.int32)}
    return arrays


def _encode_pronunciations(pronunciations: list[str]) -> tuple[list[str], Ragged]:
    without_boundaries = [ipa.replace(f" {BOUNDARY}", "") for ipa in pronunciations]
    starts = compute_offsets([ipa.count(" ") + 1 for ipa in without_boundaries])
    numbering: Numbering[str] = Numbering()
    indices = map(numbering.__getitem__, chain.from_iterable(map(str.split, without_boundaries)))
    values = np.fromiter(indices, np.int16, starts[-1])
    return list(numbering), Ragged(values, starts)
