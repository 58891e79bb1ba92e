"""Source records, with licences, for the data that is installed with curate."""

import pandas as pd

from curate.formats.tables.manifest import SourceMetadata
from curate.formats.tables.writer import format_column
from curate.pronunciation.credits import CREDITS

_EDRDG = "Electronic Dictionary Research and Development Group"
_EDRDG_LICENCE_URL = "https://www.edrdg.org/edrdg/licence.html"

# Source names accepted by `gather`, which also prefix the `source` cell of each gathered row.
JMDICT, JMNEDICT = "jmdict", "jmnedict"
_DICTIONARY_SOURCES = {
    JMDICT: SourceMetadata("JMdict", "CC-BY-SA-3.0", _EDRDG, _EDRDG_LICENCE_URL),
    JMNEDICT: SourceMetadata("JMnedict", "CC-BY-SA-3.0", _EDRDG, _EDRDG_LICENCE_URL),
}
BUILT_IN_CREDITS = _DICTIONARY_SOURCES | CREDITS


def infer_row_sources(table: pd.DataFrame, fallback_name: str) -> list[SourceMetadata]:
    """Infer the sources of a table without a manifest from its `source` column.

    Rows that name no built-in dictionary are attributed to `Source(fallback_name)`.
    """
    source_names = sorted({location.partition(":")[0] for location in _get_locations(table)}) or [
        ""
    ]
    return list(
        dict.fromkeys(
            _DICTIONARY_SOURCES.get(source_name, SourceMetadata(fallback_name))
            for source_name in source_names
        )
    )


def list_source_files(table: pd.DataFrame) -> set[str]:
    """Return the files in `source` cells of the form `file:line`, except built-in dictionaries."""
    files = {location.partition(":")[0] for location in _get_locations(table) if ":" in location}
    return files - _DICTIONARY_SOURCES.keys()


def _get_locations(table: pd.DataFrame) -> list[str]:
    return format_column(table["source"]) if "source" in table else []


def get_built_in_sources(table: pd.DataFrame) -> list[SourceMetadata]:
    """Return the sources named by the `*_ipa_source` columns and by `attrs["sources"]`."""
    recorded_sources = table.attrs.get("sources", ())
    names = _get_pronunciation_source_names(table) | {
        name for name in recorded_sources if isinstance(name, str)
    }
    return [
        *(BUILT_IN_CREDITS[name] for name in sorted(names) if name in BUILT_IN_CREDITS),
        *(source for source in recorded_sources if isinstance(source, SourceMetadata)),
    ]


def get_placeholder_lexicon_sources(table: pd.DataFrame) -> list[SourceMetadata]:
    """Return a placeholder source if `table` used a lexicon; API calls do not record its name."""
    return (
        [SourceMetadata("a pronunciation lexicon")]
        if "lexicon" in _get_pronunciation_source_names(table)
        else []
    )


def _get_pronunciation_source_names(table: pd.DataFrame) -> set[str]:
    source_columns = table.filter(["donor_ipa_source", "recipient_ipa_source"])
    cells = {str(cell) for column in source_columns for cell in source_columns[column].unique()}
    return {name for cell in cells for name in cell.split("+")}


def is_pronunciation_source(source: SourceMetadata) -> bool:
    """Return whether `source` supplies only pronunciations or frequencies, and no pairs."""
    return source.name in {credited.name for credited in CREDITS.values()}
