"""Reading query words and writing a model's answers, without importing pandas."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from curate.cli.output import create_job
from curate.core.progress import log
from curate.core.text_io import iter_numbered_lines, read_first_lines
from curate.errors import UsageError, format_option

Rows = Iterable[Sequence[object]]
_STDIO_ARGUMENT, _STDIN_PATH = "-", Path("/dev/stdin")

WordFileOption = Annotated[
    Path | None,
    Option(
        "--input",
        help="A file with one word per line and an optional gloss after a tab. "
        "Pass - for standard input.",
    ),
]


def read_words(
    words: Sequence[str] | None, file: Path | None, side: str, encoding: str = "utf-8"
) -> list[tuple[str, str]]:
    """Return (word, gloss) for each item of `words`, then for each row of `file`.

    `side` is the column to read if `file` is a pair table. A donor word whose row has IPA is
    returned as `word /IPA/`.
    """
    if not words and file is None:
        raise UsageError(
            f"no words to query; pass them as arguments or with {format_option('input')}"
        )
    entries = [(word, "") for word in words or ()]
    if file is not None:
        entries += _read_word_file(
            _STDIN_PATH if str(file) == _STDIO_ARGUMENT else file, side, encoding
        )
    if not entries:
        log.warning("%s: the file contains no words", file)
    return [(" ".join(word.split()), gloss.strip()) for word, gloss in entries]


def _print_rows(header: Sequence[str], rows: Rows) -> None:
    sys.stdout.write(_format_tsv(header, rows))


def create_answer_writer(
    context: Context, output: Path | None
) -> Callable[[Sequence[str], Rows], None]:
    """Return a function that prints rows, or saves them to `output` with a manifest.

    Call this before computing the rows, so that an invalid `output` is rejected early.
    """
    if output is None or str(output) == _STDIO_ARGUMENT:
        return _print_rows

    if str(context.params.get("input")) == _STDIO_ARGUMENT:
        context.params["input"] = _STDIN_PATH
    job = create_job(context, output)
    return lambda header, rows: job.save(
        lambda path: path.write_bytes(_format_tsv(header, rows).encode(errors="backslashreplace"))
    )


def _read_word_file(file: Path, side: str, encoding: str) -> list[tuple[str, str]]:
    from curate.formats.dictionaries.word_table import read_word_table

    if entries := _read_transcription_lines(file, side, encoding):
        return entries
    table = read_word_table(file, encoding, side=side, second_column="gloss")
    words = table.get_column("word")
    if side == "donor" or table.columns["word"] == table.columns.get("ipa"):
        word_ipa_pairs = zip(words, table.get_column("ipa"), strict=True)
        words = [_append_ipa(word, ipa) for word, ipa in word_ipa_pairs]
    return list(zip(words, table.get_column("gloss"), strict=True))


def _read_transcription_lines(file: Path, side: str, encoding: str) -> list[tuple[str, str]]:
    """Read a plain list that has /IPA/ queries; return [] for any other `file`.

    The word table reader would split `/k a t/` at its first space, like a lexicon entry.
    """
    from curate.formats.dictionaries.columns import HeaderDetector
    from curate.formats.tables.rows import is_binary_table
    from curate.training.pronunciations import parse_transcription

    if is_binary_table(file):
        return []
    detector = HeaderDetector(side=side)
    sample = read_first_lines(file, encoding)
    has_columns = any(detector.is_definite_header(re.split("[\t,;]", line)) for line in sample)
    if has_columns or not any(parse_transcription(line.partition("\t")[0]) for line in sample):
        return []
    rows = [line.split("\t") for _, line in iter_numbered_lines(file, encoding)]
    if detector.is_likely_header(rows[0]):
        del rows[0]
    return [(word, "".join(other_cells[:1])) for word, *other_cells in rows]


def _append_ipa(word: str, ipa: str) -> str:
    if not ipa:
        return word
    transcription = f"/{ipa.strip('/[]')}/"
    return transcription if word in ("", ipa) else f"{word} {transcription}"


def _format_tsv(header: Sequence[str], rows: Rows) -> str:
    return "".join("\t".join(map(_format_cell, row)) + "\n" for row in [header, *rows])


def _format_cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
