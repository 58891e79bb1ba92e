"""Choosing the donor languages, and where each one's words come from."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from curate.borrowing import lexicons
from curate.borrowing.caching import MIN_CACHED_WORD_COUNT, get_result_path, memoize_vocabulary
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.core.atomic import compute_checksum
from curate.core.progress import log
from curate.datasets.fetch.fetcher import find_language_file
from curate.datasets.fetch.registry import load_registry
from curate.errors import UsageError, format_option
from curate.formats.dictionaries.reader import list_dictionary_files
from curate.phonology.languages import Language, load_language
from curate.pronunciation.lexicon.word_sources import find_installed_packages
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.resources import Resources

DonorOption = str | Sequence[str] | Mapping[str, str | Path | None]
# The language of the fetched dictionaries' glosses, and their data sets in order of preference.
FETCHED_GLOSS_LANGUAGE = "en"
_DICTIONARY_DATASETS = ("wiktextract", "wiktionary")
_MIN_CACHED_BYTES = 100_000


class DonorSource(NamedTuple):
    """A donor's dictionary, if any, and whether the user named the file."""

    path: Path | None
    is_explicit: bool = False


def parse_donor_sources(donors: DonorOption, workdir: Path, keyword: str) -> dict[str, DonorSource]:
    """Parse the option `keyword`, whose items are `LANG` or `LANG=FILE`, by language code."""
    if isinstance(donors, Mapping):
        donors = [f"{code}={file}" if file else code for code, file in donors.items()]
    sources = {}
    for text in [donors] if isinstance(donors, str) else donors:
        name, separator, file = text.partition("=")
        if not re.fullmatch("[A-Za-z]{2,3}", name) or (separator and not file):
            raise UsageError(
                f"{format_option(keyword)} takes LANG or LANG=FILE, such as ar=words.tsv; got "
                f"'{text}'"
            )
        if (code := load_language(name).code) in sources:
            raise UsageError(f"{format_option(keyword)} has '{code}' twice; merge the two files")
        path = Path(file).expanduser() if file else find_fetched_dictionary(code, workdir)
        sources[code] = DonorSource(path, bool(file))
    return sources


def find_fetched_dictionary(code: str, workdir: Path) -> Path | None:
    """Return the best dictionary of `code` in `workdir`/raw. The gloss language needs none."""
    return find_fetched_dictionaries([code], workdir).get(code)


def find_fetched_dictionaries(codes: Iterable[str] | None, workdir: Path) -> dict[str, Path]:
    """Like `find_fetched_dictionary` for each of `codes`, or for all languages if None."""
    directories = [workdir / "raw" / name for name in _DICTIONARY_DATASETS]
    paths: dict[str, Path] = {}
    codes = None if codes is None else list(codes)
    for directory in filter(Path.is_dir, directories):
        entry = load_registry()[directory.name]
        name_parts = {part for file in directory.iterdir() for part in file.name.split(".")}
        for code in sorted(name_parts & set(entry.languages)) if codes is None else codes:
            if code != FETCHED_GLOSS_LANGUAGE and (
                path := find_language_file(directory, entry, code)
            ):
                paths.setdefault(code, path)
    return paths


def find_available_sources(codes: Iterable[str], workdir: Path) -> dict[str, DonorSource]:
    """Return the sources of those `codes` whose words are fetched or installed, and readable."""
    codes = list(codes)
    paths = find_fetched_dictionaries(codes, workdir)
    return {
        code: DonorSource(paths.get(code))
        for code in codes
        if code in paths
        or (find_installed_packages(code) and load_language(code).pronunciation != "lexicon")
    }


def load_donor_vocabulary(
    language: Language,
    source: DonorSource,
    gloss_language: Language,
    gloss_words: Sequence[str],
    resources: Resources,
) -> Vocabulary:
    """Read the donor's dictionary, or else its installed words.

    If `language` is `gloss_language`, then `gloss_words`, the words of the recipient's glosses, are
    among the installed words.
    """
    if not source.path and language.code != gloss_language.code:
        if not find_installed_packages(language.code):
            raise UsageError(
                f"no words of '{language.code}' are installed or fetched. Pass "
                f"{language.code}=FILE, or run `curate fetch wiktionary --language {language.code}`"
            )
        log.warning(
            "The installed words of '%s' have no glosses, so they are matched by sound only. "
            "`curate fetch wiktionary --language %s` gets a dictionary",
            *(language.code, language.code),
        )

    def build_vocabulary() -> Vocabulary:
        # Words with no known pronunciation are too few to be worth training a model for.
        has_lexicon = language.code in resources.lexicons
        pronouncer = resources.get_pronouncer(language) if has_lexicon else Pronouncer(language)
        if source.path:
            return lexicons.load_dictionary_vocabulary(source.path, pronouncer, gloss_language)
        if language.code == gloss_language.code:
            form_count = lexicons.GLOSS_LANGUAGE_FORM_COUNT
            return lexicons.load_installed_vocabulary(pronouncer, form_count, gloss_words)
        return lexicons.load_installed_vocabulary(pronouncer, lexicons.INSTALLED_FORM_COUNT)

    path = get_vocabulary_path(language, source, gloss_language, gloss_words, resources)
    return memoize_vocabulary(path, build_vocabulary)


def get_vocabulary_path(
    language: Language,
    source: DonorSource,
    gloss_language: Language,
    gloss_words: Sequence[str],
    resources: Resources,
) -> Path | None:
    """Return the cache path for `load_donor_vocabulary`, or None if its result is not cached."""
    if language.code in resources.lexicons:
        return None
    inputs: object = None
    if source.path:
        files = [file for file in list_dictionary_files(source.path) if file.is_file()]
        if sum(file.stat().st_size for file in files) < _MIN_CACHED_BYTES:
            return None
        # Stored warnings name the file.
        inputs = [(os.fsencode(file), compute_checksum(file)) for file in files]
    elif language.code == gloss_language.code:
        if len(gloss_words) < MIN_CACHED_WORD_COUNT:
            return None
        inputs = gloss_words
    return get_result_path("vocabulary", language, gloss_language, inputs)
