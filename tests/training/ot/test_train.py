import json
import shutil
from pathlib import Path

import pytest
from helpers import EN_JA, parse_tsv_rows, read_tsv_rows, write_file, write_pair_list
from toy_loans import LEXICON, NATIVE, TEST, TRAIN

from curate import api
from curate.core.archive import load_archive
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.model import load_model


def parse_answers(result):
    return [row["answer"] for row in parse_tsv_rows(result.out)]


def build_lexicon_options(toy):
    return [f"--lexicon={code}={toy / code}.tsv" for code in ("ar", "sw")]


def test_the_rules_are_learned(curate, toy):
    predicted = parse_answers(
        curate(
            "predict",
            toy / "default.model",
            *(donor for donor, _ in TEST),
            *build_lexicon_options(toy),
            "--no-attested",
        )
    )
    assert (
        sum(prediction == loan for prediction, (_, loan) in zip(predicted, TEST, strict=True)) >= 38
    )


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_evaluate_reports_paper_metrics_and_baselines(curate, toy, preset):
    scores = json.loads(
        curate("evaluate", toy / f"{preset}.model", toy / "test.tsv", "--baselines", "--json").out
    )
    assert scores["accuracy_interval"][0] <= scores["accuracy"] <= scores["accuracy_interval"][1]
    assert scores["accuracy"] > 70 and scores["top5_accuracy"] == scores["reachability"] == 100
    assert (scores["ambiguity"] == len(LEXICON)) == (preset == "default")
    assert len(scores["baselines"]) == 5 and min(scores["baselines"].values()) > 20
    assert f"preset:{preset}" in scores["signature"]


def test_a_donor_outside_the_lexicon_or_an_unreadable_loan_is_wrong(curate, toy):
    write_pair_list("x.list", [("زوج", "zoja"), ("كتاب", "123"), ("كتاب", "kitabu")])
    curate("gather", "x.list", "--pair", "ar-sw", "-o", "x.tsv")
    scores = json.loads(curate("evaluate", toy / "default.model", "x.tsv", "--json").out)
    assert scores["top5_accuracy"] == scores["reachability"] == 33.33


def test_donors_are_ranked_with_row_for_every_word(curate, toy):
    result = curate(
        "donors", toy / "default.model", "kitabu", "123", NATIVE[7], "ka" * 30, "--top", 2
    )
    results = parse_tsv_rows(result.out)
    assert list(results[0]) == ["word", "rank", "answer", "cost", "loan_probability"]
    assert [row["rank"] for row in results] == ["1", "2", "1", "1", "2", "1"]
    assert {row["answer"] for row in results[:2]} == {"كتاب", "قتاب"} and results[2]["answer"] == ""
    assert float(results[0]["loan_probability"]) > 0.5 > float(results[3]["loan_probability"])
    assert "U+0031" in result.err and "limit of 40" in result.err


def test_a_gloss_chooses_between_homophones(curate, toy):
    write_file("words.txt", "kitabu\tbooks\nkitabu\tthe saddle\n")
    options = ("--input", "words.txt", "--translations", toy / "ar-en.tsv")
    book, saddle = parse_answers(curate("donors", toy / "default.model", *options))
    assert book in ("كتاب", "الكتاب") and saddle == "قتاب"


def test_another_lexicon_can_be_searched(toy, tmp_path):
    other = write_file(tmp_path / "other.txt", "وزير ||| w a z iː r\nپاپ ||| p ɑ p\n")
    results = api.donors(toy / "default.model", ["waziri", "papa"], lexicons={"ar": other})
    assert results["answer"].tolist() == ["وزير", "پاپ"]


def test_model_works_after_move_and_cache_corruption(curate, toy, tmp_path, monkeypatch):
    expected = curate("donors", toy / "default.model", "kitabu").out
    shutil.copy(toy / "default.model", "moved")
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "cache"))
    assert curate("donors", "moved", "kitabu").out == expected
    corruptions = {
        "flipped": lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        "truncated": lambda data: data[:50],
    }
    for name, corrupt in corruptions.items():
        for index in (tmp_path / "cache").glob("*.index/nodes.npy"):
            index.write_bytes(corrupt(index.read_bytes()))
        # A new path bypasses the in-process cache of loaded models.
        result = curate("donors", shutil.copy("moved", name), "kitabu")
        assert result.out == expected and "Indexing" in result.err
    monkeypatch.setenv("CURATE_CACHE", str(write_file(tmp_path / "a file", "")))
    assert curate("donors", shutil.copy("moved", "uncached"), "kitabu").out == expected


def test_training_is_deterministic(curate, toy, tmp_path, monkeypatch):
    monkeypatch.setenv("CURATE_THREADS", "3")
    curate("train", "ot", toy / "train.tsv", "-o", "again", *build_lexicon_options(toy))
    assert (tmp_path / "again").read_bytes() == (toy / "default.model").read_bytes()


@pytest.fixture
def cached_competitors(monkeypatch):
    """Train small tables as large ones are trained."""
    monkeypatch.setattr("curate.training.ot.presets.learner.MAX_SMALL_DATA_SIZE", 0)


@pytest.mark.usefixtures("cached_competitors")
def test_cached_competitors_are_accurate_on_any_thread_count(curate, toy, monkeypatch):
    for thread_count in ("1", "3"):
        monkeypatch.setenv("CURATE_THREADS", thread_count)
        curate("train", "ot", toy / "train.tsv", "-o", thread_count, *build_lexicon_options(toy))
    assert Path("1").read_bytes() == Path("3").read_bytes()
    accuracy, exact_accuracy = (
        json.loads(curate("evaluate", model, toy / "test.tsv", "--json").out)["accuracy"]
        for model in ("1", toy / "default.model")
    )
    assert accuracy >= exact_accuracy - 5


@pytest.mark.usefixtures("cached_competitors")
def test_cached_competitors_learn_to_separate_homophones_by_spelling(curate):
    stems = [first + second for first in ("ma", "li", "so", "tu") for second in ("n", "l", "s")]
    write_pair_list("list.tsv", [(f"{stem}o", f"{stem}o") for stem in stems[1:]])
    entries = [f"{stem}{end}\t{' '.join(stem)} o\n" for stem in stems for end in ("a", "o")]
    lexicon = write_file("es.tsv", "".join(entries))
    curate("gather", "list.tsv", "--pair", "es-tl", "-o", "pairs.tsv")
    curate(
        "train", "ot", "pairs.tsv", f"--lexicon=es={lexicon}", f"--lexicon=tl={lexicon}", "-o", "m"
    )
    best, second = parse_tsv_rows(curate("donors", "m", "mano", "--top", 2).out)
    assert best["answer"] == "mano"
    assert float(second["cost"]) > float(best["cost"]) + 1


def test_cross_validation_scores_every_loan(curate, toy):
    scores = json.loads(
        curate(
            "train", "ot", toy / "test.tsv", "--folds", 2, "--json", *build_lexicon_options(toy)
        ).out
    )
    assert scores["accuracy"] > 70 and scores["words"] == len({loan for _, loan in TEST})


def test_uniform_weights(curate, toy):
    curate(
        "train",
        "ot",
        toy / "test.tsv",
        "--preset",
        "paper",
        "--uniform",
        "-o",
        "m",
        *build_lexicon_options(toy),
    )
    assert set(load_model("m").weights.values()) == {1.0}
    assert (
        "--preset paper"
        in curate("train", "ot", toy / "test.tsv", "--uniform", "-o", "m", status=2).err
    )


def test_retrieves_english_donors_of_katakana_from_cmudict(curate):
    write_pair_list("x.list", [*EN_JA, ("123", "ワン")])
    curate("gather", "x.list", "--pair", "en-ja", "-o", "x.tsv")
    curate(
        "train",
        "ot",
        "x.tsv",
        "-o",
        "m",
        "--lexicon",
        "ja=" + str(write_file("ja.tsv", "猫\tn e k o\n")),
    )
    assert [row["donor"] for row in read_tsv_rows("m.rejected.tsv")] == ["123"]
    assert "CODA-COND" in load_model("m").weights
    assert parse_answers(curate("donors", "m", "システム", "プログラム")) == ["system", "program"]
    assert parse_answers(curate("predict", "m", "mist", "--no-attested")) == ["ミスト"]


def test_all_tied_answers_share_the_credit(curate, toy):
    names = ("MAX-IO-C", "DEP-IO-C", "DEP-IO-V", "MAX-IO-V", "P-MAP-C")
    constraint_file = write_file("c.toml", "".join(f'["{name}"]\nsigma = 0.01\n' for name in names))
    options = (
        "--preset",
        "own",
        "--constraints",
        constraint_file,
        "-o",
        "m",
        *build_lexicon_options(toy),
    )
    curate("train", "ot", toy / "test.tsv", *options)
    # These constraints distinguish neither the epenthetic vowel nor its position.
    (results,) = load_model("m").predict([""], [TranscriptionResult(("b a b a b a",), "")], 5)
    assert len(results) > 30 and results[-1].cost == results[4].cost


def test_ending_letters_do_not_collide_in_large_alphabet(curate):
    # The code points of the two last letters differ by 32.
    stems = ["کار", "دار", "بار", "مار", "سار", "نام", "دام", "رام"]
    write_file(
        "ar.tsv",
        "".join(
            f"{stem}{end}\tk a {k * 'r a '}t\n" for k, stem in enumerate(stems) for end in "تي"
        ),
    )
    write_file("fa.tsv", "".join(f"{stem}ه\tk a {k * 'r a '}t\n" for k, stem in enumerate(stems)))
    write_pair_list("x.list", [(f"{stem}ي", f"{stem}ه") for stem in stems[:-1]])
    curate("gather", "x.list", "--pair", "ar-fa", "-o", "x.tsv")
    curate("train", "ot", "x.tsv", "--lexicon=ar=ar.tsv", "--lexicon=fa=fa.tsv", "-o", "m")
    weights = load_model("m").search_weights
    assert weights["*DONOR(-ت)"] > 0 > weights["*DONOR(-ي)"]
    assert parse_answers(curate("donors", "m", "رامه")) == ["رامي"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda header: header["settings"].update(preset="other"),
        lambda header: header["settings"].update(seed="x"),
        lambda header: header["inputs"].pop(),
        lambda header: header["outputs"].append("q"),
        lambda header: header["constraints"].pop(),
        lambda header: header["affixes"].append([9, "a"]),
        lambda header: header["affixes"].pop(),
    ],
)
def test_rejects_model_with_edited_header(curate, toy, edit):
    archive = load_archive(toy / "default.model")
    edit(archive.header)
    archive.save(Path("m"))
    assert "damaged" in curate("donors", "m", "kitabu", status=1).err


def test_model_records_training_words(toy):
    model = load_model(toy / "default.model")
    words = [TRAIN[0][0], TEST[0][0]]
    assert model.trained_on.contains(words, "donor", model.pair.donor).tolist() == [True, False]


def test_uses_dictionary_headwords_and_glosses(curate, toy):
    entries = "".join(f"{word}\t{ipa}\t\n" for word, ipa in LEXICON.items() if "تاب" not in word)
    write_file(
        "d.tsv", f"word\tipa\tgloss\n{entries}كتاب\tk i t aː b\tbook\nقتاب\tq i t aː b\tsaddle\n"
    )
    options = ("--lexicon=ar=d.tsv", f"--lexicon=sw={toy}/sw.tsv", "-o", "m")
    curate("train", "ot", toy / "test.tsv", *options)
    write_file("words.txt", "kitabu\tbooks\n/kitabu/\tthe saddle\nkitabu\tcushion\n")
    assert parse_answers(curate("donors", "m", "--input", "words.txt"))[:2] == ["كتاب", "قتاب"]
    translation_file = write_file("more.tsv", "word\tgloss\nقتاب\tcushion\n")
    assert (
        parse_answers(
            curate("donors", "m", "--input", "words.txt", f"--translations=ar={translation_file}")
        )[2]
        == "قتاب"
    )


def test_corrections_do_not_require_ipa_in_lexicon(curate, toy):
    curate("align", toy / "test.tsv", "-o", "aligned.tsv")
    pair = read_tsv_rows("aligned.tsv")[0]
    write_file(
        "c.tsv", f"donor\trecipient\tdonor_ipa\n{pair['donor']}\t{pair['recipient']}\tkutub\n"
    )
    write_file("d.tsv", "word\tgloss\nكِتَاب\tbook\nقَلَم\tpen\n")
    curate("train", "ot", "aligned.tsv", "--lexicon=ar=d.tsv", "--corrections=c.tsv", "-o", "m")
    assert parse_answers(curate("donors", "m", "kitabu"))[0] == "كِتَاب"


def test_root_edge_is_not_deleted_as_affix(curate, toy):
    # The lexicon has stems with and without al-, but no training loan deletes it.
    model = load_model(toy / "default.model")
    assert model.weights["MAX-ROOT"] > 30 and model.search_weights["MAX-ROOT"] == 0
    result = curate("predict", toy / "default.model", "/alkitaːb/")
    assert "l" in parse_answers(result)[0]


def test_lexicon_hint_mentions_option_and_recipe_key(curate):
    write_pair_list("list.tsv", [("зима", "зима"), ("самовар", "самауыр"), ("кровать", "кереует")])
    curate("gather", "list.tsv", "--pair", "ru-kk", "-o", "pairs.tsv")
    write_file("ru.tsv", "зима\tz i m a\n")
    stderr = curate("train", "ot", "pairs.tsv", "--lexicon", "ru=ru.tsv", "-o", "ot.model").err
    assert 'to `train ot`: --lexicon kk=FILE, or lexicon = ["kk=FILE"] in its step' in stderr
