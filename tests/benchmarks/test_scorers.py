import json
import runpy

import numpy as np
import pandas as pd
import pytest
from data_files import read_gzip_lines, read_tsv, write_lines, write_tsv
from scorers.mining import score_mined_loans
from scorers.origins import score_donor_language, score_origins
from scorers.pronunciation import compute_phone_error
from scorers.tagging import compute_foreign_f1, compute_maltese_accuracy

MINING_SCORE_NAMES = {
    "Recall": "found",
    "Recall with etymon": "found_with_etymon",
    "Etymon precision": "etymon_of_those_listed",
    "Native words mined": "native_listed",
}


def build_table(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split())


def test_origin_scores_use_the_first_row_and_count_missing_words_as_wrong():
    gold = build_table(
        "word origin donor earlier_origin",
        ("kitap", "ar", "كتاب", "native"),
        ("liman", "el", "λιμήν", ""),
        ("su", "native", "", ""),
        ("göz", "native", "", ""),
    )
    table = build_table(
        "word loan_probability donor_lang donor route",
        ("Kitap", 0.9, "ar", "كِتَاب", "ar"),
        ("kitap", 0.1, "fa", "", ""),
        ("liman", 0.5, "grc", "λίμνη", "grc"),
        ("su", 0.7, "fr", "sou", "fr"),
    )
    assert list(score_origins(gold, table).values()) == pytest.approx([50, 200 / 3, 80, 50, 100])


def test_phone_error_uses_the_nearest_reference_and_counts_missing_words():
    gold = {"a": ["k ɑː t", "k o t s"], "b": ["p i"]}
    assert compute_phone_error(gold, {"a": "ˈk a t t"}) == 40


def test_mining_recall_counts_only_loans_in_the_text():
    loans = [("bureau", "birou"), ("gare", "gară"), ("avion", "avion")]
    pairs = build_table(
        "donor recipient kind", ("bureau", "birou", "loan"), ("gare", "gară", "name")
    )
    scores = score_mined_loans(loans, [], pairs, "Birou, gară.")
    assert (scores["Loans in text"], scores["Recall with etymon"]) == (2, 50)


@pytest.fixture
def reference(shared, tmp_path, monkeypatch):
    """The functions of the independent scorer that accompanies the benchmark data."""
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(str(shared.parent / "tools" / "score.py"))


def rename_scores(scores, names=()):
    """Return `scores` under the reference scorer's names."""
    return {dict(names).get(key, key.lower().replace(" ", "_")): scores[key] for key in scores}


def perturb_table(table):
    """Drop and repeat random rows, and shuffle a third of the cells of each column."""
    rng = np.random.default_rng(0)
    table = table.sample(len(table), replace=True, random_state=0, ignore_index=True)
    for column in table:
        rows = rng.permutation(len(table))[: len(table) // 3]
        table.loc[rows, column] = rng.permutation(table.loc[rows, column].to_numpy())
    return table


@pytest.mark.parametrize("code", ["hi", "ro", "tr", "ur"])
def test_origin_scorers_agree_with_the_reference(reference, shared, code):
    gold = read_tsv(shared / "origins" / f"{code}.tsv").sample(900, random_state=0)
    origins = gold["origin"].replace({"fr": "frm", "sa": "pi", "native": "", "en": ""})
    table = perturb_table(
        gold.assign(
            loan_probability=gold["origin"].map({"native": "0.0", "el": ""}).fillna("0.5"),
            donor_lang=origins,
            route=gold["earlier_origin"].replace("native", "") + " " + origins,
        )
    )
    gold_file = write_tsv(gold, "gold.tsv")
    expected = reference["score_origins"](gold_file, write_tsv(table, "table.tsv"))
    assert rename_scores(score_origins(gold, table)) | {"words": 900} == pytest.approx(expected)

    kinds = np.where(table["donor_lang"] == "ar", "loan", "cognate")
    pairs = pd.DataFrame({"recipient": table["word"], "donor_lang": "arb", "kind": kinds})
    expected = reference["score_pair"](gold_file, write_tsv(pairs, "pairs.tsv"))
    assert rename_scores(score_donor_language(gold, pairs, "arb")) == pytest.approx(expected)


@pytest.mark.parametrize("pair", ["ar-fa", "en-th", "fa-hi", "ru-kk", "ar-sw"])
def test_mining_scorer_agrees_with_the_reference(reference, shared, pair):
    if pair == "ar-sw":
        gold_path = shared / "borrowing" / "wold-sw-dev.tsv"
        rows = read_tsv(gold_path).rename(columns={"word": "recipient"})
        rows = rows.assign(donor=rows["donor_arabic"].str.split()).explode("donor").fillna("")
        loans = rows.query("label == 'arabic' and donor != ''")
        natives = rows.query("label == 'native'")["recipient"]
    else:
        gold_path, natives = shared / "loans" / f"{pair}.tsv", []
        rows = loans = read_tsv(gold_path)
    kinds = np.resize(["loan", "name", "cognate"], len(rows))
    pairs = perturb_table(rows[["donor", "recipient"]].assign(kind=kinds))
    lines = read_gzip_lines(shared / "bitext" / "flores" / f"flores.{pair[3:]}.gz")[:300]
    files = write_tsv(pairs, "pairs.tsv"), write_lines(lines, "text.txt")
    expected = reference["mined"](gold_path, *files)
    scores = score_mined_loans(
        loans[["donor", "recipient"]].to_numpy(), natives, pairs, "\n".join(lines)
    )
    assert rename_scores(scores, MINING_SCORE_NAMES) == pytest.approx(expected)


def test_phone_error_agrees_with_the_reference(reference, shared):
    gold = read_tsv(shared / "pronunciation" / "g2p-dev.tsv")[::3].assign(language="all")
    table = perturb_table(gold).drop_duplicates("word")
    expected = reference["g2p"](write_tsv(gold, "gold.tsv"), f"all={write_tsv(table, 'all.tsv')}")
    references = gold.groupby("word")["ipa"].agg(list).to_dict()
    predictions = table.set_index("word")["ipa"].to_dict()
    assert compute_phone_error(references, predictions) == pytest.approx(expected["all"])


@pytest.mark.parametrize(
    ("name", "compute_score"),
    [("malti-mt", compute_maltese_accuracy), ("coalas-es-dev", compute_foreign_f1)],
)
def test_tag_scorers_agree_with_the_reference(reference, shared, name, compute_score):
    lines = read_gzip_lines(shared / "tagged-text" / f"{name}.jsonl.gz")[:300]
    records = list(map(json.loads, lines))
    spans = [
        (line, start, start + 4)
        for line, record in enumerate(records, 1)
        for start in range(0, len(record["text"]), 5)
    ]
    tags = build_table("line start end", *spans)
    tags["label"] = np.random.default_rng(0).choice(
        ["native", "loan", "foreign", "name"], len(tags)
    )
    files = write_lines(lines, f"{name}.jsonl"), write_tsv(tags, "tags.tsv")
    (expected,) = reference["score_tags"](*files).values()
    assert 0 < compute_score(records, tags) == pytest.approx(expected)
