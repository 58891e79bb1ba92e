"""Match glosses to donor words, using a table of translations from the donor language."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from curate.core.arrays import Floats, Ints, Numbering, pack
from curate.core.cache import compute_code_digest, get_cache_path
from curate.phonology.languages import Language, load_language
from curate.phonology.languages.affixes import AffixMatcher
from curate.training.ot.lexicon_index.array_cache import Arrays, load_or_build_arrays
from curate.training.ot.lexicon_index.index import LexiconIndex

GLOSS_LANGUAGE = "en"
# Levels at which a donor can match a gloss: a related word, any sense, the main sense.
RELATED_WORD, ANY_SENSE, MAIN_SENSE = range(3)
MEANING_LEVEL_COUNT = 3
# Weights by donor word, then translation.
Translations = Mapping[str, Mapping[str, float]]

_WORD = re.compile(r"[^\W\d_]+")
# Words that begin with the same five letters count as related.
_ROOT_LENGTH = 5
# Prefix of the index key of a root. The key of a stem is the stem itself.
_ROOT_MARK = "~"
# The `ANY_SENSE` score of a word whose inflected form has the translation.
_INFLECTED_FORM_SCORE = 0.5


class GlossMatches(NamedTuple):
    """Sorted word indices, and their scores in [0, 1], of shape (words, MEANING_LEVEL_COUNT)."""

    words: Ints
    scores: Floats


NO_GLOSS_MATCHES = GlossMatches(np.zeros(0, np.int64), np.zeros((0, MEANING_LEVEL_COUNT)))


class GlossIndex:
    """An inverted index from the stems and roots of translations to the words of a lexicon."""

    def __init__(self, translations: Translations, index: LexiconIndex) -> None:
        self._translations, self._index = translations, index
        self._english = load_language(GLOSS_LANGUAGE)
        self._function_words = set(self._english.function_words.split())
        self._english_affixes = AffixMatcher(self._english)
        self._get_keys = cache(self._list_keys)

    def match_gloss(self, gloss: str) -> GlossMatches:
        rows = [
            self._row_by_key[key]
            for word in self._extract_content_words(gloss)
            for key in self._get_keys(word)
            if key in self._row_by_key
        ]
        if not rows:
            return NO_GLOSS_MATCHES
        starts, words, scores = (self._postings[name] for name in ("starts", "words", "scores"))
        positions = np.concatenate([np.arange(starts[row], starts[row + 1]) for row in rows])
        return GlossMatches(*_reduce_to_maximum(words[positions], scores[positions]))

    @cached_property
    def _row_by_key(self) -> dict[str, int]:
        keys = self._postings["keys"].tobytes().decode().split("\n")
        return dict(zip(keys, range(len(self._postings["starts"]) - 1), strict=False))

    @cached_property
    def _postings(self) -> Arrays:
        return self.load_postings()

    def load_postings(self) -> Arrays:
        """Return the cached index: key k has the `words` and `scores` of range k of `starts`."""
        path = get_cache_path(
            f"glosses-{self._index.language.code}.index",
            hashlib.sha256(
                msgspec.msgpack.encode(self._translations, enc_hook=_to_builtin)
            ).hexdigest(),
            self._index.digest,
            self._index.language,
            self._english,
            compute_code_digest("training/ot/lexicon_index"),
        )
        return load_or_build_arrays(path, self._build_postings)

    def _build_postings(self) -> Arrays:
        content_words: Numbering[str] = Numbering()
        donor_words = self._iter_lexicon_words()
        # One row per content word of a translation and lexicon word of its donor.
        rows = []
        for weights, matches in zip(self._translations.values(), donor_words, strict=True):
            total = sum(weights.values()) or 1.0
            for translation, weight in weights.items() if matches else ():
                words = self._extract_content_words(translation)
                rows += [
                    (content_words[word], word_index, form_score, weight / total / len(words))
                    for word in words
                    for word_index, form_score in matches
                ]
        word_ids, word_indices, form_scores, fractions = np.array(rows).reshape(-1, 4).T
        keys: Numbering[str] = Numbering()
        key_ids = pack(list(map(self._list_keys, content_words)), keys).take(word_ids.astype(int))
        row_indices = key_ids.row_indices
        is_stem = np.array([not key.startswith(_ROOT_MARK) for key in keys], bool)
        scores: Floats = np.ones((len(row_indices), MEANING_LEVEL_COUNT))
        scores[:, ANY_SENSE] = is_stem[key_ids.values] * form_scores[row_indices]
        scores[:, MAIN_SENSE] = np.sqrt(fractions[row_indices])
        codes = key_ids.values * np.int64(len(self._index)) + word_indices.astype(int)[row_indices]
        codes, scores = _reduce_to_maximum(codes, scores)
        return {
            "keys": np.frombuffer("\n".join([*keys, ""]).encode(), np.uint8),
            "starts": np.searchsorted(codes // len(self._index), np.arange(len(keys) + 1)),
            "words": codes % len(self._index),
            "scores": scores,
        }

    def _iter_lexicon_words(self) -> Iterator[list[tuple[int, float]]]:
        """Yield per translated donor the (word index, `ANY_SENSE` score) of it and its stems."""
        language = self._index.language
        affixes, index_by_key = AffixMatcher(language), Numbering(self._index.list_keys())
        for donor in self._translations:
            yield [
                (index_by_key[stem], _INFLECTED_FORM_SCORE if affix_count else 1.0)
                for stem, affix_count in iter_stems(donor, language, affixes)
                if stem in index_by_key
            ]

    def _extract_content_words(self, text: str) -> list[str]:
        words = _WORD.findall(text.lower())
        return [word for word in words if word not in self._function_words] or words

    def _list_keys(self, word: str) -> list[str]:
        stems = [word[start:end] for start, end, _ in self._english_affixes.iter_analyses(word)]
        return list(dict.fromkeys([*stems, *(_ROOT_MARK + s[:_ROOT_LENGTH] for s in stems)]))


def _to_builtin(value: object) -> object:
    """Convert a user's mapping or numpy number, which msgspec cannot encode."""
    return dict(value) if isinstance(value, Mapping) else repr(value)


def _reduce_to_maximum(keys: Ints, scores: Floats) -> tuple[Ints, Floats]:
    """Return the sorted distinct `keys`, and the element-wise maximum of the rows of each."""
    order = np.argsort(keys, kind="stable")
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[first]], np.maximum.reduceat(scores[order], first)


def iter_stems(word: str, language: Language, affixes: AffixMatcher) -> Iterator[tuple[str, int]]:
    """Yield `word` and its stems without up to two affixes, each with the affix count."""
    key = language.to_key(word)
    yield from (
        (key[a:b], affix_count)
        for a, b, affix_count in affixes.iter_analyses(key)
        if affix_count <= 2
    )
