"""Parse the class expressions of constraint files: `t d`, `V !u`, `[+coronal -voice]`."""

import re
from collections.abc import Callable
from functools import lru_cache

from curate.core.arrays import Bools
from curate.errors import UnreadableWordError, format_invalid_choice
from curate.phonology import chart
from curate.phonology.features import LENGTH, SegmentFeatures, describe_segment
from curate.phonology.segments import segment
from curate.training.ot.grammar.classes import SegmentMasks

NULL_SYMBOLS = ("#", "∅", "0")
_TERM = re.compile(r"!?\[[^\[\]]*\]|[^\s,]+")
_NASAL, _LIQUID = describe_segment("n").sonority, describe_segment("l").sonority
_HIGH, _LOW = describe_segment("ɪ").height, describe_segment("æ").height
_CLOSURES = ("stop", "implosive", "click", "affricate", "nasal")


def _has_vowel_quality(sound: SegmentFeatures) -> bool:
    """Return whether `sound` is a vowel other than the bare length mark."""
    return sound.vowel and sound.letter != LENGTH


def _make_place_range_predicate(front: str, back: str) -> Callable[[SegmentFeatures], bool]:
    place_names = [
        name
        for name, place in chart.ARTICULATION_POSITIONS.items()
        if place >= chart.ARTICULATION_POSITIONS[front]
    ]
    place_names = place_names[: place_names.index(back) + 1]
    return lambda sound: sound.place in place_names


def _make_feature_predicate(name: str) -> Callable[[SegmentFeatures], bool]:
    return lambda sound: name in (sound.manner, sound.place)


FEATURES: dict[str, Callable[[SegmentFeatures], bool]] = {
    **{
        name: _make_feature_predicate(name)
        for name in [*chart.ARTICULATION_POSITIONS, "affricate", *chart.CONSONANTS]
    },
    "V": lambda sound: sound.vowel,
    "C": lambda sound: not sound.vowel,
    "vowel": lambda sound: sound.vowel,
    "consonant": lambda sound: not sound.vowel,
    "syllabic": lambda sound: sound.syllabic,
    "consonantal": lambda sound: sound.sonority <= _LIQUID,
    "obstruent": lambda sound: sound.sonority < _NASAL,
    "sonorant": lambda sound: sound.sonority >= _NASAL,
    "continuant": lambda sound: sound.manner not in _CLOSURES,
    "strident": lambda sound: sound.sibilant,
    "plosive": _make_feature_predicate("stop"),
    "nasal": lambda sound: sound.nasal,
    "liquid": lambda sound: sound.sonority == _LIQUID,
    "rhotic": lambda sound: sound.rhotic,
    "voice": lambda sound: sound.voiced,
    "voiced": lambda sound: sound.voiced,
    "voiceless": lambda sound: not sound.voiced,
    "labial": _make_place_range_predicate("bilabial", "labiodental"),
    "coronal": _make_place_range_predicate("dental", "alveolopalatal"),
    "anterior": _make_place_range_predicate("bilabial", "alveolar"),
    "dorsal": _make_place_range_predicate("palatal", "uvular"),
    "guttural": _make_place_range_predicate("pharyngeal", "glottal"),
    "emphatic": lambda sound: sound.emphatic,
    "high": lambda sound: _has_vowel_quality(sound) and sound.height >= _HIGH,
    "mid": lambda sound: _has_vowel_quality(sound) and _LOW < sound.height < _HIGH,
    "low": lambda sound: _has_vowel_quality(sound) and sound.height <= _LOW,
    "front": lambda sound: _has_vowel_quality(sound) and sound.backness == 0,
    "back": lambda sound: _has_vowel_quality(sound) and sound.backness == 1,
    "round": lambda sound: sound.rounded,
    "long": lambda sound: sound.long,
    "lax": lambda sound: sound.letter in chart.LAX_VOWELS,
    "tense": lambda sound: _has_vowel_quality(sound) and sound.letter not in chart.LAX_VOWELS,
}
# Stress is not an attribute of `Sound`, so it is not in `FEATURES`.
_STRESSED = "stressed"
_TERM_DESCRIPTIONS = {"V": "a vowel", "C": "a consonant", "#": "the word's edge"}


def split_terms(expression: str) -> list[str]:
    terms: list[str] = _TERM.findall(expression)
    return terms


@lru_cache(maxsize=1 << 10)
def match_class(expression: str, segments: SegmentMasks) -> Bools:
    """Return the union of the included terms (default: all segments) minus the `!` terms."""
    included, excluded = _partition_terms(expression)
    if not (included or excluded):
        raise UnreadableWordError(f"a class cannot be empty; got {expression!r}")
    mask = segments.null & False if included else ~segments.null
    for term in included:
        mask = mask | _match_term(term, segments)
    for term in excluded:
        mask = mask & ~_match_term(term, segments)
    return mask


def describe_class(expression: str) -> str:
    """Describe `expression` in English: `V !u` gives `a vowel other than [u]`."""
    included, excluded = _partition_terms(expression)
    text = " or ".join(map(_describe_term, included)) or "any segment"
    return f"{text} other than {' or '.join(map(_describe_term, excluded))}" if excluded else text


def _partition_terms(expression: str) -> tuple[list[str], list[str]]:
    terms = split_terms(expression)
    included = [term for term in terms if not term.startswith("!")]
    return included, [term[1:] for term in terms if term.startswith("!")]


def _match_term(term: str, segments: SegmentMasks) -> Bools:
    if term in NULL_SYMBOLS:
        return segments.null
    if term.startswith("[") and term.endswith("]"):
        mask = ~segments.null
        for feature in split_terms(term[1:-1]):
            mask = mask & _match_term(feature, segments)
        return mask
    if term[:1] in ("-", "−", "!") and term[1:]:
        return ~segments.null & ~_match_term(term[1:], segments)
    return _match_name(term.removeprefix("+"), segments)


def _match_name(name: str, segments: SegmentMasks) -> Bools:
    if name == _STRESSED:
        return segments.stressed
    if name in FEATURES:
        return segments.match_predicate(FEATURES[name])
    if name in segments.names:
        return segments.match_segments(name)
    if "[" in name or "]" in name:
        raise UnreadableWordError(f"the brackets of '{name}' do not match")
    if name in ("V" + LENGTH, "C" + LENGTH):  # as `adaptations` prints them
        return _match_name(name[0], segments) & _match_name("long", segments)
    parsed_segments = segment(name) if name.islower() or not name.isascii() else []
    if len(parsed_segments) != 1:
        raise UnreadableWordError(
            format_invalid_choice("segment or class", name, [*FEATURES, _STRESSED])
        )
    return segments.match_segments(parsed_segments[0])


def _describe_term(term: str) -> str:
    if term in NULL_SYMBOLS:
        return _TERM_DESCRIPTIONS["#"]
    if term in _TERM_DESCRIPTIONS or term.startswith("["):
        return _TERM_DESCRIPTIONS.get(term, term)
    return f"[+{term}]" if term in FEATURES or term == _STRESSED else f"[{term}]"
