"""English Wiktionary's language codes, language names and accent tags."""

from functools import cache
from pathlib import Path

import msgspec


class _Conventions(msgspec.Struct):
    exclusive_accents: frozenset[str]
    codes: dict[str, str]
    accents: dict[str, frozenset[str]]


@cache
def _load_conventions() -> _Conventions:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Conventions)


@cache
def load_wiktionary_names() -> dict[str, list[str]]:
    """Return Wiktionary's names by language code, the current name before former ones."""
    lines = Path(__file__).with_name("wiktionary_languages.tsv").read_text("utf-8").splitlines()
    names: dict[str, list[str]] = {}
    for code, name in (line.split("\t") for line in lines[1:]):
        names.setdefault(code, []).append(name)
    return names


def get_wiktionary_code(code: str) -> str:
    """Return the code under which Wiktionary lists the language `code`: `sh` for `hr`."""
    return _load_conventions().codes.get(code, code)


def select_standard_accent(code: str, sounds: list[tuple[str, frozenset[str]]]) -> list[str]:
    """Return the IPA of the standard variety of `code`, from (IPA, accent tags) pairs.

    If no tag names that variety, untagged transcriptions come first.
    """
    conventions = _load_conventions()
    standard_tags = conventions.accents.get(code, frozenset())
    untagged = [ipa for ipa, tags in sounds if not tags]
    if code in conventions.exclusive_accents:
        return [ipa for ipa, tags in sounds if tags and tags <= standard_tags] or untagged
    standard = [ipa for ipa, tags in sounds if tags & standard_tags]
    return standard + untagged if standard else untagged + [ipa for ipa, tags in sounds if tags]
