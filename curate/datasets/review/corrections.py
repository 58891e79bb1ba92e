"""Corrections, how later lines override earlier ones, and the keys of table rows."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from curate.formats.tables.pairs import SIDES
from curate.phonology.segments import GROUPS

ACCEPT, REJECT, ADD, UNDECIDED = "accept", "reject", "add", "undecided"
REMOVE = "remove"
ALIGNMENT_COLUMNS = (*GROUPS, "prefix", "suffix")
PHONETIC_COLUMNS = ("donor_ipa", "recipient_ipa", *ALIGNMENT_COLUMNS)


class PairKey(NamedTuple):
    """Identifies a pair by its values before review. An empty `of_kind` matches any kind."""

    donor: str
    recipient: str
    of_kind: str = ""

    @property
    def without_kind(self) -> "PairKey":
        return PairKey(self.donor, self.recipient)


class Correction(NamedTuple):
    """The non-empty cells of one line, or of the merged lines of one pair, user columns included.

    `location` (`file:line`) and `line_index` are those of the last line. `was_added` is whether an
    earlier line had the decision `add`.
    """

    cells: dict[str, str]
    location: str
    line_index: int
    was_added: bool = False

    @property
    def key(self) -> PairKey:
        values = (self.cells.get(name, "") for name in PairKey._fields)
        return PairKey(*(unicodedata.normalize("NFC", value) for value in values))

    @property
    def decision(self) -> str:
        """The explicit decision, else `ACCEPT` if the donor is changed, else an empty string."""
        if "decision" in self.cells and not self.revokes_decision:
            return self.cells["decision"]
        return ACCEPT if self.changes_donor else ""

    @property
    def names_pair(self) -> bool:
        """False for a line about a word of an origin table, whose `donor` is empty."""
        return bool(self.cells["donor"])

    @property
    def revokes_decision(self) -> bool:
        return self.cells.get("decision") == UNDECIDED

    @property
    def changes_donor(self) -> bool:
        return self.cells.get("new_donor", self.cells["donor"]) != self.cells["donor"]

    def respell_as(self, pair: PairKey) -> "Correction":
        """Return this correction with the spellings of `pair`, and the same decision."""
        respelled = self._replace(
            cells=self.cells | {"donor": pair.donor, "recipient": pair.recipient}
        )
        if self.decision != respelled.decision:
            respelled.cells["decision"] = self.decision or UNDECIDED
        return respelled

    def merge_with(self, later: "Correction") -> "Correction":
        """Merge the cells. Those of `later` take precedence, and drop those they invalidate."""
        was_added = self.was_added or later.was_added or self.decision == ADD
        changed_columns = {
            name for name, cell in later.cells.items() if cell != self.cells.get(name)
        }
        if "new_donor" not in self.cells and not later.changes_donor:
            changed_columns.discard("new_donor")
        stale_columns: set[str] = set()
        if "head" in later.cells or changed_columns & {"new_donor", "donor_ipa", "recipient_ipa"}:
            stale_columns.update(ALIGNMENT_COLUMNS)
        if "new_donor" in changed_columns:
            stale_columns.add("donor_ipa")
        cells = {name: cell for name, cell in self.cells.items() if name not in stale_columns}
        cells |= later.cells
        if later.decision == ACCEPT and (was_added or "decision" in self.cells):
            cells["decision"] = ADD if was_added else ACCEPT
        return Correction(cells, later.location, later.line_index, was_added)


Corrections = Mapping[PairKey, Correction]


def merge_lines(lines: Iterable[Correction]) -> dict[PairKey, Correction]:
    """Merge `lines` by key, in order. A key with a kind also includes the lines without one."""
    merged: dict[PairKey, Correction] = {}
    keys_by_pair: dict[PairKey, set[PairKey]] = defaultdict(set)
    for line in lines:
        key = line.key
        keys_by_pair[key.without_kind].add(key)
        for target in [key] if key.of_kind else keys_by_pair[key]:
            earlier = find_correction(target, merged)
            merged[target] = earlier.merge_with(line) if earlier else line
    return merged


def get_row_keys(table: pd.DataFrame) -> list[PairKey]:
    """Return the key of each row, from its values before review, normalized to NFC."""
    if not all(side in table for side in SIDES):
        return []
    donors, recipient_words, kinds = (
        _get_original_values(table, name) for name in (*SIDES, "kind")
    )
    return list(map(PairKey, donors, recipient_words, kinds))


def get_row_keys_for_recipients(
    table: pd.DataFrame, recipients: Collection[str]
) -> dict[int, PairKey]:
    """Return the keys of the rows whose recipient is in `recipients`, by row position."""
    recipient_words = _get_original_values(table, "recipient")
    positions = [
        position for position, recipient in enumerate(recipient_words) if recipient in recipients
    ]
    return dict(zip(positions, get_row_keys(table.iloc[positions]), strict=True))


def _get_original_values(table: pd.DataFrame, name: str) -> list[str]:
    if name not in table:
        return [""] * len(table)
    cells = table[name].fillna("").astype(str)
    if (original := table.get(f"original_{name}")) is not None:
        cells = cells.mask(original.fillna("") != "", original)
    return cells.str.normalize("NFC").tolist()


def find_correction(key: PairKey, corrections: Corrections) -> Correction | None:
    return corrections.get(key) or corrections.get(key.without_kind)


def match_corrections_to_rows(
    table: pd.DataFrame, corrections: Corrections
) -> dict[int, Correction]:
    """Return the correction of each row that has one, by row position."""
    keys = get_row_keys_for_recipients(table, {key.recipient for key in corrections})
    matches = {row: find_correction(key, corrections) for row, key in keys.items()}
    return {row: correction for row, correction in matches.items() if correction}


def collect_keys(*tables: pd.DataFrame) -> set[PairKey]:
    """Return every key that matches a row of `tables`, with and without its kind."""
    keys = {key for table in tables for key in get_row_keys(table)}
    return keys | {key.without_kind for key in keys}
