"""Error rates for the three output groups (head, consonant, vowel) on an aligned table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curate.core.arrays import Numbering, compute_offsets, pack
from curate.phonology.segments import GROUPS
from curate.training.mlp.model import BATCH_SIZE, MlpModel
from curate.training.mlp.targets import build_sound_targets
from curate.transducer.encoding.inputs import EncodedBatch
from curate.transducer.network.outputs import split_chunks, split_into_groups


class GroupEvaluator:
    """Encodes aligned `rows` once, to evaluate a model or each of its training epochs.

    The constructor uses only the encoder and alphabet of `model`, which may be untrained.
    """

    def __init__(self, model: MlpModel, rows: pd.DataFrame) -> None:
        self._batches: list[EncodedBatch] = []
        if rows.empty or not model.reads_sounds:
            return
        words, ipa = rows["donor"].tolist(), rows["donor_ipa"].tolist()
        letters = model.extract_letters(words, ipa)
        for start in range(0, len(words), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            self._batches.append(model.encoder(letters[batch], ipa[batch]))
        # A segment outside the model's alphabet gets an index that the model never predicts.
        segment_ids = Numbering(model.alphabet.segments)
        chunks = split_chunks(*build_sound_targets(rows, model.alphabet, segment_ids, edges=False))
        segments = list(segment_ids)
        self._expected = np.array([split_into_groups(chunk, segments) for chunk in chunks])
        self._offsets = compute_offsets([len(head.split()) for head in rows["head"].tolist()])
        self._word_ids = pack([list(map(model.pair.donor.to_key, words))], Numbering()).values

    def count_errors(self, model: MlpModel) -> list[int]:
        """Return the head, consonant and vowel error counts, followed by the segment count.

        Each word is counted once, against its nearest reference. All counts are 0 if there are no
        rows or the model's first network reads letters.
        """
        if not self._batches:
            return [0] * (len(GROUPS) + 1)
        predicted = np.concatenate(list(map(model.predict_groups, self._batches)))
        error_counts = np.add.reduceat(predicted != self._expected, self._offsets[:-1], dtype=int)
        order = np.argsort(error_counts.sum(axis=1), kind="stable")
        nearest_rows = order[np.unique(self._word_ids[order], return_index=True)[1]]
        counts = np.column_stack([error_counts, np.diff(self._offsets)])
        return [int(total) for total in counts[nearest_rows].sum(axis=0)]


def compute_group_error_rates(counts: Sequence[int]) -> dict[str, float]:
    """Convert `counts` from `count_errors` to percentages by group; {} if there are no segments."""
    *error_counts, segment_count = counts
    return {
        group: round(100 * count / segment_count, 2)
        for group, count in zip(GROUPS, error_counts, strict=True)
        if segment_count
    }
