"""The trained state of the built-in aligner, which can be saved and applied to new text."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.core.archive import Archive, load_archive
from curate.core.arrays import Floats, Ints
from curate.errors import DataError

_ARCHIVE_KIND = "word aligner"


class AlignerVocabulary(NamedTuple):
    """One side's words and their token counts."""

    words: list[str]
    token_counts: Ints

    def map_to_ids(self, id_by_word: Mapping[str, int]) -> Ints:
        """Return each word's ID in `id_by_word`, or -1 if it is absent."""
        return np.array([id_by_word.get(word, -1) for word in self.words], np.int64)


class TrainedAligner(NamedTuple):
    """Link `counts` for (2, entries) `pairs` of word IDs, and one row of `jumps` for each side."""

    codes: tuple[str, str]
    sides: tuple[AlignerVocabulary, AlignerVocabulary]
    pairs: Ints
    counts: Floats
    jumps: Ints

    def __repr__(self) -> str:
        left, right = (np.count_nonzero(side.token_counts) for side in self.sides)
        return (
            f"<TrainedAligner {'-'.join(self.codes)}: left_words={left}, "
            f"right_words={right}, word_pairs={len(self.counts)}>"
        )

    def save(self, path: Path) -> None:
        left, right = self.sides
        header = {"languages": self.codes, "words": [left.words, right.words]}
        arrays = {"left": left.token_counts, "right": right.token_counts, "pairs": self.pairs}
        Archive(_ARCHIVE_KIND, header, {**arrays, "counts": self.counts, "jumps": self.jumps}).save(
            path
        )


def load_aligner(path: Path) -> TrainedAligner:
    kind, header, arrays = load_archive(path)
    if kind != _ARCHIVE_KIND:
        raise DataError(f"{path}: expected a word aligner saved by word-align; got kind '{kind}'")
    (left_words, right_words), (left_code, right_code) = header["words"], header["languages"]
    sides = (
        AlignerVocabulary(left_words, arrays["left"]),
        AlignerVocabulary(right_words, arrays["right"]),
    )
    return TrainedAligner(
        (left_code, right_code), sides, arrays["pairs"], arrays["counts"], arrays["jumps"]
    )
