"""Finding the out-of-vocabulary words of a text, and those that should be copied unchanged."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import regex

from curate.core.text_io import iter_numbered_lines, stream_lines
from curate.formats.bitext.tokenization import tokenize
from curate.phonology.languages import Language

# A file, or its lines.
TextSource = str | Path | Iterable[str]

_BATCH_SIZE = 10_000


class UnknownWord(NamedTuple):
    """An OOV word. `line` is its first line number, and `forms` counts its spellings."""

    key: str
    line: int
    forms: Counter[str]

    @property
    def preferred_form(self) -> str:
        """`key` if it occurs in the text, otherwise the most frequent spelling."""
        return self.key if self.key in self.forms else max(self.forms, key=self.forms.__getitem__)


def find_unknown_words(
    text: TextSource, vocabulary: set[str], language: Language, encoding: str
) -> list[UnknownWord]:
    lines = (
        iter_numbered_lines(Path(text), encoding)
        if isinstance(text, str | Path)
        else enumerate(text, 1)
    )
    unknown: dict[str, UnknownWord] = {}
    for line_number, line in lines:
        for form in tokenize(line, language):
            if (key := language.to_key(form)) not in vocabulary:
                unknown.setdefault(key, UnknownWord(key, line_number, Counter())).forms[form] += 1
    return list(unknown.values())


def is_name(word: UnknownWord, language: Language) -> bool:
    """Return whether `word` is always capitalised, even if only sentence-initially."""
    is_capitalised = all(form[0].isupper() for form in word.forms)
    return is_capitalised and word.key not in language.capitalised.split()


def get_non_loan_reason(key: str, language: Language) -> str:
    """Return the rejection reason if the spelling of `key` rules out a loan, otherwise ""."""
    if any(letter.isdigit() for letter in key):
        return "not a word"
    matches_loan_pattern = regex.fullmatch(language.loan_pattern or ".*", key)
    return "" if matches_loan_pattern else "probably native"


def read_known_words(known: TextSource, language: Language) -> set[str]:
    lines = stream_lines(Path(known)) if isinstance(known, str | Path) else iter(known)
    words: set[str] = set()
    while batch := list(islice(lines, _BATCH_SIZE)):
        words.update(tokenize(" ".join(set(" ".join(batch).split())), language))
    return set(map(language.to_key, words))
