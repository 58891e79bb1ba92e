"""Removing example sentences that a source or the user excludes from publication."""

import pandas as pd

from curate.core.progress import format_count, log
from curate.datasets.fetch.registry import load_registry
from curate.datasets.provenance.quoting import redact_unquotable_examples
from curate.formats.tables.manifest import Manifest


class ExampleFilter:
    """Apply to every published table. Registry sources cover files not obtained by `fetch`."""

    def __init__(self, manifest: Manifest, *, keep_examples: bool = True) -> None:
        self._sources = [*manifest.sources, *(entry.source for entry in load_registry().values())]
        self._keep_examples = keep_examples

    def __call__(self, table: pd.DataFrame, *, log_count: bool = False) -> pd.DataFrame:
        if not self._keep_examples:
            return table.drop(columns="example", errors="ignore")
        published = redact_unquotable_examples(table, self._sources)
        if log_count and "example" in table:
            redacted_count = int(
                (published["example"].to_numpy() != table["example"].to_numpy()).sum()
            )
            if redacted_count:
                log.info(
                    "Omitted %s whose source forbids quoting",
                    format_count(redacted_count, "example"),
                )
        return published
