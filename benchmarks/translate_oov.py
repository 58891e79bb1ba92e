"""Tsvetkov and Dyer's experiment: Swahili to English, with unknown words translated via donors."""

from pathlib import Path

import pandas as pd
import smt
from harness import Row
from oov_data import (
    index_references,
    is_correct,
    is_correct_lemma,
    read_lines,
    tokenise_line,
    train_model,
    write_training_text,
)
from origin_data import find_dictionary
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from curate import api

SYSTEMS = {
    "origin model": ["origins"],
    "OT models of en and ar": ["en", "ar"],
    "OT model of ar": ["ar"],
}
BASELINE = "unknown words copied"
CONFIDENCE_BINS = [0, 0.1, 0.3, 0.5, 0.7, 1]
COPY_REASONS = ["not a word", "already in the target language"]


def translate_unknown_words(sources, model_names):
    return api.translate_oov(
        sources,
        list(map(train_model, model_names)),
        known=write_training_text("sw"),
        translations={"ar": find_dictionary("ar")} if "ar" in model_names else None,
    )


def score_translations(rows, references, predicate):
    pairs = zip(rows["word"], rows["translation"], strict=True)
    return pd.Series([predicate(*pair, references) for pair in pairs], dtype=bool)


def iter_calibration_rows(kept, rejected, references):
    rows = pd.concat([kept, rejected[~rejected["reason"].isin(COPY_REASONS)]], ignore_index=True)
    rows = rows[rows["word"].str.lower() != rows["translation"].str.lower()]
    bins = pd.cut(rows["confidence"], CONFIDENCE_BINS, include_lowest=True)
    for interval, part in rows.groupby(bins):
        figures = {
            "Words": len(part),
            "Mean confidence": part["confidence"].mean(),
            "Share with correct lemma": score_translations(
                part, references, is_correct_lemma
            ).mean(),
            "Share with correct form": score_translations(part, references, is_correct).mean(),
        }
        name = f"{max(0, interval.left):g} to {interval.right:g}"
        yield Row("Confidence of the OT models", name, figures)


def iter_corpus_score_rows(sources, targets, translations_by_system):
    """Score the phrase-based output after replacing each copied word with its translation."""
    directory = Path("thot").resolve()
    smt.train_system(directory)
    output = smt.translate_sentences(directory, list(map(tokenise_line, sources)))
    systems = [
        (name, [tokenise_line(" ".join(words.get(w, w) for w in line.split())) for line in output])
        for name, words in translations_by_system.items()
    ]
    metrics = {"BLEU": BLEU(tokenize="none", force=True), "chrF": CHRF()}
    references = [list(map(tokenise_line, targets))]
    _, scores = PairedTest(systems, metrics, references, test_type="bs")()
    for name, bleu, chrf in zip(
        translations_by_system, scores["BLEU"], scores["chrF2"], strict=True
    ):
        figures = {"BLEU": bleu.score, "chrF": chrf.score}
        if name != BASELINE:
            figures |= {"BLEU gain": bleu.score - scores["BLEU"][0].score, "p": bleu.p_value}
        yield Row("System", name, figures)


def measure_flores():
    sources, targets = read_lines("flores", "sw"), read_lines("flores", "en")
    references, translations_by_system = index_references(sources, targets), {BASELINE: {}}
    for name, model_names in SYSTEMS.items():
        kept, rejected = translate_unknown_words(sources, model_names)
        translations = dict(zip(kept["word"].str.lower(), kept["translation"], strict=True))
        translations_by_system[name] = translations
        figures = {
            "Unknown words": len(kept) + len(rejected),
            "Translated": len(kept),
            "Correct": score_translations(kept, references, is_correct).sum(),
        }
        yield Row("System", name, figures)
        if model_names == ["en", "ar"]:
            yield from iter_calibration_rows(kept, rejected, references)
    yield from iter_corpus_score_rows(sources, targets, translations_by_system)
