"""Precision and recall of `gather --filter`, and the share of pairs that `align` accepts."""

from hashlib import sha256
from pathlib import Path

import pandas as pd
from data_files import read_tsv
from harness import Row
from scorers.classification import score_binary
from transliteration_data import EN_JA_OPTIONS, gather_split

from curate import api

PAIRS = ["ar-fa", "en-th", "fa-hi", "fr-ro", "nl-id", "ru-kk"]
LOAN_COUNT = 150


def build_filter_row(name, kept, rejected):
    """`kept` and `rejected` have the column `is_source`, which is "1" for a true pair."""
    is_true = pd.concat([kept["is_source"], rejected["is_source"]]) == "1"
    scores = score_binary([True] * len(kept) + [False] * len(rejected), is_true)
    return Row("Candidate pairs", name, {"Rows": len(is_true), **scores})


def attach_labels(rows):
    """Return the rows that filter_labels.txt labels, with the columns `key` and `is_source`."""
    lines = Path(__file__).with_name("filter_labels.txt").read_text("utf-8").splitlines()
    labels = {
        key: str(int(label == "source"))
        for label, *keys in (line.split() for line in lines if not line.startswith("#"))
        for key in keys
    }
    pairs = (rows["donor"] + "\t" + rows["recipient"]).tolist()
    rows = rows.assign(key=[sha256(pair.encode()).hexdigest()[:10] for pair in pairs])
    rows = rows[rows["key"].isin(labels)].drop_duplicates("key")
    return rows.assign(is_source=rows["key"].map(labels))


def filter_in_batches(rows, batch_size):
    outcomes = [
        api.gather(rows[start : start + batch_size], "en-ja", filter=True)
        for start in range(0, len(rows), batch_size)
    ]
    return map(pd.concat, zip(*outcomes, strict=True))


def filter_shuffled_loans(pair):
    """Filter `LOAN_COUNT` known loans, and as many loans that have another loan's donor."""
    rows = read_tsv(f"loans/{pair}.tsv").sample(2 * LOAN_COUNT, random_state=2)
    donors = rows["donor"].tolist()
    rows["donor"] = donors[:LOAN_COUNT] + donors[LOAN_COUNT:][::-1]
    rows["is_source"] = ["1"] * LOAN_COUNT + ["0"] * LOAN_COUNT
    return api.gather(rows, pair, filter=True)


def measure_filter():
    kept, rejected = map(attach_labels, api.gather("jmdict", "en-ja"))
    rejected = rejected[~rejected["key"].isin(kept["key"])]
    yield build_filter_row("JMdict sample, within all of JMdict", kept, rejected)
    rows = pd.concat([kept, rejected]).sort_values("key")[["donor", "recipient", "is_source"]]
    yield build_filter_row("JMdict sample, as one list", *filter_in_batches(rows, len(rows)))
    yield build_filter_row("JMdict sample, in lists of 20", *filter_in_batches(rows, 20))
    outcome = api.gather(read_tsv("en-ja/gather-gold.tsv"), filter=True, **EN_JA_OPTIONS)
    yield build_filter_row("EDICT sample, used in tuning", *outcome)
    for pair in PAIRS:
        yield build_filter_row(f"{pair}, half shuffled", *filter_shuffled_loans(pair))


def measure_align():
    pairs = gather_split("en-ja", "train")
    share = 100 * len(api.align(pairs).kept) / len(pairs)
    yield Row("`align`", "en-ja training pairs", {"Pairs": len(pairs), "Aligned": share})
