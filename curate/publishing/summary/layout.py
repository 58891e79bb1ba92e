"""The layout of a summary for print: one line per origin, or per group with origins as columns."""

from typing import NamedTuple

import pandas as pd

from curate.borrowing.origin.labels import LOAN, NATIVE
from curate.publishing.summary.counts import COUNT_COLUMNS, estimate_share, sort_origins
from curate.publishing.summary.origins import get_origin_name

# More donor columns than this do not fit a page.
_MAX_DONOR_COUNT = 4
_OTHER_LOANS = "Other loans"


class PrintTable(NamedTuple):
    """The first `label_count` columns are text, and the others numbers."""

    header: list[str]
    body: list[list[str]]
    footer: list[list[str]]
    label_count: int


def get_group_columns(counts: pd.DataFrame) -> list[str]:
    return list(counts.columns[: -len(COUNT_COLUMNS)])


def count_by_origin(counts: pd.DataFrame) -> dict[str, int]:
    """Return the count of each origin over all groups, in display order."""
    totals = {str(key): int(n) for key, n in counts.groupby("origin")["count"].sum().items()}
    return {origin: totals[origin] for origin in sort_origins(totals)}


def list_main_donors(counts: pd.DataFrame) -> list[str]:
    donors = [origin for origin in count_by_origin(counts) if origin not in (NATIVE, LOAN)]
    return donors[:_MAX_DONOR_COUNT]


def pivot_loans(counts: pd.DataFrame) -> tuple[list[str], list[tuple[list[str], int, list[int]]]]:
    """Return the main donors' names, and each group's values, word count and loans per donor."""
    donors = list_main_donors(counts)
    has_other_loans = not set(counts["origin"]) <= {NATIVE, *donors}
    groups = []
    for values, rows in counts.groupby(get_group_columns(counts), sort=False):
        loans = dict(zip(rows["origin"], map(int, rows["count"]), strict=True))
        total = sum(loans.values())
        loans.pop(NATIVE, None)
        cells = [loans.pop(donor, 0) for donor in donors]
        if has_other_loans:
            cells.append(sum(loans.values()))
        groups.append((list(map(str, values)), total, cells))
    other_name = _OTHER_LOANS if donors else "Loans"
    return [*map(get_origin_name, donors), *[other_name] * has_other_loans], groups


def build_print_table(counts: pd.DataFrame) -> PrintTable:
    if by := get_group_columns(counts):
        names, groups = pivot_loans(counts)
        # With one class of loans, its column would repeat the total.
        donor_count = len(names) if len(names) > 1 else 0
        titles = [name.replace("_", " ").capitalize() for name in by]
        header = [*titles, "Words", "Loans", "%", "95% CI", *names[:donor_count]]
        body = [
            [
                *(*values, f"{total:,}", *_format_share(sum(cells), total)),
                *(f"{count:,}" for count in cells[:donor_count]),
            ]
            for values, total, cells in groups
        ]
        return PrintTable(header, body, [], len(by))
    totals = count_by_origin(counts)
    total = sum(totals.values())
    body = [[get_origin_name(key), *_format_share(count, total)] for key, count in totals.items()]
    footer = [
        ["All loans", *_format_share(total - totals.get(NATIVE, 0), total)],
        ["All words", f"{total:,}", "", ""],
    ]
    return PrintTable(["Origin", "Words", "%", "95% CI"], body, footer, 1)


def _format_share(count: int, total: int) -> list[str]:
    share, low, high = (100 * value for value in estimate_share(count, total))
    return [f"{count:,}", f"{share:.1f}", f"{low:.1f}–{high:.1f}"]
