import itertools
import json
import random
from pathlib import Path

import pandas as pd
import pytest
from helpers import EN_JA, parse_tsv_rows, read_tsv_column, write_file, write_pair_list

from curate import api
from curate.training.mlp.settings import ABLATIONS

SMALL_SETTINGS = {"hidden": "48", "epochs": 12}


def write_pair_table(curate, pairs=EN_JA, pair="en-ja"):
    curate("gather", write_pair_list("list.tsv", pairs), "--pair", pair, "-o", "pairs.tsv")
    return "pairs.tsv"


def build_table(pairs, pair):
    return api.gather(pd.DataFrame(pairs, columns=["donor", "recipient"]), pair).kept


def predict_answers(model, words):
    return api.predict(model, words, attested=False)["answer"].tolist()


def test_paper_preset_has_published_layer_sizes(models):
    assert api.load_model(models / "paper").to_archive().header["layers"] == [[65, 20, 53]]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_fits_training_words(models, preset):
    words, loans = zip(*EN_JA, strict=True)
    assert sum(map(str.__eq__, predict_answers(models / preset, words), loans)) >= 36


def test_generalises_rule_to_unseen_words():
    """A final consonant takes i, and e becomes a."""
    words = ["".join(w) for w in itertools.product("ptkbm", "aeiou", "lnsd", "aeo", "ptkm")]
    random.Random(0).shuffle(words)
    pairs = [(word, word.replace("e", "a") + "i") for word in words[:150]]
    model = api.train_mlp(build_table(pairs[:120], "id-sw"), settings=SMALL_SETTINGS).model
    assert predict_answers(model, words[120:150]) == [loan for _, loan in pairs[120:]]


def test_learns_prefix():
    words = ["".join(w) for w in itertools.product("tbms", "aiu", "lnd", "aiu")]
    table = build_table([(word, "ki" + word) for word in words[1:]], "id-sw")
    model = api.train_mlp(table, settings=SMALL_SETTINGS).model
    assert predict_answers(model, words[0]) == ["ki" + words[0]]
    assert "<" in api.explain(model, words[0])


def test_word_weight_is_independent_of_row_count():
    """Without letters the three inputs are identical, so two words outweigh one with five rows."""
    pairs = [("right", "ライチ"), ("rite", "ライチ")] + [("write", "ライト")] * 5
    model = api.train_mlp(
        build_table(pairs, "en-ja"), without=["letters"], settings={"epochs": 80}
    ).model
    assert predict_answers(model, "write") == ["ライチ"]


def test_training_is_deterministic_across_thread_counts(curate, monkeypatch):
    table = write_pair_table(curate)
    for name, seed, threads in (("a", 1, "1"), ("b", 1, "2"), ("c", 2, "2")):
        monkeypatch.setenv("CURATE_THREADS", threads)
        curate("train", "mlp", table, "--set", "epochs=2", "--seed", seed, "-o", name)
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


def test_dev_rows_are_evaluated_but_not_trained_on(loans):
    table = loans.assign(split=["train"] * 30 + ["dev"] * 10)
    full, train_only = (
        api.train_mlp(rows, settings=SMALL_SETTINGS) for rows in (table, table[:30])
    )
    assert full.rows.count_reasons() == {"split not asked for": 10}
    assert api.predict(full.model, "piano", top=3, attested=False).equals(
        api.predict(train_only.model, "piano", top=3, attested=False)
    )
    history = full.model.history
    assert {len(curve) for split_curves in history.values() for curve in split_curves.values()} == {
        12
    }
    assert history["train"]["head"][-1] < min(
        history["train"]["head"][0], history["dev"]["head"][-1]
    )


def test_folds_count_an_unpronounceable_word_as_wrong(curate):
    table = write_pair_table(curate, [*EN_JA, ("123", "ワン")])
    result = curate("train", "mlp", table, "--preset", "paper", "--folds", 3, "--json")
    scores = json.loads(result.out)
    assert (scores["words"], scores["unanswered"]) == (41, 1)
    assert 0 < scores["accuracy"] < 90
    assert scores["head_error"] == pytest.approx(scores["history"]["test"]["head"][-1], abs=2)
    assert {"consonant_error", "vowel_error"} <= set(scores)
    assert "41 pairs: 41 loan" in result.err


def test_writes_rejected_rows(curate):
    write_file(
        "list.tsv", "donor\trecipient\tkind\nbus\tバス\tloan\nTom\tトム\tname\n123\tワン\tloan\n"
    )
    curate("gather", "list.tsv", "--pair", "en-ja", "-o", "pairs.tsv")
    curate("train", "mlp", "pairs.tsv", "--kind", "loan", "-o", "one.npz")
    assert read_tsv_column("one.npz.rejected.tsv", "donor") == ["Tom", "123"]
    assert (
        parse_tsv_rows(curate("predict", "one.npz", "bus", "--no-attested").out)[0]["answer"]
        == "バス"
    )


@pytest.mark.parametrize("ablation", sorted(set(ABLATIONS) - {"accents", "spelling"}))
def test_each_ablation_changes_predictions(loans, tmp_path, ablation):
    full_settings = SMALL_SETTINGS | {"relatives": ablation == "relatives"}
    full = api.train_mlp(loans, settings=full_settings).model
    api.train_mlp(loans, without=[ablation], settings=SMALL_SETTINGS).model.save(tmp_path / "model")
    words = ["ice cream", "desk lamp"]
    assert not api.predict(tmp_path / "model", words, top=3, attested=False).equals(
        api.predict(full, words, top=3, attested=False)
    )
    assert (
        api.evaluate(tmp_path / "model", loans.assign(split="train"), split="train")["unanswered"]
        == 0
    )
    assert "head" in api.explain(tmp_path / "model", "ice cream")


def test_unsupported_language_stores_pronunciations_and_outputs_ipa(curate):
    rows = ["one\tuno\tb a t\tb a t u", "two\tdos\tt a b\tt a b u"]
    write_file("list.tsv", "\n".join(["donor\trecipient\tdonor_ipa\trecipient_ipa", *rows]))
    curate("gather", "list.tsv", "--pair", "ain-nv", "-o", "pairs.tsv")
    curate("train", "mlp", "pairs.tsv", "--set", "epochs=60", "-o", "model")
    assert (
        parse_tsv_rows(curate("predict", "model", "two", "--no-attested").out)[0]["answer"]
        == "tabu"
    )
    scores = json.loads(curate("evaluate", "model", "pairs.tsv", "--json").out)
    assert scores["training_accuracy"] == 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--preset", "papr"], "did you mean 'paper'"),
        (["--without", "stres"], "did you mean 'stress'"),
        (["--without", "letters", "--without", "sounds"], "would have no input"),
        (["--set", "epoch=3"], "did you mean 'epochs'"),
        (["--set", "dropout=2"], "dropout"),
    ],
)
def test_reports_invalid_options(curate, options, message):
    assert (
        message
        in curate("train", "mlp", write_pair_table(curate), "-o", "m", *options, status=2).err
    )


def test_rejects_table_without_usable_pairs(curate):
    table = write_pair_table(curate, [("123", "ワン")])
    assert "no pair can be pronounced" in curate("train", "mlp", table, "-o", "m", status=1).err
    assert "-o MODEL" in curate("train", "mlp", table, status=2).err
    assert not Path("m").exists()


def test_test_rows_are_neither_evaluated_nor_trained_on(loans):
    """Test rows must not leak through an alignment made before the split."""
    table = api.align(loans).kept.assign(split=["train"] * 20 + ["test"] * 20)
    full, train_only = (
        api.train_mlp(rows, settings=SMALL_SETTINGS).model for rows in (table, loans[:20])
    )
    assert full.history["dev"] == {"head": [], "consonant": [], "vowel": []}
    assert api.predict(full, "piano", top=3, attested=False).equals(
        api.predict(train_only, "piano", top=3, attested=False)
    )


def test_model_records_training_words(loans, tmp_path):
    api.train_mlp(loans[:30], settings=SMALL_SETTINGS).model.save(tmp_path / "model")
    model = api.load_model(tmp_path / "model")
    seen = model.trained_on.contains(loans["donor"], "donor", model.pair.donor)
    assert seen.tolist() == [True] * 30 + [False] * 10


def test_accents_distinguish_letters():
    rows = [
        {"donor": s + v + c, "recipient": loan + v + c, "donor_ipa": f"s {v} {c}"}
        for (s, loan), v, c in itertools.product([("s", "s"), ("š", "sh")], "aeiou", "mnl")
    ]
    table, words = api.gather(pd.DataFrame(rows), "ain-sw").kept, ["sam", "šam"]
    assert predict_answers(api.train_mlp(table, settings=SMALL_SETTINGS).model, words) == [
        "sam",
        "sham",
    ]
    assert len(set(predict_answers(api.train_mlp(table, without=["accents"]).model, words))) == 1
