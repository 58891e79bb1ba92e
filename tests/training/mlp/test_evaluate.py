import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import EN_JA, write_file, write_pair_list

from curate import api
from curate.core.archive import Archive
from curate.phonology.languages import parse_pair
from curate.pronunciation.pronouncer import Pronouncer
from curate.training.model import Answer


class StubModel:
    """A model with fixed answers."""

    kind, pair = "mlp", parse_pair("en-ja")
    trained_on, attested_pairs, seed = None, None, None

    def __init__(self, answers):
        self.answers = answers

    def to_archive(self):
        return Archive(self.kind, self.answers, {})

    def predict(self, words, readings, top):
        predictions = [self.answers.get(word, "") for word in words]
        sounds = Pronouncer(self.pair.recipient)(predictions)
        return [
            [Answer(word, reading.ipa, 0.0)] if word else []
            for word, reading in zip(predictions, sounds, strict=True)
        ]


def build_table(pairs):
    return api.gather(pd.DataFrame(pairs, columns=["donor", "recipient"]), "en-ja").kept


@pytest.mark.parametrize(
    ("word", "expected", "answer", "categories"),
    [
        ("lemon", "レモン", "レマン", {"schwa colouring"}),
        ("analogy", "アナロジー", "アナロジ", {"vowel length"}),
        ("unlucky", "アンラッキー", "アンラキー", {"gemination"}),
        ("vector", "ベクトル", "ベックトル", {"gemination"}),
        ("cake", "ケーキ", "ケーク", {"epenthetic vowel"}),
        ("drive in", "ドライブイン", "ドライビン", {"epenthesis", "compound boundary"}),
        ("gate", "ゲート", "ゲイト", {"diphthong"}),
        ("cup", "カップ", "コップ", {"other vowel"}),
        ("news", "ニュース", "ニューズ", {"other consonant"}),
        ("cup", "カップ", "", {"no answer"}),
        ("cup", "カップ", "カップ", set()),
    ],
)
def test_errors_are_assigned_to_paper_categories(word, expected, answer, categories):
    other_pairs = {donor: loan for donor, loan in EN_JA if donor != word}
    table = build_table([*other_pairs.items(), (word, expected)])
    errors = api.evaluate(StubModel(other_pairs | {word: answer}), table, errors=True)["errors"]
    assert {name for name, category in errors.items() if category["count"]} == categories
    for name in categories:
        assert errors[name]["examples"] == [{"word": word, "expected": expected, "answer": answer}]


def test_any_reference_is_correct_and_missing_answer_is_error():
    pairs = [
        ("party", "パーティ"),
        ("party", "パーティー"),
        ("ice cream", "アイス・クリーム"),
        ("123", "ワン"),
        ("bus", "バス"),
    ]
    model = StubModel({"party": "パーティー", "ice cream": "アイスクリーム", "bus": "バズ"})
    scores = api.evaluate(model, build_table(pairs))
    assert (scores["words"], scores["accuracy"], scores["unanswered"]) == (4, 50, 1)
    assert scores["character_error"] == 100 * 3 / 16


def test_scores_test_split_by_default(models, loans):
    table = loans.assign(split=["train"] * 30 + ["test"] * 10)
    model = api.train_mlp(table, preset="quick").model
    assert api.evaluate(model, table)["words"] == 10
    scores = api.evaluate(models / "default", table, split="train")
    assert scores["words"] == 30
    assert scores["head_error"] < 5 < 90 < scores["accuracy"]


def test_compare_reports_difference_and_p_values(loans):
    degeminated = {word: loan.replace("ッ", "") for word, loan in EN_JA}
    models = {"a": StubModel(dict(EN_JA)), "b": StubModel(degeminated), "c": StubModel(degeminated)}
    different, _, identical = api.compare(models, loans)["comparisons"]
    assert different["difference"] == 100 * sum("ッ" in loan for _, loan in EN_JA) / len(EN_JA)
    assert max(different["p_value"], different["category_p_values"]["gemination"]) < 0.01
    assert identical["p_value"] == different["category_p_values"]["vowel length"] == 1


def test_command_compares_mlp_and_ot_models(curate, models):
    curate("gather", write_pair_list("list.tsv", EN_JA), "--pair", "en-ja", "-o", "pairs.tsv")
    write_file("words.tsv", "word\tipa\nbus\tb ʌ s\ncat\tk æ t\n")
    curate("train", "ot", "pairs.tsv", "--lexicon", "en=words.tsv", "-o", "ot")
    unseen = [("milk", "ミルク"), ("melon", "メロン"), ("tank", "タンク"), ("salad", "サラダ")]
    curate("gather", write_pair_list("new.tsv", unseen), "--pair", "en-ja", "-o", "pairs.tsv")
    result = curate("evaluate", models / "default", "ot", "pairs.tsv", "-o", "scores.json")
    assert "paired bootstrap" in result.out
    assert "schwa colouring" in result.out
    scores = json.loads(Path("scores.json").read_text("utf-8"))
    assert [model_scores["model"] for model_scores in scores["models"].values()] == ["mlp", "ot"]
    single_scores = json.loads(curate("evaluate", "ot", "pairs.tsv", "--errors", "--json").out)
    assert single_scores["errors"] == scores["models"]["ot"]["errors"]


def test_rejects_table_with_different_language_pair(curate, models):
    curate(
        "gather", write_pair_list("list.tsv", [("bus", "basi")]), "--pair", "en-sw", "-o", "sw.tsv"
    )
    assert "the model is en-ja" in curate("evaluate", models / "paper", "sw.tsv", status=1).err


def test_agreement_with_ratings(curate, models):
    rows = [
        "Word;Form;Rating",
        "bus;バス;6,5",
        "bus;バス;7",
        "bus;ビス;3",
        "bus;b4;1",
        "cat;キャット;2",
        "cat;ケット;5",
    ]
    write_file("ratings.csv", "\r\n".join(rows))
    result = curate("evaluate", models / "default", "--judgements", "ratings.csv", "--json")
    agreement = json.loads(result.out)["judgements"]
    assert 0 < agreement.pop("spearman") < 1
    assert agreement == {"forms": 5, "unreachable": 1, "pairs": 4, "pair_agreement": 75}


def test_invalid_rating_error_has_line_number(curate, models):
    write_file("ratings.tsv", "word\tform\trating\nbus\tバス\tgood\n")
    result = curate("evaluate", models / "default", "--judgements", "ratings.tsv", status=1)
    assert "ratings.tsv:2" in result.err
