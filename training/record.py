"""A record of a model's training words, used to detect train/test leakage."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Bools
from curate.phonology.languages import Language, LanguagePair

if TYPE_CHECKING:
    import pandas as pd

Hashes = NDArray[np.uint64]
_ARRAY_PREFIX = "trained_on/"


class TrainingRecord(NamedTuple):
    """Sorted hashes of the training words' keys, per side."""

    donor: Hashes
    recipient: Hashes

    @property
    def digest(self) -> str:
        """A short fingerprint of the training data."""
        return hashlib.sha256(self.donor.tobytes() + self.recipient.tobytes()).hexdigest()[:8]

    def contains(self, words: Iterable[str], side: str, language: Language) -> Bools:
        """Return whether each of `words` was in training on `side` ("donor" or "recipient")."""
        return np.isin(_hash_words(words, language), getattr(self, side))

    def to_arrays(self) -> dict[str, Hashes]:
        """Return the named arrays to store in the model archive."""
        return {_ARRAY_PREFIX + side: hashes for side, hashes in self._asdict().items()}


def build_training_record(rows: "pd.DataFrame", pair: LanguagePair) -> TrainingRecord:
    return TrainingRecord(
        np.unique(_hash_words(set(rows["donor"].tolist()), pair.donor)),
        np.unique(_hash_words(set(rows["recipient"].tolist()), pair.recipient)),
    )


def load_training_record(arrays: Mapping[str, NDArray[Any]]) -> TrainingRecord | None:
    """Read the record from an archive's `arrays`; None for models of release 0.1.0."""
    if f"{_ARRAY_PREFIX}donor" not in arrays:
        return None
    return TrainingRecord(arrays[f"{_ARRAY_PREFIX}donor"], arrays[f"{_ARRAY_PREFIX}recipient"])


def _hash_words(words: Iterable[str], language: Language) -> Hashes:
    digests = (
        hashlib.blake2b(language.to_key(word).encode(), digest_size=8).digest() for word in words
    )
    return np.frombuffer(b"".join(digests), "<u8")
