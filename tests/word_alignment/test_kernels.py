from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from curate.core.arrays import Ragged
from curate.word_alignment import hmm, shortlist
from curate.word_alignment.links import from_pharaoh, symmetrise, to_pharaoh

link_strategy = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)))


def format_links(pairs):
    return " ".join(f"{i}-{j}" for i, j in sorted(pairs))


@given(st.lists(link_strategy, max_size=4))
def test_pharaoh_round_trip(sentences):
    lines = list(map(format_links, sentences))
    assert to_pharaoh(from_pharaoh(lines), len(lines)) == lines


def compute_reference_symmetrisation(forward, reverse):
    chosen = forward & reverse

    def count_unlinked(i, j):
        return all(a != i for a, _ in chosen) + all(b != j for _, b in chosen)

    size = -1
    while size != len(chosen):
        size = len(chosen)
        for i, j in sorted(forward | reverse):
            if count_unlinked(i, j) and any(abs(i - a) <= 1 and abs(j - b) <= 1 for a, b in chosen):
                chosen.add((i, j))
    for link in [*sorted(forward), *sorted(reverse)]:
        if count_unlinked(*link) == 2:
            chosen.add(link)
    return chosen


@given(st.lists(st.tuples(link_strategy, link_strategy), min_size=1, max_size=3))
def test_grow_diag_final_and_matches_reference(sentences):
    forward, reverse = (from_pharaoh([format_links(pair[k]) for pair in sentences]) for k in (0, 1))
    grown = to_pharaoh(symmetrise(forward, reverse, "grow-diag-final-and"), len(sentences))
    assert grown == [format_links(compute_reference_symmetrisation(*pair)) for pair in sentences]


def build_ragged(sentences):
    return Ragged(np.concatenate(sentences).astype(np.int32), np.cumsum([0, *map(len, sentences)]))


sentence_strategy = st.lists(st.integers(0, 3), min_size=1, max_size=4)


@given(st.lists(st.tuples(sentence_strategy, sentence_strategy), min_size=1, max_size=4))
def test_shortlist_posteriors_match_reference_model_2(corpus):
    cells = [
        (s, i, j, e, f, (1 - 0.55 * abs((i + 0.5) / len(es) - (j + 0.5) / len(fs))) ** 6 / len(es))
        for s, (es, fs) in enumerate(corpus)
        for (i, e), (j, f) in product(enumerate(es), enumerate(fs))
    ]
    first, second, z = np.zeros((4, 4)), np.zeros((4, 4)), np.zeros((4, 4))
    for *_, e, f, diagonal_weight in cells:
        first[e, f] += diagonal_weight
    first /= np.maximum(first.sum(axis=1, keepdims=True), 1e-9)
    for s, _, j, e, f, diagonal_weight in cells:
        z[s, j] += first[e, f] * diagonal_weight
    for s, _, j, e, f, diagonal_weight in cells:
        second[e, f] += first[e, f] * diagonal_weight / z[s, j]
    second /= np.maximum(second.sum(axis=1, keepdims=True), 1e-9)
    expected = {
        (s, i, j): min(1, second[e, f] * diagonal_weight / z[s, j])
        for s, i, j, e, f, diagonal_weight in cells
    }

    sides = tuple(build_ragged([pair[k] for pair in corpus]) for k in (0, 1))
    prior = shortlist.LinkPrior(np.zeros(5, int), np.zeros(0, int), np.zeros(0, np.float32))
    candidates = shortlist.build_shortlist(
        sides, np.bincount(sides[0].values, minlength=4), 4, prior, 2
    )
    actual_cells, _ = hmm.build_cells(candidates, sides, 2)
    spans = enumerate(map(range, actual_cells.starts, actual_cells.ends))
    weights = {
        (s, *actual_cells.positions[cell]): actual_cells.weights[cell]
        for s, span in spans
        for cell in span
    }
    for cell, posterior in expected.items():
        assert weights.get(cell, 0) == pytest.approx(
            posterior, abs=1e-3 if cell in weights else 0.041
        )


def compute_brute_force_posteriors(emission, null, jumps):
    """Enumerate all paths. `emission` is (tokens, states); an unaligned token keeps the state."""
    tokens, states = emission.shape
    centre, posterior, total = len(jumps) // 2, np.zeros_like(emission), 0.0
    for path in product(range(-1, states), repeat=tokens):
        weight, previous_state = 1.0, -1
        for token, state in enumerate(path):
            weight *= (
                null
                if state < 0
                else emission[token, state] * jumps[centre + state - previous_state]
            )
            previous_state = previous_state if state < 0 else state
        total += weight
        for token, state in enumerate(path):
            posterior[token, state] += weight * (state >= 0)
    return posterior / total


@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 99))
def test_hmm_posteriors_match_brute_force(rows, columns, seed):
    random = np.random.default_rng(seed)
    counts, jumps = (
        1 + random.random(rows * columns, np.float32),
        0.5 + random.random(9, np.float32),
    )
    ones = np.ones(3, np.float32)
    direction = hmm.DirectionalModel(ones, ones * np.float32(0.5), np.stack([jumps, jumps[::-1]]))
    positions = np.array(list(product(range(rows), range(columns))), np.int16)
    slots, bounds = (
        np.arange(len(positions), dtype=np.int32),
        np.array([0, len(positions)], np.int32),
    )
    cells = hmm.CandidateCells(
        bounds[:1], bounds[1:], positions, slots, np.zeros(len(positions), np.float32)
    )
    sides = build_ragged([range(rows)]), build_ragged([range(columns)])
    best = np.zeros(rows, np.int16), np.zeros(columns, np.int16)
    hmm.run_e_step(sides, (direction, direction), cells, counts, best, 1)

    emission = counts.reshape(rows, columns) + 1e-3
    row_posteriors, column_posteriors = (
        compute_brute_force_posteriors(matrix, 0.5, jumps) for matrix in (emission, emission.T)
    )
    assert cells.weights == pytest.approx((row_posteriors * column_posteriors.T).ravel(), abs=2e-3)
