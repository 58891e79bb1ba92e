"""Table validation that reports all issues instead of stopping at the first."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from curate.core.progress import log
from curate.errors import DataError, UnreadableWordError
from curate.formats.tables.alignments import ALIGNMENT_COLUMNS, validate_alignments
from curate.formats.tables.conversion import ValidationIssue, validate_column
from curate.formats.tables.manifest import read_manifest
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.reader import read_table
from curate.formats.tables.rows import find_header, is_translation_header
from curate.formats.tables.schema import load_schema_fields
from curate.formats.tables.writer import format_column
from curate.phonology.segments import segment

# The columns that identify each schema, most specific schema first.
_IDENTIFYING_COLUMNS = {
    "rejected": {"reason", "place"},
    "corrections": {*SIDES, "decision"},
    "pairs": set(SIDES),
    "origins": {"word", "loan_probability", "donor_lang", "donor"},
    "answers": {"word", "answer"},
    "lexicon": {"word", "ipa"},
}
_SUFFIXES = (".tsv", ".parquet", ".jsonl", ".xlsx")


def detect_schema(columns: list[str]) -> str | None:
    """Return the schema that `columns` identify. Translation tables have language codes."""
    names = set(columns)
    schema = next(
        (name for name, required in _IDENTIFYING_COLUMNS.items() if required <= names), None
    )
    if schema == "corrections" and "donor_lang" in names:
        return "pairs"
    if schema == "pairs" and set(SIDES) < names <= set(load_schema_fields("corrections")):
        return "corrections"
    if not schema and is_translation_header(columns):
        return "translations"
    return schema


def find_tables(directory: Path, encoding: str = "utf-8") -> list[Path]:
    """Return the tables under `directory`, except TSV files in other tools' formats."""
    files = sorted(
        file for file in directory.rglob("*") if file.suffix in _SUFFIXES and file.is_file()
    )
    external_files = [
        file for file in files if file.suffix == ".tsv" and _is_external_format(file, encoding)
    ]
    for file in external_files:
        log.info("%s: passed over, as it matches none of curate's schemas", file)
    return [file for file in files if file not in external_files]


def _is_external_format(path: Path, encoding: str) -> bool:
    """Return False for corrupt files and stage outputs too, so that their issues are reported."""
    try:
        header = find_header(path, lambda keys: bool(detect_schema(keys)), encoding)
        manifest = read_manifest(path)
    except DataError:
        return False
    if manifest and manifest.command == "export":
        return str(manifest.options.get("format") or "tsv").lower() != "tsv"
    if manifest and manifest.command in {
        field.stage for field in load_schema_fields("pairs").values()
    }:
        return False
    if header is None:
        return True
    lines_above, columns, *_ = header
    # Later in a word list, two short words can resemble two language codes.
    return lines_above > 0 and detect_schema(columns) == "translations"


def validate_file(
    path: Path, encoding: str = "utf-8"
) -> tuple[pd.DataFrame, list[ValidationIssue]]:
    """Return the table at `path`, and its issues under the schema detected from its header."""
    overflow: list[ValidationIssue] = []
    table = read_table(
        path,
        SIDES,
        known=[name for schema in _IDENTIFYING_COLUMNS for name in load_schema_fields(schema)],
        encoding=encoding,
        is_header=lambda keys: bool(detect_schema(keys)),
        on_overflow=lambda line, width, message: overflow.append(
            ValidationIssue(line, str(width + 1), message)
        ),
    )
    return table, sorted([*overflow, *validate_table(table)], key=lambda issue: int(str(issue.row)))


def validate_table(table: pd.DataFrame) -> Iterator[ValidationIssue]:
    columns = set(table.columns)
    schema = detect_schema([str(name).lower() for name in table.columns]) or "pairs"
    if schema == "translations":
        for name, field in zip(table.columns, load_schema_fields(schema).values(), strict=False):
            yield from validate_column(table[name], replace(field, name=name))
        return
    for name, field in load_schema_fields(schema).items():
        if name in table:
            yield from validate_column(table[name], field)
        elif field.constraints.required:
            yield ValidationIssue(1, name, "the column is missing")
    if schema in ("pairs", "lexicon"):
        for name in ("donor_ipa", "recipient_ipa", "ipa", "prefix", "suffix"):
            if name in table and name in load_schema_fields(schema):
                yield from _validate_ipa(table[name], name)
    if schema == "corrections":
        for name in ("donor_ipa", "recipient_ipa"):
            issues = _validate_ipa(table[name], name) if name in table else ()
            yield from (issue for issue in issues if issue.message.startswith("not IPA"))
    if schema == "origins" and {"route", "donor_lang"} <= columns:
        yield from _validate_routes(table)
    if schema == "pairs":
        yield from _validate_languages(table)
        if not columns.isdisjoint(ALIGNMENT_COLUMNS):
            yield from validate_alignments(table)


def _validate_ipa(column: "pd.Series[str]", name: str) -> Iterator[ValidationIssue]:
    for row, ipa in zip(column.index, column.tolist(), strict=True):
        try:
            standard = " ".join(segment(ipa))
        except UnreadableWordError as error:
            yield ValidationIssue(row, name, str(error))
            continue
        if standard != ipa:
            yield ValidationIssue(row, name, f"in standard segments this is '{standard}'")


def _validate_routes(table: pd.DataFrame) -> Iterator[ValidationIssue]:
    routes, donors = format_column(table["route"]), format_column(table["donor_lang"])
    for row, route, donor in zip(table.index, routes, donors, strict=True):
        if route and route.rpartition(" ")[2] != donor:
            yield ValidationIssue(row, "route", f"'{route}' must end in donor_lang '{donor}'")


def _validate_languages(table: pd.DataFrame) -> Iterator[ValidationIssue]:
    for name in ("donor_lang", "recipient_lang"):
        if name in table and len(table):
            codes = table[name].str.lower()
            majority_code = codes.mode().iloc[0]
            for row in table.index[(codes != majority_code) & (codes != "")]:
                yield ValidationIssue(
                    row, name, f"a table holds one language pair; other rows have {majority_code}"
                )
