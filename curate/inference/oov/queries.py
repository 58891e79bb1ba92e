"""The query words, and pseudowords with the same letter statistics."""

import random
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools
from curate.inference.oov.unknown_words import get_non_loan_reason
from curate.phonology.languages import Language

# With fewer OOV words than this, the pseudoword model is also trained on the known words.
_MIN_EXAMPLE_COUNT = 400
_MAX_PSEUDOWORD_COUNT = 400
_CONTEXT_LENGTH = 2
_BOUNDARY = "\n"
_PSEUDOWORD_LENGTHS = range(4, 20)
_ATTEMPTS_PER_PSEUDOWORD = 5


class OovQueries(NamedTuple):
    """`real_word_count` real words, followed by pseudowords, which match a donor only by chance."""

    words: list[str]
    real_word_count: int
    is_name: Bools


def build_queries(
    words: Sequence[str], names: Container[str], vocabulary: set[str], language: Language
) -> OovQueries:
    examples = [word for word in words if word not in names]
    if words and len(examples) < _MIN_EXAMPLE_COUNT:
        examples += [key for key in sorted(vocabulary) if not get_non_loan_reason(key, language)]
    query_words = [*words, *_generate_pseudowords(examples)]
    is_name = np.array([word in names for word in query_words], bool)
    return OovQueries(query_words, len(words), is_name)


def _generate_pseudowords(words: Sequence[str]) -> list[str]:
    """Sample from a letter trigram model of `words`. A short list may yield few or no pseudowords.

    Successors are stored in lists, not in a dense table, as a script may have thousands of letters.
    """
    successors = defaultdict(list)
    for word in words:
        padded = _BOUNDARY * _CONTEXT_LENGTH + word + _BOUNDARY
        for start in range(len(word) + 1):
            successors[padded[start : start + _CONTEXT_LENGTH]].append(
                padded[start + _CONTEXT_LENGTH]
            )
    target_count, real_words, rng = (
        min(len(words), _MAX_PSEUDOWORD_COUNT),
        set(words),
        random.Random(0),
    )
    pseudowords: dict[str, None] = {}
    for _ in range(target_count * _ATTEMPTS_PER_PSEUDOWORD):
        letters = _BOUNDARY * _CONTEXT_LENGTH
        while (letter := rng.choice(successors[letters[-_CONTEXT_LENGTH:]])) != _BOUNDARY:
            letters += letter
        pseudoword = letters[_CONTEXT_LENGTH:]
        if len(pseudoword) in _PSEUDOWORD_LENGTHS and pseudoword not in real_words:
            pseudowords[pseudoword] = None
    return list(pseudowords)[:target_count]
