import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st

from curate.core.arrays import Numbering, pack
from curate.phonology.languages import load_language, parse_pair
from curate.phonology.sound_change.encoded_words import encode_affixed_words, encode_ipa_words
from curate.phonology.sound_change.letter_alignment import fit_letter_model
from curate.phonology.sound_change.model import SoundModel
from curate.phonology.sound_change.ngram import NGram
from curate.phonology.sound_change.scorer import SoundChangeScorer

PAIR = parse_pair("ar-sw")
DONORS = [" ".join(word) for word in itertools.product("fmsl", "aiu", "tnr", "ai", "fkb")]
# f becomes k word-initially and p elsewhere, and u is appended.
LOANS = [("k" + w[1:] if w[0] == "f" else w).replace("f", "p") + " u" for w in DONORS]


def build_diagonal_pairs(count):
    return np.column_stack([np.arange(count)] * 2)


@pytest.fixture(scope="module")
def trained_model():
    scorer = SoundChangeScorer(
        SoundModel.create_untrained(PAIR), encode_ipa_words(DONORS), encode_ipa_words(LOANS)
    )
    for _ in range(3):
        scorer.learn(build_diagonal_pairs(len(DONORS)), np.ones(len(DONORS)))
    return scorer.model


def score_loans(model, donor, loans):
    scorer = SoundChangeScorer(
        model, encode_ipa_words([donor]), encode_ipa_words(loans), native=np.zeros(len(loans))
    )
    return scorer.compute_log_odds(np.array([[0, loan] for loan in range(len(loans))]))


def test_encoding_drops_stress_length_and_gemination():
    assert encode_ipa_words(["s ˈu k k aː˧ r # ː"]).symbols[1:] == ["s", "u", "k", "a", "r"]


def test_untrained_model_prefers_similar_segments():
    similar, dissimilar = score_loans(
        SoundModel.create_untrained(PAIR), "k i t aː b", ["k i t a b u", "m l a ŋ ɡ o"]
    )
    assert similar > 0 > dissimilar


def test_contextual_changes_generalise_to_unseen_words(trained_model):
    loans = ["k o d a p u", "p o d a k u", "f o d a f"]
    assert score_loans(SoundModel.create_untrained(PAIR), "f o d a f", loans).argmax() == 2
    assert score_loans(trained_model, "f o d a f", loans).argmax() == 0


def test_strips_listed_and_unlisted_affixes():
    donors, keys = encode_ipa_words(["f i k r"]), ["walifikiri", "zorgofikiri"]
    affixed = encode_affixed_words(keys, [" ".join(key) for key in keys], load_language("sw"), 0.6)
    scorer = SoundChangeScorer(SoundModel.create_untrained(PAIR), donors, affixed)
    _, _, start, end = scorer.find_stems(np.array([[0, 0]]))[0]
    assert affixed.extract_stem(0, keys[0], start, end) == "fikiri"
    unlisted_scorer = SoundChangeScorer(
        scorer.model, donors, affixed.allow_unlisted_affixes(1, 0.2)
    )
    assert (
        unlisted_scorer.compute_log_odds(np.array([[0, 1]]))
        > 0
        > scorer.compute_log_odds(np.array([[0, 1]]))
    )


def test_matching_vowel_spelling_raises_score():
    donors = encode_ipa_words(["l ɛ m ə n"] * 2).add_spelling(
        ["lemon", "lemin"], load_language("en")
    )
    scorer = SoundChangeScorer(
        SoundModel.create_untrained(parse_pair("en-sw")), donors, encode_ipa_words(["l e m o n i"])
    )
    matching_score, other_score = scorer.compute_log_odds(np.array([[0, 0], [1, 0]]))
    assert matching_score > other_score


def test_letters_are_aligned_with_their_sounds():
    words = {"taxi": "taksi", "axe": "aks", "exit": "eksit", "kite": "kit", "site": "sit"}
    letters, sounds = Numbering(), Numbering()
    spellings, pronunciations = pack(list(words), letters), pack(list(words.values()), sounds)
    model = fit_letter_model(
        spellings, list(letters), pronunciations, list(sounds), expected={"x": ["k", "s"]}
    )
    assert model.align(spellings, pronunciations, len(sounds))[:4].tolist() == [
        [0, 1],
        [1, 2],
        [2, 4],
        [4, 5],
    ]


@given(st.lists(st.lists(st.integers(1, 3), max_size=4), min_size=1, max_size=5), st.integers(1, 3))
def test_ngram_matches_reference_implementation(words, order):
    def list_windows(word):
        padded = [0] * (order - 1) + word + [0]
        return [tuple(padded[k : k + order]) for k in range(len(word) + 1)]

    observed = [window for word in words for window in list_windows(word)]

    def compute_probability(window):
        if not window:
            return 1 / 4
        continuations = [other[-1] for other in observed if other[-len(window) : -1] == window[:-1]]
        return (continuations.count(window[-1]) + 2 * compute_probability(window[1:])) / (
            len(continuations) + 2
        )

    packed = pack(words, {1: 1, 2: 2, 3: 3})
    model = NGram.fit(packed, 4, order=order, smoothing=2)
    expected = [
        [np.log(compute_probability(window)) for window in list_windows(word)] for word in words
    ]
    assert model.score_words(packed) == pytest.approx(list(map(sum, expected)), abs=1e-4)
    segments = [value for word in expected for value in word[:-1]]
    assert model.score_segments(packed) == pytest.approx(segments, abs=1e-4)
