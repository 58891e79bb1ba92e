"""Export an origin table as a CLDF Wordlist: a form for each word, a borrowing for each loan."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from curate.core.arrays import Numbering
from curate.datasets.gather.detected import UNDETERMINED
from curate.formats.tables.schema import load_schema_fields
from curate.formats.tables.writer import format_column
from curate.phonology.languages.names import find_language_code, get_glottocode, get_language_name
from curate.phonology.languages.registry import to_iso639_3
from curate.publishing.export import bibliography, bipa
from curate.publishing.export.cldf import (
    ExtraColumn,
    Rows,
    describe_column,
    get_user_column,
    iter_cognate_rows,
    write_wordlist,
)
from curate.publishing.export.dataset import OriginDataset
from curate.publishing.export.origins import LOAN

# Columns of the origin table that CLDF's own columns replace.
_STANDARD_COLUMNS = ("word", "gloss", "language", "donor", "donor_lang")
# Columns that only the BorrowingTable has, and columns that it repeats for `gather` to read back.
_BORROWING_COLUMNS = (
    *("donor_lang_probability", "route", "donor_ipa", "donor_gloss", "donor_romanisation"),
    "other_donors",
)
_REPEATED_COLUMNS = ("origin_source", "gloss", "part_of_speech", "form_of")


def write_origin_cldf(dataset: OriginDataset, output_directory: Path) -> None:
    table, origin_fields = dataset.table, load_schema_fields("origins")
    form_columns = [
        name for name in map(str, table) if name not in (*_STANDARD_COLUMNS, *_BORROWING_COLUMNS)
    ]
    loan_columns = [name for name in (*_BORROWING_COLUMNS, *_REPEATED_COLUMNS) if name in table]
    extra_columns = {
        "FormTable": [describe_column(name, origin_fields) for name in form_columns],
        "BorrowingTable": [
            # WOLD's name for the donor language, which a loan has even if its etymon is unknown.
            ExtraColumn("Source_languoid", "donor_lang", origin_fields["donor_lang"]),
            ExtraColumn("score", "score", origin_fields["loan_probability"]),
            *(describe_column(name, origin_fields) for name in loan_columns),
        ],
    }
    rows = _build_component_rows(dataset, form_columns, loan_columns)
    write_wordlist(dataset, output_directory, extra_columns, rows)


def _build_component_rows(
    dataset: OriginDataset, form_columns: list[str], loan_columns: list[str]
) -> dict[str, Rows]:
    """Row `i` of the table is the form with the ID `i + 1`. The etyma follow the last word."""
    word_count = len(dataset.table)
    concepts: Numbering[tuple[str, str]] = Numbering()
    row_concepts = zip(
        dataset.get_concepts(), get_user_column(dataset, "concepticon_id"), strict=True
    )
    concept_ids = [concepts[concept] + 1 for concept in row_concepts]
    language_ids = _assign_language_ids(dataset)
    reference = ";".join(bibliography.find_reference_keys([""], dataset.manifest)[0])
    word_segments, etymon_segments = (
        list(map(bipa.format_segments, format_column(dataset.phonetics[name])))
        for name in ("recipient_ipa", "donor_ipa")
    )
    words = dataset.get_text_rows("language", "word", *form_columns)
    forms: list[tuple[object, ...]] = []
    for row, (language, word, *cells) in enumerate(words):
        form = language_ids[language or UNDETERMINED], concept_ids[row], word, word_segments[row]
        forms.append((row + 1, *form, reference, word, *cells))
    etyma: Numbering[tuple[str, int, str, str]] = Numbering()
    etymon_ids: list[int | str] = [""] * word_count
    borrowings = []
    loans = dataset.get_text_rows(
        "origin_type", "donor_lang", "donor", "loan_probability", *loan_columns
    )
    for row, (origin_type, language, etymon, *cells) in enumerate(loans):
        if etymon:
            language_id = language_ids[language or UNDETERMINED]
            form = language_id, concept_ids[row], etymon, etymon_segments[row]
            etymon_ids[row] = word_count + etyma[form] + 1
        if origin_type == LOAN:
            donor_id = language and language_ids[language]
            borrowings.append((row + 1, row + 1, etymon_ids[row], reference, donor_id, *cells))
    forms += [
        (number, *form, reference, form[2], *[""] * len(form_columns))
        for number, form in enumerate(etyma, word_count + 1)
    ]
    form_ids = {"recipient": range(1, word_count + 1), "donor": etymon_ids}
    return {
        "FormTable": forms,
        "LanguageTable": _iter_language_rows(language_ids),
        "ParameterTable": ((number, *concept) for number, concept in enumerate(concepts, 1)),
        "BorrowingTable": borrowings,
        "CognateTable": iter_cognate_rows(dataset.phonetics, form_ids),
    }


def _assign_language_ids(dataset: OriginDataset) -> dict[str, str]:
    """Map each recipient, donor and language of a route to its code, or to a generated ID."""
    rows = dataset.get_text_rows("language", "donor_lang", "donor", "route")
    names = [language or UNDETERMINED for language, *_ in rows]
    names += [language or UNDETERMINED for _, language, etymon, _ in rows if language or etymon]
    names += [code for *_, route in rows for code in route.split()]
    language_ids = {}
    for number, name in enumerate(pd.unique(pd.Series(names, dtype=object)), 1):
        # A tag such as sw_Unguja names one variety, which keeps its own ID.
        is_tag = re.fullmatch("[a-z]{2,3}([-_][A-Za-z0-9]+)*", name)
        language_ids[name] = name if is_tag else find_language_code(name) or f"language-{number}"
    return language_ids


def _iter_language_rows(language_ids: dict[str, str]) -> Iterator[tuple[str, ...]]:
    for language_id, name in {value: key for key, value in language_ids.items()}.items():
        code = find_language_code(name)
        title = get_language_name(code) if code == language_id else name
        yield language_id, title, code and get_glottocode(code), code and to_iso639_3(code)
