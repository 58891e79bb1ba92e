"""Avoiding the restoration of unwritten vowels, which is slow, for words that match nothing."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq
from scipy.sparse import csr_array

from curate.borrowing.matching.skeletons import to_sound_classes
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.core.arrays import Bools
from curate.phonology.languages import Language

# A possible etymon has at most this many consonants that the word lacks, as in its affixes, and
# the word has at least this share of its consonants.
_MAX_MISSING_COUNT, _MIN_SHARED_SHARE = 2, 0.6
# Only a chance score is needed of the other words, so each consonant is followed by this vowel.
_DEFAULT_VOWEL = "a"


def approximate_unmatched_words(
    spellings: Sequence[str],
    language: Language,
    is_required: Bools,
    recipient: Vocabulary,
    strengths: csr_array,
) -> dict[int, str]:
    """Return rough IPA, by index, for the `spellings` whose consonants match no linked word's.

    `strengths` has shape (recipient words, spellings). Words that are `is_required` are omitted.
    """
    if not (language.unwritten_vowels and language.table):
        return {}
    consonants = [" ".join(filter(None, map(language.table.get, word))) for word in spellings]
    skeletons = np.array(list(map(_to_skeleton, consonants)), object)
    word_skeletons = [_to_skeleton(ipa[0]) if ipa else "" for ipa in recipient.pronunciations]
    words, etyma = strengths.tocoo().coords
    words, etyma = words[~is_required[etyma]], etyma[~is_required[etyma]]
    shared_counts = process.cpdist(
        np.array(word_skeletons, object)[words], skeletons[etyma], scorer=LCSseq.similarity
    )
    lengths = np.fromiter(map(len, skeletons), int, len(skeletons))
    min_counts = np.maximum(lengths - _MAX_MISSING_COUNT, _MIN_SHARED_SHARE * lengths)
    is_unmatched = ~is_required & (lengths > 0)
    is_unmatched[etyma[shared_counts >= min_counts[etyma]]] = False
    return {
        index: consonants[index].replace(" ", f" {_DEFAULT_VOWEL} ")
        for index in np.flatnonzero(is_unmatched).tolist()
    }


def _to_skeleton(ipa: str) -> str:
    return "".join(letter for letter, _ in groupby(filter(str.islower, to_sound_classes(ipa))))
