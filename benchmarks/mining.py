"""`mine-bitext`: the recall of known loans, and the precision of their donor language."""

import pandas as pd
from common import DATA
from data_files import read_corpus, read_tsv
from harness import Row
from origin_data import (
    find_dictionary,
    list_donors,
    read_gold_origins,
    read_wold,
    use_held_out_weights,
)
from scorers.classification import compute_percentage
from scorers.mining import score_mined_loans
from scorers.origins import score_donor_language

from curate import api
from curate.phonology.languages import load_language

WIKTIONARY_PAIRS = ["ar-fa", "fa-hi", "fr-ro", "nl-id", "ru-kk"]
DONOR_PAIRS = [*WIKTIONARY_PAIRS, "ar-sw", "ar-tr", "en-th", "fa-tr", "fr-tr"]
CORPORA = ["ntrex", "flores"]
SWAHILI_CORPORA = [*CORPORA, "globalvoices", "tatoeba-ar-en", "tatoeba-sw-en"]


def mine_pair(pair, corpora, use_dictionaries=True, other_donors=()):
    paths = {code: find_dictionary(code) for code in pair.split("-")}
    return api.mine_bitext(
        [DATA / "bitext" / name for name in corpora],
        pair,
        pivot="en",
        dictionaries={code: path for code, path in paths.items() if path and use_dictionaries},
        other_donors=other_donors,
    ).kept


def read_known_loans(pair):
    """Return (etymon, loanword) pairs, and the recipient's known native words."""
    if pair != "ar-sw":
        return read_tsv(f"loans/{pair}.tsv")[["donor", "recipient"]].to_numpy(), []
    rows = read_tsv("borrowing/wold-sw-dev.tsv")
    loans = rows.loc[rows["label"] == "arabic", ["donor_arabic", "word"]].to_numpy()
    natives = rows.loc[rows["label"] == "native", "word"]
    return [(etymon, word) for etyma, word in loans for etymon in etyma.split()], natives


def score_recall(pair, corpora, table):
    code = pair.partition("-")[2]
    corpora = [name for name in corpora if any((DATA / "bitext" / name).glob(f"*.{code}.gz"))]
    text = "\n".join(line for name in corpora for line in read_corpus(name, code))
    return score_mined_loans(*read_known_loans(pair), table, text)


def iter_cognate_rows(table):
    """Yield the rates at which the fr-ro `table` confuses loans and cognates."""
    to_key = load_language("ro").to_key
    kinds = dict(zip(table["recipient"].map(to_key), table["kind"], strict=True))
    inherited = read_wold().query(
        "language == 'Romanian' and analyzability == 'unanalyzable' and borrowed_score == '0'"
    )
    loans = kinds.keys() & set(read_tsv("loans/fr-ro.tsv")["recipient"].map(to_key))
    for name, words, wrong_kind in (
        ("inherited words labelled `loan`", set(inherited["word"].map(to_key)), "loan"),
        ("mined loans labelled `cognate`", loans, "cognate"),
    ):
        rate = compute_percentage([kinds.get(word) == wrong_kind for word in words])
        yield Row("fr-ro", name, {"Words": len(words), "Error rate": rate})


def measure_recall():
    recalls = []
    for pair in WIKTIONARY_PAIRS:
        table = mine_pair(pair, CORPORA)
        scores = score_recall(pair, CORPORA, table)
        recalls.append(scores["Recall with etymon"])
        yield Row("Pair", pair, scores)
        if pair == "fr-ro":
            yield from iter_cognate_rows(table)
    yield Row("Pair", "mean of these five", {"Recall with etymon": sum(recalls) / len(recalls)})
    yield Row("Pair", "en-th", score_recall("en-th", CORPORA, mine_pair("en-th", CORPORA)))
    for name, use_dictionaries in (("ar-sw", True), ("ar-sw without dictionaries", False)):
        table = mine_pair("ar-sw", SWAHILI_CORPORA, use_dictionaries)
        yield Row("Pair", name, score_recall("ar-sw", SWAHILI_CORPORA, table))


def measure_donor_language():
    scores = {}
    for pair in sorted(DONOR_PAIRS):
        donor, recipient = pair.split("-")
        use_held_out_weights(recipient)
        other_donors = {
            code: path for code, path in list_donors(recipient).items() if code != donor
        }
        table = mine_pair(pair, CORPORA, other_donors=other_donors)
        scores[pair] = score_donor_language(read_gold_origins(recipient), table, donor)
        yield Row("Pair", pair, scores[pair])
    yield Row("Pair", "mean", pd.DataFrame(scores).mean(axis=1).to_dict())
