"""Streaming readers of plain text, JSON Lines and CoNLL-U."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from curate.core import limits
from curate.core.text_io import read_ascii_prefix, stream_lines, strip_compression_suffix
from curate.errors import DataError, format_option

INPUT_FORMATS = ("text", "jsonl", "conllu")
CONLLU_COLUMN_COUNT = 10
_FORMAT_BY_SUFFIX = {".txt": "text", ".jsonl": "jsonl", ".ndjson": "jsonl", ".conllu": "conllu"}
_JSON_PREFIX = re.compile(r'\{\s*"')
_CONLLU_PREFIX = re.compile(r"(?:#.*\n+)*1(?:-\d+)?(?:\t[^\t\n]*){9}(?:\n|$)")
_CONLLU_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BATCH_CHARACTERS = 1_000_000


class ConlluToken(NamedTuple):
    """A surface token: its index in `Line.conllu_rows`, and its offsets in `Line.text`."""

    row_index: int
    start: int
    end: int


class Line(NamedTuple):
    """A line of text, a JSON record or a CoNLL-U sentence. `number` starts at 1."""

    number: int
    text: str
    conllu_rows: tuple[str, ...] = ()
    conllu_tokens: tuple[ConlluToken, ...] = ()


def read_lines(
    source: str | Path | Iterable[str], input_format: str | None, text_field: str, encoding: str
) -> Iterator[Line]:
    """Stream `source`, a path or an iterable of lines. A file's format is detected by default."""
    if isinstance(source, str | Path):
        name, lines = str(source), stream_lines(Path(source), encoding)
        input_format = input_format or _detect_format(Path(source))
    else:
        name, lines = "text", iter(source)
    numbered_lines = _enumerate_lines(lines, name)
    if input_format == "jsonl":
        return _parse_json_lines(numbered_lines, name, text_field)
    if input_format == "conllu":
        return _parse_conllu(numbered_lines, name)
    return (Line(number, text) for number, text in numbered_lines)


def iter_batches(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Group `lines` into lists of about `_BATCH_CHARACTERS` characters."""
    batch, character_count = [], 0
    for line in lines:
        batch.append(line)
        character_count += len(line.text) + 1 + sum(map(len, line.conllu_rows))
        if character_count >= _BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


def _detect_format(path: Path) -> str:
    if input_format := _FORMAT_BY_SUFFIX.get(strip_compression_suffix(path).suffix.lower()):
        return input_format
    prefix = read_ascii_prefix(path)
    if _JSON_PREFIX.match(prefix):
        return "jsonl"
    return "conllu" if _CONLLU_PREFIX.match(prefix) else "text"


def _enumerate_lines(lines: Iterable[object], name: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise DataError(f"{name}:{number}: expected a string; got {type(line).__name__}")
        yield number, line


def _parse_json_lines(
    lines: Iterable[tuple[int, str]], name: str, text_field: str
) -> Iterator[Line]:
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise DataError(
                f"{name}:{number}: invalid JSON: {getattr(error, 'msg', error)}"
            ) from None
        if not isinstance(record, dict):
            raise DataError(f"{name}:{number}: expected a JSON object; got {line[:40]}")
        if not isinstance(text := record.get(text_field), str):
            raise DataError(
                f"{name}:{number}: expected a string in the field '{text_field}'; set "
                f"{format_option('text_field')}. The record's fields are: {', '.join(record)}"
            )
        yield Line(number, _SURROGATE.sub("\ufffd", text))


def _parse_conllu(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Line]:
    blocks = (rows for is_content, rows in groupby(lines, _has_content) if is_content)
    sentence_number = 0
    for rows in blocks:
        sentence = _parse_sentence(rows, name, sentence_number + 1)
        sentence_number += bool(sentence.conllu_tokens)
        yield sentence


def _has_content(numbered_line: tuple[int, str]) -> bool:
    return bool(numbered_line[1].strip())


def _parse_sentence(lines: Iterable[tuple[int, str]], name: str, number: int) -> Line:
    """Build the sentence's text from its surface tokens and their `SpaceAfter=No`."""
    rows: list[str] = []
    tokens, parts, offset, last_word_id, last_covered_id = [], [], 0, 0, 0
    for line_number, line in lines:
        rows.append(line.rstrip("\r\n"))
        if line.startswith("#"):
            continue
        cells = rows[-1].split("\t")
        if len(cells) != CONLLU_COLUMN_COUNT:
            raise DataError(
                f"{name}:{line_number}: expected {CONLLU_COLUMN_COUNT} tab-separated CoNLL-U "
                f"columns; got {len(cells)}"
            )
        if not (match := _CONLLU_ID.fullmatch(cells[0])):
            raise DataError(f"{name}:{line_number}: invalid CoNLL-U ID '{cells[0]}'")
        if match[2] != "." and int(match[1]) <= last_word_id:
            raise DataError(
                f"{name}:{line_number}: expected a blank line or an ID above {last_word_id}; "
                f"got '{cells[0]}'"
            )
        if not match[2]:
            last_word_id = int(match[1])
        if match[2] == "." or int(match[1]) <= last_covered_id:
            continue  # an empty node, or a word of a multiword token
        last_covered_id = int(match[3] or match[1])
        tokens.append(ConlluToken(len(rows) - 1, offset, offset + len(cells[1])))
        parts.append((cells[1], "" if "SpaceAfter=No" in cells[-1].split("|") else " "))
        offset += sum(map(len, parts[-1]))
        if offset > limits.MAX_LINE_CHARACTERS:
            raise DataError(
                f"{name}:{line_number}: the sentence is longer than the limit of "
                f"{limits.MAX_LINE_CHARACTERS:,} characters"
            )
    text = "".join(chain.from_iterable(parts))[: tokens[-1].end if tokens else 0]
    return Line(number, text, tuple(rows), tuple(tokens))
