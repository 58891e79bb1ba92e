"""Translation links between words, from bitexts and dictionaries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from curate.borrowing.matching.meanings import create_gloss_parser
from curate.borrowing.matching.vocabulary import to_keys
from curate.borrowing.mine.counts import (
    NO_EXAMPLE,
    BitextCounts,
    WordCounts,
    create_empty_counts,
    merge_word_counts,
    unpack_pairs,
)
from curate.core.arrays import Floats, Ints, Numbering
from curate.formats.bitext.tokenization import tokenize
from curate.formats.dictionaries import Dictionary, Entry
from curate.phonology.languages import Language

LanguageCodePair = tuple[str, str]

_MIN_TRANSLATION_PROBABILITY = 0.01
# Added to a word's link count, so that a single link has a probability below 1.
LINK_SMOOTHING = 0.5
_EXCLUDED_PARTS_OF_SPEECH = {
    *("prefix", "suffix", "infix", "interfix", "circumfix", "affix", "root", "character"),
    *("symbol", "punct", "phrase", "prep_phrase", "proverb", "romanization", "syllable"),
}


class WordLinks(NamedTuple):
    """Weighted pairs of left and right word IDs."""

    left: Ints
    right: Ints
    weights: Floats | Ints
    examples: Ints

    def to_matrix(self, shape: tuple[int, int]) -> csr_array:
        return csr_array((self.weights.astype(np.float32), (self.left, self.right)), shape=shape)


NO_LINKS = WordLinks(*np.zeros((4, 0), np.int64))


class TranslationEvidence:
    """One vocabulary for each language, and links for each pair of languages.

    `bitext_links` and `dictionary_links` are keyed by language pair. `entries` has the
    dictionary entries by language code and word ID.
    """

    def __init__(self, languages: Iterable[Language]) -> None:
        self.languages = {language.code: language for language in languages}
        self.words = dict.fromkeys(self.languages, create_empty_counts().sides[0])
        self.bitext_links: dict[LanguageCodePair, WordLinks] = {}
        self.dictionary_links: dict[LanguageCodePair, WordLinks] = {}
        self.entries: dict[str, dict[int, list[Entry]]] = {code: {} for code in self.languages}

    def add_bitexts(self, codes: LanguageCodePair, counts: BitextCounts) -> None:
        left_ids, right_ids = map(self._merge_words, codes, counts.sides)
        left, right = unpack_pairs(counts.pairs)
        self.bitext_links[codes] = WordLinks(
            left_ids[left], right_ids[right], counts.links, counts.examples
        )

    def add_dictionary(
        self, codes: LanguageCodePair, dictionary: Dictionary, *, words_only: bool
    ) -> None:
        """Add `dictionary`, with headwords in one language of `codes` and glosses in the other.

        With `words_only`, only single-word translations are used, ignoring function words.
        """
        source_code, target_code = codes if dictionary.language == codes[0] else codes[::-1]
        if words_only or dictionary.is_translation_table:
            headwords, translations, weights = self._extract_word_links(
                dictionary, source_code, target_code
            )
        else:
            headwords, translations, weights = self._extract_gloss_links(
                dictionary, source_code, target_code
            )
        left, right = (
            (headwords, translations) if source_code == codes[0] else (translations, headwords)
        )
        links = WordLinks(left, right, weights, np.full(len(weights), NO_EXAMPLE))
        if codes in self.dictionary_links:
            columns: list[Any] = list(map(np.append, self.dictionary_links[codes], links))
            links = WordLinks(*columns)
        self.dictionary_links[codes] = links

    def add_words(self, code: str, spellings: Sequence[str]) -> Ints:
        """Return the word ID of each spelling. A new word prefers a lower-case spelling."""
        distinct = Numbering(spellings)
        keys = to_keys(list(distinct), self.languages[code])
        spelling_by_key: dict[str, str] = {}
        for key, spelling in zip(keys, distinct, strict=True):
            if key not in spelling_by_key or spelling.islower():
                spelling_by_key[key] = spelling
        zero_counts = np.zeros((len(spelling_by_key), 3), np.int64)
        word_ids = self._merge_words(
            code, WordCounts(list(spelling_by_key), list(spelling_by_key.values()), zero_counts)
        )
        id_by_key = dict(zip(spelling_by_key, word_ids.tolist(), strict=True))
        return np.array([id_by_key[keys[distinct[word]]] for word in spellings], np.int64)

    def get_shape(self, codes: LanguageCodePair) -> tuple[int, int]:
        return len(self.words[codes[0]].keys), len(self.words[codes[1]].keys)

    def sum_links(self, codes: LanguageCodePair) -> csr_array:
        """Return the summed weights of the bitext links and the dictionary links."""
        shape = self.get_shape(codes)
        link_sets = (
            links[codes] for links in (self.bitext_links, self.dictionary_links) if codes in links
        )
        return sum((links.to_matrix(shape) for links in link_sets), NO_LINKS.to_matrix(shape))

    def build_translation_tables(self) -> Mapping[str, pd.DataFrame]:
        """Return tables of P(right | left) by `left-right`, descending for each left word."""
        tables = {}
        for codes, (left, right, links, _) in self.bitext_links.items():
            weights = links / (np.bincount(left, links)[left] + LINK_SMOOTHING)
            order = np.lexsort((right, -weights, left))
            order = order[weights[order] >= _MIN_TRANSLATION_PROBABILITY]
            columns = {
                code: pd.array(self.words[code].keys, dtype=str).take(side[order])
                for code, side in zip(codes, (left, right), strict=True)
            }
            tables["-".join(codes)] = pd.DataFrame({**columns, "weight": weights[order].round(3)})
        return tables

    def _merge_words(self, code: str, words: WordCounts) -> Ints:
        self.words[code], word_ids = merge_word_counts(self.words[code], words)
        return word_ids

    def _extract_gloss_links(
        self, dictionary: Dictionary, source_code: str, target_code: str
    ) -> tuple[Ints, Ints, Floats]:
        entries = [
            entry
            for entry in dictionary.lemmas()
            if entry.part_of_speech not in _EXCLUDED_PARTS_OF_SPEECH
            and entry.relation != "abbreviation"
        ]
        # A hyphen marks a bound stem, as in Swahili -saidia.
        word_ids = self.add_words(source_code, [entry.headword.strip("-") for entry in entries])
        weights_by_headword: defaultdict[int, dict[str, float]] = defaultdict(dict)
        parse_senses = create_gloss_parser(self.languages[target_code])
        for word_id, entry in zip(word_ids.tolist(), entries, strict=True):
            self.entries[source_code].setdefault(word_id, []).append(entry)
            weights = weights_by_headword[word_id]
            for word, weight in parse_senses(entry.glosses).items():
                weights[word] = max(weights.get(word, 0.0), weight)
        sizes = [len(weights) for weights in weights_by_headword.values()]
        return (
            np.repeat(np.array(list(weights_by_headword), np.int64), sizes),
            self.add_words(
                target_code, [word for weights in weights_by_headword.values() for word in weights]
            ),
            np.array(
                [weight for weights in weights_by_headword.values() for weight in weights.values()]
            ),
        )

    def _extract_word_links(
        self, dictionary: Dictionary, source_code: str, target_code: str
    ) -> tuple[Ints, Ints, Floats]:
        pairs = pd.DataFrame(
            [(entry.headword, *rest) for entry, *rest in dictionary.iter_translation_pairs()],
            columns=["source", "target", "weight"],
        )
        for column, code in (("source", source_code), ("target", target_code)):
            words = {
                text: _extract_single_word(text, self.languages[code])
                for text in set(pairs[column])
            }
            pairs[column] = pairs[column].map(words)
        pairs = pairs[(pairs["source"] != "") & (pairs["target"] != "") & (pairs["weight"] > 0)]
        return (
            self.add_words(source_code, pairs["source"].tolist()),
            self.add_words(target_code, pairs["target"].tolist()),
            pairs["weight"].to_numpy(float),
        )


def _extract_single_word(text: str, language: Language) -> str:
    tokens = tokenize(text, language)
    if len(tokens) > 1:
        function_words = language.function_words.split()
        tokens = [token for token in tokens if token.lower() not in function_words]
    return tokens[0] if len(tokens) == 1 else ""
