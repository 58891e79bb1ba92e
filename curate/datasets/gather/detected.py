"""Convert the output of `detect` to a pair table."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from curate.datasets.gather import lists
from curate.datasets.gather.etymologies import PairLanguageResolver
from curate.errors import DataError
from curate.formats.dictionaries.entries import parse_pronunciation_variants
from curate.formats.tables.conversion import apply_schema, get_table_name, validate_column
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.pairs import reject_incomplete_pairs
from curate.formats.tables.schema import get_stage_columns, load_schema_fields, parse_number
from curate.formats.tables.variants import parse_cell
from curate.formats.tables.writer import format_column
from curate.phonology.languages import LanguagePair

COLUMNS = ("word", "loan_probability", "donor_lang", "donor")
OPTIONAL_COLUMNS = ("ipa", "language", "donor_probability", "reason")
UNDETERMINED = "und"
LOAN_THRESHOLD = 0.5
# Below this `donor_probability`, `donor` is only the nearest match: the etymon may be unlisted.
DONOR_THRESHOLD = 0.25
_PREDICTION_COLUMNS = ["loan_probability", "donor_lang", "donor_probability", "reason", "base"]
_STRIPPED_CHARACTERS = "-‐–=*?† "
MORPHEME_SEPARATOR = re.compile(r"\s*[-‐=+_*]\s*")


def is_detect_output(columns: Iterable[object]) -> bool:
    return set(COLUMNS) <= set(columns)


def convert_detect_output(table: pd.DataFrame, pair: LanguagePair) -> Outcome:
    """Keep the loans from the donor of `pair`, with `loan_probability` as `score`."""
    names = PairLanguageResolver(pair)
    scores = parse_probabilities(table, "loan_probability")
    predictions = zip(
        scores,
        parse_probabilities(table, "donor_probability"),
        _get_column_text(table, "donor_lang"),
        _get_column_text(table, "donor"),
        _get_column_text(table, "reason"),
        strict=True,
    )
    prediction_reasons = [
        _get_rejection_reason(_DetectedRow(*prediction), names, pair) for prediction in predictions
    ]
    language_reasons = _get_language_mismatch_reasons(table, names, pair)
    reasons = [
        language_reason or prediction_reason
        for language_reason, prediction_reason in zip(
            language_reasons, prediction_reasons, strict=True
        )
    ]
    shared_columns = _list_shared_columns(table)
    dropped_columns = [*_PREDICTION_COLUMNS, *shared_columns, "origin_type"]
    if set(_get_column_text(table, "language")) <= {"", pair.recipient.code, UNDETERMINED}:
        dropped_columns.append("language")
    rows = normalise_words(table).drop(columns=dropped_columns, errors="ignore")
    rows["donor"] = normalise_etyma(table)
    pairs = lists.to_pair_table(rows, pair).assign(
        score=scores, **{name: table[name].array for name in shared_columns}
    )
    outcome = partition_rows(apply_schema(pairs, "pairs"), reasons)
    return outcome.apply_stage(reject_incomplete_pairs)


def _list_shared_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns of `table` that have the same meaning in a pair table.

    A word list may have its own column of such a name, so the values must fit the schema.
    """
    fields = load_schema_fields("pairs")
    return [
        name
        for name in (*get_stage_columns("detect"), "count")
        if name in table and not any(validate_column(table[name], fields[name]))
    ]


class _DetectedRow(NamedTuple):
    """A probability is NaN where `detect` gave none."""

    loan_probability: float
    donor_probability: float
    donor_lang: str
    donor: str
    reason: str


def _get_column_text(table: pd.DataFrame, name: str) -> list[str]:
    return format_column(table[name]) if name in table else [""] * len(table)


def extract_citation_form(cell: str) -> str:
    """A cell's first form, without notes, homograph numbers or the hyphen of a stem."""
    return parse_cell(cell.replace("_", " ")).forms[0].strip(_STRIPPED_CHARACTERS)


def normalise_words(table: pd.DataFrame) -> pd.DataFrame:
    """Set `recipient` to the form that `detect` scored; keep the original cell in `note`."""
    raw_words = _get_column_text(table, "word")
    words = list(map(extract_citation_form, raw_words))
    rows = table.rename(columns={"word": "recipient", "ipa": "recipient_ipa"})
    rows["recipient"] = words
    if words != raw_words:
        notes = zip(_get_column_text(table, "note"), words, raw_words, strict=True)
        rows["note"] = [
            "; ".join(filter(None, [note, "" if word == cell else f"recipient: {cell}"]))
            for note, word, cell in notes
        ]
    if "ipa" in table:
        first_variants = (
            next(iter(parse_pronunciation_variants(cell)), "")
            for cell in _get_column_text(table, "ipa")
        )
        rows["recipient_ipa"] = [MORPHEME_SEPARATOR.sub(" ", ipa).strip() for ipa in first_variants]
    return rows


def normalise_etyma(table: pd.DataFrame) -> list[str]:
    """Return `donor`, with an etymology's etyma in citation form. Its placeholder `-` is empty."""
    etyma = zip(*(_get_column_text(table, n) for n in ("donor", "origin_source")), strict=True)
    return [
        extract_citation_form(etymon) if source == "dictionary" else etymon
        for etymon, source in etyma
    ]


def parse_probabilities(table: pd.DataFrame, name: str) -> list[float]:
    cells = _get_column_text(table, name)
    numbers = list(map(parse_number, cells))
    for line, cell, number in zip(table.index, cells, numbers, strict=True):
        if cell and not 0 <= number <= 1:
            raise DataError(
                f"{get_table_name(table)}:{line}:{name}: expected a probability in [0, 1]; got "
                f"'{cell}'"
            )
    return numbers


def _get_language_mismatch_reasons(
    table: pd.DataFrame, names: PairLanguageResolver, pair: LanguagePair
) -> list[str]:
    """In a multilingual list, return a rejection reason for each non-recipient row."""
    languages = _get_column_text(table, "language")
    language_counts = Counter(filter(None, languages))
    other_languages = {
        name for name in language_counts if names.resolve_code(name) != pair.recipient.code
    }
    if len(language_counts) < 2:
        return [""] * len(table)
    if other_languages == set(language_counts):
        raise DataError(
            f"{get_table_name(table)}: its languages are {', '.join(language_counts)}, "
            f"and none is known as '{pair.recipient.code}'. Write that code in the language column"
        )
    return [f"in another language: {name}" if name in other_languages else "" for name in languages]


def _get_rejection_reason(
    prediction: _DetectedRow, names: PairLanguageResolver, pair: LanguagePair
) -> str:
    if pd.isna(prediction.loan_probability):
        return prediction.reason or "could not be read"
    matches_donor = names.resolve_code(prediction.donor_lang) == pair.donor.code
    if prediction.loan_probability < LOAN_THRESHOLD:
        return f"low score: under {LOAN_THRESHOLD}" if matches_donor else "probably native"
    if prediction.donor_lang and not matches_donor:
        return f"from another language: {prediction.donor_lang}"
    if not prediction.donor_lang and not prediction.donor:
        return "from an unknown language"
    return (
        "low score: unsure of the donor word"
        if prediction.donor_probability < DONOR_THRESHOLD
        else ""
    )
