"""Discovery of parallel text for language pairs in files, directories and zip archives."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from curate.core.atomic import list_files
from curate.core.progress import log
from curate.core.text_io import InputFile, strip_compression_suffix
from curate.errors import DataError, UsageError
from curate.formats.bitext import file_names, readers
from curate.formats.bitext.columns import detect_column_layout, iter_column_segments
from curate.formats.bitext.file_names import parse_language_codes
from curate.formats.bitext.readers import UNIT_READERS, Segments
from curate.phonology.languages import normalise_code

__all__ = [
    "Bitext",
    "LanguageCodes",
    "build_parallel_bitext",
    "find_bitexts",
    "parse_language_codes",
]

LanguageCodes = tuple[str, str]
# The file of each language in one corpus.
_FileByLanguage = dict[str, InputFile]

_TABLE_SUFFIXES = (".tsv", ".csv", ".xlsx")


class Bitext(NamedTuple):
    """One corpus for one language pair. `files` has each side's file; they may be the same."""

    name: str
    files: tuple[InputFile, InputFile]
    read: Callable[[], Segments]


def build_parallel_bitext(left: InputFile, right: InputFile, encoding: str = "utf-8") -> Bitext:
    """Return the bitext of two line-parallel files."""
    name = file_names.parse_file_name(left).corpus or strip_compression_suffix(left).stem
    return Bitext(name, (left, right), partial(readers.iter_parallel_lines, left, right, encoding))


def find_bitexts(
    paths: Sequence[Path],
    language_pairs: Sequence[LanguageCodes],
    default_codes: LanguageCodes,
    encoding: str = "utf-8",
    labelled: Sequence[tuple[str, Path]] = (),
) -> dict[LanguageCodes, list[Bitext]]:
    """Return the corpora under `paths` for each of `language_pairs`.

    Line-parallel files are paired by name: `news.sw.gz` with `news.en-US.gz`. A multi-column file
    declares its languages in its header or its name (`news.sw-en`). If it does neither and is
    listed in `paths`, it gets `default_codes`: the first language pair, in either order.

    `labelled` holds (label, path), where the label is the file's language, or its columns'
    languages (`sw-en`). The n-th labelled files of all languages form the n-th corpus.
    """
    collector = _BitextCollector(language_pairs, encoding)
    files = {
        str(file): (file, is_explicit) for path in paths for file, is_explicit in _iter_files(path)
    }
    labelled_paths = {str(path) for _, path in labelled}
    for file, is_explicit in files.values():
        if str(file) not in labelled_paths:
            collector.add_file(file, default_codes if is_explicit else None)
    corpora = [
        _select_file_per_language(candidates) for candidates in collector.monolingual_files.values()
    ]
    corpora += collector.build_labelled_corpora(labelled, corpora)
    for corpus in corpora:
        for left, right in language_pairs:
            if left in corpus and right in corpus:
                bitext = build_parallel_bitext(corpus[left], corpus[right], encoding)
                collector.bitexts_by_pair[left, right].append(bitext)
    # Do not warn about an unpaired pivot-language file: it may belong to another language pair.
    expected = [name for name, (_, is_explicit) in files.items() if is_explicit] + sorted(
        labelled_paths
    )
    expected += [
        str(corpus[code]) for corpus in corpora for code in language_pairs[0] if code in corpus
    ]
    _warn_about_unused_files(expected, collector.bitexts_by_pair)
    return collector.bitexts_by_pair


class _BitextCollector:
    """Collects complete corpora by language pair, and monolingual files by directory and corpus."""

    def __init__(self, language_pairs: Sequence[LanguageCodes], encoding: str) -> None:
        self.bitexts_by_pair: dict[LanguageCodes, list[Bitext]] = {
            codes: [] for codes in language_pairs
        }
        self.monolingual_files: dict[tuple[str, str], dict[str, list[InputFile]]] = {}
        self._languages = {code for codes in language_pairs for code in codes}
        self._encoding = encoding

    def add_file(self, file: InputFile, default_codes: LanguageCodes | None) -> None:
        """Classify `file`. `default_codes` is None for a file in a directory or archive."""
        suffix, name = (
            strip_compression_suffix(file).suffix.lower(),
            file_names.parse_file_name(file),
        )
        if suffix in UNIT_READERS:
            self._add_unit_file(file)
            return
        if suffix == ".xml":
            log.warning("%s: skipped; rename it to .tmx or .xlf if it is TMX or XLIFF", file)
            return
        is_table = suffix in _TABLE_SUFFIXES
        code, column_codes = (
            file_names.parse_language_code(name.tag),
            parse_language_codes(name.tag),
        )
        is_ambiguous = file_names.is_possible_region_tag(name.tag, self._languages) and not is_table
        if (
            is_ambiguous
            and not detect_column_layout(file, self._encoding, self._languages).has_columns
        ):
            code, column_codes = column_codes[0], []
        if code in self._languages and not is_table:
            corpus = self.monolingual_files.setdefault((str(file.parent), name.corpus), {})
            corpus.setdefault(code, []).append(file)
        elif default_codes and (column_codes or is_table or len(code) != 2):
            self._add_column_file(file, column_codes or default_codes)
        elif (column_codes and not self._languages.isdisjoint(column_codes)) or is_table:
            self._add_column_file(file, column_codes, strict=not is_table)

    def build_labelled_corpora(
        self, labelled: Sequence[tuple[str, Path]], detected_corpora: list[_FileByLanguage]
    ) -> list[_FileByLanguage]:
        by_language = defaultdict(list)
        for label, path in labelled:
            if not path.is_file():
                raise DataError(f"{path}: no such file")
            codes = parse_language_codes(label) or [normalise_code(label)]
            if len(codes) > 1 and not file_names.is_possible_region_tag(label, self._languages):
                self._add_column_file(path, codes)
            elif codes[0] in self._languages:
                by_language[codes[0]].append(path)
            else:
                languages = ", ".join(sorted(self._languages))
                raise UsageError(f"{path}: language must be one of {languages}; got '{label}'")
        corpora: list[_FileByLanguage] = [
            {code: file for code, file in zip(by_language, files, strict=True) if file}
            for files in zip_longest(*by_language.values())
        ]
        # One side may be labelled and the other identified by its file name.
        unpaired = [corpus for corpus in detected_corpora if len(corpus) == 1]
        if len(corpora) == 1 and len(unpaired) == 1:
            return [unpaired[0] | corpora[0]]
        return corpora

    def _add_column_file(
        self, file: InputFile, column_codes: Sequence[str], *, strict: bool = True
    ) -> None:
        """Add a multi-column file. Unless `strict`, ignore tables that are not parallel text."""
        try:
            layout = detect_column_layout(file, self._encoding, self._languages)
        except DataError:
            if strict:
                raise
            return
        column_codes = layout.languages or column_codes
        is_all_text = (
            layout.width == len(column_codes) and all(column_codes) and not layout.is_pair_table
        )
        if not (strict or is_all_text):
            return
        for codes, bitexts in self.bitexts_by_pair.items():
            if set(codes) <= set(column_codes):
                column_indices = column_codes.index(codes[0]), column_codes.index(codes[1])
                read = partial(
                    iter_column_segments,
                    file,
                    self._encoding,
                    layout,
                    column_indices,
                    len(column_codes),
                )
                name = (
                    file_names.parse_file_name(file).corpus or strip_compression_suffix(file).stem
                )
                bitexts.append(Bitext(name, (file, file), read))

    def _add_unit_file(self, file: InputFile) -> None:
        text_counts = Counter[str]()
        for _, texts in _read_units(file):
            text_counts.update({tag: 1 if text else 0 for tag, text in texts.items()})
        tags = {
            code: _select_language_tags(file, code, text_counts) for code in sorted(self._languages)
        }
        for (left, right), bitexts in self.bitexts_by_pair.items():
            if tags[left] and tags[right]:
                read = partial(_iter_unit_segments, file, tags[left], tags[right])
                bitexts.append(Bitext(strip_compression_suffix(file).stem, (file, file), read))


def _iter_files(path: Path) -> Iterator[tuple[InputFile, bool]]:
    """Yield (file, is_explicit), where `is_explicit` means that the file is `path` itself."""
    if not path.exists():
        raise DataError(f"{path}: no such file or directory")
    for file in list_files(path):
        if any(part.startswith(".") for part in file.relative_to(path).parts):
            continue
        if file.suffix.lower() != ".zip":
            yield file, file == path
            continue
        try:
            archive = zipfile.ZipFile(file)
        except zipfile.BadZipFile as error:
            raise DataError(f"{file}: the zip archive is corrupt or truncated") from error
        members = sorted(name for name in archive.namelist() if not re.search("/$|__MACOSX", name))
        yield from ((zipfile.Path(archive, member), False) for member in members)


def _select_file_per_language(candidates: dict[str, list[InputFile]]) -> _FileByLanguage:
    """Select one file per language, preferring `news.fra` to `news.fra-CA`."""

    def get_sort_key(file: InputFile) -> tuple[bool, ...]:
        return file_names.get_variety_sort_key(file_names.parse_file_name(file))

    selected = {}
    for code, files in candidates.items():
        best, *alternatives = sorted(files, key=get_sort_key) if len(files) > 1 else files
        if alternatives and get_sort_key(best) == get_sort_key(alternatives[0]):
            raise DataError(f"{best} and {alternatives[0]} are both '{code}'; pass only one")
        if alternatives:
            ignored = ", ".join(file.name for file in alternatives)
            log.warning("%s: selected for language '%s'; ignored %s", best, code, ignored)
        selected[code] = best
    return selected


def _read_units(file: InputFile) -> readers.TranslationUnits:
    return UNIT_READERS[strip_compression_suffix(file).suffix.lower()](file)


def _select_language_tags(file: InputFile, code: str, text_counts: Counter[str]) -> list[str]:
    """Return the tags of language `code` by descending text count, in the first tag's script."""
    tags = [tag for tag, _ in text_counts.most_common() if file_names.get_tag_language(tag) == code]
    if len(tags) < 2:
        return tags
    scripts = {tag: file_names.get_script_and_region(tag)[0] for tag in tags}
    same_script_tags = [tag for tag in tags if scripts[tag] == scripts[tags[0]]]
    if ignored := [tag for tag in tags if tag not in same_script_tags]:
        log.warning(
            "%s: selected tags %s; ignored %s",
            file,
            ", ".join(same_script_tags),
            ", ".join(ignored),
        )
    return same_script_tags


def _iter_unit_segments(file: InputFile, left_tags: list[str], right_tags: list[str]) -> Segments:
    for line, texts in _read_units(file):
        left_text, right_text = (
            next(filter(None, map(texts.get, tags)), "") for tags in (left_tags, right_tags)
        )
        yield line, left_text, right_text


def _warn_about_unused_files(
    expected: list[str], bitexts_by_pair: dict[LanguageCodes, list[Bitext]]
) -> None:
    used = {
        str(file)
        for bitexts in bitexts_by_pair.values()
        for bitext in bitexts
        for file in bitext.files
    }
    if unused := [name for name in dict.fromkeys(expected) if name not in used]:
        pairs = ", ".join("-".join(codes) for codes in bitexts_by_pair)
        log.warning("Ignored files that form no corpus of %s: %s", pairs, ", ".join(unused))
