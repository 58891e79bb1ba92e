"""Read the user's word list for `lexicon`, with its counts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from curate.core.progress import format_count, log
from curate.errors import DataError
from curate.formats.dictionaries import is_word_table, read_dictionary
from curate.formats.dictionaries.columns import has_unused_count_column
from curate.formats.dictionaries.word_table import read_word_table
from curate.pronunciation.lexicon.word_sources import BILLION, FrequencyList


def read_user_words(
    source: Path | Sequence[str], encoding: str, language: str = ""
) -> FrequencyList:
    """Read `source`: a sequence of words, a word list file, or a dictionary's headwords."""
    if not isinstance(source, Path):
        rows = [(line, str(word), None) for line, word in enumerate(source, 1)]
        return _aggregate_counts(Path("words"), rows)
    if not is_word_table(source):
        entries = read_dictionary(source, language, encoding).entries
        return _aggregate_counts(source, [(entry.line, entry.headword, None) for entry in entries])
    table = read_word_table(source, encoding, language=language)
    lines, counts = table.get_line_numbers(), table.parse_frequencies()
    if table.titles and has_unused_count_column(table.rows, table.columns):
        log.warning("%s: no column is named 'count', so numeric columns are ignored", source)
    if not table.titles and "gloss" in table.columns:
        line, ignored_text = next(
            row for row in zip(lines, table.get_column("gloss"), strict=True) if row[1]
        )
        log.warning(
            "%s:%d: expected one word per line; '%s' is ignored", source, line, ignored_text
        )
    lines_without_count = [line for line, count in zip(lines, counts, strict=True) if count is None]
    if 0 < len(lines_without_count) < len(lines):
        log.warning(
            "%s:%d: no count on %s",
            source,
            lines_without_count[0],
            format_count(len(lines_without_count), "line"),
        )
    # A column named `frequency`, as in a lexicon, is already in occurrences per billion.
    is_scaled = table.get_title("frequency") == "frequency"
    return _aggregate_counts(
        source, zip(lines, table.get_column("word"), counts, strict=True), is_scaled
    )


def _aggregate_counts(
    path: Path, rows: Iterable[tuple[int, str, float | None]], is_scaled: bool = False
) -> FrequencyList:
    """Sum the counts of repeated words, without normalising spellings."""
    counts: dict[str, float] = {}
    lines: dict[str, object] = {}
    for line, word, count in rows:
        counts[word] = counts.get(word, 0) + (count or 0)
        lines.setdefault(word, line)
    if not counts:
        raise DataError(f"{path}: there are no words in it")
    scale = 1 if is_scaled else BILLION / (sum(counts.values()) or 1)
    return FrequencyList(path.name, {word: count * scale for word, count in counts.items()}, lines)
