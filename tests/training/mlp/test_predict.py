import math
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import parse_tsv_rows, read_tsv_column, write_file, write_pair_list

from curate import api
from curate.core.archive import load_archive
from curate.pronunciation.resources import Resources
from curate.pronunciation.sources import learned
from curate.training.pronunciations import get_donor_readings

KATAKANA = re.compile("(?![ーッ])[ァ-ヴー]+")


def test_initialism_vowels_use_letter_names(models):
    model, words = api.load_model(models / "default"), ["OpenAI", "DNA", "vitamin A"]
    ipa = [reading.ipa for reading in get_donor_readings(model, words, Resources())]
    assert model.extract_letters(words, ipa) == ["open#ay#eye", "d#n#ay", "vitamin#a"]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_predictions_are_well_formed_katakana(models, preset):
    words = ["q", "café", "BBC", "New York", "e-mail", "null", "strengths", "zelensky", "ab" * 100]
    answers = api.predict(models / preset, words, top=3, attested=False)
    assert list(dict.fromkeys(answers["word"])) == words
    assert all(map(KATAKANA.fullmatch, answers["answer"]))
    assert all(
        len(answer) <= 4 * len(word) + 4 for word, answer in answers[["word", "answer"]].values
    )
    for _, ranked in answers.groupby("word"):
        assert ranked["cost"].is_monotonic_increasing
        assert ranked["answer"].is_unique
        assert ranked["rank"].tolist() == list(range(1, len(ranked) + 1))


def test_unreadable_word_is_reported_and_keeps_its_row(curate, models):
    result = curate("predict", models / "default", "123", "bus", "_", "x" * 300)
    assert [row["answer"] for row in parse_tsv_rows(result.out)] == ["", "バス", "", ""]
    assert all(message in result.err for message in ("'1' (U+0031)", "'_' (U+005F)", "too long"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in.txt", "\ufeffbus\tvehicle\r\n\r\ncat\r\n"),
        ("in.txt", "Word\tGloss\nbus\tvehicle\ncat\t\n"),
        ("in.csv", "bus,vehicle\ncat,animal\n"),
        ("in.csv", "My words\nGloss;Word\nvehicle;bus\n;cat\n"),
        ("in.csv", "word\nbus\ncat\n"),
        ("in.csv", "bus,vehicle; coach\ncat,animal\n"),
        ("in.csv", "My words\nword,count\nbus,3\ncat,1\n"),
        ("in.tsv", "recipient\tdonor\nバス\tbus\nキャット\tcat\n"),
        ("in.txt", "\tbus\n\tcat\n"),
    ],
)
def test_reads_common_word_file_layouts(curate, models, name, text):
    result = curate("predict", models / "default", "--input", write_file(name, text))
    assert [row["word"] for row in parse_tsv_rows(result.out)] == ["bus", "cat"]


def test_brackets_are_printed_verbatim(curate, models):
    result = curate("predict", models / "default", "[basi]", "[/bas/]")
    assert [row["word"] for row in parse_tsv_rows(result.out)] == ["[basi]", "[/bas/]"]


def test_a_missing_value_keeps_its_row(models):
    answers = api.predict(models / "default", pd.Series(["bus", None]), attested=False)
    assert answers["answer"].tolist() == ["バス", ""]


def test_reads_word_list_with_bom_and_crlf(curate, models):
    write_file("words.txt", "\ufeffbus\ta vehicle\r\n\r\n cat \r\nbus\r\n")
    rows = parse_tsv_rows(curate("predict", models / "default", "--input", "words.txt").out)
    assert [(row["word"], row["answer"]) for row in rows] == [
        ("bus", "バス"),
        ("cat", "キャット"),
        ("bus", "バス"),
    ]
    curate("predict", models / "default", "--input", "words.txt", "-o", "answers.tsv")
    assert read_tsv_column("answers.tsv", "answer") == [row["answer"] for row in rows]
    curate("validate", "answers.tsv")
    assert "--input" in curate("predict", models / "default", status=2).err


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("romaji", ["paatii", "shefu", "jetto", "webu"]),
        ("ipa", ["p a ː t i ː", "ɕ e ɸ u", "d͡ʑ e t t o", "w e b u"]),
    ],
)
def test_outputs_romaji_and_ipa(models, script, expected):
    answers = api.predict(
        models / "default", ["party", "chef", "jet", "web"], script=script, attested=False
    )
    assert answers["answer"].tolist() == expected


def test_lexicon_has_priority(curate, models):
    write_file("own.tsv", "word\tipa\nr2\tb ˈʌ s\n")
    result = curate("predict", models / "paper", "r2", "--lexicon", "en=own.tsv")
    assert parse_tsv_rows(result.out)[0]["answer"] == "バス"


def test_prediction_is_independent_of_batch(models):
    words = [f"{first} {second}" for first in ["bus", "cat", "pen"] * 50 for second in "abcd"]
    model = api.load_model(models / "default")
    readings = get_donor_readings(model, words, Resources())
    batch_answers = model.predict(words, readings, 1)
    for k in (0, 101, 599):
        ((single_answer,),) = model.predict([words[k]], [readings[k]], 1)
        assert (single_answer.word, pytest.approx(single_answer.cost, abs=1e-3)) == batch_answers[
            k
        ][0][::2]


def test_first_answer_is_independent_of_top(models):
    words = ["strawberry", "computer", "tomato", "either", "desk lamp", "milk"]
    one, five = (api.predict(models / "default", words, top=top, attested=False) for top in (1, 5))
    first = five[five["rank"] == 1]
    assert one["answer"].tolist() == first["answer"].tolist()
    # Matrix products round differently in batches of different sizes.
    assert one["cost"].tolist() == pytest.approx(first["cost"].tolist(), abs=1e-4)


def test_single_word_imports_neither_pandas_nor_numba(models):
    script = (
        "import sys; from curate.cli import run_command; run_command(sys.argv[1:]);"
        "assert not {'pandas', 'numba'} & set(sys.modules)"
    )
    command = [sys.executable, "-X", "utf8", "-c", script, "predict", models / "default", "milk"]
    (row,) = parse_tsv_rows(subprocess.check_output(command, encoding="utf-8"))
    (compiled,) = api.predict(models / "default", "milk", attested=False).itertuples()
    assert (row["answer"], float(row["cost"])) == ("ミルク", pytest.approx(compiled.cost, abs=2e-3))


def test_compute_costs_orders_given_forms(models):
    model = api.load_model(models / "default")
    readings = get_donor_readings(model, ["bus"] * 3, Resources())
    forms = [form.split() for form in ("b a s u", "b i s u", "b a x")]
    attested_cost, unlikely_cost, impossible_cost = model.compute_costs(
        ["bus"] * 3, readings, forms
    )
    assert attested_cost == pytest.approx(
        model.predict(["bus"], readings[:1], 1)[0][0].cost, abs=0.01
    )
    assert attested_cost < unlikely_cost < impossible_cost == math.inf


def test_explain_shows_the_three_groups(curate, models):
    lines = [line.split() for line in curate("explain", models / "default", "cat").out.splitlines()]
    assert [line[:5] for line in lines[2:6]] == [
        ["segment", "letters", "head", "consonant", "vowel"],
        ["k", "c", "k", *lines[3][3:5]],
        ["ˈæ", "a", *lines[4][2:5]],
        ["t", "t", "t", "t", "o"],
    ]
    assert "U+0031" in curate("explain", models / "default", "123", status=1).err


def test_rejects_truncated_model(curate, models):
    model_bytes = (models / "default").read_bytes()
    write_file("cut", "").write_bytes(model_bytes[: len(model_bytes) // 2])
    assert "damaged" in curate("predict", "cut", "bus", status=1).err


def test_words_outside_cmudict_are_marked_predicted(curate):
    pairs = [("blick", "ブリック"), ("snarfing", "スナーフィング"), ("bus", "バス")]
    curate("gather", write_pair_list("list.tsv", pairs), "--pair", "en-ja", "-o", "a.tsv")
    curate("pronounce", "a.tsv", "-o", "b.tsv")
    assert read_tsv_column("b.tsv", "donor_ipa")[1] == "s n ˈɑ ɹ f ɪ ŋ"
    assert read_tsv_column("b.tsv", "donor_ipa_source")[1:] == ["predicted", "cmudict"]


def test_g2p_model_is_cached_and_rebuilt_if_corrupt(monkeypatch, tmp_path):
    expected, (trained, trainings) = (
        learned.predict_english(["snarfing"]),
        (learned._load_english_model(learned._get_english_cache_path()), []),
    )
    monkeypatch.setattr(learned, "train_english_g2p", lambda: trainings.append(1) or trained)
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path))
    write_file(learned._get_english_cache_path(), "damaged")
    for _ in range(2):
        learned._load_english_model.cache_clear()
        assert learned.predict_english(["snarfing"]) == expected
    assert len(trainings) == 1


@pytest.mark.parametrize("train", [api.train_mlp, api.train_ot])
def test_a_spelling_is_learned_from_the_loanwords(train, tmp_path):
    """Italian writes /k/ as ch before e and i, and as c elsewhere."""
    syllables = {"ka": "ca", "ke": "che", "ki": "chi", "ko": "co", "ma": "ma", "te": "te"}
    rows = [(a + b, x + y) for a, x in syllables.items() for b, y in syllables.items() if a != b]
    table = api.gather(pd.DataFrame(rows, columns=["donor", "recipient"]), "sw-it").kept
    lexicons = {code: write_file(tmp_path / code, "ma\tm a\n") for code in ("sw", "it")}
    train(table, lexicons=lexicons)[0].save(tmp_path / "model")
    answers = api.predict(tmp_path / "model", ["kiki", "koko"], attested=False)
    assert answers["answer"].tolist() == ["chichi", "coco"]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_ipa_between_slashes_or_brackets_is_a_pronunciation(models, preset):
    words = ["/bʌs/", "[ˈbʌs]", "/b ˈʌ s/", "bus /bʌs/", "/b4/"]
    answers = api.predict(models / preset, words, attested=False)
    assert answers["answer"].tolist() == ["バス"] * 4 + [""]
    assert "/p l æ b/  (given)" in api.explain(models / preset, "[plæb]")


def test_spaces_in_ipa_separate_words_or_segments(models):
    texts = ["/aɪs kɹim/", "/k ɹ i m/", "bus [rare]"]
    phrase, word, annotated = get_donor_readings(
        api.load_model(models / "default"), texts, Resources()
    )
    assert (phrase.ipa, word.ipa, annotated.source) == ("a ɪ s # k ɹ i m", "k ɹ i m", "cmudict")


def test_unreadable_tokens_are_skipped_and_reported(curate, models):
    result = curate("predict", models / "default", "bus 11", "bus2", "bus 東京", "bus")
    assert {row["answer"] for row in parse_tsv_rows(result.out)} == {"バス"}
    assert all(f"cannot read '{part}'" in result.err for part in ("11", "2", "東京"))


@pytest.mark.parametrize(
    ("joined", "separated"),
    [("catBus", "cat bus"), ("BusGPT", "bus G P T"), ("US", "U S"), ("Dr. Who", "doctor Who")],
)
def test_letter_case_marks_word_boundaries(models, joined, separated):
    joined_row, separated_row = api.predict(
        models / "default", [joined, separated], attested=False
    ).itertuples()
    assert (joined_row.answer, joined_row.cost) == (
        separated_row.answer,
        pytest.approx(separated_row.cost, abs=1e-3),
    )


@pytest.mark.parametrize("has_checksum", [True, False])
@pytest.mark.parametrize(
    "edit", [{"window": 2}, {"networks": ["letters", "sounds"]}, {"stress": False}, {"beam": "x"}]
)
def test_rejects_edited_settings_with_one_line_error(curate, models, edit, has_checksum):
    archive = load_archive(models / "default")
    archive.header["settings"] |= edit
    if not has_checksum:
        del archive.header["settings_checksum"]
    archive.save(Path("edited"))
    (line,) = curate("predict", "edited", "bus", status=1).err.splitlines()
    assert "edited: the model is damaged" in line
