"""Find the donors of loanwords by phonological cost, rarity, spelling and meaning."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from curate.core.arrays import (
    Floats,
    Ints,
    Ragged,
    concatenate_ranges,
    concatenate_rows,
)
from curate.core.threads import map_in_threads
from curate.training.ot.adapt.derive import FaithfulnessCosts, derive_loans
from curate.training.ot.grammar.space import INFEASIBLE_COST, LOAN_PREFIX, CellSpace, CostTables
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.lexicon_index.spelling import (
    compute_edit_distances,
    compute_paired_edit_distances,
    strip_accents,
)
from curate.training.ot.search.exact import search_lexicon
from curate.training.ot.search.hits import COST_TOLERANCE, DonorArrays
from curate.training.ot.search.queries import (
    DonorQuery,
    compute_semantic_violations,
    encode_loans,
    merge_candidates,
)

# Maximum number of words with the closest spellings that are scored directly, before the search.
_SIMILAR_SPELLING_COUNT = 200
_BATCH_SIZE = 256


class DonorMatches(NamedTuple):
    """Lexicon entries, one per word, in ascending order of cost.

    `min_cost_without_gloss` is the minimum cost if the meaning constraints are ignored.
    """

    entries: Ints
    costs: Floats
    min_cost_without_gloss: float


_NO_MATCHES = DonorMatches(np.zeros(0, int), np.zeros(0), np.inf)


class LexicalScores(NamedTuple):
    """Per candidate: the violations that do not depend on its derivation, and their total cost.

    `semantic_violations` has the shape (candidates, MEANING_LEVEL_COUNT), and `endings` is a cell
    of `CostTables.endings`, or -1 if the two scripts differ.
    """

    costs: Floats
    spelling_violations: Ints
    semantic_violations: Floats
    endings: Ints


class DonorScores(NamedTuple):
    """Per candidate: its best entry, its total cost, and the cells of its derivation."""

    entries: Ints
    costs: Floats
    cells: Ragged
    lexical: LexicalScores


class DonorSearch:
    """Scores and searches `index` under fixed `costs`.

    Row q of a `candidates` argument has the word indices to score for `queries[q]`.
    """

    def __init__(self, index: LexiconIndex, space: CellSpace, costs: CostTables) -> None:
        self.index, self.space, self.costs = index, space, costs
        # Pruning is admissible only if deleting donor material has non-negative cost.
        is_donor_affix = space.affix_automaton.kinds < LOAN_PREFIX
        affixes = np.where(is_donor_affix, np.maximum(costs.affixes, 0), costs.affixes)
        self._faithfulness = FaithfulnessCosts(
            costs.edits, affixes, costs.patterns, space.patterns, min_deletion_cost=0.0
        )
        self._uses_spelling = bool(costs.spelling.any() or costs.endings.any())
        self._donors = DonorArrays(
            trie=index.trie,
            symbols=index.map_symbols(space.inputs),
            word_indices=index.word_indices,
            rarity=index.rarity,
            rarity_costs=costs.rarity,
            rarity_lower_bound=np.minimum.accumulate(costs.rarity[::-1])[::-1].copy(),
            spelling_costs=np.zeros(0, np.float32),
            depth=index.depth,
        )

    def find_all(
        self,
        queries: Sequence[DonorQuery],
        top: int,
        advance: Callable[[float], None] = lambda _: None,
    ) -> list[DonorMatches]:
        """Return the `top` lowest-cost words of the lexicon per query, plus ties with the last."""
        matches: list[DonorMatches] = []
        for start in range(0, len(queries), _BATCH_SIZE):
            batch = dict(enumerate(queries[start : start + _BATCH_SIZE]))
            searchable = {k: query for k, query in batch.items() if query.is_searchable}
            by_spelling = {k: q for k, q in searchable.items() if self.compares_spelling(q)}
            by_sound = {k: q for k, q in searchable.items() if k not in by_spelling}
            results: dict[int, DonorMatches] = {}
            for group, find in ((by_sound, self._find_by_sound), (by_spelling, self._find_by_both)):
                if members := list(group.values()):
                    group_matches = self._add_gloss_matches(members, find(members, top), top)
                    results.update(zip(group, group_matches, strict=True))
            matches += [results.get(k, _NO_MATCHES) for k in batch]
            advance(len(batch))
        return matches

    def search_trie(
        self, queries: Sequence[DonorQuery], top: int, max_costs: Floats
    ) -> tuple[Ragged, Floats]:
        """Return `search_lexicon`'s entries and costs, which ignore spelling and meaning."""
        return self._search_donors(queries, self._donors, top, max_costs)

    def derive(self, donors: Ragged, loans: Ragged) -> tuple[Floats, Ragged]:
        return derive_loans(donors, loans, self._faithfulness, self.space.affix_automaton)

    def derive_entries(
        self, queries: Sequence[DonorQuery], candidates: Ragged
    ) -> tuple[Ints, Ints, Floats, Ragged]:
        """Derive each pronunciation of each query from each entry of each of its candidates.

        Returns the position in `candidates.values`, entry, cost and cells of each derivation.
        """
        loans, offsets = encode_loans(queries, self.space.outputs), self.index.entry_offsets
        entry_counts = offsets[candidates.values + 1] - offsets[candidates.values]
        entries = concatenate_ranges(offsets[candidates.values], entry_counts)
        query_indices = candidates.row_indices.repeat(entry_counts)
        form_counts = np.diff(loans.offsets)[query_indices]
        positions = np.arange(len(entry_counts)).repeat(entry_counts).repeat(form_counts)
        entries = entries.repeat(form_counts)
        values, starts = self.index.sounds.take(entries)
        forms = loans.forms.take(concatenate_ranges(loans.offsets[query_indices], form_counts))
        return positions, entries, *self.derive(Ragged(self._donors.symbols[values], starts), forms)

    def score_words(self, query: DonorQuery, words: Ints) -> DonorScores:
        """Score each of `words` as the donor of `query`, without searching."""
        return self.score_candidates([query], concatenate_rows([words]))

    def score_candidates(self, queries: Sequence[DonorQuery], candidates: Ragged) -> DonorScores:
        positions, entries, costs, cells = self.derive_entries(queries, candidates)
        best = np.lexsort((costs, positions))[np.flatnonzero(np.diff(positions, prepend=-1))]
        lexical = self.score_lexical(queries, candidates)
        return DonorScores(entries[best], costs[best] + lexical.costs, cells.take(best), lexical)

    def score_lexical(self, queries: Sequence[DonorQuery], candidates: Ragged) -> LexicalScores:
        """Score the rarity, spelling and meaning of `candidates`."""
        distances, endings = self._compare_spellings(queries, candidates)
        semantic = compute_semantic_violations(queries, candidates)
        costs = self.costs.rarity[self.index.rarity[candidates.values]].astype(float)
        costs += np.where(endings >= 0, self.costs.endings.ravel()[endings], 0)
        costs += distances * self.costs.spelling.item() + (semantic * self.costs.meaning).sum(1)
        return LexicalScores(costs, distances, semantic, endings)

    def compares_spelling(self, query: DonorQuery) -> bool:
        return self._uses_spelling and self.index.has_script_of(query.key)

    def _find_by_sound(self, queries: Sequence[DonorQuery], top: int) -> list[DonorMatches]:
        entries, costs = self.search_trie(queries, top, np.full(len(queries), np.inf))
        return [
            DonorMatches(entries.values[start:end], costs[start:end], float(costs[start]))
            if end > start
            else _NO_MATCHES
            for start, end in pairwise(entries.starts.tolist())
        ]

    def _find_by_both(self, queries: Sequence[DonorQuery], top: int) -> list[DonorMatches]:
        """Score the closest spellings directly, then search the rest with a tighter bound."""
        queries = [query.without_gloss for query in queries]
        keys = strip_accents([query.key for query in queries])
        distances = compute_edit_distances(keys, self.index.spellings)

        def find_candidates(k: int) -> Ints:
            ending = self.space.endings.encode_loan_ending(keys[k][-1])
            ending_costs = self.costs.endings[ending][self._donor_endings]
            spelling = ending_costs.take(self.index.ending_indices)
            spelling += distances[k] * self.costs.spelling[0]
            count = min(_SIMILAR_SPELLING_COUNT, len(spelling) // 2)
            threshold = np.partition(spelling, count)[count]
            similar_words = np.flatnonzero(spelling < threshold)
            costs = self.score_words(queries[k], similar_words).costs
            order = np.argsort(costs, kind="stable")
            max_cost = costs[order[top - 1]] if len(costs) >= top else np.inf
            remaining_donors = self._donors._replace(
                spelling_costs=spelling,
                rarity_lower_bound=self._donors.rarity_lower_bound + threshold,
            )
            hits, _ = self._search_donors([queries[k]], remaining_donors, top, np.array([max_cost]))
            best_similar_words = similar_words[costs <= max_cost + COST_TOLERANCE]
            return np.append(self.index.word_indices[hits.values], best_similar_words)

        candidates = concatenate_rows(list(map_in_threads(find_candidates, range(len(queries)))))
        return self._select_top_words(queries, merge_candidates(candidates), top)

    def _search_donors(
        self, queries: Sequence[DonorQuery], donors: DonorArrays, top: int, max_costs: Floats
    ) -> tuple[Ragged, Floats]:
        loans, automaton = encode_loans(queries, self.space.outputs), self.space.affix_automaton
        return search_lexicon(loans, donors, self._faithfulness, automaton, top, max_costs)

    def _add_gloss_matches(
        self, queries: Sequence[DonorQuery], matches: list[DonorMatches], top: int
    ) -> list[DonorMatches]:
        """A gloss match only lowers a word's relative cost, so only matches can enter the top."""
        glossed = [k for k, query in enumerate(queries) if len(query.gloss_matches.words)]
        if not glossed:
            return matches
        candidates = merge_candidates(
            concatenate_rows([self.index.word_indices[matches[k].entries] for k in glossed]),
            concatenate_rows([queries[k].gloss_matches.words for k in glossed]),
        )
        reranked = self._select_top_words([queries[k] for k in glossed], candidates, top)
        for k, (entries, costs, _) in zip(glossed, reranked, strict=True):
            matches[k] = matches[k]._replace(entries=entries, costs=costs)
        return matches

    def _select_top_words(
        self, queries: Sequence[DonorQuery], candidates: Ragged, top: int
    ) -> list[DonorMatches]:
        entries, costs, *_ = self.score_candidates(queries, candidates)
        matches = []
        for start, end in pairwise(candidates.starts.tolist()):
            order = start + np.argsort(costs[start:end], kind="stable")
            limit = min(costs[order[:top]].max(initial=-np.inf) + COST_TOLERANCE, INFEASIBLE_COST)
            order = order[costs[order] <= limit]
            min_cost = float(costs[order].min(initial=np.inf))
            matches.append(DonorMatches(entries[order], costs[order], min_cost))
        return matches

    def _compare_spellings(
        self, queries: Sequence[DonorQuery], candidates: Ragged
    ) -> tuple[Ints, Ints]:
        """Return each candidate's edit distance and its flat index in `CostTables.endings`."""
        distances = np.zeros(len(candidates.values), int)
        endings = np.full(len(candidates.values), -1)
        is_compared = np.array(list(map(self.compares_spelling, queries)), bool)
        if is_compared.any():
            mask = is_compared.repeat(candidates.lengths)
            query_indices, words = candidates.row_indices[mask], candidates.values[mask]
            keys = strip_accents([query.key for query in queries])
            distances[mask] = compute_paired_edit_distances(
                list(map(keys.__getitem__, query_indices.tolist())),
                list(map(self.index.spellings.__getitem__, words.tolist())),
            )
            encode_ending = self.space.endings.encode_loan_ending
            rows = np.array([encode_ending(key[-1]) if key else 0 for key in keys])
            endings[mask] = (
                rows[query_indices] * self.costs.endings.shape[1]
                + self._donor_endings[self.index.ending_indices[words]]
            )
        return distances, endings

    @cached_property
    def _donor_endings(self) -> Ints:
        """The grammar's ending index for each ending in the lexicon index."""
        return self.space.endings.encode_donor_endings(self.index.endings)
