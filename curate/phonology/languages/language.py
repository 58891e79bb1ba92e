"""The schema of a language file. docs/guides/languages.md describes each key."""

import re
import unicodedata
from collections.abc import Callable
from functools import cached_property
from typing import Literal

import msgspec

from curate.phonology.features import is_vowel
from curate.phonology.languages.character_map import compile_character_map

# Rules in the notation of `rewrites`, or pairs of a regular expression and its replacement.
RewriteRules = str | tuple[tuple[str, str], ...]

# Deletes invisible direction and layout characters, and maps apostrophe variants to ASCII.
_normalise_typography = compile_character_map(
    dict.fromkeys("\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff\u061c", "")
    | dict.fromkeys("\u2066\u2067\u2068\u2069", "")
    | dict.fromkeys("’‘ʼ`´", "'")
)
_ZERO_WIDTH_SPACE = "\u200b"
# ZWNJ and ZWJ affect only glyph shaping, and writers use them inconsistently.
JOINERS = "\u200c\u200d"


def to_lowercase(text: str) -> str:
    # str.lower() turns Turkish İ into i plus a combining dot.
    return text.replace("İ", "i").lower()


def detect_script(word: str) -> str:
    """Return the Unicode script name (`LATIN`, `ARABIC`, …) of the first letter of `word`."""
    return next((unicodedata.name(c, "").partition(" ")[0] for c in word if c.isalpha()), "")


class Language(msgspec.Struct, frozen=True, kw_only=True, dict=True, omit_defaults=True):
    """One language file. Lists of segments and of affixes are strings, separated by spaces."""

    code: str
    name: str = ""
    glottocode: str = ""
    examples: str = ""

    # Writing
    script: str = ""
    spaces: Literal["words", "syllables", "none"] = "words"
    unwritten_vowels: bool = False
    mixed_case: bool = False
    unicode_form: Literal["NFC", "NFKC"] = "NFC"
    respell: tuple[tuple[str, str], ...] = ()
    letters: dict[str, str] = {}
    lower_case: dict[str, str] = {}
    optional_marks: str = ""
    fold: dict[str, str] = {}
    unfold: RewriteRules = ()
    word_pattern: str = r"[\p{L}\p{M}\p{N}]+(?:['\u200c\u200d]+[\p{L}\p{M}]+)*"
    loan_pattern: str = ""
    function_words: str = ""
    capitalised: str = ""

    # Pronunciation
    pronunciation: str = "epitran"
    epitran: str = ""
    variety: str = ""
    rules: str = ""
    before: RewriteRules = ()
    after: RewriteRules = ()
    after_by_variety: dict[str, str] = {}
    missing_marks: tuple[tuple[str, str, str], ...] = ()
    keep_stress: bool = False
    english_loans: str = ""
    english_pattern: str = ""
    marked: str = ""
    transliteration: str = ""
    abbreviations: dict[str, str] = {}
    letter_names: dict[str, str] = {}
    table: dict[str, str] = {}
    spelling: dict[str, str] = {}
    romanisation: dict[str, str] = {}
    geminate: str = ""

    # Phonology
    inventory: str = ""
    marginal: dict[str, str] = {}
    stands_for: dict[str, str] = {}
    epenthetic: str = ""
    weak: str = ""
    syllable: str = "CCVCC"
    codas: str = ""

    # Morphology
    prefixes: str = ""
    suffixes: str = ""
    proclitics: str = ""
    enclitics: str = ""

    def normalise(self, text: str) -> str:
        """Normalise `text` for pronunciation, keeping case and optional marks."""
        if text.isascii() and "`" not in text and not (self.letters or self.respell):
            return text
        for pattern, replacement in self._respelling_rules:
            text = pattern.sub(replacement, text)
        if self.spaces == "none":
            text = text.replace(_ZERO_WIDTH_SPACE, " ")
        return self._replace_letters(
            unicodedata.normalize(self.unicode_form, _normalise_typography(text))
        )

    def lower(self, text: str) -> str:
        """Lowercase `text`, applying the `lower_case` overrides, such as Turkish I to ı."""
        return to_lowercase(self._replace_capitals(text))

    def to_key(self, word: str) -> str:
        """Return a lookup key that is equal for spelling variants of `word`."""
        return self._fold_letters(self.lower(self.normalise(word)))

    @property
    def vowels(self) -> list[str]:
        return [segment for segment in self.inventory.split() if is_vowel(segment)]

    @property
    def consonants(self) -> list[str]:
        return [segment for segment in self.inventory.split() if not is_vowel(segment)]

    @cached_property
    def _respelling_rules(self) -> list[tuple[re.Pattern[str], str]]:
        return [(re.compile(pattern), replacement) for pattern, replacement in self.respell]

    @cached_property
    def _replace_letters(self) -> Callable[[str], str]:
        return compile_character_map(self.letters)

    @cached_property
    def _replace_capitals(self) -> Callable[[str], str]:
        return compile_character_map(self.lower_case)

    @cached_property
    def _fold_letters(self) -> Callable[[str], str]:
        return compile_character_map(dict.fromkeys(self.optional_marks + JOINERS, "") | self.fold)
