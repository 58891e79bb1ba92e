"""Language definitions: one TOML file each, or defaults for languages that a G2P library covers."""

from curate.phonology.languages.language import Language
from curate.phonology.languages.registry import (
    LanguagePair,
    find_language_files,
    load_language,
    normalise_code,
    parse_pair,
)

__all__ = [
    "Language",
    "LanguagePair",
    "find_language_files",
    "load_language",
    "normalise_code",
    "parse_pair",
]
