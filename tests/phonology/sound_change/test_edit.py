from functools import cache

import numpy as np
import pytest
from hypothesis import given, strategies as st

from curate.phonology.sound_change.edit_distance import (
    WordCosts,
    compute_edit_costs,
    find_best_paths,
)

words = st.lists(st.integers(0, 2), min_size=1, max_size=4)


def compute_reference_stem_costs(donor, loan, substitute):
    @cache
    def compute_span_cost(i, end_i, j, end_j):
        candidate_costs = [0.0] if (i, j) == (end_i, end_j) else []
        if i < end_i:
            candidate_costs.append(donor.gap[i] + compute_span_cost(i + 1, end_i, j, end_j))
        if j < end_j:
            candidate_costs.append(loan.gap[j] + compute_span_cost(i, end_i, j + 1, end_j))
        if i < end_i and j < end_j:
            candidate_costs.append(
                substitute[donor.values[i], loan.values[j]]
                + compute_span_cost(i + 1, end_i, j + 1, end_j)
            )
        return min(candidate_costs)

    def list_stems(word):
        size = len(word.values)
        return [
            (a, b, word.enter[a] + word.leave[b - 1])
            for a in range(size)
            for b in range(1, size + 1)
            if a <= b
        ]

    return {
        (a, b, c, d): donor_cost + loan_cost + compute_span_cost(a, b, c, d)
        for a, b, donor_cost in list_stems(donor)
        for c, d, loan_cost in list_stems(loan)
        if a < b or c < d
    }


@given(words, words, st.integers(0, 99))
def test_kernels_match_brute_force_minimum(first, second, seed):
    rng = np.random.default_rng(seed)
    donor, loan = (
        WordCosts(
            np.array(w, np.int32), np.array([0, len(w)]), *rng.random((3, len(w)), np.float32)
        )
        for w in (first, second)
    )
    substitute, pair = rng.random((3, 3), np.float32), np.array([[0, 0]])
    costs = compute_reference_stem_costs(donor, loan, substitute)
    assert compute_edit_costs(donor, loan, pair, substitute)[0] == pytest.approx(
        min(costs.values()), abs=1e-4
    )
    paths = find_best_paths(donor, loan, pair, substitute)
    a, b, c, d = paths.stems[0]
    assert costs[a, b, c, d] == pytest.approx(min(costs.values()), abs=1e-3)
    assert paths.donor[paths.donor >= 0].tolist() == list(range(a, b))
    assert paths.loan[paths.loan >= 0].tolist() == list(range(c, d))
