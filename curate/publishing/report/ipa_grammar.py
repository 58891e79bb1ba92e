"""The patterns and character sets of `segment`, with which script/ipa.js validates IPA."""

import re

from curate.phonology import chart
from curate.phonology.features import LETTERS
from curate.phonology.segments import PATTERNS

_PATTERN_NAMES = ("segment", "notation", "writtenTone", "accentBeforeVowel", "markAfterTone")


def build_ipa_grammar() -> dict[str, object]:
    """Return the value of `IpaGrammar` in script/ipa.js."""
    return {
        # Python reads `]` as a literal at the start of a character class; JavaScript does not.
        "patterns": {
            name: re.sub(r"(?<!\\)\[]", r"[\\]", pattern.pattern)
            for name, pattern in zip(_PATTERN_NAMES, PATTERNS, strict=True)
        },
        "confusables": chart.CONFUSABLES,
        "vowels": "".join(letter for letter, features in LETTERS.items() if features.vowel),
        "nasals": "".join(letter for letter, features in LETTERS.items() if features.nasal)
        + chart.PRENASALS,
    }
