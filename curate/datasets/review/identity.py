"""Whether two spellings are the same word. The report's script/identity.js uses the same tables.

Two spellings match if their letters are equal after folding, and the diacritics of one are a subset
of those of the other: `كتاب` matches `كِتَاب`, but `مَلَك` does not match `مَلِك`.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import pandas as pd

from curate.phonology.languages import Language, load_language

# Apostrophe variants, invisible joiners and direction marks, and Turkish İ.
_COMMON_VARIANTS = "’‘ʼʻ`´\u00ad\u200b\u200c\u200d\u200e\u200fİ"
# Variants that Unicode does not fold: final sigma, and hiragana for katakana.
_SCRIPT_VARIANTS = {"ς": "σ"} | {chr(code): chr(code + 0x60) for code in range(0x3041, 0x3097)}
_ACCENTS = "".join(map(chr, range(0x300, 0x370)))


class Spelling(NamedTuple):
    """Folded `letters`, and each diacritic with the number of letters that precede it."""

    letters: str
    marks: frozenset[tuple[int, str]]


class WordIdentity:
    """The spelling equivalence of one language.

    Attributes
    ----------
    variants : dict
        Maps a character to its folded form.
    marks : str
        The diacritics that a writer may omit.
    """

    def __init__(self, language: Language) -> None:
        self.language = language
        self.marks = _ACCENTS + "".join(filter(unicodedata.combining, language.optional_marks))
        characters = [*language.letters, *language.fold, *language.lower_case]
        characters += language.optional_marks + _COMMON_VARIANTS
        self.variants = _SCRIPT_VARIANTS | {
            character: language.to_key(character)
            for character in characters
            if language.to_key(character) != character and character not in self.marks
        }
        self._fold_character = cache(self._compute_folded_character)
        self._mark_deletions = dict.fromkeys(map(ord, self.marks))

    def fold_letters(self, word: str) -> str:
        """Return a hash key for `word`: matching spellings have equal keys."""
        return self._fold_word(word).translate(self._mark_deletions)

    def parse_spelling(self, word: str) -> Spelling:
        letters, marks = "", set()
        for character in self._fold_word(word):
            if character in self.marks:
                marks.add((len(letters), character))
            else:
                letters += character
        return Spelling(letters, frozenset(marks))

    def is_same_word(self, first_word: str, second_word: str) -> bool:
        first, second = self.parse_spelling(first_word), self.parse_spelling(second_word)
        return first.letters == second.letters and (
            first.marks <= second.marks or second.marks <= first.marks
        )

    def _fold_word(self, word: str) -> str:
        # Dictionaries write a bound stem with a hyphen, as in -saidia.
        return "".join(map(self._fold_character, unicodedata.normalize("NFKC", word.strip("-"))))

    def _compute_folded_character(self, character: str) -> str:
        lowercase = self.variants.get(character, character).lower()
        return unicodedata.normalize("NFD", self.variants.get(lowercase, lowercase))


class PairIdentity(NamedTuple):
    donor: WordIdentity
    recipient: WordIdentity


def load_pair_identity(*tables: pd.DataFrame) -> PairIdentity:
    """Return the identity for the languages of the first row of `tables` that states them."""

    def load_word_identity(column: str) -> WordIdentity:
        codes = (code for table in tables for code in table.get(column, ()))
        code = next((code for code in codes if isinstance(code, str) and code), None)
        return WordIdentity(load_language(code) if code else Language(code="und"))

    return PairIdentity(load_word_identity("donor_lang"), load_word_identity("recipient_lang"))
