"""The registry of data sets that can be fetched: built-in entries and user-defined ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from curate.core.toml_settings import convert, locate_key, read_toml
from curate.errors import DataError, UsageError, format_option
from curate.formats.dictionaries.wiktionary import load_wiktionary_names
from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages import normalise_code

_FILE_NAME_PATTERN = r"^\w[\w.-]*$"
_KAIKKI_ALL_LANGUAGES = "raw-wiktextract-data.jsonl"
_PACKAGE_DIRECTORY = Path(__file__).parent


class RegistryFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A published file. `name` is the local name; `published` the path under `base`, if different.

    It is pinned by `sha256` or `git_blob`, unless `changes` marks it as updated daily.
    `language` is a tag such as `sr-Latn`, and defaults to the extension of `name`.
    With `is_extract`, `published` is Wiktextract data of all languages, from which `language` is
    extracted.
    """

    name: Annotated[str, msgspec.Meta(pattern=_FILE_NAME_PATTERN)]
    sha256: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")] = ""
    git_blob: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{40}$")] = ""
    changes: bool = False
    published: str = ""
    language: str = ""
    base: str = ""
    is_extract: bool = False

    def __post_init__(self) -> None:
        if not (self.sha256 or self.git_blob or self.changes):
            raise ValueError(f"{self.name} needs a sha256, a git_blob or changes = true")

    @property
    def is_json_lines(self) -> bool:
        """Unpinned JSON Lines can be gigabytes long, so it is fetched and stored gzipped."""
        return self.changes and self.name.endswith(".jsonl")

    @property
    def languages(self) -> set[str]:
        """`sw` for `news.sw`; all three for `train.en-sw-ar`."""
        if self.language:
            return {self.language.partition("-")[0]}
        return set(self.name.rpartition(".")[2].split("-"))


class FileListing(msgspec.Struct, frozen=True, kw_only=True):
    """A table of a repository's files. `name` is a template of `{language}` or `{published}`.

    The kind `kaikki` has no table: its paths are built from Wiktionary's language names.
    """

    kind: Literal["table", "kaikki"] = "table"
    table: str = ""
    base: str
    name: str

    def read_files(self) -> list[RegistryFile]:
        return list(self._iter_kaikki_files()) if self.kind == "kaikki" else self._read_table()

    def _iter_kaikki_files(self) -> Iterator[RegistryFile]:
        """Yield each language's own file, then the extract, since the former is deprecated."""
        for code, names in load_wiktionary_names().items():
            file = RegistryFile(
                self.name.format(language=code), changes=True, language=code, base=self.base
            )
            for name in names:
                compact_name = re.sub("[ '-]", "", name)
                yield replace(file, published=f"{name}/kaikki.org-dictionary-{compact_name}.jsonl")
            extract_name = self.name.format(language=f"{code}.raw")
            yield replace(file, name=extract_name, published=_KAIKKI_ALL_LANGUAGES, is_extract=True)

    def _read_table(self) -> list[RegistryFile]:
        lines = (_PACKAGE_DIRECTORY / "listings" / self.table).read_text("utf-8").splitlines()
        files = []
        for tag, published, blob in (line.split("\t") for line in lines[1:]):
            name = self.name.format(language=tag.partition("-")[0], published=published)
            files.append(
                RegistryFile(name, git_blob=blob, published=published, language=tag, base=self.base)
            )
        return files


class RegistryEntry(msgspec.Struct, frozen=True, kw_only=True, dict=True):
    """A data set. `group` is its optional parent directory on a mirror.

    `caveat` is copied to data cards. From `listings`, only the requested languages are fetched,
    by default `usual_languages`.
    """

    title: str
    base: str = ""
    files: tuple[RegistryFile, ...] = ()
    listings: tuple[FileListing, ...] = ()
    usual_languages: tuple[str, ...] = ()
    about: str = ""
    credit: str = ""
    licence: str = "unknown"
    homepage: str = ""
    caveat: str = ""
    unquotable: tuple[str, ...] = ()
    group: str = ""

    def __post_init__(self) -> None:
        if not (self.listings or (self.base and self.files)):
            raise ValueError("a data set needs `base` and `files`")

    @property
    def source(self) -> SourceMetadata:
        return SourceMetadata(
            self.title, self.licence, self.credit, self.homepage, unquotable=self.unquotable
        )

    @cached_property
    def all_files(self) -> list[RegistryFile]:
        return [*self.files, *(file for listing in self.listings for file in listing.read_files())]

    @property
    def languages(self) -> list[str]:
        return sorted({code for file in self.all_files for code in file.languages})

    def get_url(self, file: RegistryFile) -> str:
        path = file.published or file.name
        # Paths in a user's registry are already URL-encoded; file names in a listing are not.
        return f"{file.base}/{quote(path)}" if file.base else f"{self.base.rstrip('/')}/{path}"

    def select_files(self, name: str, tags: Sequence[str]) -> list[list[RegistryFile]]:
        """Return the files to fetch for `tags`, each as a list of alternatives, preferred first."""
        codes = set(map(normalise_code, tags))
        if not self.listings:
            return [[file] for file in self.files if not codes or file.languages <= codes]
        if not (tags or self.usual_languages):
            raise UsageError(
                f"{name} has {len(self.languages):,} languages; pass {format_option('languages')}"
            )
        choices = (
            self._find_alternatives(tag) for tag in dict.fromkeys(tags or self.usual_languages)
        )
        return [files for files in choices if files]

    def _find_alternatives(self, tag: str) -> list[RegistryFile]:
        """A script or region subtag, as in `sr-Latn`, selects that variety if there is one."""
        files = [file for file in self.all_files if file.languages == {normalise_code(tag)}]
        subtags = set(re.split("[-_]", tag.lower())[1:])
        variety = [file for file in files if subtags <= set(file.language.lower().split("-"))]
        return variety or files


def load_registry(user_registry: Path | None = None) -> dict[str, RegistryEntry]:
    """Load the built-in registry, extended or overridden by the file `user_registry`."""
    entries = {}
    for path in filter(None, [_PACKAGE_DIRECTORY / "registry.toml", user_registry]):
        for name, data in read_toml(path).items():
            if not (isinstance(data, dict) and re.match(_FILE_NAME_PATTERN, name)):
                raise DataError(f"{locate_key(path, name)}: expected a table such as [my-corpus]")
            entries[name] = convert(data, RegistryEntry, path, (name, 1))
    return entries
