"""Prepare eSpeak NG's British reading of a loanword for a language's `english_loans` rules.

Borrowers follow the spelling where British English has lost an r or reduced a vowel.
"""

import re
from collections.abc import Sequence

from curate.phonology.segments import STRESS

_VOWEL_PHONEME = re.compile(f"[{STRESS}]?[aɐɑɒeɛɜəiɪᵻoɔuʊʌ]")
_VOWEL_LETTERS = re.compile(r"(?:(?!(?<=q)u)[aeiou])+(?:[wy](?![aeiou]))?|(?<=[^aeiou])y")
# An e that is word-final, precedes an inflection, or ends a compound's first part (facebook).
_SILENT_E = re.compile(r"(?<=[^aeiou])e(?=[sd]?$|[^aeiour]+[aeiouy])")
_FULL_VOWEL_BY_LETTER = {"a": "a", "e": "e", "i": "ɪ", "o": "ɒ", "u": "ʌ"}


def restore_spelled_sounds(word: str, phonemes: Sequence[str]) -> str:
    """Join `phonemes`, restoring the postvocalic r and the unreduced vowels that `word` spells."""
    restored = list(phonemes)
    nuclei = [index for index, phoneme in enumerate(phonemes) if _VOWEL_PHONEME.match(phoneme)]
    spellings = _find_vowel_spellings(word, len(nuclei))
    if len(spellings) != len(nuclei):
        return "".join(restored) + ("ɹ" if word.endswith(("r", "re")) else "")
    for index, spelling in zip(nuclei, spellings, strict=True):
        precedes_r = word.startswith("r", spelling.end())
        # The ə of -er, -en and -el is kept.
        if phonemes[index] in (("ɪ", "ᵻ") if spelling[0] == "e" else ("ə", "ɐ")):
            restored[index] = _FULL_VOWEL_BY_LETTER.get(spelling[0], phonemes[index])
        if precedes_r and "ɹ" not in "".join(phonemes[index : index + 2]):
            restored[index] += "ɹ"
    return "".join(restored)


def _find_vowel_spellings(word: str, syllable_count: int) -> list[re.Match[str]]:
    """Return the vowel letter groups of `word`, dropping silent e's down to `syllable_count`."""
    spellings = list(_VOWEL_LETTERS.finditer(word))
    for spelling in spellings[:0:-1]:
        if len(spellings) > syllable_count and _SILENT_E.match(word, spelling.start()):
            spellings.remove(spelling)
    return spellings
