from itertools import combinations_with_replacement, pairwise

import numpy as np
import pandas as pd
import pytest
from helpers import EN_JA, read_tsv_column, read_tsv_rows, write_pair_list
from hypothesis import given, strategies as st

from curate import api
from curate.core.arrays import Ragged, pack
from curate.datasets.align.align_pairs import HeldOutAligner
from curate.phonology.sound_change.lattice import (
    ChunkedTargets,
    find_best_chunks,
    fit_chunk_weights,
    index_chunks,
)


def run_align(curate, pairs, pair="en-ja"):
    curate("gather", write_pair_list("list.tsv", pairs), "--pair", pair, "-o", "pairs.tsv")
    curate("align", "pairs.tsv", "-o", "out.tsv")
    curate("validate", "out.tsv")
    return {row["recipient"]: row for row in read_tsv_rows("out.tsv")}


def join_groups(row):
    groups = zip(*(row[name].split() for name in ("head", "consonant", "vowel")), strict=True)
    middle = [segment for group in groups for segment in group if segment != "_"]
    return " ".join(row["prefix"].split() + middle + row["suffix"].split())


def test_aligns_example_from_paper(curate):
    cat = run_align(curate, EN_JA)["キャット"]
    groups = [cat[name] for name in ("donor_segments", "head", "consonant", "vowel")]
    assert groups == ["k æ t", "k a t", "j _ t", "_ _ o"]


def test_groups_concatenate_to_loanword_or_pair_is_rejected(curate):
    actual = run_align(
        curate, [*EN_JA, ("x", "エックス"), ("a", "アンチディスエスタブリッシュメント")]
    )
    assert len(actual) == len(EN_JA) + 1
    assert all(join_groups(row) == row["recipient_ipa"] for row in actual.values())
    assert read_tsv_column("out.rejected.tsv", "reason") == ["does not fit the three groups"]


def test_swahili_affixes_fill_prefix_and_suffix_columns(curate):
    pairs = [("كِتَاب", "kitabu"), ("عَرَب", "kiarabu"), ("سَفَر", "wasafiri"), ("سَفَر", "safarini")]
    actual = run_align(curate, pairs, "ar-sw")
    assert [actual[word]["prefix"] for word in ("kitabu", "wasafiri")] == ["", "w a"]
    assert actual["safarini"]["suffix"] == "n i"
    assert actual["kitabu"]["head"] == "k i t a _ b"


def test_keeps_valid_alignment_and_recomputes_stale_one():
    table = api.align(
        api.gather(pd.DataFrame(EN_JA[:2], columns=["donor", "recipient"]), "en-ja").kept
    ).kept
    table.loc[0, ["head", "vowel"]] = ["b _ s", "a _ u"]
    table.loc[1, "head"] = "k a"
    assert api.align(table).kept["head"].tolist() == ["b _ s", "k a t"]


def build_ipa_table(donors, loans, **columns):
    words = {"donor": donors, "recipient": loans, "donor_ipa": donors, "recipient_ipa": loans}
    return pd.DataFrame(words | {"donor_lang": "fr", "recipient_lang": "th"} | columns)


# Rows with s deleted before a consonant and t adapted as s, which bias one ambiguous row.
BIASING_PAIRS = [(f"t {v} {c}", f"s {v} {c}") for v in "aeiou" for c in "mnlpk"]
BIASING_PAIRS += [(f"s {c} {v}", f"{c} {v}") for v in "aeiou" for c in "mnlpk"]
AMBIGUOUS = build_ipa_table(
    *zip(("s t a", "s a"), *BIASING_PAIRS, strict=True),
    split=["train"] + ["test"] * len(BIASING_PAIRS),
)


def test_held_out_rows_do_not_affect_training_alignments():
    jointly_aligned = api.align(AMBIGUOUS.drop(columns="split")).kept
    assert jointly_aligned["head"][0] == "_ s a"
    assert api.align(AMBIGUOUS).kept["head"][0] == "s _ a"
    realigned = HeldOutAligner(jointly_aligned).realign(jointly_aligned.index == 0)
    assert realigned["head"][0] == "s _ a"
    assert len(realigned) == len(jointly_aligned)


def test_aligns_table_with_only_test_rows():
    assert api.align(AMBIGUOUS.assign(split="test")).kept["head"][0] == "_ s a"


def test_realign_keeps_user_set_alignment():
    table = api.align(AMBIGUOUS.drop(columns="split")).kept
    table.loc[0, ["head", "vowel"]] = ["s _ _", "a _ _"]
    assert HeldOutAligner(table).realign(table.index == 0)["head"][0] == "s _ _"


def test_tones_are_kept_and_change_no_alignment():
    donors = ["k a f e", "s t a d", "f i l m", "b œ ʁ"]
    loans = ["k aː˧ f ɛː˧", "s a˨˩ t aː˥˩ t", "f i˦˥ m", "b ə˧"]
    toneless = str.maketrans("", "", "˥˦˧˨˩")
    with_tones = api.align(build_ipa_table(donors, loans)).kept
    without_tones = api.align(
        build_ipa_table(donors, [loan.translate(toneless) for loan in loans])
    ).kept
    assert [join_groups(row) for _, row in with_tones.iterrows()] == loans
    for group in ("head", "consonant", "vowel"):
        assert with_tones[group].str.translate(toneless).equals(without_tones[group])


symbol_lists = st.lists(st.integers(0, 2), min_size=1, max_size=4)


@given(symbol_lists, symbol_lists, st.integers(0, 99))
def test_kernels_match_brute_force_enumeration(source, target, seed):
    random = np.random.default_rng(seed)
    sources, words = (
        Ragged(np.array(w, np.int32), np.array([0, len(w)])) for w in (source, target)
    )
    starts, chunks, members = index_chunks(words, 3, 2)
    targets = ChunkedTargets(starts, chunks, *random.random((2, len(target) + 1)))
    chunk_ids = {tuple(s for s in chunk if s >= 0): k for k, chunk in enumerate(members.tolist())}
    prior = random.dirichlet(np.ones(len(members)), 3)

    weights, counts = {}, np.zeros_like(prior)
    for cuts in combinations_with_replacement(range(len(target) + 1), len(source) + 1):
        if max(np.diff(cuts)) <= 2:
            used = [chunk_ids[tuple(target[a:b])] for a, b in pairwise(cuts)]
            weights[cuts] = (
                targets.before[cuts[0]] * prior[source, used].prod() * targets.after[cuts[-1]]
            )
            np.add.at(counts, (source, used), weights[cuts])
    expected = counts / sum(weights.values()) + 2 * prior
    assert fit_chunk_weights(sources, targets, prior, 1) == pytest.approx(
        expected / expected.sum(1, keepdims=True)
    )
    spans = find_best_chunks(sources, targets, prior)
    assert weights[(spans[0, 0], *spans[:, 1])] == pytest.approx(max(weights.values()))


@given(
    st.lists(st.lists(st.integers(0, 2), max_size=5), min_size=1, max_size=5),
    st.sampled_from([3, 5_000]),
)
def test_chunks_are_numbered_once_each_in_small_and_large_alphabets(words, symbols):
    starts, chunks, members = index_chunks(pack(words, {k: k for k in range(3)}), symbols, 3)
    runs = [[segment for segment in row if segment >= 0] for row in members.tolist()]
    assert len(set(map(tuple, runs))) == len(runs)
    for word, start in zip(words, starts, strict=False):
        for end in range(len(word) + 1):
            actual = [runs[chunk] for chunk in chunks[start + end] if chunk >= 0]
            assert actual == [word[end - size : end] for size in range(min(end, 3) + 1)]


def test_cached_alignment_check_detects_an_edited_row():
    pairs = api.gather(pd.DataFrame(EN_JA[:5] * 1_000, columns=["donor", "recipient"]), "en-ja")
    aligned = api.align(pairs.kept).kept
    pd.testing.assert_frame_equal(api.align(aligned).kept, aligned)
    edited = aligned.copy()
    edited.loc[0, "head"] = "p"
    pd.testing.assert_frame_equal(api.align(edited).kept, aligned)
