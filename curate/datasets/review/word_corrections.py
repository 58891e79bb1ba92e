"""Lines of a corrections file that name a word of an origin table, and no donor."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from curate.datasets.review.corrections import REJECT, UNDECIDED, Correction

# The `of_gloss` of an entry that has no gloss.
NO_GLOSS = "(none)"


class EntryKey(NamedTuple):
    """Identifies an entry by its gloss before review. An empty `of_gloss` matches any entry."""

    word: str
    of_gloss: str = ""


def merge_word_lines(lines: Iterable[Correction]) -> dict[EntryKey, Correction]:
    """Merge the lines that have no donor by key. The later line's cells take precedence."""
    merged: dict[EntryKey, Correction] = {}
    for line in lines:
        if line.names_pair:
            continue
        of_gloss = unicodedata.normalize("NFC", line.cells.get("of_gloss", ""))
        key = EntryKey(line.key.recipient, of_gloss)
        cells = dict(merged[key].cells) if key in merged else {}
        if "origin" in line.cells or line.cells.get("decision") in (REJECT, UNDECIDED):
            for name in ("origin", "decision", "new_donor"):
                cells.pop(name, None)
        merged[key] = line._replace(cells=cells | line.cells)
    return merged
