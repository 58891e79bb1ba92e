"""Reading a dictionary in any format."""

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from curate.core.atomic import compute_checksum, stage_output
from curate.core.cache import compute_code_digest, get_cache_path
from curate.core.progress import format_count, log, start_task
from curate.errors import DataError
from curate.formats.dictionaries.dictionary import Dictionary
from curate.formats.dictionaries.entries import resolve_cross_references
from curate.formats.dictionaries.format import DictionaryFormat, ReadRequest
from curate.formats.dictionaries.readers import FORMATS, table
from curate.formats.dictionaries.wiktionary import get_wiktionary_code
from curate.formats.tables.manifest import SourceMetadata

# Smaller files are read as quickly as their cached copies.
_MIN_CACHED_BYTES = 200_000
_MAX_REPORTED_LINES = 3


def read_dictionary(
    path: Path, language: str = "", encoding: str = "utf-8", *, strict: bool = False
) -> Dictionary:
    """Read the dictionary at `path`, detecting its format.

    `language` selects one language of a multilingual file, and inverts a bilingual dictionary
    whose gloss language it is. A file in another language may be a closely related variety, so
    it causes a warning, or a `DataError` if `strict`.
    """
    dictionary = _read_with_cache(
        detect_dictionary_format(path), ReadRequest(path, language, encoding)
    )
    if not dictionary.entries:
        for line, message in dictionary.skipped[:1]:
            raise DataError(f"{path}:{line}: {message}; the file has no valid lines")
        raise DataError(f"{path}: there are no words in it")
    report_skipped_lines(path, dictionary.skipped)
    codes = (language, get_wiktionary_code(language))
    if language and dictionary.language not in ("", *codes):
        if dictionary.gloss_language in codes:
            return dictionary.invert()
        if strict:
            languages = "-".join(filter(None, [dictionary.language, dictionary.gloss_language]))
            raise DataError(f"{path}: it is for {languages}, and has no words of '{language}'")
        log.warning(
            "%s: reading words of language '%s' as '%s'", path, dictionary.language, language
        )
    dictionary.language = language or dictionary.language
    return dictionary


def read_translations(path: Path, source: str, target: str) -> dict[str, dict[str, float]]:
    """Return `{source word: {target word: weight}}`, inverting the dictionary if necessary."""
    dictionary = read_dictionary(path, source, strict=True)
    if dictionary.gloss_language not in ("", target):
        languages = f"{dictionary.language}-{dictionary.gloss_language}"
        raise DataError(f"{path}: it is for {languages}, not {source}-{target}")
    if not (translations := dictionary.get_translations()):
        raise DataError(
            f"{path}: it has no translations. A table needs the headers {source} and {target}, "
            "or word and gloss"
        )
    return translations


def detect_dictionary_format(path: Path) -> DictionaryFormat:
    return next(candidate for candidate in FORMATS if candidate.matches(path))


def is_word_table(path: Path) -> bool:
    """Return whether `path` matches no specific format, and so is read as a word table."""
    return detect_dictionary_format(path) is table.FORMAT


def list_dictionary_files(path: Path) -> list[Path]:
    """Return all files of the dictionary at `path`, or `[path]` if it is not a dictionary."""
    try:
        return detect_dictionary_format(path).list_files(path)
    except DataError:  # reported when the file is read
        return [path]


def read_dictionary_source(path: Path) -> SourceMetadata:
    """Return the name, licence and credit that a dictionary declares or its format implies."""
    return detect_dictionary_format(path).read_source(path)


def report_skipped_lines(path: Path, skipped: list[tuple[int, str]]) -> None:
    if skipped:
        examples = "; ".join(
            f"line {line}: {message}" for line, message in skipped[:_MAX_REPORTED_LINES]
        )
        ellipsis = "; …" if len(skipped) > _MAX_REPORTED_LINES else ""
        line_count = format_count(len(skipped), "invalid line")
        log.warning("%s: skipped %s (%s%s)", path, line_count, examples, ellipsis)


def _read_with_cache(file_format: DictionaryFormat, request: ReadRequest) -> Dictionary:
    cache_file = _get_cache_path(file_format, request)
    if cache_file:
        # zlib's checksum detects a corrupt cache file, which is then rebuilt.
        with suppress(OSError, zlib.error, msgspec.DecodeError):
            return msgspec.msgpack.decode(zlib.decompress(cache_file.read_bytes()), type=Dictionary)
    with start_task(f"Reading {request.path.name}"):
        dictionary = file_format.read(request)
        resolve_cross_references(dictionary.entries)
    if cache_file:
        with suppress(DataError), stage_output(cache_file) as temporary_path:
            temporary_path.write_bytes(zlib.compress(msgspec.msgpack.encode(dictionary), level=1))
    return dictionary


def _get_cache_path(file_format: DictionaryFormat, request: ReadRequest) -> Path | None:
    if not file_format.is_cached:
        return None
    files = [file for file in file_format.list_files(request.path) if file.is_file()]
    if sum(file.stat().st_size for file in files) < _MIN_CACHED_BYTES:
        return None
    contents = [(file.name, compute_checksum(file)) for file in files]
    code = compute_code_digest("formats/dictionaries")
    return get_cache_path("dictionary", contents, request.language, request.encoding, code)
