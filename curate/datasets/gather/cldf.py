"""The borrowings of a CLDF data set, from its BorrowingTable or from donor columns as in SaBor."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from curate.datasets.gather import lists
from curate.datasets.gather.etymologies import (
    INDIRECT_BORROWING_REASON,
    UNKNOWN_LANGUAGE,
    PairLanguageResolver,
    report_other_languages,
)
from curate.errors import DataError, UnreadableWordError
from curate.formats.dictionaries.cldf_dataset import (
    CldfDataset,
    CldfRecord,
    open_cldf_dataset,
)
from curate.formats.tables.manifest import SourceMetadata
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.pairs import SIDES
from curate.formats.tables.reader import to_single_line
from curate.formats.tables.rows import normalize_column_name
from curate.formats.tables.schema import load_schema_fields
from curate.phonology.languages import LanguagePair, normalise_code
from curate.phonology.segments import segment

_KEY_COLUMNS = ("ID", "Target_Form_ID", "Source_Form_ID")


def read_cldf(path: Path, pair: LanguagePair, encoding: str) -> Outcome:
    """Read the borrowings between the languages of `pair`, with the data set's extra columns."""
    dataset = open_cldf_dataset(path)
    forms = dataset.read_records_by_id("FormTable", encoding, "Language_ID", "Form")
    file, loans = _read_borrowings(dataset, encoding)
    languages = _CldfLanguageResolver(dataset, pair, encoding, (loan for _, loan in loans))
    concepts = dataset.read_records_by_id("ParameterTable", encoding)
    is_curate_export = dataset.is_generated_by_curate()
    rows: list[CldfRecord] = []
    lines: list[int] = []
    other_pair_counts = Counter[str]()
    for line, loan in loans:
        target, source = (
            _get_form(forms, loan, name, f"{file}:{line}") for name in _KEY_COLUMNS[1:]
        )
        row = {
            "donor": source.get("Form") or loan.get("Source_word", ""),
            "recipient": target.get("Form", ""),
            "donor_lang": languages.get_form_language(source) or languages.get_donor_language(loan),
            "recipient_lang": languages.get_form_language(target),
        }
        # A row without a target form is kept, so that it is rejected with its line.
        if not target:
            row["recipient_lang"] = pair.recipient.code
        pair_code = "-".join(row[f"{side}_lang"] or UNKNOWN_LANGUAGE for side in SIDES)
        if pair_code != str(pair):
            other_pair_counts[pair_code] += 1
            continue
        if is_curate_export:
            row |= _restore_exported_columns(loan, dataset.tables["BorrowingTable"].titles)
        else:
            row |= {side: row[side].replace("_", " ") for side in SIDES}
            row |= _build_metadata_columns(dataset, source, target, concepts, languages)
            row |= _get_extra_columns(loan)
        rows.append(row)
        lines.append(line)
    report_other_languages(path, pair, len(rows), other_pair_counts)
    table = pd.DataFrame(rows, lines, None if rows else SIDES, dtype=str)
    table = table.fillna("").map(to_single_line).astype(str)
    table.attrs["path"] = str(file)
    if is_curate_export:
        return lists.convert_to_pairs(table, pair)
    return _filter_direct_loans(lists.to_pair_table(table, pair)).apply_stage(
        lists.expand_variant_pairs
    )


def read_cldf_source(path: Path, pair: LanguagePair, encoding: str) -> SourceMetadata:
    """The data set's terms, and the citation of the recipient's vocabulary if it has its own."""
    dataset = open_cldf_dataset(path)
    source, languages = dataset.get_source(), _CldfLanguageResolver(dataset, pair, encoding, ())
    citations = [
        contribution["Citation"]
        for contribution in dataset.read_records("ContributionTable", encoding).values()
        if contribution.get("Citation")
        and languages.get_form_language(contribution) == pair.recipient.code
    ]
    return replace(source, citation=" ".join(citations) or source.citation)


def _read_borrowings(
    dataset: CldfDataset, encoding: str
) -> tuple[Path, list[tuple[int, CldfRecord]]]:
    """Return the path of the table with the borrowings, and its (line, row) pairs."""
    loans = dataset.read_borrowings(encoding)
    if "BorrowingTable" in dataset.tables:
        return dataset.tables["BorrowingTable"].path, loans
    if not loans:
        raise DataError(
            f"{dataset.path}: this CLDF data set has no BorrowingTable, and no Donor_Language "
            "column. `curate detect` finds the loans in a word list"
        )
    return dataset.tables["FormTable"].path, loans


class _CldfLanguageResolver:
    """Maps a data set's language ids and names to the pair's codes. Other names are unchanged."""

    def __init__(
        self, dataset: CldfDataset, pair: LanguagePair, encoding: str, loans: Iterable[CldfRecord]
    ) -> None:
        self._names = PairLanguageResolver(pair)
        self._records = dataset.read_languages(encoding)
        self._codes: dict[str, str] = {}
        for identifier, record in self._records.items():
            names = [record.get(name, "") for name in ("ISO639P3code", "Name", "Glottolog_Name")]
            if code := next(filter(None, map(self._names.resolve_code, [*names, identifier])), ""):
                self._codes |= dict.fromkeys(
                    [identifier, record.get("Glottocode", ""), names[1]], code
                )
        # "New High German" has the glottocode that "German" has in other rows.
        for loan in loans:
            if code := self._names.resolve_code(loan.get("Source_languoid", "")):
                self._codes.setdefault(loan.get("Source_languoid_glottocode", ""), code)
        self._codes.pop("", None)

    def get_form_language(self, form: CldfRecord) -> str:
        """Return the pair's code, else the ISO code or name of the language of `form`."""
        identifier = form.get("Language_ID", "")
        if identifier in self._codes or identifier not in self._records:
            return self._resolve_code(identifier)
        record = self._records[identifier]
        return normalise_code(record.get("ISO639P3code", "")) or record.get("Name") or identifier

    def get_donor_language(self, loan: CldfRecord) -> str:
        by_glottocode = self._codes.get(loan.get("Source_languoid_glottocode", ""))
        return by_glottocode or self._resolve_code(loan.get("Source_languoid", ""))

    def get_glottocode(self, form: CldfRecord) -> str:
        return self._records.get(form.get("Language_ID", ""), {}).get("Glottocode", "")

    def _resolve_code(self, name: str) -> str:
        return self._codes.get(name) or self._names.resolve_code(name) or name


def _get_form(
    forms: dict[str, CldfRecord], loan: CldfRecord, reference: str, location: str
) -> CldfRecord:
    identifier = loan.get(reference, "")
    if identifier and identifier not in forms:
        raise DataError(f"{location}:{reference}: there is no form '{identifier}'")
    return forms.get(identifier, {})


def _restore_exported_columns(loan: CldfRecord, titles: dict[str, str]) -> CldfRecord:
    """Restore the pair table's column names, which a curate export stores as `titles`."""
    titles = {normalize_column_name(name): title for name, title in titles.items()}
    return {
        titles.get(normalize_column_name(name), name): cell
        for name, cell in loan.items()
        if normalize_column_name(name) in titles or name not in (*_KEY_COLUMNS, "Source")
    }


def _build_metadata_columns(
    dataset: CldfDataset,
    source: CldfRecord,
    target: CldfRecord,
    concepts: dict[str, CldfRecord],
    languages: _CldfLanguageResolver,
) -> CldfRecord:
    concept = concepts.get(target.get("Parameter_ID", ""), {})
    metadata = {
        "gloss": "; ".join(dataset.get_concept_names(target, concepts)),
        "donor_ipa": _parse_ipa(dataset.get_form_ipa(source)),
        "recipient_ipa": _parse_ipa(dataset.get_form_ipa(target)),
        "concepticon_id": concept.get("Concepticon_ID", ""),
        "donor_glottocode": languages.get_glottocode(source),
        "recipient_glottocode": languages.get_glottocode(target),
    }
    return {name: cell for name, cell in metadata.items() if cell}


def _get_extra_columns(loan: CldfRecord) -> CldfRecord:
    extra_columns = {
        f"cldf_{name}" if normalize_column_name(name) in load_schema_fields("pairs") else name: cell
        for name, cell in loan.items()
        if cell and name not in (*_KEY_COLUMNS, "Source_word")
    }
    if glottocode := extra_columns.pop("Source_languoid_glottocode", ""):
        extra_columns["donor_glottocode"] = glottocode
    return extra_columns


def _parse_ipa(ipa: str) -> str:
    """Return the segments of `ipa`, or "" if they are not IPA, so that `pronounce` fills them."""
    try:
        return " ".join(segment(ipa))
    except UnreadableWordError:
        return ""


def _filter_direct_loans(table: pd.DataFrame) -> Outcome:
    """Reject WOLD's `earlier` rows, which give the donor word's own source."""
    relations = (
        table["Source_relation"].tolist() if "Source_relation" in table else [""] * len(table)
    )
    reasons = [
        f"{INDIRECT_BORROWING_REASON}: an earlier source" if kind == "earlier" else ""
        for kind in relations
    ]
    return partition_rows(table, reasons, table["source"].tolist())
