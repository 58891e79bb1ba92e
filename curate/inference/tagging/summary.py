"""Each origin's share of a text's tokens and types."""

from collections import Counter, defaultdict

import numpy as np

from curate.core.text_table import format_columns
from curate.inference.tagging.tagger import LABELS, TaggedBatch

SUMMARY_COLUMNS = ("label", "donor_lang", "tokens", "token_share", "types", "type_share")
SummaryRow = tuple[str, str, int, float, int, float]


class TagSummary:
    """Counts by label and donor language. A type is a distinct lemma within such a group."""

    def __init__(self) -> None:
        self._token_counts: Counter[tuple[str, str]] = Counter()
        self._lemmas: defaultdict[tuple[str, str], set[str]] = defaultdict(set)

    @property
    def token_count(self) -> int:
        return self._token_counts.total()

    def add_batch(self, batch: TaggedBatch) -> None:
        for tag, count in zip(batch.tags, np.bincount(batch.tag_ids).tolist(), strict=True):
            group = tag.label, tag.donor_lang
            self._token_counts[group] += count
            self._lemmas[group].add(tag.lemma)

    def compute_rows(self) -> list[SummaryRow]:
        """Return `SUMMARY_COLUMNS`, ordered by label and then by descending token count."""
        type_total = sum(map(len, self._lemmas.values()))
        rows = []
        for group, count in self._token_counts.items():
            type_count = len(self._lemmas[group])
            token_share, type_share = count / self.token_count, type_count / type_total
            rows.append((*group, count, round(token_share, 6), type_count, round(type_share, 6)))
        return sorted(rows, key=lambda row: (LABELS.index(row[0]), -row[2], row[1]))

    def format_cells(self) -> list[list[str]]:
        """Return the rows for display, with shares as percentages."""
        return [
            [label, code, f"{tokens:,}", f"{token_share:.1%}", f"{types:,}", f"{type_share:.1%}"]
            for label, code, tokens, token_share, types, type_share in self.compute_rows()
        ]

    def format_lines(self) -> list[str]:
        return format_columns([SUMMARY_COLUMNS, *self.format_cells()], range(2, 6))

    def format_tsv(self) -> str:
        rows = [SUMMARY_COLUMNS, *self.compute_rows()]
        return "".join("\t".join(map(str, row)) + "\n" for row in rows)
