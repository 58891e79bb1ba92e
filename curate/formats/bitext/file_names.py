"""Parsing of corpus names and language tags in file names."""

import re
from collections.abc import Container
from functools import cache
from typing import NamedTuple

from curate.core.text_io import InputFile, strip_compression_suffix
from curate.phonology.languages import normalise_code

# A language with an optional script and region: sw, sw-KE, fra_Latn, zh-Hant-TW, es-419.
_TAG = re.compile(
    r"[A-Za-z]{2,3}(?:_[A-Za-z]{2,4})?(?:_[A-Za-z]{2})?"
    r"|[a-z]{2,3}(?:-[A-Za-z]{4})?(?:-(?:[A-Z]{2}|\d{3}))?"
)
_EXTENDED_LANGUAGE = re.compile(r"[a-z]{2}[-_]([a-z]{3})(?:[-_]|$)")
# FLORES file names are a language tag followed by a split: fra_Latn.devtest.
_SPLITS = ("train", "dev", "devtest", "test")
# NTREX and WMT name the sides of one corpus NAME-src, NAME-ref and NAME-ref-2.
_ROLE_SUFFIX = re.compile(r"-(?:src|ref(?P<further>-\d+)?)$")
_TEXT_SUFFIXES = (".txt", ".tsv", ".csv", ".xlsx")


class ParsedFileName(NamedTuple):
    """A file name's components. `tag` is the one that may contain language codes."""

    corpus: str
    tag: str
    is_additional_reference: bool = False


def parse_file_name(file: InputFile) -> ParsedFileName:
    name = strip_compression_suffix(file)
    if name.suffix.lower() in _TEXT_SUFFIXES:
        name = name.with_suffix("")
    corpus, _, tag = name.name.rpartition(".")
    if tag in _SPLITS:
        prefix, _, previous_part = corpus.rpartition(".")
        if _TAG.fullmatch(previous_part):
            return ParsedFileName(f"{prefix}.{tag}".lstrip("."), previous_part)
    role = _ROLE_SUFFIX.search(corpus)
    return ParsedFileName(_ROLE_SUFFIX.sub("", corpus), tag, bool(role and role["further"]))


def parse_language_code(tag: str) -> str:
    """Return the language code of `tag`, or "" unless it denotes exactly one language."""
    return normalise_code(tag) if _TAG.fullmatch(tag) else ""


def parse_language_codes(tag: str) -> list[str]:
    """Return the codes of a multi-language `tag` such as `sw-en`, or [] for `sw-KE`."""
    codes = list(map(parse_language_code, tag.split("-")))
    return codes if len(codes) > 1 and all(codes) and not parse_language_code(tag) else []


def is_possible_region_tag(tag: str, languages: Container[str]) -> bool:
    """Return whether `tag` has two codes (`pt-br`), of which only the first is in `languages`."""
    codes = parse_language_codes(tag)
    return len(codes) == 2 and codes[0] in languages and codes[1] not in languages


@cache
def get_tag_language(tag: str) -> str:
    """Return the language code of a BCP 47 `tag`: zh for `zh-Hans`, but yue for `zh-yue`."""
    extended = _EXTENDED_LANGUAGE.match(tag.lower())
    return normalise_code(extended[1] if extended else tag)


@cache
def get_script_and_region(tag: str) -> tuple[str, str]:
    """Return the script and region of `tag`, defaulting to the language's most likely ones."""
    import langcodes

    try:
        maximized = langcodes.Language.get(tag.partition("@")[0]).maximize()
    except ValueError:
        return "", ""
    return maximized.script or "", maximized.territory or ""


def get_variety_sort_key(name: ParsedFileName) -> tuple[bool, ...]:
    """Return a key that sorts the preferred file first, among those of one language and corpus."""
    script, region = get_script_and_region(name.tag)
    default_script, default_region = get_script_and_region(normalise_code(name.tag))
    is_qualified = not name.tag.isalpha()
    return (
        script != default_script,
        region != default_region,
        is_qualified,
        name.is_additional_reference,
    )
