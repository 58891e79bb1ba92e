"""Detection of column roles in word lists, lexicons and translation tables."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from curate.core.progress import log
from curate.errors import DataError, format_invalid_choice, format_option
from curate.formats.tables.rows import Row, get_cell, normalize_column_name
from curate.formats.tables.schema import load_schema_fields, parse_number
from curate.phonology.languages import normalise_code
from curate.phonology.languages.names import get_language_name, load_registered_names

# Column index by role (`word`, `ipa`, `gloss`, `frequency`, ...), for the roles that a table has.
ColumnIndices = dict[str, int]

NUMBER_PATTERN = re.compile(r"\d[\d.,eE+\xa0 -]*%?")

_EXTRA_TITLES = {
    "word": ("lemma", "lexeme", "form", "loanword", "entry", "term", "counterpart"),
    "ipa": ("tokens",),
    "gloss": ("gloss", "glosses", "meaning", "concept", "definition", "translation", "sense"),
    "part_of_speech": ("part_of_speech", "pos", "word_class"),
    "forms": ("forms", "inflections", "inflected_forms"),
    "language": ("language", "doculect", "lang", "taxon", "taxa"),
}
# Titles that form a header by themselves. "form" and "spelling" could also be data.
_STANDALONE_TITLES = {
    "word",
    "words",
    "headword",
    "headwords",
    "lemma",
    "donor",
    "recipient",
    "loanword",
}
# Next to one of these, an unknown title is assumed to be that of the word column.
_DISTINCTIVE_TITLES = {
    "ipa",
    "pronunciation",
    "transcription",
    "gloss",
    "frequency",
    "freq",
    "count",
}
# Titles of columns that have no role here and never hold the words.
_METADATA_TITLE = re.compile(
    r"#|n[or°º]?\.?|num(ber)?|index|item|rank|(.*_)?id|cog(id|nate|nacy|set)s?|alignment"
    r"|speaker|informant|consultant|age|sex|gender|(tele)?phone|date|location|village"
    r"|dialect|variety|(note|comment|remark|source|reference|example|page)s?|audio|recording"
    r"|origin|etymology|loan|borrow(ed|ing)|(semantic_)?(field|domain)|category|(noun_)?class"
)
_WEIGHT_TITLE = re.compile(r"weight|prob|count|freq|score|^[pnw]\b")
_IPA_ONLY_CHARACTER = re.compile("[ɐ-ʯːˈˌ˥-˩θχβŋ͡]")
_SAMPLE_ROWS = 100
_NO_WORD_COLUMN = "no column is named word or ipa"
# In "Kiswahili" and "isiZulu", a class prefix precedes the English name.
_MAX_NAME_PREFIX_LENGTH, _MIN_PREFIXED_NAME_LENGTH = 3, 4


@cache
def _get_title_aliases() -> dict[str, tuple[str, ...]]:
    """Return the accepted titles for each column role, in order of priority."""
    schema_titles = {
        name: (name, *field.aliases) for name, field in load_schema_fields("lexicon").items()
    }
    return {
        name: schema_titles.get(name, ()) + _EXTRA_TITLES.get(name, ())
        for name in schema_titles | _EXTRA_TITLES
    }


@cache
def _get_major_language_codes() -> dict[str, str]:
    """Return the two-letter language codes, keyed by normalised English name."""
    return {
        normalize_column_name(name): code
        for code, name in load_registered_names().items()
        if len(code) == 2
    }


def is_name_of_language(text: str, code: str) -> bool:
    """Return whether `text` is an English name of the language `code`, or that name prefixed."""
    key = normalize_column_name(text)
    names = {get_language_name(code), load_registered_names().get(code, code)} - {code}
    return any(
        key == name
        or (
            len(name) >= _MIN_PREFIXED_NAME_LENGTH
            and key.endswith(name)
            and len(key) - len(name) <= _MAX_NAME_PREFIX_LENGTH
            and key not in _get_major_language_codes()
        )
        for name in map(normalize_column_name, names)
    )


class HeaderDetector:
    """Header detection for word lists in `language` that are glossed in `gloss_language`.

    `side` is the word column of a pair table. `word_column` is the title or 1-based number that
    the user gave: "" if there is none, and None if the command has no such option.
    """

    def __init__(
        self,
        language: str = "",
        side: str = "",
        word_column: str | None = None,
        gloss_language: str = "",
    ) -> None:
        self.language, self.side = language, side
        self.word_column, self.gloss_language = word_column, gloss_language

    def is_definite_header(self, cells: list[str]) -> bool:
        """Return whether `cells` name the word column and another, or have three known titles."""
        keys = list(map(normalize_column_name, cells))
        if self.word_column and not self.word_column.isdecimal():
            return normalize_column_name(self.word_column) in keys
        indices = self._match_titles(keys)
        if "word" in indices and (len(indices) > 1 or {"donor", "recipient"} <= set(keys)):
            return True
        return bool(indices) and len(keys) > 2 and sum(map(self._is_known_title, set(keys))) > 2

    def is_likely_header(self, cells: list[str]) -> bool:
        """Return whether `cells` are a header, provided that no data rows precede them."""
        titles = list(filter(None, cells))
        keys = set(map(normalize_column_name, titles))
        if len(titles) > 2 and sum(map(self._is_known_title, keys)) > 1:
            return True
        if any(map(_is_number_or_transcription, titles)):
            return False
        is_capitalised = len(titles) > 1 and not any(map(str.islower, titles))
        return bool(
            keys & _STANDALONE_TITLES
            or keys & {"ipa", f"{self.side}_ipa"}
            or (len(titles) > 1 and keys & _DISTINCTIVE_TITLES)
            or self.parse_language_codes(cells)
            or any(map(self._is_language_name, titles))
            or (is_capitalised and keys & _get_major_language_codes().keys())
            or (is_capitalised and keys & set(_get_title_aliases()["gloss"]))
        )

    def format_word_column_advice(self) -> str:
        advice = "Name the column of words 'word'"
        if self.word_column is None:
            return advice
        return f"{advice}, or pass its title or number as {format_option('word_column')}"

    def find_requested_column(self, path: Path, titles: list[str], width: int) -> int | None:
        """Return the index of `word_column` in a table of `width` columns, if it is given."""
        if not self.word_column:
            return None
        keys = list(map(normalize_column_name, titles))
        if (key := normalize_column_name(self.word_column)) in keys:
            return keys.index(key)
        if key.isdecimal() and 1 <= int(key) <= width:
            return int(key) - 1
        choices = list(filter(None, titles)) or map(str, range(1, width + 1))
        message = format_invalid_choice("column", self.word_column, choices)
        raise DataError(f"{path}: {format_option('word_column')}: {message}")

    def parse_language_codes(self, cells: list[str]) -> tuple[str, str] | None:
        """Return the first two `cells` as language codes if they head a translation table."""
        keys = list(map(normalize_column_name, cells[:2]))
        if len(set(keys)) < 2 or self._match_titles(keys):
            return None
        if not all(re.fullmatch("[a-z]{2,3}(_[a-z]{2}|_[a-z]{4})?", key) for key in keys):
            return None
        first, second = map(normalise_code, keys)
        # Most short words are valid codes, so require `self.language` or two major languages.
        is_known = {first, second} <= set(_get_major_language_codes().values())
        return (first, second) if is_known or self.language in (first, second) else None

    def resolve_columns(self, path: Path, header: Row, rows: list[Row]) -> ColumnIndices:
        """Return the column index of each role, from `header` and the contents of `rows`."""
        line, titles = header
        keys = list(map(normalize_column_name, titles))
        word_index = self.find_requested_column(path, titles, len(titles))
        if word_index is None and not self.gloss_language and self.parse_language_codes(titles):
            return _resolve_translation_columns(path, titles)
        indices = self._match_titles(keys)
        numeric = find_numeric_columns(rows) if rows else []
        if "tokens" in keys:  # corpus counts if numeric, otherwise LingPy segments
            mismatched_role = "ipa" if keys.index("tokens") in numeric else "frequency"
            if indices.get(mismatched_role) == keys.index("tokens"):
                del indices[mismatched_role]
        if indices.get("word") in numeric and keys[indices["word"]] in ("entry", "term", "form"):
            del indices["word"]  # a column of serial numbers
        unassigned = {
            index: key
            for index, key in enumerate(keys)
            if key and index not in (*indices.values(), *numeric, word_index)
        }
        if word_index is None:
            word_index = self._find_language_column(unassigned)
            if word_index is not None and "word" in indices:  # `Word, Swahili, Zulu`: the prompts
                indices.setdefault("gloss", indices["word"])
        if word_index is None:
            word_index = indices.get("word")
        candidates = {
            index: key
            for index, key in unassigned.items()
            if index != word_index and not _METADATA_TITLE.fullmatch(key)
        }
        if indices.get("gloss") in (None, word_index):
            indices.pop("gloss", None)
            gloss_index = self._find_gloss_column(candidates, has_word=word_index is not None)
            if gloss_index is not None:
                indices["gloss"] = gloss_index
        if word_index is None:
            word_indices = self._find_word_candidates(candidates, indices)
            if len(word_indices) != 1:
                names = ", ".join(f"'{titles[index]}'" for index in word_indices)
                cause = f"any of {names} may hold the words" if names else _NO_WORD_COLUMN
                raise DataError(f"{path}:{line}: {cause}. {self.format_word_column_advice()}")
            (word_index,) = word_indices
        return indices | {"word": word_index}

    def _find_language_column(self, keys: dict[int, str]) -> int | None:
        """Return the index of the only one of `keys` that names `language`."""
        indices = [index for index, key in keys.items() if _names_language(key, self.language)]
        return indices[0] if len(indices) == 1 else None

    def _find_gloss_column(self, keys: dict[int, str], *, has_word: bool) -> int | None:
        """Return the index of the column named after `gloss_language`, or another language."""
        for index, key in keys.items():
            if _names_language(key, self.gloss_language) and (has_word or len(keys) > 1):
                return index
        indices = [index for index, key in keys.items() if key in _get_major_language_codes()]
        if has_word:
            return indices[0] if indices else None
        # Of two columns, the words precede their glosses. If both name other languages than
        # `language`, neither holds its words.
        if len(keys) != 2 or (self.language and len(indices) == 2):
            return None
        if self.language or max(keys) in indices:
            return indices[-1] if indices else None
        return None

    def _find_word_candidates(self, keys: dict[int, str], indices: ColumnIndices) -> list[int]:
        """Return the columns of `keys` that may hold the words, or else the `ipa` column."""
        candidates = [
            index
            for index, key in keys.items()
            if index != indices.get("gloss")
            and not (len(keys) > 1 and _names_language(key, self.gloss_language))
        ]
        if {"language", "gloss", "ipa"} <= indices.keys():  # LingPy, which allows any other column
            candidates = [index for index in candidates if keys[index] == "value"]
        return candidates or ([indices["ipa"]] if "ipa" in indices else [])

    def _is_known_title(self, key: str) -> bool:
        return bool(
            self._match_titles([key])
            # In a headerless list, `n` is a part of speech.
            or (len(key) > 1 and _METADATA_TITLE.fullmatch(key))
            or key in _get_major_language_codes()
            or _names_language(key, self.language)
        )

    def _match_titles(self, keys: list[str]) -> ColumnIndices:
        titles = dict(_get_title_aliases())
        if self.side:
            titles["word"] = ("word", self.side, *titles["word"])
            titles["ipa"] = (f"{self.side}_ipa", *titles["ipa"])
        return {
            name: keys.index(matches[0])
            for name, choices in titles.items()
            if (matches := [title for title in choices if title in keys])
        }

    def _is_language_name(self, title: str) -> bool:
        if title.islower():
            return False
        if self.language:
            return is_name_of_language(title, self.language)
        return normalize_column_name(title) in _get_major_language_codes()


def _names_language(key: str, code: str) -> bool:
    """Return whether the title `key` is a name or an ISO 639 code of the language `code`."""
    if not code or _METADATA_TITLE.fullmatch(key):
        return False
    is_code = re.fullmatch("[a-z]{2,3}", key) and normalise_code(key) == code
    return bool(is_code) or key == normalize_column_name(code) or is_name_of_language(key, code)


def _is_number_or_transcription(cell: str) -> bool:
    """A capitalised name such as Sɛsotho has IPA letters, but is not a transcription."""
    is_name = cell.isalpha() and cell.istitle()
    return bool(NUMBER_PATTERN.fullmatch(cell)) or (is_likely_ipa(cell) and not is_name)


def _resolve_translation_columns(path: Path, titles: list[str]) -> ColumnIndices:
    if not (third_title := get_cell(titles, 2)):
        return {"word": 0, "gloss": 1}
    if not _WEIGHT_TITLE.search(third_title.lower()):
        log.warning("%s: reading the third column, '%s', as weights", path, third_title)
    return {"word": 0, "gloss": 1, "frequency": 2}


def infer_columns(
    path: Path, rows: list[Row], second_column: str, word_index: int | None = None
) -> ColumnIndices:
    """Infer the column roles of a table that has no header.

    The word is at `word_index`, by default the first text column. The first other text column is
    `ipa` if it resembles IPA, and otherwise has the role `second_column` (default `gloss`).
    """
    numeric = find_numeric_columns(rows)
    if word_index is None:
        word_index = min({0, 1, 2} - set(numeric), default=0)
    columns = {"word": word_index}
    sample = [cells for _, cells in rows[:_SAMPLE_ROWS]]
    if _is_majority([is_segmented(get_cell(cells, word_index)) for cells in sample]):
        raise DataError(f"{path}:{rows[0][0]}: expected a word, then a tab, then its pronunciation")
    text_columns = [
        index
        for index in range(max(map(len, sample), default=0))
        if index not in (word_index, *numeric) and any(get_cell(cells, index) for cells in sample)
    ]
    if text_columns:
        second_cells = list(filter(None, (get_cell(cells, text_columns[0]) for cells in sample)))
        is_ipa = _is_majority(list(map(is_likely_ipa, second_cells)))
        columns["ipa" if is_ipa else second_column or "gloss"] = text_columns[0]
    if len(text_columns) > 1 and second_column == "ipa":
        raise DataError(
            f"{path}:{rows[0][0]}: with more columns, a header must say which are word and ipa"
        )
    count_columns = [index for index in numeric if not _is_rank_column(rows, index)]
    if len(count_columns) > 1:
        raise DataError(
            f"{path}:{rows[0][0]}: multiple numeric columns; add a header with word and count"
        )
    return columns | {"frequency": count_columns[0]} if count_columns else columns


def has_unused_count_column(rows: list[Row], columns: ColumnIndices) -> bool:
    unused = set(find_numeric_columns(rows)) - set(columns.values())
    return "frequency" not in columns and not all(_is_rank_column(rows, index) for index in unused)


def is_segmented(text: str) -> bool:
    """Return whether `text` resembles space-separated phones rather than a phrase."""
    tokens = text.split()
    phones = [token for token in tokens if len(token) == 1 or _IPA_ONLY_CHARACTER.search(token)]
    return len(tokens) > 1 and len(phones) * 2 > len(tokens) and any(len(p) == 1 for p in tokens)


def is_likely_ipa(text: str) -> bool:
    is_enclosed = text[:1] + text[-1:] in ("//", "[]")
    return is_enclosed or is_segmented(text) or bool(_IPA_ONLY_CHARACTER.search(text))


def _is_majority(flags: Sequence[bool]) -> bool:
    return flags.count(True) * 2 > len(flags)


def find_numeric_columns(rows: list[Row]) -> list[int]:
    sample = [cells for _, cells in rows[:_SAMPLE_ROWS]]
    numeric = []
    for index in range(max(map(len, sample), default=0)):
        numbers = [cells for cells in sample if NUMBER_PATTERN.fullmatch(get_cell(cells, index))]
        if len(numbers) * 2 >= len(sample):
            numeric.append(index)
    return numeric


def _is_rank_column(rows: list[Row], index: int) -> bool:
    """Return whether column `index` holds ranks, which unlike sorted counts have no ties.

    Gaps left by deleted rows are allowed in the first column only.
    """
    cells = (get_cell(cells, index) for _, cells in rows[:_SAMPLE_ROWS])
    ranks = [parse_number(cell) for cell in cells if cell]
    is_increasing = len(ranks) > 2 and all(
        rank + 1 <= next_rank for rank, next_rank in pairwise(ranks)
    )
    return is_increasing and ranks[-1] <= len(ranks) * (1 if index else 2)
