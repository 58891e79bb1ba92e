"""Indices for the final letters of loanwords and donors, for use in constraints."""

from collections.abc import Sequence

import msgspec
import numpy as np

from curate.core.arrays import Ints

UNKNOWN_ENDING = 0
# Models of release 0.1.0 encode a letter as its code point modulo this value.
_HASH_BUCKET_COUNT = 32


class Endings(msgspec.Struct, frozen=True):
    """Loanwords' last letter and donors' last two, indexed from 1; 0 is `UNKNOWN_ENDING`."""

    loans: list[str] = []
    donors: list[str] = []

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.loans) + 1, len(self.donors) + 1

    def encode_loan_ending(self, letter: str) -> int:
        return self.loans.index(letter) + 1 if letter in self.loans else UNKNOWN_ENDING

    def encode_donor_endings(self, endings: Sequence[str]) -> Ints:
        indices = {ending: index for index, ending in enumerate(self.donors, 1)}
        return np.array([indices.get(ending, UNKNOWN_ENDING) for ending in endings], np.int32)


class HashedEndings(Endings, frozen=True):
    """Hash-based encoding for models that store no list of endings."""

    @property
    def shape(self) -> tuple[int, int]:
        return _HASH_BUCKET_COUNT, _HASH_BUCKET_COUNT**2

    def encode_loan_ending(self, letter: str) -> int:
        return ord(letter) % _HASH_BUCKET_COUNT

    def encode_donor_endings(self, endings: Sequence[str]) -> Ints:
        letters = (map(self.encode_loan_ending, ending.rjust(2, "\0")) for ending in endings)
        return np.array([first * _HASH_BUCKET_COUNT + last for first, last in letters], np.int32)
