"""Which sentences may be published. Publishing a benchmark's would leak it into web crawls."""

import glob
import hashlib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.datasets.fetch.registry import RegistryEntry, load_registry
from curate.datasets.provenance.sentence_digests import is_flores_sentence
from curate.formats.bitext.corpora import Bitext
from curate.formats.tables.manifest import SourceMetadata, find_manifest
from curate.formats.tables.writer import format_column

# Exceeds the line count of every unquotable file in the registry.
_MAX_LINE_COUNT = 2_000


def is_quotable(bitext: Bitext) -> bool:
    """Return whether the manifest and the content of `bitext` permit publishing its sentences."""
    path = Path(str(bitext.files[0]))
    manifest = find_manifest(path)
    sources = [*(manifest.sources if manifest else []), *identify_unquotable_sources([bitext])]
    return not _matches_any_pattern(path.name, _get_unquotable_patterns(sources))


def identify_unquotable_sources(bitexts: Iterable[Bitext]) -> list[SourceMetadata]:
    """Return a source for each unquotable data set in `bitexts`, with its actual file names.

    A bitext matches if the text of either side has the checksum of a published file, regardless
    of its compression, encoding, line endings or container format.
    """
    entries = [entry for entry in load_registry().values() if entry.unquotable]
    file_names_by_title: dict[str, set[str]] = {entry.title: set() for entry in entries}
    for bitext in bitexts:
        segments = list(islice(bitext.read(), _MAX_LINE_COUNT))
        checksums = {
            _compute_git_blob([left for _, left, _ in segments]),
            _compute_git_blob([right for _, _, right in segments]),
        }
        for entry in entries:
            if any(file.git_blob in checksums for file in entry.all_files):
                file_names_by_title[entry.title] |= {file.name for file in bitext.files}
    return [
        _build_source(entry, file_names)
        for entry in entries
        if (file_names := file_names_by_title[entry.title])
    ]


def _build_source(entry: RegistryEntry, file_names: Iterable[str]) -> SourceMetadata:
    patterns = [
        glob.escape(name.lower())
        for name in sorted(file_names)
        if not _matches_any_pattern(name, entry.unquotable)
    ]
    return msgspec.structs.replace(entry.source, unquotable=(*entry.unquotable, *patterns))


def _compute_git_blob(lines: Sequence[str]) -> str:
    content = "".join(f"{line}\n" for line in lines).encode()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def redact_unquotable_examples(
    table: pd.DataFrame, sources: Sequence[SourceMetadata]
) -> pd.DataFrame:
    """Return `table` with unquotable `example` cells cleared. Locations are kept."""
    if "example" not in table or table.empty:
        return table
    is_flores = np.array(list(map(is_flores_sentence, format_column(table["example"]))))
    is_unquotable = is_flores | _get_unquotable_file_mask(table, sources)
    return table.assign(example=table["example"].mask(is_unquotable, ""))


def _get_unquotable_file_mask(
    table: pd.DataFrame, sources: Sequence[SourceMetadata]
) -> NDArray[np.bool_]:
    """Return, for each row, whether `sources` forbid quoting the file of its example."""
    location_column = "example_place" if "example_place" in table else "source"
    if location_column not in table:
        return np.zeros(len(table), bool)
    patterns = _get_unquotable_patterns(sources)
    unquotable_directory_files = {
        file
        for source in sources
        if _matches_any_pattern(source.name, patterns)
        for file in source.files
    }
    files = table[location_column].fillna("").astype(str).str.replace(r":\d+$", "", regex=True)
    unquotable_files = [
        file
        for file in files.unique()
        if file in unquotable_directory_files or _matches_any_pattern(file, patterns)
    ]
    return files.isin(unquotable_files).to_numpy()


def _get_unquotable_patterns(sources: Iterable[SourceMetadata]) -> list[str]:
    return [pattern for source in sources for pattern in source.unquotable]


def _matches_any_pattern(name: str, patterns: Sequence[str]) -> bool:
    """Match `name` case-insensitively; an archive member matches by full path or base name."""
    name_variants = {name.lower(), name.lower().rpartition("/")[2]}
    return any(fnmatchcase(variant, pattern) for variant in name_variants for pattern in patterns)
