import random

import numpy as np
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from toy_dictionaries import generate_glosses, generate_words

from curate.borrowing.matching.matcher import match_donor
from curate.borrowing.matching.meanings import (
    build_gloss_meanings,
    compute_meaning_strengths,
    select_top_k_per_row,
)
from curate.borrowing.matching.sound_search import find_skeleton_candidates
from curate.borrowing.matching.vocabulary import build_vocabulary
from curate.phonology.languages import load_language
from curate.phonology.segments import normalise_segments
from curate.phonology.sound_change.encoded_words import encode_ipa_words


def build_words(words):
    pronunciations = [(" ".join(word),) if word else () for word in words]
    return build_vocabulary(load_language("und"), words, pronunciations)


def compute_strengths(glosses, donor_glosses):
    english = load_language("en")
    return compute_meaning_strengths(
        *(build_gloss_meanings(g, english) for g in (glosses, donor_glosses))
    )


def find_best_matches(etyma, words):
    glosses = [[gloss] for gloss in generate_glosses(len(etyma))]
    matches = match_donor(
        build_words(words), build_words(etyma), compute_strengths(glosses, glosses), 0
    )
    return matches.candidates.drop_duplicates("word")


def test_learns_regular_sound_change_and_rejects_chance_matches():
    words = generate_words(random.Random(0), 500, "ptkmnslrfz", "aeiou")
    loans = [word.replace("k", "s").replace("r", "d") for word in words[:100]] + words[300:]
    matches = find_best_matches(words[:300], loans).query("by_meaning > 0")
    assert set(matches.query("word == etymon")["word"]) >= set(range(100))
    assert len(matches) <= 103


def test_words_without_a_pronunciation_match_nothing():
    assert find_best_matches(["", ""], ["pata", "kumi"]).empty


def test_whole_gloss_is_stronger_than_part_of_gloss():
    donor_glosses = [["a book"], ["cover of a book"], ["to run"]]
    book, cover, run = compute_strengths([["book"]], donor_glosses).toarray()[0]
    assert book > cover > run == 0


def test_skeleton_candidates_share_consonant_classes():
    donor = build_words(["haraka", "hlk", "kitab", "hrk"])
    matrix = find_skeleton_candidates(build_words(["haraka"]), donor, np.array([1, 2, 3, -np.inf]))
    assert sorted(matrix.indices) == [0, 1]


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "aː", "ˈa", "t", "#", "ː", "k"]), max_size=6), max_size=5
    )
)
def test_array_encoding_equals_segment_normalisation(words):
    encoded = encode_ipa_words([" ".join(word) for word in words])
    values, starts = encoded.segments
    decoded = [
        [encoded.symbols[v] for v in values[starts[i] : starts[i + 1]]] for i in range(len(words))
    ]
    assert decoded == [normalise_segments(word) or ["ː"] for word in words]


@given(arrays(np.int8, (4, 6), elements=st.integers(0, 5)), st.integers(1, 6))
def test_top_k_equals_full_sort(matrix, k):
    kept = select_top_k_per_row(csr_array(matrix.astype(float)), k).toarray()
    assert ((kept == matrix) | (kept == 0)).all()
    assert (np.sort(kept)[:, -k:] == np.sort(matrix)[:, -k:]).all()
    assert ((kept > 0).sum(axis=1) <= k).all()
