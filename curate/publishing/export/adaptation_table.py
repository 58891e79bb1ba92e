"""The `adaptations` stage."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from curate.core.progress import format_count, log, track_task
from curate.datasets.gather.detected import LOAN_THRESHOLD
from curate.datasets.review.apply import correct_table
from curate.errors import UsageError
from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.outcome import Outcome, concatenate_tables, partition_rows
from curate.formats.tables.pairs import get_language_codes, select_rows
from curate.pronunciation.resources import Resources
from curate.publishing.export.adaptations import build_adaptation_table
from curate.publishing.export.input import (
    extract_donor_pairs,
    extract_pairs,
    is_origin_table,
    list_pair_codes,
    select_pair_resources,
)
from curate.publishing.export.loans import deduplicate_loans, select_loans
from curate.publishing.export.sound_changes import build_digest

_LANGUAGE_COLUMNS = ["donor_lang", "recipient_lang"]
_CONTEXT_COLUMNS = ["segment", "context", "aspect"]


class Adaptations(NamedTuple):
    """`table` holds the counts; `rows` holds the input rows that were and were not counted."""

    table: pd.DataFrame
    rows: Outcome

    def __repr__(self) -> str:
        return (
            f"Adaptations(table: {format_count(len(self.table), 'row')}; "
            f"rows: {len(self.rows.kept):,} kept, {len(self.rows.rejected):,} rejected)"
        )


class AdaptationConfig(NamedTuple):
    """`max_change_count` is the length of each donor's digest, or None for the whole table."""

    pair: str | None
    kinds: Sequence[str]
    max_change_count: int | None
    is_wide: bool


@track_task("Counting adaptations")
def count_adaptations(
    tables: Sequence[pd.DataFrame], config: AdaptationConfig, resources: Resources
) -> Adaptations:
    """Correct and align the rows, then count segment adaptations in each donor's distinct loans."""
    outcomes, unpaired_rows = _collect_pair_outcomes(tables, config, resources)
    counts = {code: _count_pair(outcome.kept, config) for code, outcome in outcomes.items()}
    if len(tables) == 1 and not unpaired_rows and not config.is_wide:
        (table,) = counts.values()
    else:
        table = _join_counts(counts, config)
    kept = [outcome.kept for outcome in outcomes.values()] or [pd.DataFrame()]
    rejected = concatenate_tables([*(item.rejected for item in outcomes.values()), *unpaired_rows])
    # Example sentences are not needed here, and some may not be redistributed.
    rejected = rejected.drop(columns="example", errors="ignore")
    return Adaptations(table, Outcome(concatenate_tables(kept), rejected))


def _collect_pair_outcomes(
    tables: Sequence[pd.DataFrame], config: AdaptationConfig, resources: Resources
) -> tuple[dict[str, Outcome], list[pd.DataFrame]]:
    """Return the distinct loans by language pair, and each origin table's rows that are in none."""
    outcomes: dict[str, Outcome] = {}
    unpaired_rows = []
    for table in tables:
        if is_origin_table(table) and not config.pair:
            from curate.publishing.export.origin_corrections import correct_origins

            origins, rejected = correct_origins(table, resources).apply_stage(_select_paired_rows)
            unpaired_rows.append(rejected.filter(["reason", "place", "word", "gloss"]))
            inputs, shared_resources = extract_donor_pairs(origins), Resources(resources.lexicons)
        else:
            outcome = extract_pairs(table, config.pair)
            codes = get_language_codes(outcome.kept) if len(outcome.kept) else ("und", "und")
            inputs, shared_resources = {"-".join(codes): outcome}, resources
        for code, outcome in inputs.items():
            if code in outcomes:
                raise UsageError(
                    f"{get_table_name(table)}: an earlier table also has {code}; combine the two "
                    "with `curate gather`"
                )
            is_only_pair = len(tables) == 1 and not unpaired_rows
            pair_resources = (
                shared_resources if is_only_pair else select_pair_resources(shared_resources, code)
            )
            outcomes[code] = _select_counted_rows(outcome, config.kinds, pair_resources)
    return outcomes, [rows.rename(columns={"word": "recipient"}) for rows in unpaired_rows]


def _select_paired_rows(origins: pd.DataFrame) -> Outcome:
    probabilities = origins["loan_probability"]
    reasons = pd.Series("from an unknown language", origins.index)
    reasons = reasons.mask(probabilities < LOAN_THRESHOLD, "probably native")
    reasons = reasons.mask(probabilities.isna(), "not judged")
    return partition_rows(origins, reasons.where(list_pair_codes(origins) == "", "").tolist())


def _select_counted_rows(outcome: Outcome, kinds: Sequence[str], resources: Resources) -> Outcome:
    outcome = correct_table(outcome, resources, align=True)
    return outcome.apply_stage(lambda rows: select_rows(rows, kinds=kinds)).apply_stage(
        lambda rows: _select_distinct_loans(rows, only_loans=not kinds)
    )


def _select_distinct_loans(table: pd.DataFrame, *, only_loans: bool) -> Outcome:
    rows = table.reset_index(drop=True)
    loans = select_loans(rows) if only_loans else rows
    reasons = pd.Series("not a loan", rows.index)
    reasons[loans.index] = "counted already: another row is the same loan"
    reasons[deduplicate_loans(loans).index] = ""
    return partition_rows(table, reasons.tolist())


def _count_pair(loans: pd.DataFrame, config: AdaptationConfig) -> pd.DataFrame:
    if "score" in loans:
        loans = loans.sort_values("score", ascending=False, kind="stable", na_position="first")
    if config.max_change_count is None:
        return build_adaptation_table(loans)
    digest = build_digest(loans, config.max_change_count)
    if digest.empty and len(loans):
        log.info(
            "%s: no regular sound change in %s",
            "-".join(get_language_codes(loans)),
            format_count(len(loans), "loan"),
        )
    return digest


def _join_counts(counts: Mapping[str, pd.DataFrame], config: AdaptationConfig) -> pd.DataFrame:
    """Concatenate `counts`. In the whole table, the donors' rows of one context are adjacent."""
    empty_counts = _count_pair(pd.DataFrame(columns=["donor", "recipient"], dtype=str), config)
    table = concatenate_tables(
        [
            rows.assign(**dict(zip(_LANGUAGE_COLUMNS, code.split("-"), strict=True)))
            for code, rows in ({"und-und": empty_counts} | dict(counts)).items()
        ]
    )[[*_LANGUAGE_COLUMNS, *empty_counts]].reset_index(drop=True)
    if config.max_change_count is None:
        order = table.groupby(_CONTEXT_COLUMNS, sort=False).ngroup()
        table = table.assign(order=order).sort_values(["segment", "order"], kind="stable")
        table = table.drop(columns="order").reset_index(drop=True)
    return _pivot_donors(table, list(counts)) if config.is_wide else table


def _pivot_donors(table: pd.DataFrame, pair_codes: Sequence[str]) -> pd.DataFrame:
    """Return a row per result, with `loans`, `total` and `share` columns for each pair."""
    keys = [name for name in ("change", *_CONTEXT_COLUMNS, "result") if name in table]
    wide = table[keys].drop_duplicates()
    for code in pair_codes:
        rows = table[table["donor_lang"] + "-" + table["recipient_lang"] == code]
        counts = wide[keys].merge(rows, "left", keys)[["loans", "total"]].astype("Int64")
        # A digest omits rare results, so only the whole table can show that a count is 0.
        if "change" not in table:
            totals = rows.drop_duplicates(_CONTEXT_COLUMNS)
            counts["total"] = wide[keys].merge(totals, "left", _CONTEXT_COLUMNS)["total"]
            counts["loans"] = counts["loans"].fillna(0).where(counts["total"].notna())
        counts = counts.astype("Int64")
        counts["share"] = (counts["loans"] / counts["total"]).astype(float).round(3)
        wide = wide.reset_index(drop=True).join(counts.add_prefix(f"{code}_"))
    return wide
