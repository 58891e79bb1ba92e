"""Input of `export` and `report`: a pair table, or the output of `detect`."""

from copy import copy
from functools import partial
from pathlib import Path

import pandas as pd

from curate.core.progress import format_count, log
from curate.datasets.align.prerequisites import ensure_aligned
from curate.datasets.gather.detected import (
    COLUMNS,
    LOAN_THRESHOLD,
    UNDETERMINED,
    convert_detect_output,
    is_detect_output,
    parse_probabilities,
)
from curate.errors import DataError, UsageError, format_option
from curate.formats.tables.conversion import apply_schema, get_table_name
from curate.formats.tables.outcome import Outcome, keep_all_rows
from curate.formats.tables.pairs import SIDES, get_language_codes
from curate.formats.tables.reader import read_table
from curate.formats.tables.schema import load_schema_fields
from curate.formats.tables.writer import format_column
from curate.phonology.languages import parse_pair
from curate.phonology.languages.names import find_language_code
from curate.pronunciation.resources import Resources


def read_input(path: Path, encoding: str) -> pd.DataFrame:
    return read_table(
        path,
        SIDES,
        known=[*load_schema_fields("pairs"), *COLUMNS],
        encoding=encoding,
        is_header=lambda keys: set(SIDES) <= set(keys) or is_detect_output(keys),
        hint="For a list of your own, start with `curate gather`",
    )


def is_origin_table(table: object) -> bool:
    return isinstance(table, pd.DataFrame) and is_detect_output(table.columns)


def extract_pairs(table: pd.DataFrame, pair: str | None) -> Outcome:
    """Return the pairs. From `detect` output, select `pair` (default: the most frequent)."""
    if is_origin_table(table):
        outcome = convert_detect_output(table, parse_pair(pair or _infer_language_pair(table)))
        outcome.kept.attrs = table.attrs
        return outcome
    table = apply_schema(table, "pairs")
    if (
        pair
        and len(table)
        and (table_pair := "-".join(get_language_codes(table))) != str(parse_pair(pair))
    ):
        raise UsageError(
            f"{format_option('pair')} is {pair}, but the languages of {get_table_name(table)} are "
            f"{table_pair}"
        )
    return keep_all_rows(table)


def extract_donor_pairs(origins: pd.DataFrame) -> dict[str, Outcome]:
    """Return the loans of an origin table as a pair table per `DONOR-RECIPIENT`, largest first.

    Rows keep their index in `origins`. A pair's `rejected` has its loans with no certain etymon.
    Native words, and loans from an unknown language, are in no table.
    """
    pair_codes = list_pair_codes(origins)
    outcomes = {}
    for pair_code in pair_codes[pair_codes != ""].value_counts().index:
        loans = origins[(pair_codes == pair_code).to_numpy()]
        outcomes[pair_code] = extract_pairs(
            loans.drop(columns="language", errors="ignore"), pair_code
        )
    return outcomes


def align_donor_pairs(origins: pd.DataFrame, resources: Resources) -> dict[str, Outcome]:
    """Like `extract_donor_pairs`, but pronounce and align each table as `align` does."""
    return {
        pair_code: outcome.apply_stage(
            partial(ensure_aligned, resources=select_pair_resources(resources, pair_code))
        )
        for pair_code, outcome in extract_donor_pairs(origins).items()
    }


def select_pair_resources(resources: Resources, pair_code: str) -> Resources:
    """Return `resources` without the lexicons of languages outside `pair_code`."""
    codes = pair_code.split("-")
    selected = copy(resources)  # a shallow copy shares the cached pronouncers
    selected.lexicons = {code: path for code, path in resources.lexicons.items() if code in codes}
    return selected


def list_pair_codes(origins: pd.DataFrame) -> "pd.Series[str]":
    """Return `DONOR-RECIPIENT` for each loan whose two languages are known, and "" otherwise."""
    languages = origins.reindex(columns=["donor_lang", "language"])
    donors, recipients = (format_column(languages[name]) for name in languages)
    codes = {name: find_language_code(name) for name in {*donors, *recipients}}
    probabilities = parse_probabilities(origins, "loan_probability")
    pair_codes = [
        f"{codes[donor]}-{codes[recipient] or UNDETERMINED}"
        if probability >= LOAN_THRESHOLD and codes[donor] not in ("", codes[recipient])
        else ""
        for probability, donor, recipient in zip(probabilities, donors, recipients, strict=True)
    ]
    return pd.Series(pair_codes, origins.index, dtype=str)


def _infer_language_pair(table: pd.DataFrame) -> str:
    languages = set(format_column(table["language"])) - {""} if "language" in table else set()
    pair_codes = list_pair_codes(table)
    donor_counts = pair_codes[pair_codes != ""].value_counts()
    if len(languages) != 1 or donor_counts.empty:
        raise DataError(
            f"{get_table_name(table)}: cannot infer the language pair; pass {format_option('pair')}"
        )
    pairs = list(map(str, donor_counts.index))
    if len(pairs) == 1:
        log.info("Selected the loans of %s only; excluded all other words", pairs[0])
    else:
        log.info(
            "Selected %s only; excluded %s of %s. Set %s to select another pair. Native words "
            "are excluded too",
            pairs[0],
            format_count(int(donor_counts.iloc[1:].sum()), "loan"),
            ", ".join(pairs[1:]),
            format_option("pair"),
        )
    return pairs[0]
