"""The pair table, which every stage reads and writes."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from curate.core.progress import format_count
from curate.errors import DataError, UsageError, format_invalid_choice
from curate.formats.tables.conversion import apply_schema, get_table_name
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.formats.tables.reader import read_table
from curate.formats.tables.schema import get_stage_columns, load_schema_fields
from curate.phonology.languages import LanguagePair, parse_pair

SIDES = ("donor", "recipient")
KINDS = load_schema_fields("pairs")["kind"].constraints.enum
SPLITS = load_schema_fields("pairs")["split"].constraints.enum
# The `source` of a mined pair whose loanword is not in the text.
DICTIONARY_SOURCE = "dictionary"


def read_pairs(path: Path, encoding: str = "utf-8") -> pd.DataFrame:
    hint = "For a list of your own, start with `curate gather`"
    table = read_table(path, SIDES, known=load_schema_fields("pairs"), encoding=encoding, hint=hint)
    return apply_schema(table, "pairs")


def build_pair_table(table: pd.DataFrame, donor_lang: str, recipient_lang: str) -> pd.DataFrame:
    """Add the language codes and any missing `gather` columns to a donor/recipient `table`."""
    defaults = dict.fromkeys(get_stage_columns("gather"), "") | {"kind": "loan"}
    missing = {name: value for name, value in defaults.items() if name not in table}
    languages = {"donor_lang": donor_lang, "recipient_lang": recipient_lang}
    return apply_schema(table.assign(**(missing | languages)), "pairs")


def get_language_codes(table: pd.DataFrame) -> tuple[str, str]:
    """Return the donor and recipient language codes of a non-empty `table`."""
    if not all(f"{side}_lang" in table for side in SIDES):
        raise DataError(
            f"{get_table_name(table)}: missing column donor_lang or recipient_lang. "
            "Start with `curate gather FILE --pair DONOR-RECIPIENT`"
        )
    distinct_pairs = table[["donor_lang", "recipient_lang"]].drop_duplicates()
    names = ["-".join(codes) for codes in distinct_pairs.to_numpy()]
    if len(distinct_pairs) > 1:
        raise DataError(
            f"{get_table_name(table)}:{distinct_pairs.index[1]}: a table holds one language pair, "
            f"but this row is {names[1]} and the first is {names[0]}"
        )
    donor, recipient = distinct_pairs.iloc[0]
    return donor, recipient


def get_language_pair(table: pd.DataFrame) -> LanguagePair:
    """Return the language pair of `table`. Raises `DataError` if it is empty."""
    if table.empty:
        raise DataError(f"{get_table_name(table)}: there are no pairs in it")
    return parse_pair("-".join(get_language_codes(table)))


def check_languages(table: pd.DataFrame, model_pair: LanguagePair) -> None:
    """Raise `DataError` if `table` has rows and its languages differ from `model_pair`."""
    if len(table) and (codes := str(get_language_pair(table))) != str(model_pair):
        raise DataError(
            f"{get_table_name(table)}: the table is {codes}, but the model is {model_pair}"
        )


def has_split(table: pd.DataFrame) -> bool:
    return "split" in table and bool((table["split"] != "").any())


def reject_incomplete_pairs(table: pd.DataFrame) -> Outcome:
    """Reject the rows that lack a donor or a recipient."""
    words = zip(table["donor"].tolist(), table["recipient"].tolist(), strict=True)
    return partition_rows(
        table,
        [
            "" if donor and recipient else f"no {'recipient' if donor else 'donor'}"
            for donor, recipient in words
        ],
    )


def select_rows(
    table: pd.DataFrame,
    *,
    kinds: Sequence[str] = (),
    splits: Sequence[str] = (),
    min_score: float | None = None,
) -> Outcome:
    """Keep the rows in `kinds` and `splits` (empty means all) that reach `min_score`.

    Rows without a score, and rows whose `review` is "accepted", are exempt from `min_score`.
    """
    reasons = pd.Series("", index=table.index, dtype=str)
    if min_score is not None and "score" in table:
        accepted = table["review"] == "accepted" if "review" in table else False
        reasons = reasons.mask(
            (table["score"] < min_score) & (accepted == 0), f"low score: under {min_score:g}"
        )
    for column, requested, choices in (("kind", kinds, KINDS), ("split", splits, SPLITS)):
        for value in requested:
            if value not in choices:
                raise UsageError(format_invalid_choice(column, value, choices))
        if requested and column not in table:
            raise DataError(f"{get_table_name(table)}: there is no {column} column to filter by")
        if requested:
            mismatch_reasons = f"{column} not asked for: " + table[column]
            reasons = reasons.where(table[column].isin(requested), mismatch_reasons)
    return partition_rows(table, reasons.tolist())


def format_kind_counts(table: pd.DataFrame) -> str:
    """Return a summary such as `1,200 pairs: 900 loan, 300 name`."""
    counts = table["kind"].value_counts() if "kind" in table else pd.Series()
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if kind in counts)
    return format_count(len(table), "pair") + (kinds and f": {kinds}")
