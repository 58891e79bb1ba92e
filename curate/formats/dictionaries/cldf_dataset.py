"""Access to the tables of a CLDF data set by the standard's default column names."""

import warnings
from collections.abc import Container, Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from curate.core.progress import log
from curate.core.text_io import open_bytes, read_text
from curate.errors import DataError
from curate.formats.dictionaries.format import detect_licence
from curate.formats.tables.manifest import SourceMetadata
from curate.formats.tables.rows import get_cell, normalize_column_name, read_rows, split_header
from curate.phonology.languages import normalise_code

_TERMS_URL = "cldf.clld.org/v1.0/terms.rdf"
_DEFAULT_FILE_NAMES = {
    "BorrowingTable": "borrowings.csv",
    "ContributionTable": "contributions.csv",
    "EntryTable": "entries.csv",
    "FormTable": "forms.csv",
    "LanguageTable": "languages.csv",
    "ParameterTable": "parameters.csv",
    "SenseTable": "senses.csv",
}
# Default column name by CLDF property. A column with a declared property may have any name.
_DEFAULT_COLUMN_NAMES = {
    "id": "ID",
    "name": "Name",
    "form": "Form",
    "segments": "Segments",
    "headword": "Headword",
    "partOfSpeech": "Part_Of_Speech",
    "description": "Description",
    "citation": "Citation",
    "glottocode": "Glottocode",
    "iso639P3code": "ISO639P3code",
    "concepticonReference": "Concepticon_ID",
    "entryReference": "Entry_ID",
    "languageReference": "Language_ID",
    "parameterReference": "Parameter_ID",
    "targetFormReference": "Target_Form_ID",
    "sourceFormReference": "Source_Form_ID",
}
# WOLD has no ISO code for Sakha, Old High German and Selice Romani.
_ISO_CODE_BY_GLOTTOCODE = {"yaku1245": "sah", "oldh1241": "goh", "west2376": "rmc"}
# Other names of WOLD's donor columns, in lower case and without separators.
_DONOR_COLUMN_ALIASES = {
    "Source_word": ("sourceword", "sourceform", "donorvalue", "donorword", "donorform", "etymon"),
    "Source_languoid": ("sourcelanguoid", "sourcelanguage", "donorlanguage", "borrowedfrom"),
    "Source_languoid_glottocode": ("sourcelanguoidglottocode", "sourceglottocode"),
    "Source_relation": ("sourcerelation",),
}
_DONOR_COLUMN_BY_ALIAS = {
    alias: name for name, aliases in _DONOR_COLUMN_ALIASES.items() for alias in aliases
}
_SNIFF_BYTES = 1_000_000

# A row's cells by their columns' names.
CldfRecord = dict[str, str]


class CldfTable(NamedTuple):
    """A table file. `standard_names` and `titles` map its columns to CLDF names and `dc:title`.

    `separators` has the separator of each list-valued column, by its CLDF name.
    """

    path: Path
    standard_names: dict[str, str]
    titles: dict[str, str]
    separators: dict[str, str]


class CldfDataset(NamedTuple):
    path: Path
    tables: dict[str, CldfTable]
    properties: dict[str, Any]

    def list_files(self) -> list[Path]:
        tables = [table.path for table in self.tables.values()]
        return [file for file in (self.path, *tables) if file.is_file()]

    def get_source(self) -> SourceMetadata:
        title, licence, citation, url = (
            value if isinstance(value := self.properties.get(name), str) else ""
            for name in ("dc:title", "dc:license", "dc:bibliographicCitation", "dcat:accessURL")
        )
        # The citation names the authors, so it also serves as the credit.
        return SourceMetadata(
            title or self.path.name, _to_spdx_identifier(licence), citation, url, citation
        )

    def is_generated_by_curate(self) -> bool:
        return "'dc:title': 'curate'" in str(self.properties.get("prov:wasGeneratedBy"))

    def read_records(self, component: str, encoding: str, *required: str) -> dict[int, CldfRecord]:
        """Return the rows of `component` by line number, as text, or {} if the table is absent."""
        if component not in self.tables:
            return {}
        path, standard_names, _, _ = self.tables[component]
        names = {normalize_column_name(name): name for name in _DEFAULT_COLUMN_NAMES.values()}
        names |= {
            normalize_column_name(column_name): name for column_name, name in standard_names.items()
        }

        def normalize_titles(cells: list[str]) -> list[str]:
            return [names.get(normalize_column_name(cell), cell) for cell in cells]

        def is_header(cells: list[str]) -> bool:
            return {"ID", *required} <= set(normalize_titles(cells))

        header, rows = split_header(path, read_rows(path, is_header, encoding), is_header)
        if header is None:
            expected = ", ".join(["ID", *required])
            raise DataError(f"{path}:1: expected a header with the columns {expected}")
        columns = list(enumerate(normalize_titles(header[1])))
        return {
            line: {name: get_cell(cells, index) for index, name in columns if name}
            for line, cells in rows
        }

    def split_cell(self, component: str, record: CldfRecord, column: str) -> list[str]:
        """Return the non-empty values in `column` of `record`, split at a declared separator."""
        cell, separator = record.get(column, ""), self.tables[component].separators.get(column)
        return list(filter(None, map(str.strip, cell.split(separator) if separator else [cell])))

    def read_borrowings(self, encoding: str) -> list[tuple[int, CldfRecord]]:
        """Return (line, row) for each target and source form, with WOLD's donor column names.

        Without a BorrowingTable, they come from the donor columns of the FormTable, as in SaBor.
        """
        if "BorrowingTable" not in self.tables:
            return list(_iter_inline_borrowings(self.read_records("FormTable", encoding)))
        borrowings = []
        for line, record in self.read_records("BorrowingTable", encoding, "Target_Form_ID").items():
            targets, sources = (
                self.split_cell("BorrowingTable", record, column) or [""]
                for column in ("Target_Form_ID", "Source_Form_ID")
            )
            loan = record if self.is_generated_by_curate() else rename_donor_columns(record)
            borrowings += [
                (line, loan | {"Target_Form_ID": target, "Source_Form_ID": source})
                for target, source in product(targets, sources)
            ]
        return borrowings

    def get_concept_names(self, form: CldfRecord, concepts: dict[str, CldfRecord]) -> list[str]:
        """Return the names of the concepts of `form`, or their IDs where they have no name."""
        identifiers = self.split_cell("FormTable", form, "Parameter_ID")
        return [concepts.get(key, {}).get("Name") or key for key in identifiers]

    def get_form_ipa(self, form: CldfRecord) -> str:
        return convert_segments_to_ipa(" ".join(self.split_cell("FormTable", form, "Segments")))

    def read_records_by_id(
        self, component: str, encoding: str, *required: str
    ) -> dict[str, CldfRecord]:
        record_by_id: dict[str, CldfRecord] = {}
        for line, record in self.read_records(component, encoding, *required).items():
            if record_by_id.setdefault(record["ID"], record) != record:
                record_type = component.removesuffix("Table").lower()
                path = self.tables[component].path
                raise DataError(f"{path}:{line}:ID: duplicate {record_type} ID '{record['ID']}'")
        return record_by_id

    def report_broken_references(
        self, component: str, records: dict[int, CldfRecord], **targets: tuple[str, Container[str]]
    ) -> None:
        """Warn about dangling foreign keys. `targets` maps a column to (table, valid IDs)."""
        for column, (target, identifiers) in targets.items():
            broken = [
                (line, cell)
                for line, record in records.items()
                for cell in self.split_cell(component, record, column)
                if cell not in identifiers
            ]
            if broken and target in self.tables:
                line, cell = broken[0]
                location = f"{self.tables[component].path}:{line}:{column}"
                count_suffix = f" ({len(broken):,} dangling references)" if len(broken) > 1 else ""
                log.warning(
                    "%s: %s has no ID '%s'%s",
                    location,
                    self.tables[target].path.name,
                    cell,
                    count_suffix,
                )

    def read_languages(self, encoding: str) -> dict[str, CldfRecord]:
        languages = self.read_records_by_id("LanguageTable", encoding)
        for language in languages.values():
            if not language.get("ISO639P3code"):
                language["ISO639P3code"] = _ISO_CODE_BY_GLOTTOCODE.get(
                    language.get("Glottocode", ""), ""
                )
        return languages

    def read_language_codes(self, encoding: str) -> dict[str, str]:
        """Return language codes by language ID, omitting languages without an ISO code."""
        return {
            identifier: normalise_code(record["ISO639P3code"])
            for identifier, record in self.read_languages(encoding).items()
            if record.get("ISO639P3code")
        }


def rename_donor_columns(record: CldfRecord) -> CldfRecord:
    """Return `record` with WOLD's names for donor columns such as `SourceLanguage`."""
    renamed: CldfRecord = {}
    for column, cell in record.items():
        name = _get_donor_column_name(column)
        renamed[name] = renamed.get(name) or cell
    return renamed


@cache
def _get_donor_column_name(column: str) -> str:
    return _DONOR_COLUMN_BY_ALIAS.get(normalize_column_name(column).replace("_", ""), column)


def _iter_inline_borrowings(forms: dict[int, CldfRecord]) -> Iterator[tuple[int, CldfRecord]]:
    for line, form in forms.items():
        loan = {
            name: cell
            for name, cell in rename_donor_columns(form).items()
            if name in _DONOR_COLUMN_ALIASES
            or normalize_column_name(name) in ("donor_meaning", "borrowed_score")
        }
        if loan.get("Source_languoid"):
            yield line, {"Target_Form_ID": form["ID"]} | loan


def is_cldf(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix == ".json" and _is_metadata(path)
    return bool(_find_metadata_file(path)) or (path / _DEFAULT_FILE_NAMES["FormTable"]).is_file()


def open_cldf_dataset(path: Path) -> CldfDataset:
    """Open a metadata file or a directory. Without metadata, default file names are assumed."""
    metadata = _find_metadata_file(path) if path.is_dir() else path
    directory = metadata.parent if metadata else path
    tables = {
        component: CldfTable(directory / name, {}, {}, {})
        for component, name in _DEFAULT_FILE_NAMES.items()
        if (directory / name).is_file()
    }
    if metadata is None:
        return CldfDataset(path, tables, {})
    try:
        declared_tables, properties = _parse_metadata(metadata)
    except (ValueError, AttributeError, LookupError, TypeError, RecursionError) as error:
        hint = "For JSON Lines, name the file .jsonl"
        raise DataError(f"{metadata}: invalid CLDF metadata ({error}). {hint}") from error
    return CldfDataset(metadata, tables | declared_tables, properties)


def _parse_metadata(metadata: Path) -> tuple[dict[str, CldfTable], dict[str, Any]]:
    import csvw
    import pycldf

    description = msgspec.json.decode(read_text(metadata))
    # Reject external references, which csvw would download.
    for part in (description, *description["tables"]):
        links = (part.get("tableSchema"), part.get("dialect"))
        if any(isinstance(link, str) for link in links) or "://" in part.get("url", ""):
            raise DataError(f"{metadata}: links to an external table or schema are not supported")
    with warnings.catch_warnings(action="ignore"):  # warnings about non-CSVW properties
        dataset = pycldf.Dataset(csvw.TableGroup.fromvalue(description))
    tables = {}
    for component in _DEFAULT_FILE_NAMES:
        if (table := dataset.get(component)) is not None:
            columns = {
                name: dataset.get((table, term)) for term, name in _DEFAULT_COLUMN_NAMES.items()
            }
            titles = {
                column.name: column.common_props["dc:title"]
                for column in table.tableSchema.columns
                if "dc:title" in column.common_props
            }
            if component == "BorrowingTable":  # WOLD's is the donor's Glottocode; keep its name
                del columns["Glottocode"]
            standard_names = {
                column.name: name for name, column in columns.items() if column is not None
            }
            separators = {
                standard_names.get(column.name, column.name): separator
                for column in table.tableSchema.columns
                if (separator := column.inherit("separator"))
            }
            path = metadata.parent / str(table.url)
            tables[component] = CldfTable(path, standard_names, titles, separators)
    return tables, dataset.properties


def _find_metadata_file(directory: Path) -> Path | None:
    candidates = sorted([*directory.glob("*metadata.json"), *directory.glob("cldf/*metadata.json")])
    return next(filter(_is_metadata, candidates), None)


def _is_metadata(file: Path) -> bool:
    with open_bytes(file) as stream:
        return _TERMS_URL.encode() in stream.read(_SNIFF_BYTES)


def _to_spdx_identifier(licence: str) -> str:
    identifier = detect_licence(licence)
    return licence if licence and identifier == "unknown" else identifier


def convert_segments_to_ipa(segments: str) -> str:
    """Convert CLDF `segments` to IPA. `a/b` is phone b, written a; `+` and `_` are boundaries."""
    phones = (token.rpartition("/")[2] for token in segments.split())
    return " ".join(phone for phone in phones if phone not in ("+", "_", ""))
