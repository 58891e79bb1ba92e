"""The input of every export writer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import pandas as pd

from curate.formats.tables.manifest import Manifest
from curate.formats.tables.pairs import get_language_codes
from curate.formats.tables.writer import format_column
from curate.phonology.languages import normalise_code
from curate.phonology.languages.names import find_language_code, get_language_name
from curate.training.ot.tableaux.tableau import Tableau


class Publication(NamedTuple):
    """Publication metadata of a data set. `licence` is the licence that the publisher requests."""

    title: str = ""
    licence: str = ""
    authors: Sequence[str] = ()
    citation: str = ""


@dataclass(frozen=True)
class ExportDataset:
    """A pair table with its manifest.

    `corrections` lists the corrections files that were applied and still exist.
    """

    schema: ClassVar[str] = "pairs"

    table: pd.DataFrame
    manifest: Manifest
    publication: Publication = field(default_factory=Publication)
    tableaux: Sequence[Tableau] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    corrections: Sequence[Path] = ()

    @cached_property
    def codes(self) -> tuple[str, str]:
        """The donor and recipient language codes; `und` if the table is empty."""
        if self.table.empty:
            return "und", "und"
        donor, recipient = map(normalise_code, get_language_codes(self.table))
        return donor, recipient

    @property
    def language_codes(self) -> Sequence[str]:
        """The codes of all languages of the table."""
        return self.codes

    @property
    def identifier(self) -> str:
        return "loanwords-{}-{}".format(*self.codes)

    @property
    def name(self) -> str:
        if self.publication.title or self.table.empty:
            return self.publication.title or "Loanwords"
        return "{} loanwords in {}".format(*map(get_language_name, self.codes))

    def get_column_text(self, column: str) -> list[str]:
        """Return the cells of `column` as strings, or empty strings if it is missing."""
        return format_column(self.table[column]) if column in self.table else [""] * len(self.table)

    def get_text_rows(self, *columns: str) -> list[tuple[str, ...]]:
        return list(zip(*map(self.get_column_text, columns), strict=True))

    def get_concepts(self) -> list[str]:
        """Return each pair's gloss, or its donor if it has none: wordlists require a concept."""
        return [gloss or donor for gloss, donor in self.get_text_rows("gloss", "donor")]


@dataclass(frozen=True)
class OriginDataset(ExportDataset):
    """An origin table with its manifest.

    `phonetics` has the index of `table`, and a pair table's IPA and alignment columns.
    """

    schema: ClassVar[str] = "origins"

    phonetics: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def language_codes(self) -> Sequence[str]:
        return self._list_codes("language", "donor_lang")

    @property
    def identifier(self) -> str:
        return "-".join(["origins", *self._list_codes("language")])

    @property
    def name(self) -> str:
        names = ", ".join(map(get_language_name, self._list_codes("language")))
        return self.publication.title or (f"Word origins in {names}" if names else "Word origins")

    def get_concepts(self) -> list[str]:
        """Return each word's gloss, or the word itself if it has none."""
        return [gloss or word for gloss, word in self.get_text_rows("gloss", "word")]

    def _list_codes(self, *columns: str) -> list[str]:
        names = dict.fromkeys(name for column in columns for name in self.get_column_text(column))
        return [
            code
            for code in dict.fromkeys(map(find_language_code, names))
            if code not in ("", "und")
        ]
