"""`detect` on whole dictionaries, with weights that were fitted without the scored language."""

import pandas as pd
from data_files import read_tsv
from harness import Row
from origin_data import (
    TEST_LANGUAGES,
    find_dictionary,
    list_donors,
    read_gold_origins,
    read_wold,
    use_held_out_weights,
)
from scorers.classification import compute_percentage
from scorers.normalisation import index_by_word, normalise_headword
from scorers.origins import LOAN_THRESHOLD, join_predictions, score_origins

from curate import api
from curate.borrowing.origin.contacts import load_contacts
from curate.publishing.summary.concepts import get_semantic_fields

PROBABILITY_BINS = [0, 0.4, 0.6, 0.8, 1]
LABEL_COUNT = 200


def detect_origins(code, corrections=None):
    use_held_out_weights(code)
    return api.detect(
        find_dictionary(code),
        language=code,
        donors=list_donors(code),
        corrections=corrections,
        ignore_etymologies=True,
    )


def iter_calibration_rows(tables):
    parts = []
    for code in TEST_LANGUAGES:
        gold = read_gold_origins(code)
        rows = join_predictions(gold, tables[code])
        parts.append(rows.assign(is_correct=rows["predicted_origin"] == gold["origin"]))
    loans = pd.concat(parts, ignore_index=True).query("is_loan and predicted_origin != ''")
    for interval, rows in loans.groupby(pd.cut(loans["donor_lang_probability"], PROBABILITY_BINS)):
        figures = {
            "Words": len(rows),
            "Mean probability": rows["donor_lang_probability"].mean(),
            "Share correct": rows["is_correct"].mean(),
        }
        yield Row("`donor_lang_probability`", f"{interval.left} to {interval.right}", figures)


def iter_false_loan_rows(tables):
    wold = read_wold().query("borrowed_score == '0'")
    for code, name, natives in (
        ("id", "Indonesian", wold.query("language == 'Indonesian'")),
        ("ro", "Romanian", wold.query("language == 'Romanian'")),
        ("sw", "Swahili", read_tsv("borrowing/wold-sw-dev.tsv").query("label == 'native'")),
    ):
        rows = index_by_word(tables[code], "word")
        rows = rows[rows.index.isin(natives["word"].map(normalise_headword))]
        rate = compute_percentage(rows["loan_probability"] >= LOAN_THRESHOLD)
        yield Row("WOLD's native words", name, {"Words": len(rows), "Labelled as loans": rate})


def measure_languages():
    tables, scores = {}, {}
    for code in (*TEST_LANGUAGES, "ur"):
        gold, tables[code] = read_gold_origins(code), detect_origins(code)
        scores[code] = score_origins(gold, tables[code])
        yield Row("Language", code, {"Words": len(gold), **scores[code]})
    means = pd.DataFrame(scores)[TEST_LANGUAGES].mean(axis=1)
    yield Row("Language", "mean without ur", means.to_dict())
    yield from iter_false_loan_rows(tables)
    yield from iter_calibration_rows(tables)
    fields = get_semantic_fields(tables["tr"][tables["tr"]["loan_probability"] >= LOAN_THRESHOLD])
    coverage = compute_percentage([field != "" for field in fields])
    yield Row("Predicted loans", "Turkish", {"With a semantic field": coverage})


def measure_labels():
    accuracies = {}
    for code in TEST_LANGUAGES:
        gold = read_gold_origins(code)
        labelled = gold.sample(LABEL_COUNT, random_state=0)
        # Families and historical stages without an ISO code are labelled as loans.
        is_known = labelled["origin"].isin(["native", *load_contacts()])
        origins = labelled["origin"].where(is_known, "loan")
        table = detect_origins(
            code, pd.DataFrame({"recipient": labelled["word"], "origin": origins})
        )
        accuracies[code] = score_origins(gold.drop(labelled.index), table)["Origin accuracy"]
    for name, accuracy in (accuracies | {"mean": pd.Series(accuracies).mean()}).items():
        yield Row(f"Language, with {LABEL_COUNT} labels", name, {"Origin accuracy": accuracy})
