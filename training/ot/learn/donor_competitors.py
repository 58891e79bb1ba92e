"""Build tableaux of the gold donors and their best competitors under the current weights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from curate.core.arrays import Bools, Floats, Ints, Ragged, concatenate_rows
from curate.core.threads import map_in_threads
from curate.training.ot.learn.maxent import TableauBatch, build_batch, select_trainable_rows
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.lexicon_index.spelling import compute_edit_distances, strip_accents
from curate.training.ot.search.donor_search import DonorScores, DonorSearch
from curate.training.ot.search.hits import COST_TOLERANCE
from curate.training.ot.search.queries import DonorQuery, combine_indices, merge_candidates

_COMPETITOR_COUNT = 20
# The maximum number of competitors, including ties with the last.
_MAX_TABLEAU_SIZE = 100
# A donor that costs this much more than the gold donor has a negligible gradient.
_MARGIN = 9.0
# A loan's first candidates include the words that are best by edit distance and rarity.
_SIMILAR_SPELLING_COUNT, _RARITY_LEVELS_PER_EDIT = 24, 12
_SPELLING_BATCH_SIZE = 256


class SearchExample(NamedTuple):
    """A loanword query, and the word indices of its gold donors in the lexicon."""

    query: DonorQuery
    donors: Ints


def build_exact_tableaux(search: DonorSearch, examples: Sequence[SearchExample]) -> TableauBatch:
    """Build one tableau per example, with one column per cell, by searching the whole lexicon."""
    queries = [example.query for example in examples]
    matches = search.find_all(queries, _COMPETITOR_COUNT)
    words = [search.index.word_indices[item.entries[:_MAX_TABLEAU_SIZE]] for item in matches]
    candidates, is_gold = _add_gold_donors(words, examples)
    scores = search.score_candidates(queries, candidates)
    is_selected = _select_competitors(candidates, is_gold, scores.costs, np.inf)
    return _build_tableaux(search, candidates, is_gold, scores, is_selected)


class CachedCompetitors:
    """Searches the lexicon once per example, and rescores those candidates in later tableaux.

    A word that costs `_MARGIN` more than the gold donor is neither retrieved nor retained.
    """

    def __init__(self, examples: Sequence[SearchExample], index: LexiconIndex) -> None:
        self._examples, self._index = examples, index
        self._candidates = [example.query.gloss_matches.words for example in examples]
        self._is_searched = np.zeros(len(examples), bool)

    def build_tableaux(
        self, search: DonorSearch, example_indices: Sequence[int], uses_gloss: Bools
    ) -> TableauBatch:
        """Build one tableau per example, with one column per cell."""
        if not self._is_searched.any():
            self._add_similar_spellings(search)
        self._add_search_hits(search, [k for k in example_indices if not self._is_searched[k]])
        examples = [self._examples[k] for k in example_indices]
        words = [self._candidates[k] for k in example_indices]
        candidates, is_gold = _add_gold_donors(words, examples)
        scores = search.score_candidates([example.query for example in examples], candidates)
        semantic = scores.lexical.semantic_violations
        unglossed_costs = scores.costs - (semantic * search.costs.meaning).sum(axis=1)
        is_best_with_gloss, is_best_without_gloss = (
            _select_competitors(candidates, is_gold, costs, _MARGIN)
            for costs in (scores.costs, unglossed_costs)
        )
        is_retained = is_best_with_gloss | is_best_without_gloss
        for k, (start, end) in zip(example_indices, pairwise(candidates.starts), strict=True):
            self._candidates[k] = candidates.values[start:end][is_retained[start:end]]

        has_gloss = uses_gloss[candidates.row_indices]
        semantic[~has_gloss] = 0
        scores = scores._replace(costs=np.where(has_gloss, scores.costs, unglossed_costs))
        is_selected = np.where(has_gloss, is_best_with_gloss, is_best_without_gloss)
        return _build_tableaux(search, candidates, is_gold, scores, is_selected)

    def _add_search_hits(self, search: DonorSearch, example_indices: Sequence[int]) -> None:
        """Retrieve by sound and rarity. Matches of spelling and gloss are candidates already."""
        self._is_searched[example_indices] = True
        example_indices = [k for k in example_indices if self._examples[k].query.is_searchable]
        if not example_indices:
            return
        queries = [self._examples[k].query for k in example_indices]
        gold = concatenate_rows([self._examples[k].donors for k in example_indices])
        positions, _, costs, _ = search.derive_entries(queries, gold)
        costs = costs + search.costs.rarity[self._index.rarity[gold.values[positions]]]
        gold_costs = np.minimum.reduceat(costs, np.searchsorted(positions, gold.starts[:-1]))
        hits, _ = search.search_trie(queries, _COMPETITOR_COUNT, gold_costs + _MARGIN)
        words = self._index.word_indices[hits.values]
        for k, start, end in zip(example_indices, hits.starts, hits.starts[1:], strict=False):
            best_words = words[start:end][:_MAX_TABLEAU_SIZE]
            self._candidates[k] = np.append(self._candidates[k], best_words)

    def _add_similar_spellings(self, search: DonorSearch) -> None:
        compared = [
            k for k, item in enumerate(self._examples) if search.compares_spelling(item.query)
        ]
        count = min(_SIMILAR_SPELLING_COUNT, len(self._index))

        def select_words(distances: Ints) -> Ints:
            costs = distances * np.uint16(_RARITY_LEVELS_PER_EDIT) + self._index.rarity
            words = np.flatnonzero(costs <= np.partition(costs, count - 1)[count - 1])
            return words[np.argsort(costs[words], kind="stable")[:count]]

        for start in range(0, len(compared), _SPELLING_BATCH_SIZE):
            batch = compared[start : start + _SPELLING_BATCH_SIZE]
            keys = strip_accents([self._examples[k].query.key for k in batch])
            rows = list(compute_edit_distances(keys, self._index.spellings))
            for k, words in zip(batch, map_in_threads(select_words, rows), strict=True):
                self._candidates[k] = np.append(self._candidates[k], words)


def _add_gold_donors(
    words: Sequence[Ints], examples: Sequence[SearchExample]
) -> tuple[Ragged, Bools]:
    """Return the union of each example's `words` and gold donors, and a mask of the latter."""
    gold = concatenate_rows([example.donors for example in examples])
    candidates = merge_candidates(gold, concatenate_rows(words))
    keys, gold_keys = (
        combine_indices(part.row_indices, part.values) for part in (candidates, gold)
    )
    return candidates, np.isin(keys, gold_keys)


def _select_competitors(candidates: Ragged, is_gold: Bools, costs: Floats, margin: float) -> Bools:
    """Mask each tableau's lowest-cost rows and its best gold row.

    With all the gold rows, zero weights would be optimal.
    """
    tableau_indices, first_rows = candidates.row_indices, candidates.starts[:-1]
    order = np.lexsort((costs, tableau_indices))
    ranks = np.argsort(order) - first_rows[tableau_indices]
    last_rows = order[first_rows + np.minimum(candidates.lengths, _COMPETITOR_COUNT) - 1]
    gold_rows = np.lexsort((costs, ~is_gold, tableau_indices))[first_rows]
    limits = np.minimum(costs[last_rows] + COST_TOLERANCE, costs[gold_rows] + margin)
    mask: Bools = costs <= limits[tableau_indices]
    mask &= ranks < _MAX_TABLEAU_SIZE
    mask[gold_rows] = True
    return mask


def _build_tableaux(
    search: DonorSearch, candidates: Ragged, is_gold: Bools, scores: DonorScores, is_selected: Bools
) -> TableauBatch:
    rows, tableau_indices, costs = np.flatnonzero(is_selected), candidates.row_indices, scores.costs
    rows = rows[select_trainable_rows(tableau_indices[rows], is_gold[rows], costs[rows])]
    counts = _count_cells(search, scores, candidates.values, rows)
    return build_batch(counts, tableau_indices[rows], is_gold[rows], costs[rows])


def _count_cells(search: DonorSearch, scores: DonorScores, words: Ints, rows: Ints) -> Any:
    """Return sparse cell counts of shape (`rows`, cells)."""
    offsets, (_, distances, semantic, endings) = search.space.offsets, scores.lexical
    cells, ones = scores.cells.take(rows), np.ones(len(rows))
    lexical_columns = [
        (offsets["rarity"] + search.index.rarity[words[rows]].astype(int), ones),
        (np.full(len(rows), offsets["spelling"]), distances[rows]),
        (offsets["endings"] + endings[rows].clip(0), endings[rows] >= 0),
        *(
            (np.full(len(rows), offsets["meaning"] + level), violations)
            for level, violations in enumerate(semantic[rows].T)
        ),
    ]
    parts = [
        (cells.row_indices, cells.values, np.ones(len(cells.values))),
        *((np.arange(len(rows)), *column) for column in lexical_columns),
    ]
    row_indices, columns, counts = map(np.concatenate, zip(*parts, strict=True))
    return sparse.coo_array((counts, (row_indices, columns)), (len(rows), search.space.size))
