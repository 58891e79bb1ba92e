"""Evaluation of donor retrieval, with this package's metric and with the paper's."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from curate.core.arrays import Ints, concatenate_rows
from curate.core.progress import start_task
from curate.training import scoring
from curate.training.ot.grammar.space import INFEASIBLE_COST
from curate.training.ot.learn.attested import AttestedLoan, build_query, find_gold_donors
from curate.training.ot.lexicon_index.gloss_index import GlossIndex
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.search.donor_search import DonorMatches, DonorSearch
from curate.training.ot.search.hits import COST_TOLERANCE
from curate.training.ot.search.queries import DonorQuery
from curate.training.ot.settings import OTSettings

_TOP_K = 5
_AMBIGUITY_SAMPLE_SIZE = 50


class RetrievalTrial(NamedTuple):
    """One loanword's top-k credits, and whether a reference is in the lexicon and derivable.

    `pronunciation_credit` is the fraction of the best pronunciations that belong to a reference.
    """

    top1_credit: float
    top5_credit: float
    in_lexicon: bool
    reachable: bool
    pronunciation_credit: float


def build_queries(loans: Sequence[AttestedLoan], meanings: GlossIndex | None) -> list[DonorQuery]:
    return [build_query(loan, meanings) for loan in loans]


def run_retrieval_trials(
    search: DonorSearch, loans: Sequence[AttestedLoan], meanings: GlossIndex | None = None
) -> list[RetrievalTrial]:
    queries = build_queries(loans, meanings)
    with start_task("Finding donors", len(queries)) as advance:
        results = search.find_all(queries, _TOP_K, advance)
    return [
        _score_trial(search, query, result, find_gold_donors(search.index, loan))
        for loan, query, result in zip(loans, queries, results, strict=True)
    ]


def _score_trial(
    search: DonorSearch, query: DonorQuery, result: DonorMatches, reference_ids: Ints
) -> RetrievalTrial:
    if not (len(reference_ids) and len(result.entries)):
        return RetrievalTrial(
            0.0, 0.0, in_lexicon=bool(len(reference_ids)), reachable=False, pronunciation_credit=0.0
        )
    words = search.index.word_indices[result.entries]
    ranked = list(zip(map(str, words), result.costs.tolist(), strict=True))
    top1_credit, top5_credit = (
        scoring.compute_credit(ranked, set(map(str, reference_ids)), top) for top in (1, _TOP_K)
    )
    reachable = bool(
        top5_credit or search.score_words(query, reference_ids).costs.min() < INFEASIBLE_COST
    )
    best_ipas = _find_best_pronunciations(
        search, query, words[result.costs <= result.costs.min() + COST_TOLERANCE]
    )
    reference_ipas = {
        ipa for word in reference_ids.tolist() for ipa in search.index.get_pronunciations(word)
    }
    return RetrievalTrial(
        top1_credit,
        top5_credit,
        True,
        reachable,
        pronunciation_credit=len(best_ipas & reference_ipas) / len(best_ipas),
    )


def _find_best_pronunciations(search: DonorSearch, query: DonorQuery, words: Ints) -> set[str]:
    """Return the lowest-cost pronunciations of each of `words`, including ties."""
    word_indices, entries, costs, _ = search.derive_entries([query], concatenate_rows([words]))
    min_costs = np.full(len(words), np.inf)
    np.minimum.at(min_costs, word_indices, costs)
    return set(
        map(
            search.index.get_ipa,
            entries[costs <= min_costs[word_indices] + COST_TOLERANCE].tolist(),
        )
    )


def compute_ambiguity(search: DonorSearch, loans: Sequence[AttestedLoan]) -> float:
    """Return the mean number of lexicon words from which GEN can derive a loanword."""
    if search.costs.edits.max() < INFEASIBLE_COST:
        return float(len(search.index))
    sample = [loan for loan in loans[:: math.ceil(len(loans) / _AMBIGUITY_SAMPLE_SIZE)] if loan.ipa]
    results = search.find_all(build_queries(sample, None), len(search.index) + 1)
    return round(float(np.mean([len(result.entries) for result in results] or [0])), 1)


def summarise_retrieval(results: Sequence[RetrievalTrial], seed: int) -> dict[str, Any]:
    """Return retrieval metrics in percent.

    `accuracy` requires the reference word, and counts an unreachable one as an error.
    `authors_accuracy` requires only its pronunciation, and excludes unreachable words.
    """
    top1_credits, top5_credits = (
        [trial.top1_credit for trial in results],
        [trial.top5_credit for trial in results],
    )
    return {
        **scoring.compute_accuracies(top1_credits, top5_credits, seed),
        "authors_accuracy": scoring.compute_mean_percent(
            [result.pronunciation_credit for result in results if result.reachable]
        ),
        "reachability": scoring.compute_mean_percent([trial.reachable for trial in results]),
        "in_lexicon": scoring.compute_mean_percent([trial.in_lexicon for trial in results]),
    }


def format_retrieval_signature(
    settings: OTSettings, index: LexiconIndex, *, glossed: bool, **extra_fields: object
) -> str:
    fields = {
        "model": "ot",
        "preset": settings.preset_label,
        "lexicon": f"{len(index)}-{index.digest[:8]}",
        "gloss": "yes" if glossed else "no",
        "ties": "shared",
    }
    return scoring.format_signature({**fields, **extra_fields, "seed": settings.seed})
