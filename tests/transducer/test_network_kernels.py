"""Compare the network kernels with reference implementations."""

import itertools
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, strategies as st

from curate.core.arrays import Ragged, pack
from curate.phonology.languages import load_language
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.speller import Speller, build_spelling_table
from curate.transducer.decoding.automata import build_bigram_automaton, build_spelling_automaton
from curate.transducer.decoding.joint_ngram import (
    EDGE,
    NO_NGRAM,
    START,
    fit_joint_ngram,
    score_token,
)
from curate.transducer.encoding.inputs import NetworkInputs
from curate.transducer.encoding.tracks import build_letter_track
from curate.transducer.network.backprop import (
    EpochBatches,
    TrainingExamples,
    run_epoch,
)
from curate.transducer.network.layers import EMBEDDINGS, HISTORY, create_network
from curate.transducer.network.optimizer import OptimizerState
from curate.transducer.network.outputs import compute_tier_masks, fit_output_options
from curate.transducer.transducer import Transducer

SEGMENTS = ["", "a", "t"]
OUTPUTS, _ = fit_output_options(
    np.zeros(4, int),
    Ragged(np.array([1, 2, 2, 1]), np.array([0, 4])),
    np.array([0, 1, 2, 4]),
    1,
    SEGMENTS,
    True,
)
OPTION_COUNT = len(OUTPUTS.units)
JAPANESE = load_language("ja")


def create_random_network(seed, tanh):
    rng = np.random.default_rng(seed)
    history_row_count = 5 * len(SEGMENTS) + OPTION_COUNT + 1
    network = create_network(
        rng.normal(size=(5, 2)), history_row_count, [4, 6, 5, OUTPUTS.size], tanh, rng
    )
    network.weights[:] = rng.normal(0, 0.6, len(network.weights))
    return network, rng


def compute_reference_probabilities(network, slots, history):
    activate = np.tanh if network.tanh else lambda sums: np.maximum(sums, 0)
    values = network.get_block(EMBEDDINGS)[slots].ravel()
    values = activate(values @ network.get_block(2) + network.get_block(3)[0])
    values = (
        values @ network.get_block(4)
        + network.get_block(5)[0]
        + network.get_block(HISTORY)[history].sum(0)
    )
    units = np.append(activate(values) @ network.get_block(6) + network.get_block(7)[0], 0)
    odds = np.exp(units[OUTPUTS.units].sum(axis=1))
    return odds / odds.sum()


@pytest.mark.parametrize("tanh", [False, True])
def test_update_matches_numerical_gradient(tanh):
    network, rng = create_random_network(0, tanh)
    slots, history, answer = (
        rng.integers(0, n, (3, width), np.int32) for n, width in ((5, 2), (9, 4), (OPTION_COUNT, 1))
    )
    initial_weights = network.weights.astype(float)

    importance = [1.0, 0.5, 3.0]

    def compute_answer_probabilities(weights):
        perturbed = network._replace(weights=weights)
        return np.array(
            [
                compute_reference_probabilities(perturbed, slots[k], history[k])[answer[k, 0]]
                for k in range(3)
            ]
        )

    def compute_loss(weights):
        return -np.mean(importance * np.log(compute_answer_probabilities(weights)))

    perturbations = 1e-6 * np.eye(len(initial_weights))
    gradient = [
        (
            compute_loss(initial_weights + perturbation)
            - compute_loss(initial_weights - perturbation)
        )
        / 2e-6
        for perturbation in perturbations
    ]
    optimizer = OptimizerState(
        *np.zeros((3, len(initial_weights)), np.float32), 0.0, 0.0, False, True
    )
    choices = np.zeros_like(answer), answer, OUTPUTS.allowed, OUTPUTS.units
    examples = TrainingExamples(slots.astype(np.uint16), history, *choices, np.zeros(3, np.float32))
    rows = np.arange(3)[None]
    batches = EpochBatches(rows, np.array([importance], np.float32), 0 * rows, np.ones(1))
    run_epoch(network, examples, optimizer, batches, np.ones(16, np.float32))
    assert examples.errors == pytest.approx(
        1 - compute_answer_probabilities(initial_weights), abs=1e-4
    )
    assert initial_weights - network.weights == pytest.approx(gradient, abs=1e-4)


@given(st.integers(0, 999), st.integers(1, 9), st.sampled_from([7, 130]))
def test_table_lookup_matches_matrix_product(seed, slots, position_count):
    rng = np.random.default_rng(seed)
    network = create_network(rng.normal(size=(5, 2)), 0, [2 * slots, 6, 5, 3], False, rng)
    inputs = rng.integers(0, 5, (position_count, slots), np.uint16)
    looked_up = network.compute_context(inputs, network.precompute_tables())
    assert looked_up == pytest.approx(network.compute_context(inputs), abs=1e-4)


@given(st.lists(st.from_regex("[ab]{1,4}(#[ab]{1,4})?", fullmatch=True), min_size=1, max_size=4))
def test_a_window_stays_within_its_word(phrases):
    letters = build_letter_track(phrases, boundaries=True)
    values = np.frombuffer("".join(phrases).replace("#", "").encode(), np.uint8)
    words = [[0, 0, *word.encode(), 0, 0] for word in "#".join(phrases).split("#")]
    positions = [(word, start) for word in words for start in range(len(word) - 4)]
    assert letters.extract_windows(values, 2).tolist() == [word[k : k + 5] for word, k in positions]
    assert letters.extract_endings(values, 2).tolist() == [
        [word[-3], word[-4]] for word, _ in positions
    ]


@given(st.integers(0, 999), st.integers(1, 2), st.booleans())
def test_wide_beam_marginalises_over_alignments(seed, length, tanh):
    network, rng = create_random_network(seed, tanh)
    automaton = build_spelling_automaton(SEGMENTS, [], geminates=False, backward=False)
    transducer = Transducer(network, OUTPUTS, automaton, False, compute_tier_masks(SEGMENTS))
    slots = rng.integers(0, 5, (length, 2), np.uint16)
    expected = defaultdict(float)
    for path in itertools.product(range(OPTION_COUNT), repeat=length):
        output_ids, probability, last = [], 1.0, -1
        for position, option in enumerate(path):
            recent = np.array([0, 0, 0, *output_ids][:-4:-1]) + np.arange(3) * len(SEGMENTS)
            on_tiers = [10 + OPTION_COUNT + (1 if 1 in output_ids else 0), 13 + OPTION_COUNT]
            history_rows = [*recent, last + 10, *on_tiers]
            probability *= compute_reference_probabilities(network, slots[position], history_rows)[
                option
            ]
            output_ids, last = [*output_ids, *transducer.chunks[option]], option
        expected["".join(map(chr, output_ids))] += probability
    del expected[""]
    inputs = NetworkInputs(
        Ragged(np.zeros(length, np.int32), np.array([0, length])), slots, np.zeros(length, int)
    )
    (costs,) = transducer.search(inputs, 64, np.inf)
    assert costs == pytest.approx({output: -np.log(p) for output, p in expected.items()}, abs=1e-3)
    for output in itertools.islice(costs, 3):
        assert transducer.score_outputs(inputs, [output]) == pytest.approx(
            [costs[output]], abs=1e-3
        )


TOKEN_WORDS = st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=6), min_size=1, max_size=9)
IDENTITY_NUMBERING = {number: number for number in range(5)}


@given(TOKEN_WORDS, st.integers(1, 4), st.lists(st.integers(1, 4), max_size=5))
def test_ngram_probabilities_sum_to_one(words, order, history):
    model, node = fit_joint_ngram(pack(words, IDENTITY_NUMBERING), order), START
    for token in history:
        _, node = score_token(model, node, token)
    seen_tokens, unseen = {EDGE, *itertools.chain(*words)}, 9
    total = sum(np.exp(-score_token(model, node, token)[0]) for token in [*seen_tokens, unseen])
    assert total == pytest.approx(1, abs=1e-4)


def test_ngram_fusion_favours_training_sequence():
    network, _ = create_random_network(0, tanh=False)
    network.weights[:] = 0
    automaton = build_spelling_automaton(SEGMENTS, [], geminates=False, backward=False)
    network_only = Transducer(
        network, OUTPUTS, automaton, False, compute_tier_masks(SEGMENTS), NO_NGRAM, 0.5
    )
    tokens = [network_only.chunks.index(chunk) + 1 for chunk in [(2,), (1,), (2,)]]
    ngram = fit_joint_ngram(pack([tokens] * 9, {token: token for token in tokens}), 4)
    fused = Transducer(network, OUTPUTS, automaton, False, compute_tier_masks(SEGMENTS), ngram, 0.5)
    inputs = NetworkInputs(
        Ragged(np.zeros(3, np.int32), np.array([0, 3])),
        np.zeros((3, 2), np.uint16),
        np.zeros(3, int),
    )
    (network_costs,), (costs,) = (
        transducer.search(inputs, 64, np.inf) for transducer in (network_only, fused)
    )
    assert min(costs, key=costs.get) == "\2\1\2" != min(network_costs, key=network_costs.get)
    assert fused.score_outputs(inputs, ["\2\1\2"]) == pytest.approx([costs["\2\1\2"]], abs=1e-3)


@given(TOKEN_WORDS, st.booleans())
def test_bigram_automaton_accepts_training_words(words, backward):
    automaton = build_bigram_automaton(
        pack(words, IDENTITY_NUMBERING), np.array([0, 1, 1, 2, 2]), backward=backward
    )
    for word in words:
        state = 0
        for symbol in word[::-1] if backward else word:
            state = automaton.transitions[state, symbol]
            assert state > 0
        assert automaton.final[state]


KANA_SEGMENTS = ["", "a", "u", "k", "t", "j", "ɴ", "ː"]
KANA_AUTOMATA = {
    backward: build_spelling_automaton(
        KANA_SEGMENTS, build_spelling_table(JAPANESE), geminates=True, backward=backward
    )
    for backward in (False, True)
}


def is_accepted(segments, backward):
    state, automaton = 0, KANA_AUTOMATA[backward]
    for symbol in segments[::-1] if backward else segments:
        if (state := automaton.transitions[state, KANA_SEGMENTS.index(symbol)]) < 0:
            return False
    return automaton.final[state]


@given(st.lists(st.sampled_from(["a", "k a", "t", "k", "j u", "ɴ", "ː"]), max_size=4))
def test_well_formed_word_round_trips_through_kana(syllables):
    segments = " ".join(syllables).split()
    assert is_accepted(segments, backward=False) == is_accepted(segments, backward=True)
    if is_accepted(segments, backward=False):
        kana = Speller(build_spelling_table(JAPANESE), JAPANESE.geminate)(segments)
        assert Pronouncer(JAPANESE)([kana])[0].ipa.split() == segments


@pytest.mark.parametrize("word", ["", "k", "ː a", "k k a", "a ː ː", "a ɴ ː", "k t a"])
def test_rejects_ill_formed_words(word):
    assert is_accepted(["k", "j", "a", "t", "t", "a", "ː"], backward=False)
    assert not is_accepted(word.split(), backward=False)
