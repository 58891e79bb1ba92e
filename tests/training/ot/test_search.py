"""The kernels, compared with brute-force reference implementations."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, strategies as st

from curate.phonology.languages import load_language
from curate.pronunciation.lexicon_reader import Lexicon
from curate.training.model import load_model
from curate.training.ot.adapt.adapter import Adapter
from curate.training.ot.grammar.endings import Endings
from curate.training.ot.grammar.space import INPUT_RIGHT, Affix, CellSpace
from curate.training.ot.lexicon_index.gloss_index import MEANING_LEVEL_COUNT, GlossMatches
from curate.training.ot.lexicon_index.index import build_index
from curate.training.ot.search.donor_search import DonorSearch
from curate.training.ot.search.queries import DonorQuery

SEGMENTS = ["a", "b", "i", "t"]
SPACE = CellSpace(
    SEGMENTS,
    SEGMENTS,
    [Affix(0, "a"), Affix(0, "a t"), Affix(1, "i"), Affix(2, "b a"), Affix(3, "t")],
    Endings(["a", "t"], ["ab", "ti", "a"]),
)
word_strategy = st.lists(st.sampled_from(SEGMENTS), min_size=1, max_size=6).map(" ".join)


def generate_random_costs(seed):
    values, costs = SPACE.allocate_zeros()
    values[:] = np.random.default_rng(seed).normal(0.4, 0.7, len(values))
    # The search conditions only on whether another donor segment follows, not on which.
    costs.edits[INPUT_RIGHT, :, :, 2:] = costs.edits[INPUT_RIGHT, :, :, 1:2]
    costs.spelling[:], costs.meaning[:] = abs(costs.spelling), abs(costs.meaning)
    return costs


@given(
    st.lists(word_strategy, min_size=1, max_size=60),
    word_strategy,
    st.integers(0, 999),
    st.integers(1, 7),
    st.booleans(),
    st.lists(word_strategy, max_size=2),
)
def test_search_matches_brute_force(sounds, loan, seed, top, glossed, variants):
    spellings = [ipa.replace(" ", "")[:4] for ipa in sounds]
    index = build_index(Lexicon(spellings, sounds, list(range(len(sounds)))), load_language("en"))
    search = DonorSearch(index, SPACE, generate_random_costs(seed))
    matches = GlossMatches(
        np.arange(int(glossed)), np.full((int(glossed), MEANING_LEVEL_COUNT), 0.5)
    )
    # The keys of the last two are in another script, so their spelling is not compared.
    queries = [
        DonorQuery(loan.replace(" ", ""), loan, matches, tuple(variants)),
        DonorQuery("ж", sounds[0]),
        DonorQuery("ж", loan, matches, tuple(variants)),
    ]
    for query, result in zip(queries, search.find_all(queries, top), strict=True):
        all_costs = np.sort(search.score_words(query, np.arange(len(index))).costs)
        assert result.costs[:top] == pytest.approx(all_costs[:top], abs=2e-3)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("loan", ["k i t a b u", "w a l i s a f i r i", "ɲ u m b a"])
def test_trained_model_search_is_exact(toy, preset, loan):
    model = load_model(toy / f"{preset}.model")
    search, query = model.build_donor_search(model.load_lexicon("donors")), DonorQuery("x", loan)
    all_costs = np.sort(search.score_words(query, np.arange(len(search.index))).costs)
    for top in (5, 200, 1000):
        finite_costs = all_costs[all_costs < 1e5][:top]
        assert search.find_all([query], top)[0].costs[:top] == pytest.approx(finite_costs, abs=2e-3)


@given(word_strategy, word_strategy, st.integers(0, 999))
def test_derivation_has_minimum_cost_and_consistent_cells(donor, loan, seed):
    space = CellSpace(SEGMENTS, SEGMENTS, [])
    values, costs = space.allocate_zeros()
    values[:] = np.random.default_rng(seed).normal(0.4, 0.7, len(values))
    donors, loans = space.inputs.pack([donor]), space.outputs.pack([loan])
    x, y = ([0, *side.values, 0] for side in (donors, loans))

    def compute_edit_cost(a, b, *context):
        return sum(
            costs.edits[view, a, b, neighbour] for view, neighbour in enumerate((0, *context))
        )

    @cache
    def compute_min_cost(i, j):
        path_costs = [] if i or j else [0.0]
        if i:
            path_costs.append(
                compute_min_cost(i - 1, j)
                + compute_edit_cost(x[i], 0, x[i - 1], x[i + 1], y[j], y[j + 1])
            )
        if j:
            path_costs.append(
                compute_min_cost(i, j - 1)
                + compute_edit_cost(0, y[j], x[i], x[i + 1], y[j - 1], y[j + 1])
            )
        if i and j:
            path_costs.append(
                compute_min_cost(i - 1, j - 1)
                + compute_edit_cost(x[i], y[j], x[i - 1], x[i + 1], y[j - 1], y[j + 1])
            )
        return min(path_costs)

    adapter = Adapter(space, costs)
    derived = adapter.derive(donors, loans)
    edit_cost = values[derived.cells.values].sum()
    assert edit_cost == pytest.approx(compute_min_cost(len(x) - 2, len(y) - 2), abs=1e-3)
    assert adapter.count_cells(derived) @ values == pytest.approx(derived.costs, abs=1e-3)
