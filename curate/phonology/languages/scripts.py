"""Check whether a word is written in a language's script."""

from functools import cache

import regex

from curate.phonology.languages.language import JOINERS

# ISO 15924 codes for script mixtures and variants, mapped to their Unicode scripts.
_UNICODE_SCRIPTS = {
    "Hans": ["Hani"],
    "Hant": ["Hani"],
    "Kore": ["Hang", "Hani"],
    "Jpan": ["Hira", "Kana", "Hani"],
}


@cache
def compile_foreign_character_pattern(
    scripts: str, allowed_characters: str = ""
) -> regex.Pattern[str]:
    """Match any character that is not a letter or mark of `scripts` (of any script, if empty)."""
    codes = [part for code in scripts.split() for part in _UNICODE_SCRIPTS.get(code, [code])]
    script_classes = "".join(rf"\p{{scx={code}}}" for code in codes) or r"\p{L}"
    letters = rf"[\p{{L}}&&[{script_classes}]]\p{{M}}\p{{Lm}}"
    return regex.compile(rf"(?V1)[^{letters}'{JOINERS}{regex.escape(allowed_characters)}]")


def is_written_in(word: str, scripts: str) -> bool:
    """Whether the word has only letters and marks of these scripts."""
    return not compile_foreign_character_pattern(scripts).search(word)
