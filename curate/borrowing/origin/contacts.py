"""The table of language families and contact languages, which is the origin model's prior."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from curate.errors import DataError
from curate.formats.tables.reader import read_table
from curate.phonology.languages.names import find_language_code

_BUILT_IN_TABLE = Path(__file__).with_name("contacts.tsv")
_MINOR_WEIGHT, _UNKNOWN_SHARE, _NO_CONTACT_SHARE = 0.15, 0.15, 0.003
_ITEM, _ITEM_SEPARATOR = re.compile(r"([^:]+)(?::(\d\d?(?:\.\d+)?)%?)?"), re.compile("[,;]")
_CODE_COLUMNS = ("ancestors", "major", "minor")


class LanguageContacts(NamedTuple):
    """A language's classification from the top down, its ancestors, and its immediate donors."""

    family: tuple[str, ...] = ()
    ancestors: tuple[str, ...] = ()
    major: tuple[str, ...] = ()
    minor: tuple[str, ...] = ()
    # The donors' shares of all loans, where the table gives them as CODE:PERCENT.
    shares: Mapping[str, float] = MappingProxyType({})

    @property
    def donors(self) -> tuple[str, ...]:
        return self.major + self.minor

    def estimate_share(self, code: str) -> float:
        """Return the expected share of loans from `code`: as given, or by its level and rank."""
        if code in self.shares and code in self.donors:
            return max(self.shares[code], _NO_CONTACT_SHARE)
        if not self.donors:
            return _UNKNOWN_SHARE
        weights = {
            donor: _MINOR_WEIGHT / (rank + 1) ** 0.5 for rank, donor in enumerate(self.minor)
        }
        weights |= {donor: 1 / (rank + 1) ** 0.5 for rank, donor in enumerate(self.major)}
        return max(weights.get(code, 0) / sum(weights.values()), _NO_CONTACT_SHARE)

    def count_shared_levels(self, other: "LanguageContacts") -> int:
        """Return the number of classification levels that the two languages share."""
        pairs = zip(self.family, other.family, strict=False)
        return sum(first == second for first, second in pairs)


ContactTable = Mapping[str, LanguageContacts]


def load_contacts(path: Path | None = None) -> ContactTable:
    """Return the built-in table, with rows replaced by those of the user's table at `path`."""
    return _read_built_in_contacts() | (_read_contacts(path) if path else {})


def get_contacts(table: ContactTable, code: str) -> LanguageContacts:
    """Return the row of `code`, or an empty one."""
    return table.get(code, LanguageContacts())


@cache
def _read_built_in_contacts() -> dict[str, LanguageContacts]:
    rows = (line.split("\t") for line in _BUILT_IN_TABLE.read_text("utf-8").splitlines()[1:])
    return {code: _parse_row(family, cells, str) for code, family, *cells in rows}


def _read_contacts(path: Path) -> dict[str, LanguageContacts]:
    table = read_table(path, ["language", "major"], known=["family", *_CODE_COLUMNS])
    contacts = {}
    for line, row in table.iterrows():
        try:
            cells = [row.get(name, "") for name in _CODE_COLUMNS]
            contacts[_parse_code(row["language"])] = _parse_row(
                row.get("family", ""), cells, _parse_code
            )
        except ValueError as error:
            raise DataError(f"{path}:{line}: {error}") from None
    return contacts


def _parse_row(family: str, cells: list[str], parse_code: Callable[[str], str]) -> LanguageContacts:
    """`cells` are those of `_CODE_COLUMNS`. Raises `ValueError` for an invalid item."""
    shares: dict[str, float] = {}

    def parse_item(item: str) -> str:
        if not (match := _ITEM.fullmatch(item)):
            raise ValueError(
                f"expected CODE or CODE:PERCENT, with a percentage under 100; got '{item}'"
            )
        code = parse_code(match[1])
        if match[2]:
            shares[code] = float(match[2]) / 100
        return code

    ancestors, major, minor = (
        tuple(map(parse_item, _ITEM_SEPARATOR.sub(" ", cell).split())) for cell in cells
    )
    return LanguageContacts(_parse_family(family), ancestors, major, minor, shares)


def _parse_code(name: str) -> str:
    if not (code := find_language_code(name)):
        raise ValueError(f"'{name}' is not a language's code or English name")
    return code


def _parse_family(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split(">"))))
