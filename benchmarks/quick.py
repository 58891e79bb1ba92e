"""Small accuracy checks of six features, for CI. They need no peer."""

from alignment import read_xl_wa, score_aligner
from detect import load_sabor, predict_loans, score_loans
from gather import build_filter_row, filter_shuffled_loans
from harness import Row
from ot import gather_authors_split, train_on_authors_split
from pronunciation_data import load_dev_gold, score_language
from transliteration_data import compute_accuracy, gather_split, load_gold, predict_outputs

from curate import api
from curate.phonology.languages import load_language


def measure_loans():
    rows, donors = load_sabor()
    rows = predict_loans(rows[rows["language"] == "ImbaburaQuechua"], donors=donors)
    yield Row("Task", "detect", score_loans(rows))
    yield build_filter_row("filter", *filter_shuffled_loans("ru-kk"))
    yield Row("Task", "word-align", {"Error": score_aligner("builtin", *read_xl_wa("es"))})
    gold = load_dev_gold()
    errors = {code: score_language(load_language(code), gold[code]) for code in ("fr", "hi", "ko")}
    yield Row("Task", "pronounce", errors)


def measure_models():
    model = api.train_mlp(gather_split("en-ja", "sample1100"), preset="quick").model
    dev = load_gold("en-ja", "dev")
    accuracy = compute_accuracy(predict_outputs("en-ja", model, list(dev)), dev)
    yield Row("Task", "predict", {"Accuracy": accuracy})
    scores = api.evaluate(train_on_authors_split("fr-ro"), gather_authors_split("fr-ro", "test"))
    yield Row("Task", "donors", {"Accuracy": scores["accuracy"]})
