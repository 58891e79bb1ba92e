"""Sound classes, and the skeletons of consonant classes by which words are indexed."""

from functools import cache

import numpy as np

from curate.core.arrays import Ints, compute_offsets
from curate.phonology.chart import ARTICULATION_POSITIONS
from curate.phonology.features import describe_segment
from curate.phonology.segments import normalise_segments
from curate.phonology.sound_change.encoded_words import EncodedWords

_CONSONANT_CLASSES = "ptkshmnr"
# Endings differ most, so only the first classes are compared.
_MAX_SKELETON_LENGTH = 6
# A skeleton this long is also indexed without its last class, and without its first.
_MIN_TRUNCATED_LENGTH = 4


def to_sound_classes(ipa: str) -> str:
    """Return one letter per segment of `ipa`: its consonant class, or `A`, `I` or `U`."""
    return "".join(map(_get_sound_class, ipa.split()))


def compute_skeleton_keys(words: EncodedWords) -> tuple[Ints, Ints]:
    """Return parallel arrays of word indices and skeletons, each packed into an integer."""
    classes = [
        _CONSONANT_CLASSES.find(_get_sound_class(symbol) or "-") + 1 for symbol in words.symbols
    ]
    values = np.array(classes)[words.segments.values]
    rows, values = words.segments.row_indices[values > 0], values[values > 0]
    is_new = (np.diff(values, prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
    rows, values = rows[is_new], values[is_new]
    lengths = np.bincount(rows, minlength=words.size)
    positions = np.arange(len(rows)) - compute_offsets(lengths)[rows]

    def pack_classes(first: int, stops: Ints) -> Ints:
        is_inside = (positions >= first) & (positions < stops[rows])
        digits = values[is_inside] << 4 * (positions[is_inside] - first)
        return np.bincount(rows[is_inside], digits, words.size).astype(np.int64)

    stops, is_long = np.minimum(lengths, _MAX_SKELETON_LENGTH), lengths >= _MIN_TRUNCATED_LENGTH
    keys = np.stack(
        [
            pack_classes(0, stops),
            pack_classes(0, (stops - 1) * is_long),
            pack_classes(1, np.minimum(lengths, _MAX_SKELETON_LENGTH + 1) * is_long),
        ]
    )
    return np.nonzero(keys)[1], keys[keys > 0]


@cache
def _get_sound_class(segment: str) -> str:
    """Merge the sounds that borrowing most often confuses. Those that it drops have no class."""
    if not (normalised := normalise_segments([segment])):
        return ""
    features = describe_segment(normalised[0])
    if features.vowel or features.manner == "glide":
        return (
            "U" if features.rounded or features.letter == "w" else "AI"[features.letter in "iɪej"]
        )
    if features.letter in "ʔʕ":
        return ""
    if features.rhotic or features.manner == "lateral":
        return "r"
    if features.manner == "nasal":
        return "m" if features.letter == "m" else "n"
    if features.sibilant or features.place == "palatal":
        return "s"
    if ARTICULATION_POSITIONS[features.place] < ARTICULATION_POSITIONS["dental"]:
        return "p"
    if ARTICULATION_POSITIONS[features.place] < ARTICULATION_POSITIONS["palatal"]:
        return "t"
    return "h" if features.manner == "fricative" and not features.voiced else "k"
