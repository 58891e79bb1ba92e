"""Group related rows to prevent train/test leakage."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd

from curate.core.arrays import Ints, Numbering, pack
from curate.core.progress import track_task
from curate.formats.tables.pairs import SIDES
from curate.phonology.languages import Language, LanguagePair
from curate.phonology.languages.affixes import AffixMatcher

_WORD_SEPARATOR = re.compile(r"[\s\-‐–・゠=.,/]+")
# With shorter stems, unrelated words would be matched as inflections: car, car-ing.
_MIN_SHARED_STEM_LENGTH = 4


@track_task("Grouping word families")
def compute_family_ids(table: pd.DataFrame, pair: LanguagePair) -> Ints:
    """Return a family id for each row. The ids do not depend on row order.

    Rows are related if, on either side, they share a word or a stem, a phrase of one contains a
    word of the other, or one word is another with an affix. Short stems, such as Arabic roots,
    count where both sides share one.
    """
    # The graph's nodes are the rows, then each side's forms, then the pairs of shared stems.
    node_count, edges, shared_stems = len(table), [], []

    def link_rows(keys_by_row: Sequence[Sequence[Hashable]]) -> None:
        nonlocal node_count
        key_ids = Numbering[Hashable]()
        keys = pack(keys_by_row, key_ids)
        edges.append([keys.row_indices, keys.values + node_count])
        node_count += len(key_ids)

    for side, language in zip(SIDES, pair, strict=True):
        texts = table[side].tolist()
        stem_index = _StemIndex(set(texts), language)
        forms = list(map(stem_index.find_related_forms, texts))
        if f"{side}_stem" in table:
            for row_forms, stem in zip(forms, table[f"{side}_stem"].tolist(), strict=True):
                row_forms.extend([language.to_key(stem)] if stem else [])
        link_rows(forms)
        shared_stems.append(list(map(stem_index.find_shared_stems, texts)))
    link_rows(list(map(tuple, map(product, *shared_stems))))
    labels = pd.Series(_find_connected_components(node_count, np.hstack(edges))[: len(table)])
    names = pd.Series((table["donor"] + "\t" + table["recipient"]).to_numpy(), dtype=str)
    first_pair = names.rank(method="dense").groupby(labels).transform("min")
    _, family_ids = np.unique(first_pair.to_numpy(), return_inverse=True)
    return family_ids


class _StemIndex:
    """One side's words and phrases, with the stems that they may have."""

    def __init__(self, texts: set[str], language: Language) -> None:
        key, affixes = cache(language.to_key), AffixMatcher(language)
        self._words = {
            text: list(filter(None, map(key, _WORD_SEPARATOR.split(text)))) for text in texts
        }
        self._full_forms = set(map("".join, self._words.values()))
        # Maps each word with affixes to its (stem, number of affixes removed) analyses.
        self._stems: dict[str, list[tuple[str, int]]] = {}
        for word in set(chain.from_iterable(self._words.values())) if affixes else ():
            analyses = affixes.iter_analyses(word)
            if stems := [
                (word[start:end], affix_count)
                for start, end, affix_count in analyses
                if affix_count
            ]:
                self._stems[word] = stems
        self._stem_counts = Counter(self._full_forms)
        self._stem_counts.update(
            stem
            for word, stems in self._stems.items()
            if word in self._full_forms
            for stem, _ in stems
        )

    def find_related_forms(self, text: str) -> list[str]:
        """Return the indexed forms that `text` equals, or contains as words or as a stem."""
        words = self._words[text]
        if len(words) == 1 and words[0] not in self._stems:
            return words.copy()
        forms = {
            "".join(words[start:end])
            for start in range(len(words))
            for end in range(start + 1, len(words) + 1)
        }
        for word in words:
            for stem, affix_count in self._stems.get(word, ()):
                if affix_count == 1 and len(stem) >= _MIN_SHARED_STEM_LENGTH:
                    forms.add(stem)
        return list(forms & self._full_forms)

    def find_shared_stems(self, text: str) -> list[str]:
        """Return the stems of `text`, of any length, that another indexed form also has."""
        full_form = "".join(self._words[text])
        if full_form not in self._stems:
            return [full_form] if self._stem_counts[full_form] > 1 else []
        stems = [full_form, *(stem for stem, _ in self._stems[full_form])]
        return [stem for stem in stems if self._stem_counts[stem] > 1]


def _find_connected_components(size: int, edges: Ints) -> Any:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    heads, tails = edges
    graph = coo_array((np.ones(len(heads), bool), (heads, tails)), shape=(size, size))
    return connected_components(graph, directed=False)[1]
