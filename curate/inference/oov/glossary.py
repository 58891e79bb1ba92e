"""Translations of donor words, merged from any number of dictionaries."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from curate.errors import DataError, UsageError, format_option
from curate.formats.dictionaries import Dictionary, extract_equivalents, read_dictionary
from curate.phonology.languages import Language
from curate.phonology.languages.affixes import AffixMatcher
from curate.pronunciation.resources import LanguageFile
from curate.training.ot.lexicon_index.gloss_index import GLOSS_LANGUAGE, Translations, iter_stems

# The weight with which a form with one extra affix adds its translations to its stem.
_INFLECTED_FORM_WEIGHT = 0.3


class Glossary(NamedTuple):
    """P(translation | word) in one source. `headwords` is empty if its words are text forms."""

    language: str
    target: str
    probabilities: dict[str, dict[str, float]]
    headwords: set[str]


def read_glossary(file: LanguageFile, donors: Sequence[str]) -> Glossary:
    """Read a glossary. If `file` has no `LANG=` prefix, its language is inferred from `donors`."""
    dictionary = read_dictionary(file.path, file.code)
    if not file.code:
        dictionary = _orient_dictionary(dictionary, file.path, donors)
    if dictionary.language not in donors:
        raise DataError(
            f"{file.path}: it is for {dictionary.language}-{dictionary.gloss_language}, "
            f"but the donors are in {' and '.join(donors)}"
        )
    weights = (
        dictionary.get_translations()
        if dictionary.is_translation_table
        else _compute_rank_weights(dictionary)
    )
    if not weights:
        raise DataError(f"{file.path}: it has no translations")
    is_weighted = any(
        weight != 1 for word_weights in weights.values() for weight in word_weights.values()
    )
    has_text_forms = dictionary.is_translation_table and is_weighted
    headwords = set() if has_text_forms else {entry.headword for entry in dictionary.lemmas()}
    target = dictionary.gloss_language or GLOSS_LANGUAGE
    return Glossary(dictionary.language, target, _normalise_weights(weights), headwords)


def build_glossary(weights: Translations, donor: str) -> Glossary:
    return Glossary(donor, GLOSS_LANGUAGE, _normalise_weights(weights), set())


def _orient_dictionary(dictionary: Dictionary, path: Path, donors: Sequence[str]) -> Dictionary:
    if not dictionary.language:
        candidates = [
            code for code in donors if code != (dictionary.gloss_language or GLOSS_LANGUAGE)
        ]
        if len(candidates) != 1:
            raise UsageError(
                f"{path}: cannot infer the language of the headwords; "
                f"pass {format_option('translations')} LANG=FILE"
            )
        (dictionary.language,) = candidates
    # If both sides are donor languages, `GLOSS_LANGUAGE` is the target.
    is_reversed = dictionary.language not in donors or dictionary.language == GLOSS_LANGUAGE
    if is_reversed and dictionary.gloss_language in donors:
        return dictionary.invert()
    return dictionary


def _compute_rank_weights(dictionary: Dictionary) -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for entry in dictionary.lemmas():
        for text, weight in compute_sense_weights(entry.glosses).items():
            weights[entry.headword][text] = weights[entry.headword].get(text, 0.0) + weight
    return weights


def compute_sense_weights(glosses: Sequence[str]) -> dict[str, float]:
    """Weight translations by Zipf's law, since dictionaries list frequent senses first."""
    weights: dict[str, float] = defaultdict(float)
    for sense_rank, gloss in enumerate(glosses, 1):
        for equivalent_rank, text in enumerate(extract_equivalents(gloss), 1):
            weights[text] += 1 / (sense_rank * equivalent_rank)
    return weights


def _normalise_weights(weights: Translations) -> dict[str, dict[str, float]]:
    """Divide each word's weights by max(1, sum): counts are normalised, probabilities unchanged."""
    probabilities = {}
    for word, word_weights in weights.items():
        total = max(1.0, sum(word_weights.values()))
        probabilities[word] = {text: weight / total for text, weight in word_weights.items()}
    return probabilities


class TranslationLookup:
    """P(translation | donor word), averaged over the glossaries that contain the word.

    With no glossary the donor language is the target, and each word is its own translation.
    """

    def __init__(self, glossaries: Sequence[Glossary], donor: Language, target: Language) -> None:
        self._donor, self.is_direct = donor, not glossaries
        self._function_words = set(target.function_words.split())
        self._tables = [self._index_by_key(glossary) for glossary in glossaries]
        # The keys to search, or None for all. Without a dictionary, they are the text forms.
        self.headwords: set[str] | None = None
        if glossaries:
            headword_keys = {
                donor.to_key(word) for source in glossaries for word in source.headwords
            }
            self.headwords = headword_keys or {key for table in self._tables for key in table}

    def is_function_word(self, key: str) -> bool:
        """Function words are excluded as donors: they match many words and are rarely borrowed."""
        return self.is_direct and key in self._function_words

    def get_translations(self, key: str, word: str, max_count: int) -> dict[str, float]:
        if self.is_direct:
            return {word: 1.0}
        matches = [table[key] for table in self._tables if table.get(key)]
        total: Counter[str] = Counter()
        for word_weights in matches:
            scale = len(matches) * max(1.0, sum(word_weights.values()))
            total.update({text: weight / scale for text, weight in word_weights.items()})
        return dict(total.most_common(max_count))

    def translate_word(self, word: str, max_count: int) -> dict[str, float]:
        return self.get_translations(self._donor.to_key(word), word, max_count)

    def _index_by_key(self, glossary: Glossary) -> Mapping[str, Mapping[str, float]]:
        table: dict[str, Counter[str]] = defaultdict(Counter)
        affixes = None if glossary.headwords else AffixMatcher(self._donor)
        for word, probabilities in glossary.probabilities.items():
            content = self._remove_function_words(probabilities)
            key = self._donor.to_key(word)
            table[key].update(content)
            stems = iter_stems(word, self._donor, affixes) if affixes else ()
            for stem in dict.fromkeys(stem for stem, affix_count in stems if affix_count == 1):
                table[stem].update(
                    {
                        text: _INFLECTED_FORM_WEIGHT * probability
                        for text, probability in content.items()
                    }
                )
        return table

    def _remove_function_words(self, probabilities: dict[str, float]) -> dict[str, float]:
        """Redistribute the probability of function words, which aligners link to nouns too."""
        content = {
            t: probability
            for t, probability in probabilities.items()
            if t.lower() not in self._function_words
        }
        scale = sum(probabilities.values()) / (sum(content.values()) or 1)
        return {text: probability * scale for text, probability in content.items()}
