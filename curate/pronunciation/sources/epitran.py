"""Transcription by Epitran. A language with two scripts has one Epitran map for each."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from curate.core.cache import compute_code_digest, get_cache_path, memoize_on_disk
from curate.errors import format_character
from curate.phonology.features import decompose
from curate.phonology.languages import Language
from curate.phonology.languages.coverage import find_epitran_maps, get_map_script, read_epitran_map
from curate.phonology.languages.language import JOINERS
from curate.phonology.languages.scripts import is_written_in
from curate.pronunciation.sources.rules import ERROR_PREFIX, wrap_converter
from curate.pronunciation.transcriber import Transcriber

_EJECTIVE = re.compile("(?<=[ptkqcsʃɬ])'")
# Epitran copies letters missing from its map. These would be misread as other IPA symbols.
_FOREIGN_LATIN = {"c": "k", "q": "k", "x": "ks", "y": "j"}
# First words of the Unicode names of characters that Epitran's rules may output as valid IPA.
_IPA_NAME_PREFIXES = ("LATIN", "MODIFIER", "SUPERSCRIPT")


class _MapAlphabets(NamedTuple):
    """The input characters (`letters`) and output characters (`sounds`) of an Epitran map."""

    letters: frozenset[str]
    sounds: frozenset[str]


def build_transcriber(language: Language) -> Transcriber:
    names = language.epitran.split()
    map_mtime = find_epitran_maps()[names[0]].stat().st_mtime_ns
    settings = (names, language.script, language.before)
    cache_file = get_cache_path(
        f"epitran-{language.code}.sqlite", map_mtime, compute_code_digest("pronunciation"), settings
    )

    def to_ipa(word: str) -> str:
        name = next((name for name in names if is_written_in(word, get_map_script(name))), names[0])
        ipa = (
            _transliterate_checked(word, name)
            if language.script
            else _load_epitran(name).transliterate(word)
        )
        # An apostrophe is either copied from `word` or is the map's ejective mark.
        return ipa.replace("'", "") if "'" in word else _EJECTIVE.sub("ʼ", ipa)

    def convert(words: Sequence[str]) -> list[str]:
        ipa = memoize_on_disk(
            cache_file, words, to_ipa, f"Pronouncing {language.name or language.code}"
        )
        return [ipa[word] for word in words]

    digits = {
        character
        for name in names
        for character in _load_map_alphabets(name).letters
        if character.isdigit()
    }
    return wrap_converter(language, convert, "epitran", extra_characters="".join(sorted(digits)))


def _transliterate_checked(word: str, name: str) -> str:
    """Epitran's IPA, without the letters and accents that it would copy from the spelling."""
    alphabets = _load_map_alphabets(name)
    spelling = unicodedata.normalize("NFD", word)
    ipa: str = _load_epitran(name, tones=True).transliterate(
        word.translate(dict.fromkeys(map(ord, JOINERS)))
    )
    for character in sorted(set(spelling) & set(decompose(ipa)) - alphabets.sounds - {"'"}):
        if unicodedata.combining(character) and character < "\u0370":
            ipa = decompose(ipa).replace(character, "")
        elif character in _FOREIGN_LATIN and character not in alphabets.letters:
            ipa = ipa.replace(character, _FOREIGN_LATIN[character])
        elif unicodedata.name(character, "").split(" ")[0] not in _IPA_NAME_PREFIXES:
            return f"{ERROR_PREFIX}unreadable letter: {format_character(character)} in {word}"
    return ipa


@cache
def _load_map_alphabets(name: str) -> _MapAlphabets:
    rows = read_epitran_map(name)
    letters = decompose("".join(letters for letters, _ in rows))
    sounds = decompose("".join(ipa for _, ipa in rows))
    return _MapAlphabets(frozenset(letters), frozenset(sounds))


@cache
def _load_epitran(name: str, *, tones: bool = False) -> Any:
    from unittest.mock import patch

    from epitran import simple

    # Transliteration never uses the panphon table that Epitran loads, which takes seconds and
    # fails under a locale that is not UTF-8.
    with patch.object(simple, "panphon"):
        return simple.SimpleEpitran(name, tones=tones)
