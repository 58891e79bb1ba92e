"""Validation of a pair table's alignment columns against its IPA."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from curate.core.arrays import Ints, Numbering, Ragged, pack, pack_tokens
from curate.formats.tables.conversion import ValidationIssue
from curate.phonology.features import is_vowel
from curate.phonology.segments import EMPTY, GROUPS, split_long_vowels, strip_stress_and_boundaries

ALIGNMENT_COLUMNS = ("donor_segments", *GROUPS)
_REQUIRED_COLUMNS = ("donor_ipa", "recipient_ipa", *ALIGNMENT_COLUMNS)


def validate_alignments(table: pd.DataFrame) -> Iterator[ValidationIssue]:
    """Yield an issue for each row whose alignment disagrees with its donor or recipient IPA."""
    if missing := [name for name in _REQUIRED_COLUMNS if name not in table]:
        yield from (ValidationIssue(1, name, "the column is missing") for name in missing)
        return
    first_issues: dict[int, tuple[str, str]] = {}
    for row, column, message in _iter_issues(table):
        first_issues.setdefault(row, (column, message))
    for row in sorted(first_issues):
        yield ValidationIssue(table.index[row], *first_issues[row])


def _iter_issues(table: pd.DataFrame) -> Iterator[tuple[int, str, str]]:
    """Yield (row position, column, message), one check after another."""
    symbol_ids = Numbering([EMPTY])
    donors, loans, inputs, *groups, prefixes, suffixes = (
        pack_tokens(table[name].tolist() if name in table else [""] * len(table), symbol_ids)
        for name in (*_REQUIRED_COLUMNS, "prefix", "suffix")
    )
    input_segments = [split_long_vowels(strip_stress_and_boundaries([s])) for s in symbol_ids]
    expected_inputs = donors.expand_values(pack(input_segments, symbol_ids))
    symbols = list(symbol_ids)

    def format_row(words: Ragged, row: int) -> str:
        return " ".join(symbols[k] for k in words.values[words.starts[row] : words.starts[row + 1]])

    input_lengths, has_equal_lengths = inputs.lengths, np.ones(len(table), bool)
    for name, group in zip(GROUPS, groups, strict=True):
        lengths = group.lengths
        has_equal_lengths &= lengths == input_lengths
        for row in np.flatnonzero(lengths != input_lengths).tolist():
            yield row, name, f"{lengths[row]} entries for {input_lengths[row]} donor segments"
    groups = [group.select_values(has_equal_lengths[group.row_indices]) for group in groups]
    stems = Ragged(
        np.column_stack([group.values for group in groups]).ravel(), len(GROUPS) * groups[0].starts
    )
    spelled = _join_rows([prefixes, stems.select_values(stems.values > 0), suffixes])
    for row in _find_unequal_rows(spelled, loans).tolist():
        yield row, "head", f"the groups spell '{format_row(spelled, row)}', not recipient_ipa"
    for row in _find_unequal_rows(inputs, expected_inputs).tolist():
        yield row, "donor_segments", f"donor_ipa gives '{format_row(expected_inputs, row)}'"
    vowel_mask = np.array(list(map(is_vowel, symbols)))
    for name, group in zip(GROUPS[1:], groups[1:], strict=True):
        is_invalid = (group.values > 0) & (vowel_mask[group.values] != (name == "vowel"))
        for row, symbol in zip(
            group.row_indices[is_invalid], group.values[is_invalid], strict=True
        ):
            yield int(row), name, f"'{symbols[symbol]}' is not a {name}"


def _join_rows(parts: Sequence[Ragged]) -> Ragged:
    """Concatenate sequence k of each of `parts`, for all k."""
    order = np.argsort(np.concatenate([part.row_indices for part in parts]), kind="stable")
    values = np.concatenate([part.values for part in parts])
    return Ragged(values[order], np.sum([part.starts for part in parts], axis=0))


def _find_unequal_rows(first: Ragged, second: Ragged) -> Ints:
    has_equal_length = first.lengths == second.lengths
    rows = np.flatnonzero(has_equal_length)
    first, second = first.take(rows), second.take(rows)
    differing_rows = rows[first.row_indices[first.values != second.values]]
    return np.union1d(np.flatnonzero(~has_equal_length), differing_rows)
