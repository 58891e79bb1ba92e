"""Reader for CLDF Wordlists, whose concepts are used as glosses, and CLDF Dictionaries."""

from collections import defaultdict
from collections.abc import Iterator

from curate.errors import DataError
from curate.formats.dictionaries.cldf_dataset import (
    CldfDataset,
    CldfRecord,
    is_cldf,
    open_cldf_dataset,
    rename_donor_columns,
)
from curate.formats.dictionaries.dictionary import Dictionary, Entry, Etymon
from curate.formats.dictionaries.entries import (
    build_entries_from_senses,
    normalize_part_of_speech,
    parse_pronunciation_variants,
)
from curate.formats.dictionaries.etymology import parse_etymology
from curate.formats.dictionaries.format import (
    DictionaryFormat,
    ReadRequest,
    build_missing_language_error,
)
from curate.formats.dictionaries.glosses import ParsedSense, clean_gloss, parse_sense
from curate.formats.tables.rows import normalize_column_name
from curate.formats.tables.variants import parse_cell
from curate.phonology.languages import normalise_code
from curate.phonology.languages.names import get_language_name

# CLDF has no properties for these fields. The names are those of Dictionaria's EntryTables.
_ETYMOLOGY_COLUMNS = ("source_word", "etymology", "origin")
_DONOR_LANGUAGE_COLUMNS = ("source_languoid", "borrowed_word", "loan_source")
_PRONUNCIATION_COLUMNS = ("ipa", "pronunciation", "phonetic", "phonetic_form")


def _read_cldf(request: ReadRequest) -> Dictionary:
    dataset = open_cldf_dataset(request.path)
    if "FormTable" in dataset.tables:
        table, entries = (
            dataset.tables["FormTable"],
            list(_iter_form_entries(dataset, request.encoding)),
        )
    elif "EntryTable" in dataset.tables:
        table, entries = (
            dataset.tables["EntryTable"],
            list(_iter_dictionary_entries(dataset, request.encoding)),
        )
    else:
        raise DataError(f"{request.path}: this CLDF data set has no FormTable or EntryTable")
    codes = dataset.read_language_codes(request.encoding)
    # Doculects that share a code keep their IDs, unless that code is `request.language`.
    shared_codes = {code for code in codes.values() if list(codes.values()).count(code) > 1}
    dictionary = Dictionary([], dataset.get_source())
    for entry in entries:
        code = codes.get(entry.language)
        if code and (code not in shared_codes or code == request.language):
            entry.language = code
        if entry.headword:
            dictionary.entries.append(entry)
        else:
            dictionary.skipped.append((entry.line, f"no word in {table.path.name}"))
    _select_language(dictionary, request)
    return dictionary


def _select_language(dictionary: Dictionary, request: ReadRequest) -> None:
    languages = list(dict.fromkeys(filter(None, (entry.language for entry in dictionary.entries))))
    if len(languages) == 1:
        if len(languages[0]) <= 3:
            dictionary.language = normalise_code(languages[0])
    elif languages and request.language:
        dictionary.skipped += [
            (entry.line, "no Language_ID") for entry in dictionary.entries if not entry.language
        ]
        names = (request.language, get_language_name(request.language).casefold())
        dictionary.entries = [e for e in dictionary.entries if e.language.casefold() in names]
        if not dictionary.entries:
            raise build_missing_language_error(request, languages)


def _iter_form_entries(dataset: CldfDataset, encoding: str) -> Iterator[Entry]:
    concepts = dataset.read_records_by_id("ParameterTable", encoding)
    forms = dataset.read_records("FormTable", encoding, "Form")
    dataset.report_broken_references(
        "FormTable",
        forms,
        Language_ID=("LanguageTable", dataset.read_languages(encoding)),
        Parameter_ID=("ParameterTable", concepts),
    )
    etyma = _read_etyma(dataset, encoding, {form["ID"]: form for form in forms.values()})
    for line, form in forms.items():
        glosses = map(clean_gloss, dataset.get_concept_names(form, concepts))
        ipa = dataset.get_form_ipa(form)
        yield Entry(
            form["Form"].replace("_", " "),
            glosses=tuple(filter(None, glosses)),
            pronunciations=(ipa,) if ipa else (),
            etymology=tuple(etyma.get(form["ID"], ())),
            language=form.get("Language_ID", ""),
            line=line,
        )


def _read_etyma(
    dataset: CldfDataset, encoding: str, forms: dict[str, CldfRecord]
) -> dict[str, list[Etymon]]:
    """Return etyma by form ID, from the BorrowingTable or from SaBor-style donor columns."""
    codes = dataset.read_language_codes(encoding)
    etyma = defaultdict(list)
    dataset.report_broken_references(
        "BorrowingTable",
        dataset.read_records("BorrowingTable", encoding, "Target_Form_ID"),
        Target_Form_ID=("FormTable", forms),
        Source_Form_ID=("FormTable", forms),
    )
    for _, loan in dataset.read_borrowings(encoding):
        source = forms.get(loan.get("Source_Form_ID", ""), {})
        language = source.get("Language_ID") or loan.get("Source_languoid", "")
        word = source.get("Form") or loan.get("Source_word", "")
        is_direct = loan.get("Source_relation") != "earlier"
        etymon = Etymon(codes.get(language, language), word, "borrowed" if is_direct else "derived")
        etyma[loan["Target_Form_ID"]].append(etymon)
    return etyma


def _iter_dictionary_entries(dataset: CldfDataset, encoding: str) -> Iterator[Entry]:
    entries = dataset.read_records("EntryTable", encoding, "Headword")
    sense_records = dataset.read_records("SenseTable", encoding, "Entry_ID", "Description")
    identifiers = {entry["ID"] for entry in entries.values()}
    dataset.report_broken_references(
        "SenseTable", sense_records, Entry_ID=("EntryTable", identifiers)
    )
    dataset.report_broken_references(
        "EntryTable", entries, Language_ID=("LanguageTable", dataset.read_languages(encoding))
    )
    senses: defaultdict[str, list[ParsedSense]] = defaultdict(list)
    for sense in sense_records.values():
        descriptions = dataset.split_cell("SenseTable", sense, "Description")
        for identifier in dataset.split_cell("SenseTable", sense, "Entry_ID"):
            senses[identifier] += map(parse_sense, descriptions)
    for line, record in entries.items():
        cells = {
            normalize_column_name(name): cell for name, cell in rename_donor_columns(record).items()
        }
        text, source, ipa = (
            next(filter(None, map(cells.get, columns)), "")
            for columns in (_ETYMOLOGY_COLUMNS, _DONOR_LANGUAGE_COLUMNS, _PRONUNCIATION_COLUMNS)
        )
        entry = Entry(
            record["Headword"],
            normalize_part_of_speech(record.get("Part_Of_Speech", "")),
            forms=tuple(filter(None, parse_cell(cells.get("variant_form", "")).forms)),
            pronunciations=parse_pronunciation_variants(ipa),
            etymology=parse_etymology(text, source),
            language=record.get("Language_ID", ""),
            line=line,
        )
        yield from build_entries_from_senses(entry, senses[record["ID"]])


FORMAT = DictionaryFormat(
    "CLDF",
    is_cldf,
    _read_cldf,
    read_source=lambda path: open_cldf_dataset(path).get_source(),
    list_files=lambda path: open_cldf_dataset(path).list_files(),
)
