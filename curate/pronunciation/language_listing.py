"""List the supported languages with their pronunciation source and phone error rate."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from curate.core.toml_settings import read_toml
from curate.phonology.languages import Language, load_language, registry as lookup
from curate.phonology.languages.coverage import list_supported_codes
from curate.phonology.languages.file_reader import read_language_keys
from curate.phonology.languages.names import get_language_name
from curate.phonology.languages.pronunciation_sources import SOURCES
from curate.pronunciation.pronouncer import Pronouncer

PHONE_ERRORS_PATH = Path(lookup.__file__).with_name("data") / "measured.toml"
# A user's language file that sets any of these keys invalidates the measured error rate.
_PRONUNCIATION_KEYS = {
    *("pronunciation", "epitran", "variety", "rules", "before", "after", "table"),
    *("after_by_variety", "missing_marks", "english_loans", "english_pattern"),
}


class LanguageRow(NamedTuple):
    """`phone_error` is the phone error rate against Wiktionary in percent; None if unmeasured."""

    code: str
    name: str
    script: str
    source: str
    phone_error: float | None
    # IPA by example word.
    examples: dict[str, str]
    # Whether the pronunciations come from rules that no speaker has validated.
    is_unvalidated: bool = False


def list_languages(codes: Sequence[str], *, include_all: bool) -> list[LanguageRow]:
    """Return a row for each of `codes`.

    If `codes` is empty, list the languages that have a language file or, with `include_all`,
    a pronunciation source for their usual script.
    """
    if not codes:
        available_codes = {*lookup.list_builtin_codes(), *lookup.list_user_codes()}
        if include_all:
            covered = {lookup.normalise_code(code) for code in list_supported_codes()}
            available_codes |= {code for code in covered if _is_readable(code)}
        codes = sorted(available_codes)
    return [_build_row(load_language(code)) for code in codes]


def _is_readable(code: str) -> bool:
    """Whether a source reads `code`, and not only in a romanisation of its usual script."""
    if not lookup.is_registered(code):
        return False
    language = load_language(code)
    is_romanised_only = language.script == "Latn" != lookup.get_default_script(code)
    return language.pronunciation != "lexicon" and not is_romanised_only


def _build_row(row_language: Language) -> LanguageRow:
    words = row_language.examples.split()
    readings = Pronouncer(row_language)(words)
    source = SOURCES[row_language.pronunciation]
    return LanguageRow(
        row_language.code,
        get_language_name(row_language.code),
        row_language.script,
        source.label,
        None
        if _has_user_override(row_language.code)
        else _load_phone_errors().get(row_language.code),
        {word: reading.ipa for word, reading in zip(words, readings, strict=True) if reading.ipa},
        _has_unvalidated_rules(row_language),
    )


def _has_unvalidated_rules(language: Language) -> bool:
    """Whether orthography2ipa's rules or curate's own, including corrections, are applied."""
    if _has_user_override(language.code):
        return language.pronunciation == "orthography2ipa"
    has_own_rules = language.rules or language.table or language.before or language.after
    return language.pronunciation == "orthography2ipa" or bool(has_own_rules)


def _has_user_override(code: str) -> bool:
    user_files = set(lookup.find_language_files(code)) & set(lookup.find_user_language_files())
    return any(_PRONUNCIATION_KEYS & set(read_language_keys(path)) for path in user_files)


@cache
def _load_phone_errors() -> dict[str, float]:
    return read_toml(PHONE_ERRORS_PATH)
