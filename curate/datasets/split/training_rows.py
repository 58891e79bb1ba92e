"""Select the training rows of a pair table."""

from collections.abc import Sequence

import pandas as pd

from curate.core.progress import log
from curate.errors import DataError
from curate.formats.tables import pairs
from curate.formats.tables.conversion import apply_schema, get_table_name
from curate.formats.tables.outcome import Outcome
from curate.formats.tables.variants import expand_variants


def select_training_rows(table: pd.DataFrame, kinds: Sequence[str] = ()) -> Outcome:
    """Keep the rows of `kinds`, restricted to the `train` split if the table is split."""
    table = expand_variants(apply_schema(table, "pairs"))
    outcome = pairs.select_rows(
        table, kinds=kinds, splits=["train"] if pairs.has_split(table) else []
    )
    if outcome.kept.empty:
        raise DataError(f"{get_table_name(table)}: there are no pairs to train on")
    log.info("Training on %s", pairs.format_kind_counts(outcome.kept))
    return outcome
