"""Export as a Lexibank-style CLDF Wordlist. Extra pair columns go in the BorrowingTable."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import regex
from csvw.dsv_dialects import Dialect
from pycldf import Source, Wordlist

from curate import __version__
from curate.core.arrays import Numbering
from curate.core.progress import log
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.rows import normalize_column_name
from curate.formats.tables.schema import SchemaField, load_schema_fields
from curate.phonology.languages.names import get_glottocode, get_language_name
from curate.phonology.languages.registry import to_iso639_3
from curate.publishing.export import bibliography, bipa
from curate.publishing.export.card import resolve_dataset_licence, write_card
from curate.publishing.export.correspondences import iter_alignments
from curate.publishing.export.csv_writer import write_csv
from curate.publishing.export.dataset import ExportDataset
from curate.publishing.export.licences import LicenceTerms

_METADATA_FILE_NAME = "cldf-metadata.json"
_ONTOLOGY_URL = "http://cldf.clld.org/v1.0/terms.rdf#"
_COLUMNS = {
    "FormTable": ["ID", "Language_ID", "Parameter_ID", "Form", "Segments", "Source"],
    "LanguageTable": ["ID", "Name", "Glottocode", "ISO639P3code"],
    "ParameterTable": ["ID", "Name"],
    "BorrowingTable": ["ID", "Target_Form_ID", "Source_Form_ID", "Source"],
    "CognateTable": ["ID", "Form_ID", "Cognateset_ID", "Alignment"],
}
_NON_BORROWING_COLUMNS = (*SIDES, "donor_lang", "recipient_lang")
# CLDF reserves `Source` for bibliography keys.
_RENAMED_COLUMNS = {"source": "source_location"}
_DATATYPES = {"string": "string", "number": "float", "integer": "integer"}

Rows = Iterable[tuple[object, ...]]


class _Concept(NamedTuple):
    name: str
    concepticon_id: str


class _CldfForm(NamedTuple):
    language: str
    concept: int
    word: str
    segments: str


class ExtraColumn(NamedTuple):
    """A column beyond a component's own. `field` is None for a user-defined column."""

    name: str
    title: str
    field: SchemaField | None


def describe_column(name: str, schema_fields: Mapping[str, SchemaField]) -> ExtraColumn:
    return ExtraColumn(name, name, schema_fields.get(name))


def write_cldf(dataset: ExportDataset, output_directory: Path) -> None:
    names = [name for name in map(str, dataset.table.columns) if name not in _NON_BORROWING_COLUMNS]
    if "head" not in dataset.table:
        log.info("For segments and alignments in the CLDF data set, run `curate align` first")
    references = bibliography.find_reference_keys(
        dataset.get_column_text("source"), dataset.manifest
    )
    columns = [describe_column(name, load_schema_fields("pairs")) for name in names]
    rows = _build_component_rows(dataset, names, references)
    write_wordlist(dataset, output_directory, {"BorrowingTable": columns}, rows)


def write_wordlist(
    dataset: ExportDataset,
    output_directory: Path,
    extra_columns: Mapping[str, Sequence[ExtraColumn]],
    rows_by_component: Mapping[str, Rows],
) -> None:
    """Write the tables, the metadata, the bibliography and the data card."""
    terms = resolve_dataset_licence(dataset)
    wordlist = _build_schema(output_directory)
    for component, columns in extra_columns.items():
        _add_columns(wordlist, component, columns)
    wordlist.properties.update(_build_properties(dataset, terms))
    sources = bibliography.assign_bibtex_keys(dataset.manifest.sources)
    for component, rows in rows_by_component.items():
        table = wordlist[component]
        header = [column.name for column in table.tableSchema.columns]
        write_csv(output_directory / str(table.url), header, rows)
    for key, source in sources.items():
        wordlist.add_sources(Source("misc", key, **bibliography.build_bibtex_fields(source)))
    wordlist.write_sources()
    wordlist.write_metadata(output_directory / _METADATA_FILE_NAME)
    write_card(
        dataset, output_directory, terms, f'pycldf.Dataset.from_metadata("{_METADATA_FILE_NAME}")'
    )


def _build_properties(dataset: ExportDataset, terms: LicenceTerms) -> dict[str, object]:
    properties = {
        "dc:title": dataset.name,
        "dc:license": terms.url or terms.licence,
        "dc:creator": list(dataset.publication.authors),
        "dc:bibliographicCitation": dataset.publication.citation,
        "prov:wasGeneratedBy": [{"dc:title": "curate", "dc:description": __version__}],
    }
    return {name: value for name, value in properties.items() if value}


def _build_schema(output_directory: Path) -> Any:
    wordlist = Wordlist.in_dir(output_directory, empty_tables=True)
    wordlist.tablegroup.dialect = Dialect(trim="true", commentPrefix=None)
    for component, names in _COLUMNS.items():
        columns = wordlist.add_component(component).tableSchema.columns
        columns[:] = [column for column in columns if column.name in names]
    wordlist.add_columns("FormTable", {"name": "Value", "propertyUrl": f"{_ONTOLOGY_URL}value"})
    concepticon = {"name": "Concepticon_ID", "propertyUrl": f"{_ONTOLOGY_URL}concepticonReference"}
    wordlist.add_columns("ParameterTable", concepticon)
    wordlist["CognateTable"].common_props["dc:description"] = (
        "Each loanword aligned with its donor. A set is one borrowing, and has that one's ID."
    )
    return wordlist


def _add_columns(wordlist: Any, component: str, columns: Sequence[ExtraColumn]) -> None:
    used_keys = {
        normalize_column_name(column.name) for column in wordlist[component].tableSchema.columns
    }
    for name, title, field in columns:
        column = {"name": _build_column_name(name, used_keys), "dc:title": title}
        used_keys.add(normalize_column_name(column["name"]))
        if field:
            column |= {"dc:description": field.description, "datatype": _DATATYPES[field.type]}
        wordlist.add_columns(component, column)


def _build_column_name(title: str, used_keys: set[str]) -> str:
    """Return an identifier for the column `title` whose normalized form is not in `used_keys`."""
    name = _RENAMED_COLUMNS.get(title) or regex.sub(r"\W+", "_", title).strip("_") or "column"
    while normalize_column_name(name) in used_keys:
        name = f"user_{name}"
    return name


def _build_component_rows(
    dataset: ExportDataset, extra_columns: list[str], references: list[list[str]]
) -> dict[str, Rows]:
    concepts: Numbering[_Concept] = Numbering()
    row_concepts = map(_Concept, dataset.get_concepts(), get_user_column(dataset, "concepticon_id"))
    concept_ids = [concepts[concept] + 1 for concept in row_concepts]
    forms: Numbering[_CldfForm] = Numbering()
    source_keys_by_form: dict[int, dict[str, None]] = {}
    form_ids: dict[str, list[int]] = {side: [] for side in SIDES}
    for side, code in zip(SIDES, dataset.codes, strict=True):
        words = dataset.get_text_rows(side, f"{side}_ipa")
        for concept_id, (word, ipa), keys in zip(concept_ids, words, references, strict=True):
            number = forms[_CldfForm(code, concept_id, word, bipa.format_segments(ipa))] + 1
            form_ids[side].append(number)
            source_keys_by_form.setdefault(number, {}).update(dict.fromkeys(keys))
    return {
        "FormTable": (
            (number, *form, ";".join(source_keys_by_form[number]), form.word)
            for number, form in enumerate(forms, 1)
        ),
        "LanguageTable": _iter_language_rows(dataset) if concept_ids else (),
        "ParameterTable": ((number, *concept) for number, concept in enumerate(concepts, 1)),
        "BorrowingTable": zip(
            range(1, len(concept_ids) + 1),
            form_ids["recipient"],
            form_ids["donor"],
            map(";".join, references),
            *map(dataset.get_column_text, extra_columns),
            strict=True,
        ),
        "CognateTable": iter_cognate_rows(dataset.table, form_ids),
    }


def _iter_language_rows(dataset: ExportDataset) -> Iterator[tuple[str, ...]]:
    for side, code in zip(SIDES, dataset.codes, strict=True):
        glottocodes = set(get_user_column(dataset, f"{side}_glottocode")) - {""}
        is_unambiguous = len(glottocodes) == 1 and re.fullmatch(
            "[a-z0-9]{4}[0-9]{4}", min(glottocodes)
        )
        languoid = min(glottocodes) if is_unambiguous else get_glottocode(code)
        yield code, get_language_name(code), languoid, to_iso639_3(code)


def iter_cognate_rows(
    pairs: pd.DataFrame, form_ids: Mapping[str, Sequence[object]]
) -> Iterator[tuple[object, ...]]:
    for row, alignment in enumerate(iter_alignments(pairs)):
        if alignment:
            for side, sites in zip(SIDES, bipa.format_alignment(alignment), strict=True):
                yield f"{row + 1}-{side}", form_ids[side][row], row + 1, sites


def get_user_column(dataset: ExportDataset, key: str) -> list[str]:
    """Return the cells of the user-defined column whose normalized name is `key`."""
    names = (name for name in map(str, dataset.table.columns) if normalize_column_name(name) == key)
    return dataset.get_column_text(next(names, key))
