"""The result type of a stage: kept rows, and rejected rows with their reasons."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from curate.formats.tables.conversion import get_table_name
from curate.formats.tables.schema import load_schema_fields


class Outcome(NamedTuple):
    """The rows that a stage `kept`, and those that it `rejected`, with `reason` and `place`."""

    kept: pd.DataFrame
    rejected: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Outcome: kept={len(self.kept)}, rejected={len(self.rejected)}>"

    def apply_stage(self, stage: Callable[[pd.DataFrame], "Outcome"]) -> "Outcome":
        """Run `stage` on the kept rows, and append its rejected rows to `self.rejected`."""
        kept, rejected = stage(self.kept)
        return Outcome(kept, concatenate_tables([self.rejected, rejected]))

    def count_reasons(self) -> dict[str, int]:
        """Count rejected rows by category: the part of `reason` before the first colon."""
        categories = (reason.partition(":")[0] for reason in self.rejected["reason"].tolist())
        return dict(Counter(categories).most_common())


def partition_rows(
    table: pd.DataFrame, reasons: Sequence[str], locations: Sequence[str] | None = None
) -> Outcome:
    """Reject the rows whose reason is not empty. `locations` default to `file:line`."""
    is_rejected = np.fromiter(map(bool, reasons), bool, len(reasons))
    positions = np.flatnonzero(is_rejected).tolist()
    rejected = table[is_rejected]
    rejected = rejected.rename(
        columns={c: get_unused_column_name(c, table) for c in load_schema_fields("rejected")}
    )
    file_name = get_table_name(table).replace("\\", "/").rpartition("/")[2]
    rejected_locations = (
        [locations[k] for k in positions]
        if locations
        else [f"{file_name}:{k}" for k in rejected.index]
    )
    rejected.insert(0, "place", pd.Index(rejected_locations, dtype=str))
    rejected.insert(0, "reason", pd.Index([reasons[k] for k in positions], dtype=str))
    return Outcome(table[~is_rejected], rejected)


def keep_all_rows(table: pd.DataFrame) -> Outcome:
    return Outcome(table, partition_rows(table.iloc[:0], []).rejected)


def concatenate_tables(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the rows of `tables`, filling missing text columns with ""."""
    joined = pd.concat([table for table in tables if len(table)] or tables[:1])
    return joined.fillna({name: "" for name in joined.columns if joined[name].dtype == "str"})


def get_unused_column_name(name: str, table: pd.DataFrame) -> str:
    """Prefix `name`, a user's column that collides with a schema's, with `user_` until unique."""
    renamed = f"user_{name}"
    return get_unused_column_name(renamed, table) if renamed in table else renamed
