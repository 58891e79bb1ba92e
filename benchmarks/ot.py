"""The OT model beside Tsvetkov et al.'s results and their baselines."""

from common import DATA
from data_files import read_tsv
from harness import Row
from mining import SWAHILI_CORPORA, mine_pair
from origin_data import find_dictionary
from scorers.classification import compute_percentage
from sklearn.metrics import roc_auc_score
from transliteration_data import gather_split

from curate import api
from curate.phonology.languages import load_language

BORROWING = DATA / "borrowing"
AUTHORS = BORROWING / "tsvetkov2015"
LEXICONS = {
    "ar-sw": {"ar": BORROWING / "donors-ar.tsv.gz"},
    "fr-ro": {code: AUTHORS / "pron-dict" / f"pron-dict.{code}" for code in ("fr", "ro")},
    "it-mt": {"it": BORROWING / "donors-it.tsv.gz"},
}
BASELINE_NAMES = {
    "levenshtein_spelling": "Levenshtein on spelling",
    "levenshtein_phones": "Levenshtein on phones",
    "levenshtein_h": "Levenshtein-H",
    "crf": "CRF",
}


def gather_authors_split(pair, split):
    donor, recipient = pair.split("-")
    return api.gather(AUTHORS / f"{split}.en-{recipient}-{donor}", pair).kept


def train_on_authors_split(pair, **options):
    return api.train_ot(
        gather_authors_split(pair, "train"), lexicons=LEXICONS[pair], **options
    ).model


def build_retrieval_row(table, name, scores):
    low, high = scores["accuracy_interval"]
    figures = {
        "Words": scores["words"],
        "Accuracy": scores["accuracy"],
        "95% interval": f"{low:.0f} to {high:.0f}",
        "Reachability": scores["reachability"],
        "Authors' accuracy": scores["authors_accuracy"],
    }
    return Row(table, name, figures)


def read_wold_swahili():
    return read_tsv("borrowing/wold-sw-dev.tsv")


def score_wold_donors(model, loans, use_glosses=False):
    queries = [(row.word, row.gloss if use_glosses else "") for row in loans.itertuples()]
    answers = api.donors(model, queries)["answer"].map(load_language("ar").to_key)
    is_correct = [
        answer in etyma.split()
        for answer, etyma in zip(answers, loans["donor_arabic"], strict=True)
    ]
    return {"Words": len(loans), "Accuracy": compute_percentage(is_correct)}


def measure_folds():
    for pair, lexicons in LEXICONS.items():
        table = gather_authors_split(pair, "train")
        scores = api.cross_validate_ot(table, folds=5, lexicons=lexicons)
        yield build_retrieval_row("Training split, 5 folds", pair, scores)


def measure_test_splits():
    for pair in ("fr-ro", "ar-sw"):
        for name, uniform in (("`--preset paper`", False), ("`--preset paper --uniform`", True)):
            model = train_on_authors_split(pair, preset="paper", uniform=uniform)
            scores = api.evaluate(model, gather_authors_split(pair, "test"))
            yield build_retrieval_row("Test split", f"{pair}, {name}", scores)
    model = train_on_authors_split("ar-sw")
    scores = api.evaluate(model, gather_authors_split("ar-sw", "test"), baselines=True)
    yield build_retrieval_row("Test split", "ar-sw, default", scores)
    for key, name in BASELINE_NAMES.items():
        figures = {
            "Accuracy": scores["baselines"][key],
            "With frequencies": scores["informed_baselines"][key],
        }
        yield Row("Baseline on the ar-sw test split", name, figures)
    loans = read_wold_swahili().query("label == 'arabic' and in_authors_data == '0'")
    yield Row(
        "Data and preset", "WOLD's other Arabic loans, default", score_wold_donors(model, loans)
    )


def train_on_mined_loans(wold):
    """Train on mined ar-sw loans, excluding rows that share a word or an etymon with `wold`."""
    etyma = " ".join(wold.loc[wold["label"] == "arabic", "donor_arabic"]).split()
    pairs = mine_pair("ar-sw", SWAHILI_CORPORA)
    is_in_wold = pairs["recipient"].str.lower().str.strip("-").isin(wold["word"])
    is_in_wold |= pairs["donor"].map(load_language("ar").to_key).isin(etyma)
    return api.train_ot(
        pairs[~is_in_wold], kinds=["loan"], lexicons={"ar": find_dictionary("ar")}
    ).model


def measure_mined():
    wold = read_wold_swahili()
    model, loans = train_on_mined_loans(wold), wold[wold["label"] == "arabic"]
    for name, use_glosses in (("donor", False), ("donor, given the gloss", True)):
        scores = score_wold_donors(model, loans[loans["donor_arabic"] != ""], use_glosses)
        yield Row("Prediction", name, scores)
    free_forms = loans.query("stem_only == '0' and donor_ipa != ''")
    queries = [f"/{ipa.partition('|')[0]}/" for ipa in free_forms["donor_ipa"]]
    answers = api.predict(model, queries, attested=False)["answer"]
    accuracy = compute_percentage(answers.to_numpy() == free_forms["word"].to_numpy())
    figures = {"Words": len(queries), "Accuracy": accuracy}
    yield Row("Prediction", "loanword, given the donor's IPA", figures)
    probabilities = api.donors(model, wold["word"].tolist())["loan_probability"].fillna(0)
    for name, is_positive in (
        ("Arabic loans against other words", wold["label"] == "arabic"),
        ("all loans against native words", wold["label"] != "native"),
    ):
        auc = roc_auc_score(is_positive, probabilities)
        yield Row("`loan_probability`", name, {"ROC AUC": auc})


def measure_japanese():
    train, dev = gather_split("en-ja", "train"), gather_split("en-ja", "dev")
    for preset in ("default", "small"):
        model = api.train_ot(train, preset=preset).model
        scores = api.evaluate(model, dev, errors=True)
        figures = {
            "Constraints": len(model.weights),
            "Donor accuracy": scores["accuracy"],
            "Loanword accuracy": scores["loanwords"]["accuracy"],
        }
        yield Row("en-ja dev words", f"`--preset {preset}`", figures)


def measure_tableaux():
    sample = api.fit_tableaux(DATA / "tableaux" / "sample_data_frame.csv", sigma=1)["weights"]
    for number, weight in enumerate(sample.values(), 1):
        yield Row("MaxEnt weight", f"sample, constraint {number}", {"curate": weight})
    hungarian = api.fit_tableaux(DATA / "tableaux" / "sample_hu_wug.txt")["weights"]
    yield Row("MaxEnt weight", "Hungarian, bilabial", {"curate": hungarian["USE_FRONT/bilabial__"]})
