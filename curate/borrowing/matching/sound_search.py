"""The search by sound: candidates that share a word's skeleton of consonant classes.

This is Dolgopolsky's method as a sparse join, so its time is linear in the number of words.
"""

import numpy as np
from scipy.sparse import csr_array

from curate.borrowing.matching.vocabulary import Vocabulary
from curate.core.arrays import Floats, concatenate_ranges

# The number of etyma per skeleton is this budget over the number of words, within the bounds.
_PAIR_BUDGET, _MIN_BUCKET_SIZE, _MAX_BUCKET_SIZE = 600_000, 40, 400


def find_skeleton_candidates(
    recipient: Vocabulary, donor: Vocabulary, log_priors: Floats
) -> csr_array:
    """Return a (words, etyma) matrix that is non-zero where pronunciations share a skeleton.

    A skeleton with many etyma keeps those with the highest `log_priors`; -inf excludes an etymon.
    """
    words, word_keys = recipient.skeletons
    keys, word_keys = np.unique(word_keys, return_inverse=True)
    etymon_keys, etyma = donor.skeleton_index
    starts = np.searchsorted(etymon_keys, keys)
    counts = np.searchsorted(etymon_keys, keys, side="right") - starts
    members = etyma[concatenate_ranges(starts, counts)]
    is_used = np.isfinite(log_priors[members])
    sorted_keys, members = np.repeat(np.arange(len(keys)), counts)[is_used], members[is_used]
    members = members[np.lexsort((-log_priors[members], sorted_keys))]
    ranks = np.arange(len(members)) - np.searchsorted(sorted_keys, sorted_keys)
    bucket_size = np.clip(
        _PAIR_BUDGET // max(1, recipient.size), _MIN_BUCKET_SIZE, _MAX_BUCKET_SIZE
    )
    is_kept = ranks < bucket_size
    buckets = csr_array(
        (np.ones(is_kept.sum(), np.float32), (sorted_keys[is_kept], members[is_kept])),
        (len(keys), donor.size),
    )
    weights = recipient.is_readable[words].astype(np.float32)
    return csr_array(
        csr_array((weights, (words, word_keys)), (recipient.size, len(keys))) @ buckets
    )
