"""orthography2ipa, which describes the spelling of several hundred languages."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from curate.core.cache import compute_code_digest, get_cache_path, memoize_on_disk
from curate.phonology.features import TIE
from curate.phonology.languages import Language
from curate.phonology.segments import STRESS
from curate.pronunciation.sources.rules import ERROR_PREFIX, wrap_converter
from curate.pronunciation.transcriber import Transcriber

_FOREIGN_ACCENT = re.compile("[\u0300-\u0302]")
_AFFRICATE = re.compile("t(?=s)|d(?=z)|ʈ(?=ʂ)|ɖ(?=ʐ)")


def build_transcriber(language: Language) -> Transcriber:
    variety = language.variety or language.code
    package_version = version("orthography2ipa")
    cache_file = get_cache_path(
        f"orthography2ipa-{variety}.sqlite", package_version, compute_code_digest("pronunciation")
    )

    def to_ipa(word: str) -> str:
        ipa = _transcribe_word(word, variety) or _transcribe_word(_strip_accents(word), variety)
        if not ipa:
            return f"{ERROR_PREFIX}a letter is unknown to orthography2ipa: {word}"
        return _AFFRICATE.sub(rf"\g<0>{TIE}", ipa) if _has_affricates(variety) else ipa

    def convert(words: Sequence[str]) -> list[str]:
        ipa = memoize_on_disk(
            cache_file, words, to_ipa, f"Pronouncing {language.name or language.code}"
        )
        return [ipa[word] for word in words]

    return wrap_converter(language, convert, "orthography2ipa", removed_marks=STRESS)


def _transcribe_word(word: str, variety: str) -> str:
    from orthography2ipa.exceptions import UnmappedScriptError

    try:
        return str(_load_engine(variety).transcribe_word(word))
    except UnmappedScriptError:
        return ""


def _strip_accents(word: str) -> str:
    """Remove foreign accents, as in Danish café, which would make `word` unreadable."""
    return unicodedata.normalize("NFC", _FOREIGN_ACCENT.sub("", unicodedata.normalize("NFD", word)))


@cache
def _has_affricates(variety: str) -> bool:
    """The library omits tie bars, so only the variety's grapheme table separates t͡s from t s."""
    graphemes = _load_engine(variety).spec.graphemes
    return any(_AFFRICATE.match(ipa) for sounds in graphemes.values() for ipa in sounds or ())


@cache
def _load_engine(variety: str) -> Any:
    # The library warns about optional plug-ins that curate does not use.
    logging.getLogger("orthography2ipa").setLevel(logging.ERROR)
    from orthography2ipa import G2P

    return G2P(variety, on_unmapped="raise")
