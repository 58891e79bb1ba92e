"""Reader for word lists, lexicons, translation tables and `--input`. Must not import pandas."""

import math
import re
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from curate.core.progress import format_count, log
from curate.core.text_io import iter_numbered_lines, read_first_lines, strip_compression_suffix
from curate.errors import DataError
from curate.formats.dictionaries.columns import (
    NUMBER_PATTERN,
    ColumnIndices,
    HeaderDetector,
    find_numeric_columns,
    infer_columns,
    is_segmented,
)
from curate.formats.tables.rows import (
    Row,
    drop_leading_empty_columns,
    find_header,
    get_cell,
    is_binary_table,
    is_totals_label,
    normalize_column_name,
    read_rows,
    split_header,
)
from curate.formats.tables.schema import find_ambiguous_counts, load_schema_fields, parse_number

_DELIMITER = re.compile(r"\t|[,;](?!\d)|\D[,;]")
# A Markdown code fence, or Excel's separator declaration.
_NON_DATA_CELL = re.compile(r"```|sep=.?$")
_WORD_THEN_COUNT = re.compile(r"(.*?\S) +(\d[\d.,eE+ -]{0,30})\s*")
_COUNT_THEN_WORD = re.compile(r"\s*(\d+)\.? +(.+)")  # as `uniq -c` writes it
# The Montreal Forced Aligner may put up to four probabilities between a word and its phones.
_MFA_LINE = re.compile(r"([^\s,;|]+)\s+((?:\d+(?:\.\d+)?(?:e-\d+)?\s+){0,4})([^\t,;|]+?)\s*")


class WordTable(NamedTuple):
    """A parsed word table. `languages` is (word, gloss) if the header has two language codes."""

    path: Path
    titles: list[str]
    columns: ColumnIndices
    rows: list[Row]
    languages: tuple[str, str] | None = None

    def get_line_numbers(self) -> list[int]:
        return [line for line, _ in self.rows]

    def get_column(self, name: str) -> list[str]:
        """Return the cells of column `name`, or empty strings if the table lacks it."""
        index = self.columns.get(name)
        return [get_cell(cells, index) for _, cells in self.rows]

    def get_title(self, name: str) -> str:
        return normalize_column_name(get_cell(self.titles, self.columns.get(name)))

    def log_columns(self) -> None:
        """Log which columns hold the words, glosses and IPA, unless there is only a bare list."""
        if not self.titles and all(len(cells) == 1 for _, cells in self.rows):
            return
        descriptions = []
        for role, noun in (("word", "words"), ("gloss", "glosses"), ("ipa", "IPA")):
            if (index := self.columns.get(role)) is not None:
                title = get_cell(self.titles, index)
                descriptions.append(f"{noun} from column {repr(title) if title else index + 1}")
        log.info("%s: reading %s", self.path, ", ".join(descriptions))

    def parse_frequencies(self) -> list[float | None]:
        """Return the validated numbers of the `frequency` column, with None for empty cells."""
        if "frequency" not in self.columns:
            return [None] * len(self.rows)
        field, cells = load_schema_fields("lexicon")["frequency"], self.get_column("frequency")
        title = self.get_title("frequency") or "count"
        numbers: list[float | None] = []
        for line, cell in zip(self.get_line_numbers(), cells, strict=True):
            number = parse_number(cell.removesuffix("%")) if cell else None
            if number is not None and not 0 <= number < math.inf:
                raise DataError(
                    f"{self.path}:{line}:{title}: "
                    f"{field.validate_value(field.normalize_value(cell))}"
                )
            numbers.append(number)
        for index, message in find_ambiguous_counts(cells):
            raise DataError(f"{self.path}:{self.rows[index][0]}:{title}: {message}")
        return numbers


def read_word_table(
    path: Path,
    encoding: str = "utf-8",
    *,
    language: str = "",
    side: str = "",
    second_column: str = "",
    word_column: str | None = None,
    gloss_language: str = "",
) -> WordTable:
    """Read a list of words, with or without a header and other columns.

    `language` is the words' language, whose name may be their title. `side` is their column in a
    pair table. Without a header, `second_column` is the role of the next column: `ipa` or `gloss`.
    `word_column` and `gloss_language` are as for `HeaderDetector`.
    """
    detector = HeaderDetector(language, side, word_column, gloss_language)
    raw_rows = _read_word_rows(path, encoding, detector, second_column)
    rows = drop_leading_empty_columns(
        [(line, cells) for line, cells in raw_rows if not _NON_DATA_CELL.match(cells[0])]
    )

    def is_header(cells: list[str]) -> bool:
        """Accept an ambiguous title such as "word" only before the data, and not as sole row."""
        if detector.is_definite_header(cells):
            return True
        preceding_rows = takewhile(lambda row: row[1] is not cells, rows)
        is_first = all(_is_title(cells_above) for _, cells_above in preceding_rows)
        if not is_first or len(rows) < 2:
            return False
        return detector.is_likely_header(cells) or _has_title_above_numbers(cells, rows)

    header, body = split_header(path, rows, is_header)
    if header is None:
        width = max((len(cells) for _, cells in body), default=0)
        word_index = detector.find_requested_column(path, [], width)
        columns = infer_columns(path, body, second_column, word_index)
        table = _drop_title_rows(WordTable(path, [], columns, body))
    else:
        line, titles = header
        languages = detector.parse_language_codes(titles)
        if not (languages or detector.is_definite_header(titles)):
            log.info("%s:%d: treating '%s' as a header", path, line, " ".join(titles).strip())
        body = _drop_comment_rows(path, titles, body)
        table = WordTable(
            path, titles, detector.resolve_columns(path, header, body), body, languages
        )
    table.log_columns()
    return _drop_totals_row(table)


def _has_title_above_numbers(cells: list[str], rows: list[Row]) -> bool:
    """Return whether `cells`, three or more, have a word in each numeric column of `rows`."""
    titles = [get_cell(cells, index) for index in find_numeric_columns(rows)]
    return sum(map(bool, cells)) > 2 and bool(titles) and all(map(str.isalpha, titles))


def _drop_comment_rows(path: Path, titles: list[str], rows: list[Row]) -> list[Row]:
    """Drop lines that start with `#` and have one cell, or have it in LingPy's ID column."""
    has_id_column = normalize_column_name(titles[0]) == "id"

    def is_comment(cells: list[str]) -> bool:
        if len(titles) == 1 or not cells[0].startswith("#"):
            return False
        if len(cells) == 1:
            return True
        return has_id_column and "doculect" in map(normalize_column_name, titles)

    data_rows = [(line, cells) for line, cells in rows if not is_comment(cells)]
    if comment_count := len(rows) - len(data_rows):
        log.info("%s: skipped %s", path, format_count(comment_count, "comment line"))
    return data_rows


def _is_title(cells: list[str]) -> bool:
    return " " in cells[0] and not cells[0].islower() and not any(cells[1:])


def _drop_title_rows(table: WordTable) -> WordTable:
    """In a list with counts, drop leading phrases that have no count."""
    if "frequency" not in table.columns:
        return table
    start = 0
    for word, count in zip(table.get_column("word"), table.get_column("frequency"), strict=True):
        if count or word.isalpha():
            break
        start += 1
    line, cells = table.rows[start]
    if (title := get_cell(cells, table.columns["frequency"])).isalpha():
        raise DataError(
            f"{table.path}:{line}: '{title}' is not a number. If this line is a header, "
            "name its columns word and count"
        )
    if start:
        skipped_lines = format_count(start, "line")
        log.info("%s: the list starts on line %d; skipped %s", table.path, line, skipped_lines)
    return table._replace(rows=table.rows[start:])


def _drop_totals_row(table: WordTable) -> WordTable:
    if not (table.rows and is_totals_label(get_cell(table.rows[-1][1], table.columns["word"]))):
        return table
    *counts, total = (number or 0 for number in table.parse_frequencies())
    if not 0 < sum(counts) <= total:
        return table
    log.info("%s:%d: skipped a row of totals", table.path, table.rows[-1][0])
    return table._replace(rows=table.rows[:-1])


def _read_word_rows(
    path: Path, encoding: str, detector: HeaderDetector, second_column: str
) -> list[Row]:
    """Split lines by the pattern that the majority match. Otherwise "route 66" is one word."""

    def is_wide_header(cells: list[str]) -> bool:
        return len(cells) > 1 and detector.is_definite_header(cells)

    if is_binary_table(path):  # the predicate only selects a workbook's sheet
        return read_rows(
            path,
            lambda cells: detector.is_definite_header(cells) or detector.is_likely_header(cells),
        )
    sample_lines = read_first_lines(path, encoding)
    if not sample_lines or find_header(path, is_wide_header, encoding):
        return read_rows(path, is_wide_header, encoding)

    def matches_majority(predicate: Callable[[str], object]) -> bool:
        return len(list(filter(predicate, sample_lines))) * 2 > len(sample_lines)

    is_csv = strip_compression_suffix(path).suffix.lower() == ".csv"
    if matches_majority(lambda line: "|||" in line):
        split = _split_on_bars
    elif matches_majority(_has_spaced_phones) and _is_mfa_lexicon(sample_lines):
        split = _split_word_and_phones
    elif second_column == "gloss" and not is_csv:  # a query may contain commas and numbers
        split = _split_on_tabs
    elif is_csv or matches_majority(_DELIMITER.search):
        return read_rows(path, None, encoding)
    elif matches_majority(_WORD_THEN_COUNT.fullmatch):
        split = _split_word_and_count
    elif matches_majority(_COUNT_THEN_WORD.fullmatch):
        split = _split_count_and_word
    else:
        split = _split_on_tabs
    rows = []
    for line_number, line in iter_numbered_lines(path, encoding):
        is_spaced_header = (
            line_number <= len(sample_lines) and "\t" not in line and is_wide_header(line.split())
        )
        cells = line.split() if is_spaced_header and split is not _split_on_tabs else split(line)
        rows.append((line_number, [_strip_quotes(cell.strip()) for cell in cells]))
    return rows


def _strip_quotes(cell: str) -> str:
    return cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _split_on_tabs(line: str) -> list[str]:
    return line.split("\t")


def _split_on_bars(line: str) -> list[str]:
    return line.split("|||")[:2]


def _has_spaced_phones(line: str) -> bool:
    match = _MFA_LINE.fullmatch(line)
    if not match or NUMBER_PATTERN.fullmatch(match[1]):
        return False
    return is_segmented(match[3])


def _is_mfa_lexicon(lines: list[str]) -> bool:
    """Return whether phones follow probabilities or a space, as in Montreal Forced Aligner."""
    if not any("\t" in line for line in lines):
        return True
    return any(re.match(r"[^\t]+\t\d[\d.e-]*\t", line) for line in lines)


def _split_word_and_phones(line: str) -> list[str]:
    match = _MFA_LINE.fullmatch(line)
    return [match[1], match[3]] if match else [line]


def _split_word_and_count(line: str) -> list[str]:
    match = _WORD_THEN_COUNT.fullmatch(line)
    return list(match.groups()) if match else [line, ""]


def _split_count_and_word(line: str) -> list[str]:
    match = _COUNT_THEN_WORD.fullmatch(line)
    return list(match.groups()) if match else ["", line]
