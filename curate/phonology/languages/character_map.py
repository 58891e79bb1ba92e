"""Character substitution that is fast on long non-ASCII text."""

import re
from collections.abc import Callable, Mapping


def compile_character_map(replacements: Mapping[str, str]) -> Callable[[str], str]:
    """Return the equivalent of `str.translate`, without its lookup of every character."""
    if not replacements:
        return str
    pattern = re.compile(f"[{re.escape(''.join(replacements))}]")
    deleted = [character for character, replacement in replacements.items() if not replacement]

    def translate(text: str) -> str:
        if not pattern.search(text):
            return text
        for character in deleted:
            text = text.replace(character, "")
        return pattern.sub(lambda match: replacements[match[0]], text)

    return translate
