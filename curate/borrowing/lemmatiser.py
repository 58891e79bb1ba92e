"""Dictionary forms from simplemma, for the languages that it has."""

from collections.abc import Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from curate.borrowing.lemma_list import LemmaList, has_lemma_list
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import Language

SOURCE = SourceMetadata(
    "simplemma",
    "CC-BY-SA-4.0",
    "Adrien Barbaresi, from the word lists that it credits",
    "https://github.com/adbar/simplemma",
)
_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "sh": "hbs", "no": "nb", "fil": "tl"}


def has_lemmatiser(language: Language) -> bool:
    return has_lemma_list(_CODES.get(language.code, language.code))


class Lemmatiser:
    """Looks lemmas up in simplemma's word lists, without its rule-based guessing."""

    def __init__(self, language: Language) -> None:
        self._code = _CODES.get(language.code, language.code)

    def __call__(self, forms: Sequence[str]) -> dict[str, str]:
        """Return the lemma of each form that is listed."""
        from simplemma.strategies import DictionaryLookupStrategy

        # simplemma returns the lemma of the first listed one among several spellings of a form.
        # A dictionary in which all lookups miss records those spellings.
        spellings: list[str] = []
        dictionaries = {self._code: SimpleNamespace(get=spellings.append)}
        factory: Any = SimpleNamespace(get_dictionary=dictionaries.get)
        get_lemma = DictionaryLookupStrategy(factory).get_lemma
        owners: list[str] = []
        for form in forms:
            if not form.isdigit():
                get_lemma(form, self._code)
                owners += [form] * (len(spellings) - len(owners))
        lemma_by_spelling = self._list.find_lemmas(spellings) if spellings else {}
        lemmas: dict[str, str] = {}
        for form, spelling in zip(owners, spellings, strict=True):
            if spelling in lemma_by_spelling:
                lemmas.setdefault(form, lemma_by_spelling[spelling])
        return lemmas

    @cached_property
    def _list(self) -> LemmaList:
        return LemmaList(self._code)
