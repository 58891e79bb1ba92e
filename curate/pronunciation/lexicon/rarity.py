"""Word rarity: the quantised logarithm of frequency rank, which is comparable across lexicons."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from curate.core.arrays import Floats, Ints
from curate.phonology.languages import Language
from curate.phonology.languages.affixes import list_affixes

STEPS_PER_DOUBLING = 2
RARITY_LEVEL_COUNT = 24 * STEPS_PER_DOUBLING
# Additive smoothing: this fraction of the lowest positive frequency is added to every word.
_SMOOTHING_FACTOR = 0.1


def compute_rarities(keys: Sequence[str], frequencies: Floats, language: Language) -> Ints:
    """Rank by frequency times family size, since borrowed words are lemmas with many forms."""
    smoothing = float(frequencies[frequencies > 0].min(initial=1.0)) * _SMOOTHING_FACTOR
    weights = (frequencies + smoothing) * _compute_family_sizes(keys, language)
    # Tied words all get the last rank of their group.
    rank = len(weights) - np.searchsorted(np.sort(weights), weights)
    return np.array(
        np.minimum(np.log2(rank) * STEPS_PER_DOUBLING, RARITY_LEVEL_COUNT - 1), np.uint8
    )


def _compute_family_sizes(keys: Sequence[str], language: Language) -> Ints:
    """Return for each key 1 plus the number of keys that consist of it and one affix."""
    prefixes, suffixes = map(frozenset, list_affixes(language))
    stems: Counter[str] = Counter()
    for size in set(map(len, prefixes)):
        stems.update([key[size:] for key in keys if key[:size] in prefixes])
    for size in set(map(len, suffixes)):
        stems.update([key[:-size] for key in keys if key[-size:] in suffixes])
    return np.array([1 + stems.get(key, 0) for key in keys])
