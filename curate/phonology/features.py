"""Phonological features of segments, and the phonetic distance between segments."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from curate.phonology import chart

# Vowel length as a separate segment, like Japanese ー.
LENGTH = "ː"
TIE = "\u0361"

_SYLLABIC, _NON_SYLLABIC, _NASALISED = "\u0329", "\u032f", "\u0303"
_DEVOICED = "\u0325\u030a"
# A tone may be glottalised, as in Vietnamese a˧˨ˀ.
_PROSODY = re.compile(f"[{chart.TONE_LETTERS}]ˀ?|[ˈˌ{chart.TONE_ACCENTS}]")
_SONORITY = {
    "stop": 0,
    "implosive": 0,
    "click": 0,
    "affricate": 1,
    "sibilant": 2,
    "fricative": 2,
    "lateral fricative": 2,
    "nasal": 3,
    "lateral": 4,
    "trill": 4,
    "tap": 4,
    "approximant": 4,
    "glide": 5,
    "vowel": 6,
}


class SegmentFeatures(NamedTuple):
    """A segment's articulatory features. `marks` are its diacritics, except stress and tone."""

    letter: str
    manner: str
    place: str = ""
    voiced: bool = True
    height: float = 0.0
    backness: float = 0.0
    rounded: bool = False
    marks: frozenset[str] = frozenset()

    @property
    def vowel(self) -> bool:
        return self.manner == "vowel"

    @property
    def syllabic(self) -> bool:
        return _SYLLABIC in self.marks or (self.vowel and _NON_SYLLABIC not in self.marks)

    @property
    def sonority(self) -> int:
        """0 for stops, up through fricatives, nasals, liquids and glides, to 6 for vowels."""
        return _SONORITY[self.manner]

    @property
    def long(self) -> bool:
        return LENGTH in self.marks

    @property
    def emphatic(self) -> bool:
        return "ˤ" in self.marks

    @property
    def nasal(self) -> bool:
        return self.manner == "nasal" or not self.marks.isdisjoint(_NASALISED + chart.PRENASALS)

    @property
    def rhotic(self) -> bool:
        return self.letter in chart.RHOTICS

    @property
    def sibilant(self) -> bool:
        return LETTERS[self.letter[-1]].manner == "sibilant"


def _build_letter_table() -> dict[str, SegmentFeatures]:
    letters = {
        LENGTH: SegmentFeatures(LENGTH, "vowel", "", True, 0.5, 0.5, False, frozenset(LENGTH))
    }
    for height, row in chart.VOWELS.items():
        for backness, cell in zip((0.0, 0.5, 1.0), row.split(), strict=True):
            for rounded, letter in zip((False, True), cell, strict=True):
                letters[letter] = SegmentFeatures(
                    letter, "vowel", "", True, height, backness, rounded
                )
    for manner, row in chart.CONSONANTS.items():
        for place, cell in zip(chart.ARTICULATION_POSITIONS, row.split(), strict=True):
            for voiced, letter in zip((False, True), cell, strict=True):
                letters[letter] = SegmentFeatures(letter, manner, place, voiced)
    del letters["-"]
    return letters


LETTERS = _build_letter_table()


def decompose(ipa: str) -> str:
    """Return `ipa` in NFD, except that ç stays composed because it is a base letter."""
    return unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç")


@cache
def strip_prosody(segment: str) -> str:
    """Return `segment` without tone and stress marks."""
    return unicodedata.normalize("NFC", _PROSODY.sub("", decompose(segment)))


@cache
def describe_segment(segment: str) -> SegmentFeatures:
    """Return the features of one segment produced by `segments.segment`."""
    symbols = decompose(strip_prosody(segment))
    parts = [LETTERS[s] for s in symbols if s in LETTERS and s != LENGTH] or [LETTERS[LENGTH]]
    marks = frozenset(s for s in symbols if s == LENGTH or s not in LETTERS) - {TIE}
    base = parts[0]
    if base.manner == "stop" and parts[-1].sonority == _SONORITY["fricative"]:
        base = parts[-1]._replace(letter=base.letter + parts[-1].letter, manner="affricate")
    else:
        marks |= {part.letter for part in parts[1:]}
    return base._replace(marks=marks, voiced=base.voiced and marks.isdisjoint(_DEVOICED))


@cache
def is_vowel(segment: str) -> bool:
    return describe_segment(segment).vowel


# Blair & Ingram's feature list was in a lost appendix. These 13 distinguish all English phonemes.
FEATURES = (
    *("syllabic", "sonorant", "continuant", "voiced", "nasal", "lateral", "sibilant"),
    *("labial", "coronal", "high", "low", "back", "tense"),
)


@cache
def compute_feature_values(segment: str) -> Sequence[float]:
    """Return the value in [0, 1] of each of `FEATURES`."""
    features = describe_segment(segment)
    tongue_body = (
        LETTERS[chart.GLIDE_VOWELS[features.letter]] if features.manner == "glide" else features
    )
    position = chart.ARTICULATION_POSITIONS.get(features.place, -1.0)
    if tongue_body.vowel:
        high = max(0.0, 2 * tongue_body.height - 1)
        low = max(0.0, 1 - 2 * tongue_body.height)
        back = tongue_body.backness
    else:
        high = (
            chart.ARTICULATION_POSITIONS["postalveolar"]
            <= position
            <= chart.ARTICULATION_POSITIONS["velar"]
        )
        low = position >= chart.ARTICULATION_POSITIONS["pharyngeal"] or features.emphatic
        back = position >= chart.ARTICULATION_POSITIONS["velar"]
    continuant = features.sonority > _SONORITY["affricate"] and features.manner != "nasal"
    values = {
        "syllabic": features.syllabic and features.letter != LENGTH,
        "sonorant": features.sonority >= _SONORITY["nasal"],
        "continuant": 0.5 if features.manner == "affricate" else continuant,
        "voiced": features.voiced,
        "nasal": features.nasal,
        "lateral": features.manner.startswith("lateral"),
        "sibilant": features.sibilant,
        "labial": tongue_body.rounded
        or 0 <= position <= chart.ARTICULATION_POSITIONS["labiodental"],
        "coronal": chart.ARTICULATION_POSITIONS["dental"]
        <= position
        <= chart.ARTICULATION_POSITIONS["alveolopalatal"],
        "high": high,
        "low": low,
        "back": back,
        "tense": features.vowel and (features.long or features.letter not in chart.LAX_VOWELS),
    }
    return tuple(float(values[feature]) for feature in FEATURES)


# The cost of each feature difference. These are not fitted: they are chosen from the chart, and
# serve as the prior of the trained models.
MAX_DISTANCE = 1.5
_PER_DIACRITIC = 0.06
_VOWEL_TO_GLIDE = 0.25
_VOWEL_TO_LENGTH = 0.3
_OTHER_VOWEL, _PER_HEIGHT, _PER_BACKNESS, _ROUNDING = 0.05, 0.35, 0.2, 0.1
_OTHER_RHOTIC = 0.1
_OTHER_CONSONANT, _VOICING = 0.08, 0.2
_PER_ARTICULATION_DISTANCE, _MAX_ARTICULATION_COST, _MAX_NASAL_ARTICULATION_COST = 2.2, 0.7, 0.3
_CLOSE_MANNER, _RELATED_MANNER, _OTHER_MANNER = 0.08, 0.25, 0.55
_PER_OBSTRUENT_STEP, _STRIDENCY = 0.12, 0.08


@cache
def compute_distance(first: str, second: str) -> float:
    """Return 0 if equal, at most 1 for two vowels or two consonants, else up to `MAX_DISTANCE`."""
    a, b = describe_segment(first), describe_segment(second)
    diacritics = _PER_DIACRITIC * len(a.marks ^ b.marks)
    if a.letter == b.letter and a.voiced == b.voiced:
        return min(1.0, diacritics)
    if a.vowel and b.vowel:
        return min(1.0, _compute_vowel_distance(a, b) + diacritics)
    if not a.vowel and not b.vowel:
        return min(1.0, _compute_consonant_distance(a, b) + diacritics)
    vowel, consonant = (a, b) if a.vowel else (b, a)
    if consonant.manner == "glide":
        glide_vowel = LETTERS[chart.GLIDE_VOWELS[consonant.letter]]
        return _VOWEL_TO_GLIDE + _compute_vowel_distance(vowel, glide_vowel)
    return MAX_DISTANCE


def _compute_vowel_distance(a: SegmentFeatures, b: SegmentFeatures) -> float:
    if a.letter == b.letter:
        return 0.0
    if LENGTH in (a.letter, b.letter):
        return _VOWEL_TO_LENGTH
    position_cost = _PER_HEIGHT * abs(a.height - b.height) + _PER_BACKNESS * abs(
        a.backness - b.backness
    )
    rounding = _ROUNDING if a.rounded != b.rounded else 0.0
    return _OTHER_VOWEL + position_cost + rounding


def _compute_consonant_distance(a: SegmentFeatures, b: SegmentFeatures) -> float:
    if a.rhotic and b.rhotic:
        return _OTHER_RHOTIC
    max_cost = (
        _MAX_NASAL_ARTICULATION_COST if a.manner == b.manner == "nasal" else _MAX_ARTICULATION_COST
    )
    articulation_cost = min(
        max_cost,
        _PER_ARTICULATION_DISTANCE
        * abs(chart.ARTICULATION_POSITIONS[a.place] - chart.ARTICULATION_POSITIONS[b.place]),
    )
    voicing = _VOICING if a.voiced != b.voiced else 0.0
    return _OTHER_CONSONANT + articulation_cost + _compute_manner_distance(a, b) + voicing


def _compute_manner_distance(a: SegmentFeatures, b: SegmentFeatures) -> float:
    if a.manner == b.manner:
        return 0.0
    low, high = sorted((a.sonority, b.sonority))
    if low == high:
        return _RELATED_MANNER if "lateral" in (a.manner, b.manner) else _CLOSE_MANNER
    if high <= _SONORITY["fricative"]:
        stridency = _STRIDENCY if a.sibilant != b.sibilant else 0.0
        return _PER_OBSTRUENT_STEP * (high - low) + stridency
    if (low, high) == (_SONORITY["fricative"], _SONORITY["glide"]):
        return _RELATED_MANNER
    return _OTHER_MANNER
