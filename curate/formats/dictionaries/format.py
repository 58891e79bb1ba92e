"""The interface that each dictionary format implements."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary
from curate.formats.tables.manifest import SourceMetadata

_MAX_REPORTED_LANGUAGES = 10
_CREATIVE_COMMONS = re.compile(r"creativecommons\.org/licenses/([a-z-]+)/(\d\.\d)")
_GPL_OR_LATER = re.compile(
    r"General Public License,? ver\S* ([23])\S* (?:and|or) .{0,40}later version"
)


class ReadRequest(NamedTuple):
    """A reader's arguments. `language` is the code to select, or empty to read all languages."""

    path: Path
    language: str = ""
    encoding: str = "utf-8"


class DictionaryFormat(NamedTuple):
    """The callbacks that detect and read one file format."""

    name: str
    matches: Callable[[Path], bool]
    read: Callable[[ReadRequest], Dictionary]
    # Returns the name, licence and credit without parsing the entries.
    read_source: Callable[[Path], SourceMetadata] = lambda path: SourceMetadata(path.name)
    # Returns all files that `read` opens for a given path.
    list_files: Callable[[Path], list[Path]] = lambda path: [path]
    # Whether `read` is slow enough to cache. If so it must not log, since cache hits skip it.
    is_cached: bool = False


def build_wiktionary_source(name: str, extracted_by: str, url: str, version: str) -> SourceMetadata:
    credit = f"Wiktionary's contributors; extracted by {extracted_by}"
    return SourceMetadata(name, f"CC-BY-SA-{version}", credit, url)


def detect_licence(terms: str) -> str:
    """Return the SPDX identifier of the licence that the text `terms` names, or "unknown"."""
    if match := _CREATIVE_COMMONS.search(terms):
        return f"CC-{match[1].upper()}-{match[2]}"
    if match := _GPL_OR_LATER.search(" ".join(terms.split())):
        return f"GPL-{match[1]}.0-or-later"
    return "CC0-1.0" if "publicdomain/zero" in terms else "unknown"


def build_missing_language_error(request: ReadRequest, languages: Sequence[str]) -> DataError:
    available = ", ".join(languages[:_MAX_REPORTED_LANGUAGES])
    return DataError(f"{request.path}: no words of '{request.language}'; available: {available}")
