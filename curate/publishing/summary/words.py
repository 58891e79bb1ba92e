"""Selection of the rows that a summary counts, so that each word family counts once."""

import unicodedata
from collections.abc import Sequence

import pandas as pd

from curate.formats.tables.writer import format_column
from curate.publishing.summary.origins import get_cells

NO_ORIGIN = "no origin"
REPEATED_WORD = "repeated word"
INFLECTED_FORM = "inflected or variant form"
DERIVATIVE = "derivative"


def get_exclusion_reasons(
    table: pd.DataFrame, origins: Sequence[str], groups: Sequence[tuple[str, ...]]
) -> list[str]:
    """Return for each row why it is not counted, or "" if it is.

    A word counts once for each of its `origins` in each of its `groups`. A row with `form_of` or
    `base` is represented by that headword or, if the table lacks it, by the first such row.
    """
    if "word" not in table:
        return ["" if origin else NO_ORIGIN for origin in origins]
    languages = get_cells(table, "language")
    words, lemmas, bases = (
        [
            (language, unicodedata.normalize("NFC", cell.strip())) if cell.strip() else None
            for language, cell in zip(languages, cells, strict=True)
        ]
        for cells in (
            format_column(table["word"]),
            get_cells(table, "form_of"),
            get_cells(table, "base"),
        )
    )
    parents = [
        next((parent for parent in candidates if parent not in (None, word)), None)
        for word, *candidates in zip(words, lemmas, bases, strict=True)
    ]
    rows = [row for row, origin in enumerate(origins) if origin]
    headwords = {words[row] for row in rows if not parents[row]}
    parent_by_word = {words[row]: parents[row] for row in rows if words[row] not in headwords}
    reasons = [NO_ORIGIN] * len(table)
    counted_keys: set[object] = set()
    for row in rows:
        if parents[row]:
            ancestors = [parents[row]]
            while (parent := parent_by_word.get(ancestors[-1])) and parent not in ancestors:
                ancestors.append(parent)
            # In a cycle, every member must resolve to the same root.
            root = (
                min(filter(None, ancestors[ancestors.index(parent) :])) if parent else ancestors[-1]
            )
            key: object = root
            is_counted = root not in headwords and key not in counted_keys
            reason = INFLECTED_FORM if parents[row] == lemmas[row] else DERIVATIVE
        else:
            key = (words[row] or row, origins[row], groups[row])
            is_counted, reason = key not in counted_keys, REPEATED_WORD
        counted_keys.add(key)
        reasons[row] = "" if is_counted else reason
    return reasons
