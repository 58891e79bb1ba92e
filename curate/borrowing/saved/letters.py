"""The classifier that estimates an unlisted word's origin from its letter n-grams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.borrowing.saved.storage import find_sorted
from curate.core.arrays import Floats

_BATCH_SIZE = 20_000


class LetterClassifier(NamedTuple):
    """`coefficients` has shape (n-grams, origins), in the order of the sorted `hashes`."""

    hashes: NDArray[np.uint64]
    coefficients: Floats
    log_prior: Floats

    def compute_scores(self, keys: Sequence[str]) -> Floats:
        """Return the logits without `log_prior`, with shape (keys, origins)."""
        from curate.borrowing.origin.classifier import build_feature_matrix
        from curate.borrowing.origin.word_features import hash_letter_ngrams

        scores = np.zeros((len(keys), len(self.log_prior)))
        for start in range(0, len(keys), _BATCH_SIZE):
            batch = [k.encode(errors="replace").decode() for k in keys[start : start + _BATCH_SIZE]]
            rows, hashes = hash_letter_ngrams(batch)
            columns = find_sorted(self.hashes, hashes)
            matrix = build_feature_matrix(
                rows[columns >= 0], columns[columns >= 0], (len(batch), len(self.hashes))
            )
            scores[start : start + _BATCH_SIZE] = matrix @ self.coefficients
        return scores

    def predict_probabilities(self, keys: Sequence[str]) -> Floats:
        """Return P(origin | letters), with shape (keys, origins)."""
        from scipy.special import softmax

        probabilities: Floats = softmax(self.compute_scores(keys) + self.log_prior, axis=1)
        return probabilities
