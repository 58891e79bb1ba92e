"""English names and Glottolog codes of languages."""

import re
from functools import cache
from pathlib import Path

from curate.core.package_data import get_package_directory
from curate.core.toml_settings import read_toml
from curate.phonology.languages.coverage import read_orthography_metadata
from curate.phonology.languages.registry import find_language_files, normalise_code


def get_language_name(code: str) -> str:
    """Return the name from the language file, else from the IANA registry, else `code`."""
    for path in reversed(find_language_files(code)):
        if name := read_toml(path).get("name"):
            return str(name)
    return load_registered_names().get(code, code)


def find_language_code(name: str) -> str:
    """Return the standard code for a language code or English name, or "" if it is unknown."""
    is_tag = re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*", name)
    code = normalise_code(name) if is_tag else ""
    if code not in load_registered_names():
        code = ""
    # Title-case input such as Ewe or Lao is looked up as a name first, then as a code.
    if code and not name.istitle():
        return code
    return normalise_code(_build_code_index().get(name.casefold(), code))


@cache
def load_registered_names() -> dict[str, str]:
    """Map each code to its first name in the IANA registry. Two-letter codes come first."""
    # langcodes ships the registry, but looks names up only with a large extra package.
    registry = get_package_directory("langcodes") / "data" / "language-subtag-registry.txt"
    entry_pattern = r"Type: language\nSubtag: (\w+)\nDescription: (?:Modern )?([^(\n]+)"
    return {
        code: name.strip() for code, name in re.findall(entry_pattern, registry.read_text("utf-8"))
    }


@cache
def _build_code_index() -> dict[str, str]:
    """Map names to codes. For a duplicate name the first, more widely known, language wins."""
    return {name.casefold(): code for code, name in reversed(load_registered_names().items())}


def get_glottocode(code: str) -> str:
    """Return the Glottolog code from the language file, glottocodes.toml or orthography2ipa.

    Returns "" if none of them has one.
    """
    for path in reversed(find_language_files(code)):
        if value := read_toml(path).get("glottocode"):
            return str(value)
    overrides = read_toml(Path(__file__).with_name("glottocodes.toml"))
    return str(overrides.get(code) or read_orthography_metadata(code).glottolog_code or "")
