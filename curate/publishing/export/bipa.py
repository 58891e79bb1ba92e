"""Conversion of segments to CLTS broad IPA (BIPA), which Lexibank requires."""

import re
import unicodedata
from functools import cache

from curate.phonology.features import TIE
from curate.phonology.segments import BOUNDARY, STRESS, strip_prosody
from curate.publishing.export.correspondences import (
    GAP,
    SegmentLink,
    build_alignment_sites,
    merge_length_marks,
)

_MORPHEME_BOUNDARY = "+"
_CHAO_NUMBERS = str.maketrans("˥˦˧˨˩", "⁵⁴³²¹")
_TONE = re.compile("(?:[˥-˩⁰¹²³⁴-⁹]ˀ?)+")
_TONE_LEVEL = re.compile("[⁰¹²³⁴⁵]")


def format_segments(ipa: str) -> str:
    """Convert space-separated `ipa` to space-separated BIPA tokens."""
    symbols = [_MORPHEME_BOUNDARY if symbol == BOUNDARY else symbol for symbol in ipa.split()]
    sounds = (site for site in merge_length_marks(symbols) if site != GAP)
    return " ".join(token for sound in sounds for token in _convert_segment(sound))


def format_alignment(links: list[SegmentLink]) -> tuple[str, str]:
    """Return the donor and recipient BIPA tokens, with gaps. Each tone is a separate site."""
    donor_sites: list[str] = []
    recipient_sites: list[str] = []
    for donor, recipient in zip(*build_alignment_sites(links, _MORPHEME_BOUNDARY), strict=True):
        donor_sites += _convert_segment(donor)
        recipient_sites += _convert_segment(recipient)
        donor_sites += [GAP] * (len(recipient_sites) - len(donor_sites))
        recipient_sites += [GAP] * (len(donor_sites) - len(recipient_sites))
    return " ".join(donor_sites), " ".join(recipient_sites)


@cache
def _convert_segment(symbol: str) -> tuple[str, ...]:
    """Return the sound, then any tone. A token unknown to CLTS is written `original/standard`."""
    if symbol in (GAP, _MORPHEME_BOUNDARY):
        return (symbol,)
    original = unicodedata.normalize("NFC", _TONE.sub("", symbol).lstrip(STRESS)).replace(TIE, "")
    tokens = [_format_token(original, strip_prosody(symbol).replace(TIE, ""))]
    if tone := "".join(_TONE.findall(symbol)).translate(_CHAO_NUMBERS):
        tokens.append(_format_token(tone, "".join(_TONE_LEVEL.findall(tone)) or tone))
    return tuple(tokens)


def _format_token(original: str, standard: str) -> str:
    return standard if original == standard else f"{original}/{standard}"
