"""Pronunciations of a language's affixes and clitics."""

from collections.abc import Iterable

from curate.phonology.features import strip_prosody
from curate.phonology.languages import Language
from curate.phonology.languages.affixes import AffixMatcher, list_affixes
from curate.phonology.segments import strip_ipa_stress_and_boundaries
from curate.pronunciation.pronouncer import Pronouncer


def transcribe_affixes(language: Language) -> tuple[list[str], list[str]]:
    """Return the IPA of the language's prefixes and of its suffixes, clitics included."""
    prefixes, suffixes = list_affixes(language)
    return _transcribe_unique(prefixes, language), _transcribe_unique(suffixes, language)


def build_phonetic_affixes(language: Language) -> AffixMatcher:
    """Build an affix matcher for words given as tuples of segments without stress or tone."""

    def to_segment_tuples(spellings: list[str]) -> list[tuple[str, ...]]:
        return [
            tuple(map(strip_prosody, ipa.split()))
            for ipa in _transcribe_unique(spellings, language)
        ]

    return AffixMatcher(language, to_segment_tuples)


def _transcribe_unique(spellings: Iterable[str], language: Language) -> list[str]:
    readings = Pronouncer(language)(spellings)
    return list(
        dict.fromkeys(
            strip_ipa_stress_and_boundaries(reading.ipa) for reading in readings if reading.ipa
        )
    )
