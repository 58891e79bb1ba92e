"""Parse the cells of a word list's `origin` column."""

import re
from collections.abc import Collection

from curate.borrowing.origin.labels import LOAN, NATIVE
from curate.formats.dictionaries.columns import is_name_of_language
from curate.phonology.languages.names import find_language_code, get_language_name

# Missing values as R, pandas, Excel and databases write them. Case-sensitive: `nan` is a language.
MISSING_VALUES = frozenset(("NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "NULL", "\\N"))

_LABEL_PATTERNS = {
    "": re.compile(
        r"[?.–— ]*|#?n[/.]?a\.?|null|missing|un(d|known|clear|certain|sure)"
        r"|not (known|sure|applicable)|no data|don['’]?t know|tbd"
    ),
    LOAN: re.compile(
        r"loan( ?word)?|borrow(ed|ing)|(1\. )?clearly borrowed|y(es)?|t(rue)?|1([.,]0+)?"
    ),
    NATIVE: re.compile(
        r"native( word)?|inherited|indigenous|no(n|t|t a) ?(loan( ?word)?|borrowed)"
        r"|(5\. )?no evidence for borrowing|no?|f(alse)?|0([.,]0+)?"
    ),
}
# Language codes that annotators also use as words or abbreviations.
_AMBIGUOUS_CODES = frozenset(
    ("nan", "nil", "nat", "inh", "bor", "unk", "idk", "own", "not", "old", "new", "oui", "skt")
)
# "Yes" and "no" in other languages. Each "yes" is a language code, ambiguous beside its "no".
_NEGATIVES_BY_AFFIRMATIVE = {
    "si": {"no"},
    "ja": {"nee", "nei", "nej", "nein"},
    "da": {"ne", "net", "nu"},
    "sim": {"nao", "não"},
    "tak": {"nie"},
    "ano": {"ne"},
}
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Z][a-z]{3})?([-_]([A-Z]{2}|\d{3}))?")
_HYPHENATED_TEXT = re.compile(r"[a-z]{2,3}[-_].*")


def parse_origin(cell: str, languages: Collection[str], column_values: Collection[str]) -> str:
    """Return a donor's code, `LOAN`, `NATIVE`, or "" if `cell` is a missing value.

    `languages` has the codes and names of the word's own language, which mean `NATIVE`.
    `column_values` has the column's casefolded cells. Raises `ValueError` if `cell` is ambiguous.
    """
    if cell in MISSING_VALUES:
        return ""
    key = re.sub(r"[\s_-]+", " ", cell.casefold()).strip()
    for label, pattern in _LABEL_PATTERNS.items():
        if pattern.fullmatch(key):
            return label
    is_invalid_tag = _HYPHENATED_TEXT.fullmatch(cell) and not _LANGUAGE_TAG.fullmatch(cell)
    code = "" if is_invalid_tag else find_language_code(cell)
    if any(
        language == code
        or language.casefold() == cell.casefold()
        or is_name_of_language(cell, language)
        for language in languages
    ):
        return NATIVE
    if not code:
        raise ValueError(
            f"'{cell}' is not a language's code or English name, '{LOAN}', '{NATIVE}' or empty"
        )
    negatives = _NEGATIVES_BY_AFFIRMATIVE.get(key, set())
    if key in _AMBIGUOUS_CODES or not negatives.isdisjoint(column_values):
        raise ValueError(
            f"'{cell}' is ambiguous. Write '{get_language_name(code)}' for that donor language; "
            f"otherwise '{LOAN}', '{NATIVE}' or an empty cell"
        )
    return code
