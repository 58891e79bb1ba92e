"""Detect the format of a `gather` input, and read it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from curate.core.text_io import open_bytes, read_ascii_prefix, read_first_lines
from curate.datasets.gather import cldf, detected, jmdict, lists
from curate.datasets.gather.built_in import BUILT_IN_SOURCES
from curate.datasets.gather.entries import DictionarySense
from curate.datasets.gather.etymologies import (
    extract_etymology_pairs,
    format_entry_location,
    get_entry_kind,
    has_etymologies,
)
from curate.errors import DataError, UsageError, format_option
from curate.formats.dictionaries import (
    Dictionary,
    detect_dictionary_format,
    is_word_table,
    list_dictionary_files,
    read_dictionary,
)
from curate.formats.dictionaries.cldf_dataset import is_cldf, open_cldf_dataset
from curate.formats.dictionaries.readers import markup
from curate.formats.tables.outcome import Outcome
from curate.formats.tables.reader import read_table
from curate.formats.tables.rows import (
    find_header,
    is_binary_table,
    is_translation_header,
    normalize_column_name,
)
from curate.formats.tables.schema import load_schema_fields
from curate.phonology.languages import LanguagePair, normalise_code

GatherInput = str | Path | pd.DataFrame

# The published EDICT files start with this title, and are EUC-JP by specification.
_EDICT_TITLE = "\u3000？？？".encode("euc-jp")


class InputLayout(NamedTuple):
    """The user's options for reading input files. `encoding` and `sheet` are None if unset."""

    donor_column: str
    recipient_column: str
    encoding: str | None
    sheet: str | None

    @property
    def has_custom_columns(self) -> bool:
        return (self.donor_column, self.recipient_column) != ("donor", "recipient")


def read_source(
    source: GatherInput, pair: LanguagePair, layout: InputLayout
) -> Outcome | Iterable[DictionarySense]:
    """Return the explicit pairs of `source`, or its senses if it only has glosses."""
    if isinstance(source, pd.DataFrame):
        return _convert_table(source, pair, layout)
    if read_built_in := BUILT_IN_SOURCES.get(str(source)):
        _require_japanese(source, pair)
        return read_built_in()
    path, encoding = Path(source), layout.encoding or "utf-8"
    if not path.exists():
        raise DataError(
            f"{path}: there is no such file; the built-in sources are "
            f"{' and '.join(BUILT_IN_SOURCES)}"
        )
    if is_cldf(path) or (path.suffix == ".json" and is_word_table(path)):
        return _read_cldf_source(path, pair, encoding)
    if _is_jmdict(path, pair):
        _require_japanese(source, pair)
        return jmdict.read_xml(path)
    if not is_word_table(path):
        return _read_dictionary_source(path, pair, encoding)
    if path.is_dir():
        raise DataError(f"{path}: this directory is not a CLDF data set; pass individual files")
    match _detect_text_format(path, encoding):
        case "edict":
            _require_japanese(source, pair)
            is_published = _read_first_bytes(path).startswith(_EDICT_TITLE) and not layout.encoding
            return jmdict.read_edict(path, "euc-jp" if is_published else encoding)
        case "bars":
            if layout.has_custom_columns:
                raise UsageError(
                    f"{path} has no header, so columns cannot be selected; "
                    "its file name gives the field order, as in list.en-sw-ar"
                )
            return lists.convert_to_pairs(
                lists.read_pipe_delimited_list(path, pair, encoding), pair
            )
    if not layout.has_custom_columns and _has_language_code_header(path, pair, encoding):
        return _read_dictionary_source(path, pair, encoding)
    return _convert_table(_read_list(path, layout), pair, layout)


def list_source_files(paths: Iterable[Path]) -> list[Path]:
    """Every file that reading these sources opens."""
    return [file for path in paths for file in (path, *list_dictionary_files(path))]


def _is_jmdict(path: Path, pair: LanguagePair) -> bool:
    """For JMdict's pair, XML in no other format is taken as JMdict, which may be an excerpt."""
    if detect_dictionary_format(path) is not markup.FORMAT:
        return False
    prefix = read_ascii_prefix(path)
    return str(pair) == jmdict.PAIR or "<JM" in prefix or "<!DOCTYPE JM" in prefix


def _read_cldf_source(path: Path, pair: LanguagePair, encoding: str) -> Outcome:
    tables = open_cldf_dataset(path).tables
    if "FormTable" in tables or "EntryTable" not in tables:
        return cldf.read_cldf(path, pair, encoding)
    dictionary = read_dictionary(path, pair.recipient.code, encoding, strict=True)
    entries_path = tables["EntryTable"].path
    if not has_etymologies(dictionary):
        raise DataError(
            f"{entries_path}: no Source_Language, Etymology or Origin cell names a donor language. "
            "`curate detect` finds the loans in a dictionary"
        )
    return extract_etymology_pairs(dictionary, entries_path, pair)


def _require_japanese(source: str | Path, pair: LanguagePair) -> None:
    if str(pair) != jmdict.PAIR:
        raise UsageError(f"{source} requires {format_option('pair')} {jmdict.PAIR}; got {pair}")


def _read_first_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(200).removeprefix(b"\xef\xbb\xbf").lstrip()


def _detect_text_format(path: Path, encoding: str) -> str:
    """Return `edict`, `bars` or `table`, based on the start of the file."""
    if is_binary_table(path):
        return "table"
    if _read_first_bytes(path).startswith(_EDICT_TITLE):
        return "edict"
    first_lines = read_first_lines(path, encoding)
    edict_lines = [line for line in first_lines if jmdict.EDICT_LINE.match(line.strip())]
    if 2 * len(edict_lines) > len(first_lines):
        return "edict"
    pipe_lines = [
        line for line in first_lines if f" {lists.FIELD_SEPARATOR} " in line and "\t" not in line
    ]
    return "bars" if 2 * len(pipe_lines) > len(first_lines) else "table"


def _has_language_code_header(path: Path, pair: LanguagePair, encoding: str) -> bool:
    """Whether this is a translation table, whose first two headers are the pair's codes."""
    if is_binary_table(path):
        return False
    header = find_header(
        path, lambda keys: "donor" in keys or is_translation_header(keys), encoding
    )
    if header is None:
        return False
    _, keys = header
    return "donor" not in keys and set(map(normalise_code, keys[:2])) == _get_language_codes(pair)


def _get_language_codes(pair: LanguagePair) -> set[str]:
    return {language.code for language in pair}


def _read_list(path: Path, layout: InputLayout) -> pd.DataFrame:
    columns = [layout.donor_column, layout.recipient_column]
    required_keys = set(map(normalize_column_name, columns))
    return read_table(
        path,
        columns,
        known=[*load_schema_fields("pairs"), *detected.COLUMNS, *detected.OPTIONAL_COLUMNS],
        encoding=layout.encoding or "utf-8",
        sheet=layout.sheet,
        is_header=lambda keys: required_keys <= set(keys) or detected.is_detect_output(keys),
        hint=f"Name the two columns with {format_option('donor_column')} and "
        f"{format_option('recipient_column')}, or pass column numbers if the file has no header",
    )


def _convert_table(table: pd.DataFrame, pair: LanguagePair, layout: InputLayout) -> Outcome:
    if detected.is_detect_output(table.columns) and not (
        layout.has_custom_columns or "recipient" in table
    ):
        return detected.convert_detect_output(table, pair)
    return lists.convert_to_pairs(table, pair, layout.donor_column, layout.recipient_column)


def _read_dictionary_source(
    path: Path, pair: LanguagePair, encoding: str
) -> Outcome | list[DictionarySense]:
    dictionary = read_dictionary(path, pair.recipient.code, encoding, strict=True)
    if has_etymologies(dictionary):
        return extract_etymology_pairs(dictionary, path, pair)
    if dictionary.gloss_language not in ("", pair.donor.code):
        raise UsageError(
            f"{path} has no etymologies, and its glosses are in '{dictionary.gloss_language}', "
            f"but {format_option('pair')} is {pair}. "
            "`curate detect` matches it with a dictionary of the donor"
        )
    return _build_senses(dictionary, path)


def _build_senses(dictionary: Dictionary, path: Path) -> list[DictionarySense]:
    """Build one sense per headword, so that its translations are ranked against each other."""
    senses: dict[str, DictionarySense] = {}
    for entry, translation, _ in dictionary.iter_translation_pairs():
        if entry.relation != "inflection":
            sense = DictionarySense(
                format_entry_location(entry, path), [entry.headword], [], [], get_entry_kind(entry)
            )
            senses.setdefault(entry.headword, sense).glosses.append(translation)
    return list(senses.values())
