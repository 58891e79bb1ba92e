"""`detect` on the word lists of SaBor and WOLD."""

import numpy as np
import pandas as pd
from data_files import read_tsv, write_tsv
from harness import Row
from origin_data import find_dictionary, read_wold, use_held_out_weights
from scorers.classification import compute_percentage, score_binary
from scorers.origins import LOAN_THRESHOLD

from curate import api
from curate.phonology.languages.names import get_language_name

PROBABILITY_BINS = [0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]
SWAHILI_DONORS = ["en", "ar", "pt", "hi", "fa"]
WOLD_DONORS = {
    "Hausa": ["ar", "en"],
    "Indonesian": ["nl", "en", "ar", "pt", "hi"],
    "Japanese": ["en"],
    "Malagasy": ["fr", "en"],
    "Sakha": ["ru"],
    "TarifiytBerber": ["ar", "fr"],
}


def predict_loans(rows, **options):
    """Return `rows` with predictions. `detect` sees no gold column except `origin`."""
    input_rows = rows.filter(["word", "gloss", "ipa", "language", "origin", "semantic_field"])
    predictions = api.detect(input_rows, **options)[["loan_probability", "donor_lang"]]
    return rows.join(predictions.set_axis(rows.index))


def score_loans(rows):
    return score_binary(rows["loan_probability"] >= LOAN_THRESHOLD, rows["is_loan"])


def compute_calibration_error(rows):
    bins = pd.cut(rows["loan_probability"], PROBABILITY_BINS, include_lowest=True)
    residuals = (rows["loan_probability"] - rows["is_loan"]).groupby(bins).sum()
    return 100 * residuals.abs().sum() / len(rows)


def load_sabor():
    """Return the rows of the American languages, and the Spanish list as a donor of `detect`."""
    names = {"FORM": "word", "CONCEPT": "gloss", "TOKENS": "ipa", "DOCULECT": "language"}
    rows = read_tsv("wordlists/sabor.tsv").rename(columns=names)
    is_spanish = rows["language"] == "Spanish"
    donors = {"es": write_tsv(rows.loc[is_spanish, ["word", "gloss", "ipa"]], "es.tsv")}
    return rows.assign(is_loan=rows["DONOR_LANGUAGE"] == "Spanish")[~is_spanish], donors


def build_sabor_row(name, rows):
    figures = {
        "F1": np.mean([score_loans(fold)["F1"] for _, fold in rows.groupby("FOLD")]),
        "Calibration error": compute_calibration_error(rows),
    }
    return Row("SaBor", name, figures)


def measure_sabor():
    rows, donors = load_sabor()
    origins, parts = rows["is_loan"].map({True: "es", False: "native"}), []
    for fold in sorted(set(rows["FOLD"])):
        is_held_out = rows["FOLD"] == fold
        labelled_rows = rows.assign(origin=origins.mask(is_held_out, ""))
        parts.append(predict_loans(labelled_rows, donors=donors)[is_held_out])
    yield build_sabor_row("curate, with labels", pd.concat(parts))
    yield build_sabor_row("curate, no labels", predict_loans(rows, donors=donors))
    unglossed = predict_loans(rows.drop(columns="gloss"), donors=donors)
    yield build_sabor_row("curate, no labels or glosses", unglossed)


def predict_held_out(name, rows, donor_codes, **options):
    use_held_out_weights(name)
    return predict_loans(rows, donors={c: find_dictionary(c) for c in donor_codes}, **options)


def build_wold_row(name, donor_codes, rows, extra_figures):
    figures = {
        "Donors": " ".join(donor_codes),
        **score_loans(rows),
        "Calibration error": compute_calibration_error(rows),
    }
    return Row("Vocabulary", name, figures | extra_figures)


def measure_wold():
    wold, f1_scores = read_wold().assign(is_loan=lambda rows: rows["borrowed_score"] == "1"), []
    for name, donor_codes in WOLD_DONORS.items():
        rows = predict_held_out(name, wold[wold["language"] == name], donor_codes)
        row = build_wold_row(name, donor_codes, rows[rows["borrowed_score"].isin(["0", "1"])], {})
        f1_scores.append(row.figures["F1"])
        yield row
    yield Row("Vocabulary", "mean of these six", {"F1": np.mean(f1_scores)})
    rows = read_tsv("borrowing/wold-sw-dev.tsv")
    rows["is_loan"] = rows["label"] != "native"
    rows = predict_held_out("sw", rows, SWAHILI_DONORS, language="sw")
    loans = rows[rows["is_loan"] & (rows["loan_probability"] >= LOAN_THRESHOLD)]
    is_correct = [
        bool(code) and get_language_name(code) in donor_names
        for code, donor_names in loans[["donor_lang", "donor_language"]].to_numpy()
    ]
    accuracy = {"Donor accuracy": compute_percentage(is_correct)}
    yield build_wold_row("Swahili", SWAHILI_DONORS, rows, accuracy)
