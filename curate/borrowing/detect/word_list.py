"""Read a word list from a table, a CLDF data set, a dictionary or a Python collection."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, cast

import pandas as pd

from curate.borrowing.detect.origin_labels import MISSING_VALUES, parse_origin
from curate.errors import DataError, UsageError, format_option
from curate.formats.dictionaries import Entry, is_word_table, read_dictionary
from curate.formats.dictionaries.cldf_dataset import is_cldf, open_cldf_dataset
from curate.formats.dictionaries.columns import HeaderDetector, is_segmented
from curate.formats.dictionaries.word_table import WordTable, read_word_table
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.rows import get_cell, normalize_column_name
from curate.formats.tables.writer import format_column
from curate.phonology.languages import load_language
from curate.phonology.languages.names import find_language_code

WordListSource = str | Path | pd.DataFrame | Iterable[str] | Mapping[str, str]

_STANDARD_COLUMNS = ("word", "gloss", "ipa", "language", "part_of_speech")
_EXTRA_COLUMN_TITLES = {
    "origin": ("origin",),
    "semantic_field": ("semantic_field", "semantic_domain", "domain", "field"),
}
_ENTRY_COLUMN = "\0entry"
_SENSE_SEPARATOR = re.compile(r";(?![^()]*\))")
_LANGUAGE_CODE = re.compile("[A-Za-z]{2,3}")


class WordList(NamedTuple):
    """`table` has string cells, and standard names for the columns that `detect` reads.

    Its index is the row index in the whole list, and `lines` maps that to a line number.
    `language` is the result of `resolve_language`. `entries` are by row, for a dictionary.
    """

    table: pd.DataFrame
    name: str
    lines: list[int]
    language: str
    entries: Mapping[int, Entry]

    def get_column(self, name: str) -> list[str]:
        """Return the cells of column `name`, with "" for an absent column or a value such as NA."""
        if name not in self.table:
            return [""] * len(self.table)
        cells: list[str] = self.table[name].tolist()
        if name == "word":
            return cells
        return ["" if cell in MISSING_VALUES else cell for cell in cells]

    def get_entries(self) -> list[Entry]:
        """Return each row's dictionary entry, or else one built from its cells."""
        columns = map(self.get_column, ("word", "part_of_speech", "gloss"))
        return [
            self.entries.get(row) or Entry(word, category.casefold(), _split_senses(gloss))
            for row, word, category, gloss in zip(self.table.index, *columns, strict=True)
        ]

    def get_origins(self) -> list[str]:
        """Return each row's label: a donor's code, `LOAN`, `NATIVE`, or "" if it has none."""
        rows = list(zip(self.get_column("origin"), self.get_column("language"), strict=True))
        column_values = {cell.casefold() for cell, _ in rows}
        is_monolingual = len({name for _, name in rows if name}) < 2
        labels = {}
        for cell, name in dict.fromkeys(rows):
            default_language = self.language if is_monolingual or not name else ""
            languages = {name, find_language_code(name), default_language} - {""}
            try:
                labels[cell, name] = parse_origin(cell, languages, column_values)
            except ValueError as error:
                line = self.lines[self.table.index[rows.index((cell, name))]]
                raise DataError(f"{self.name}:{line}:origin: {error}") from None
        return [labels[row] for row in rows]


def _split_senses(gloss: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _SENSE_SEPARATOR.split(gloss))))


def resolve_language(language: str | None) -> str:
    """Return the standard code for a code or English name. A variety's name is unchanged."""
    if not language:
        return ""
    if _LANGUAGE_CODE.fullmatch(language):
        return load_language(language).code
    # A name such as sw_Unguja selects one variety, not every row of its language.
    is_tag = re.match("[A-Za-z]{2,3}[-_]", language)
    return language if is_tag else find_language_code(language) or language


def matches_language(name: str, language: str) -> bool:
    """Return whether the `language` cell `name` denotes a result of `resolve_language`."""
    is_same_name = normalize_column_name(name) == normalize_column_name(language)
    return is_same_name or find_language_code(name) == language


def read_word_list(
    source: WordListSource,
    language: str,
    encoding: str,
    word_column: str | None = None,
    gloss_language: str = "en",
) -> WordList:
    """Read `source`. `language` is a result of `resolve_language`."""
    detector = HeaderDetector(language, "", word_column or "", load_language(gloss_language).code)
    if not isinstance(source, str | Path):
        frame = source if isinstance(source, pd.DataFrame) else _build_word_frame(source)
        word_table = _convert_frame_to_word_table(frame, detector)
        path, table = word_table.path, _convert_word_table(word_table)
    elif is_word_table(path := Path(source)):
        word_table = read_word_table(
            path,
            encoding,
            language=language,
            second_column="gloss",
            word_column=detector.word_column,
            gloss_language=detector.gloss_language,
        )
        table = _convert_word_table(word_table)
    elif word_column:
        raise UsageError(f"{format_option('word_column')} requires a table; {path} is a dictionary")
    else:
        table = _read_dictionary_rows(path, encoding)
    if table.empty:
        raise DataError(f"{path}: there are no words in it")
    lines, table = table.index.tolist(), table.reset_index(drop=True)
    entries = dict(table.pop(_ENTRY_COLUMN).dropna().items()) if _ENTRY_COLUMN in table else {}
    word_list = WordList(table, str(path), lines, language, cast(dict[int, Entry], entries))
    _validate_variety(word_list)
    return word_list


def _validate_variety(word_list: WordList) -> None:
    """A `language` that is not a code must occur in the `language` column."""
    language = word_list.language
    if not language or _LANGUAGE_CODE.fullmatch(language):
        return
    names = list(dict.fromkeys(filter(None, word_list.get_column("language"))))
    if not any(matches_language(name, language) for name in names):
        choices = f" ({', '.join(names)})" if names else ""
        raise UsageError(
            f"{format_option('language')} must be an ISO 639 code, a language's English name, or "
            f"a name in the language column of {word_list.name}{choices}; got '{language}'"
        )


def _build_word_frame(words: Iterable[str] | Mapping[str, str]) -> pd.DataFrame:
    """Convert words, or a mapping of words to glosses, to a table."""
    columns = {"word": list(words)}
    if isinstance(words, Mapping):
        columns["gloss"] = list(words.values())
    for cells in columns.values():
        for cell in cells:
            if not pd.api.types.is_scalar(cell) and cell is not None:
                raise UsageError(f"wordlist must contain strings; got {cell!r}")
    return pd.DataFrame(columns, dtype=object)


def _convert_frame_to_word_table(frame: pd.DataFrame, detector: HeaderDetector) -> WordTable:
    titles = list(map(str, frame.columns))
    columns = (format_column(frame.iloc[:, index]) for index in range(len(titles)))
    rows = [
        (line, [cell.strip() for cell in cells])
        for line, cells in enumerate(zip(*columns, strict=True), start=2)
    ]
    path = Path(get_table_name(frame))
    table = WordTable(path, titles, detector.resolve_columns(path, (1, titles), rows), rows)
    table.log_columns()
    return table


def _convert_word_table(table: WordTable) -> pd.DataFrame:
    """Give the known columns their standard names, and keep every other non-empty column."""
    keys = list(map(normalize_column_name, table.titles))
    indices = {name: table.columns[name] for name in _STANDARD_COLUMNS if name in table.columns}
    for name, titles in _EXTRA_COLUMN_TITLES.items():
        if matches := [keys.index(title) for title in titles if title in keys]:
            indices[name] = matches[0]
    for index in range(max((len(cells) for _, cells in table.rows), default=0)):
        if index not in indices.values() and any(get_cell(cells, index) for _, cells in table.rows):
            name = get_cell(table.titles, index) or f"column_{index + 1}"
            while name in indices:
                name = f"user_{name}"
            indices[name] = index
    columns = {
        name: [get_cell(cells, index) for _, cells in table.rows]
        for name, index in sorted(indices.items(), key=lambda item: item[1])
    }
    if indices["word"] == indices.get("ipa"):
        columns["word"] = list(map(_join_segments, columns["ipa"]))
    return pd.DataFrame(columns, index=table.get_line_numbers(), dtype=str)


def _join_segments(ipa: str) -> str:
    """Convert `b a s i` to `basi`. The word boundaries `_` and `#` become spaces."""
    return re.sub("[_#]", " ", ipa.replace(" ", "")) if is_segmented(ipa) else ipa


def _read_dictionary_rows(path: Path, encoding: str) -> pd.DataFrame:
    """Return a row for each entry, with the entry itself in `_ENTRY_COLUMN`."""
    dictionary = read_dictionary(path, encoding=encoding)
    rows = [
        {
            "word": entry.headword,
            "gloss": "; ".join(entry.glosses),
            "ipa": ", ".join(entry.pronunciations),
            "language": entry.language or dictionary.language,
            "part_of_speech": entry.part_of_speech,
            "form_of": entry.form_of if entry.relation in ("inflection", "variant") else "",
        }
        for entry in dictionary.entries
    ]
    lines = [entry.line for entry in dictionary.entries]
    table = pd.DataFrame(rows, index=lines, dtype=str)
    table[_ENTRY_COLUMN] = pd.Series(dictionary.entries, lines, object).to_numpy()
    if is_cldf(path):
        table = _read_cldf_columns(path, encoding).join(table, how="outer")
        table = table.fillna(dict.fromkeys(table.columns.drop(_ENTRY_COLUMN), ""))
        other_columns = table.columns.difference(list(_STANDARD_COLUMNS), sort=False)
        table = table[[*_STANDARD_COLUMNS, *other_columns]]
    return table.loc[:, (table != "").any()]


def _read_cldf_columns(path: Path, encoding: str) -> pd.DataFrame:
    """Return the FormTable's fields that `Entry` lacks, indexed by line number."""
    dataset = open_cldf_dataset(path)
    concepts = dataset.read_records_by_id("ParameterTable", encoding)
    names = ("id", "concepticon_id", *_EXTRA_COLUMN_TITLES)
    rows = {}
    for line, form in dataset.read_records("FormTable", encoding).items():
        concept = concepts.get(form.get("Parameter_ID", ""), {})
        cells = {normalize_column_name(name): cell for name, cell in (concept | form).items()}
        rows[line] = {name: cells.get(name, "") for name in names}
    return pd.DataFrame.from_dict(rows, orient="index", dtype=str)
