"""Fit and print the weights of confidence.py and by_origin.py in curate/inference/oov.

The tuning data is ntrex and the Global Voices prose after the training lines. It excludes flores,
the test set of translate_oov.py.
"""

import re
from collections import Counter

import numpy as np
from common import use_temporary_directory
from oov_data import (
    TRAINING_PAIR_COUNT,
    index_references,
    is_correct_lemma,
    lemmatise_text,
    read_lines,
    train_model,
    write_training_text,
)
from origin_data import find_dictionary
from scipy.optimize import minimize

from curate.inference.oov.confidence import (
    ConfidenceWeights,
    PlattScaling,
    compute_donor_probabilities,
    select_translations,
)
from curate.inference.oov.queries import OovQueries, build_queries
from curate.inference.oov.translate import OovTranslator, OriginOovTranslator
from curate.inference.oov.unknown_words import find_unknown_words, is_name, read_known_words
from curate.phonology.languages import load_language
from curate.pronunciation.resources import LanguageFile, Resources

TUNING_LINE_COUNT = 5_000


def is_prose(source: str, target: str) -> bool:
    """Return false for tweets, and for pairs whose sides share untranslated text."""
    source_words, target_words = (
        set(re.findall(r"\b[^\W\dA-Z]{3,}", line)) for line in (source, target)
    )
    return not re.search("[#@]|http|www", source) and len(source_words & target_words) <= 0.1 * len(
        source_words
    )


def load_tuning_data() -> tuple[OovQueries, list, dict[str, str]]:
    """Return the OOV queries, each model's candidates for them, and the reference translations."""
    news, blogs = (
        list(zip(read_lines(corpus, "sw"), read_lines(corpus, "en"), strict=True))
        for corpus in ("ntrex", "globalvoices")
    )
    prose = [sides for sides in blogs[TRAINING_PAIR_COUNT:] if is_prose(*sides)]
    sources, targets = zip(*news, *prose[:TUNING_LINE_COUNT], strict=True)
    models = [train_model(donor) for donor in ("en", "ar")]
    files = [LanguageFile("ar", find_dictionary("ar"))]
    translator, swahili = OovTranslator(models, Resources(translations=files)), load_language("sw")
    known_words = read_known_words(write_training_text("sw"), swahili)
    unknown_words = find_unknown_words(sources, known_words, swahili, "utf-8")
    names = {word.key for word in unknown_words if is_name(word, swahili)}
    words = [word.key for word in unknown_words if not translator.get_skip_reason(word.key)]
    queries = build_queries(words, names, known_words, swahili)
    candidates, _ = translator.collect_candidates(queries)
    return queries, candidates, index_references(sources, targets)


def fit_confidence_weights(
    queries: OovQueries, candidates: list, references: dict[str, str]
) -> ConfidenceWeights:
    """Minimise the log loss over all (word, translation) pairs, excluding copies of the word."""
    words = queries.words[: queries.real_word_count]
    index_by_translation: dict[tuple[str, str], int] = {}
    votes = []
    pairings = (
        pairing
        for model_candidates in candidates
        for pairing in zip(
            model_candidates.word_ids[model_candidates.word_ids < len(words)],
            model_candidates.translations,
            strict=False,
        )
    )
    for pairing_index, (word, translations) in enumerate(pairings):
        for text, share in translations.items():
            if text.lower() != words[word]:
                votes.append(
                    (
                        pairing_index,
                        index_by_translation.setdefault(
                            (words[word], text), len(index_by_translation)
                        ),
                        share,
                    )
                )
    pairing_indices, translation_indices, shares = map(np.array, zip(*votes, strict=True))
    is_correct = np.array(
        [
            is_correct_lemma(*word_translation, references)
            for word_translation in index_by_translation
        ]
    )
    # A common word is often in the reference by chance.
    counts = Counter(
        token for word in words for token in set(lemmatise_text(references[word]).split())
    )
    chance_probabilities = np.array(
        [
            (counts[lemmatise_text(text.lower())] + 1) / (len(words) + 2)
            for _, text in index_by_translation
        ]
    )

    def compute_loss(values: np.ndarray) -> float:
        weights = ConfidenceWeights(*values)
        donor_probabilities = np.concatenate(
            compute_donor_probabilities(candidates, queries, weights)
        )
        confidence = np.bincount(
            translation_indices,
            donor_probabilities[pairing_indices] * weights.ceiling * shares**weights.exponent,
        )
        confidence = chance_probabilities + (1 - chance_probabilities) * confidence
        return -np.log(np.where(is_correct, confidence, 1 - confidence)).sum()

    # `ceiling` is bounded: too few words have high confidence to estimate it, and references use
    # synonyms.
    limits = {"ceiling": (0.1, 0.9), "exponent": (0.1, 2)}
    bounds = [limits.get(name, (None, None)) for name in ConfidenceWeights._fields]
    return ConfidenceWeights(
        *minimize(compute_loss, ConfidenceWeights(), bounds=bounds).x.round(2).tolist()
    )


def fit_platt_scaling(
    queries: OovQueries, candidates: list, references: dict[str, str], weights: ConfidenceWeights
) -> PlattScaling:
    """Fit Platt scaling. Answers with confidence <= 0.05 are chance matches, and are excluded."""
    rows = [
        (answer.confidence, name, is_correct_lemma(word, answer.translation, references))
        for word, name, answer in zip(
            queries.words,
            queries.is_name,
            select_translations(candidates, queries, weights),
            strict=False,
        )
        if answer.confidence > 0.05 and answer.translation.lower() != word
    ]
    confidence, names, is_correct = map(np.array, zip(*rows, strict=True))

    def compute_loss(values: np.ndarray) -> float:
        scaled = PlattScaling(*values).apply(confidence, names)
        return -np.log(np.where(is_correct, scaled, 1 - scaled)).sum()

    return PlattScaling(*minimize(compute_loss, PlattScaling()).x.round(2).tolist())


def fit_origin_confidence() -> list[float]:
    """Fit the weights of by_origin.py, by logistic regression on ntrex."""
    sources, targets = (read_lines("ntrex", side) for side in ("sw", "en"))
    oov = OriginOovTranslator([train_model("origins")], Resources())
    known = read_known_words(write_training_text("sw"), oov.recipient)
    words = find_unknown_words(sources, known, oov.recipient, "utf-8")
    names = {word.key for word in words if is_name(word, oov.recipient)}
    keys = [word.key for word in words if not oov.get_skip_reason(word.key)]
    references = index_references(sources, targets)
    results = zip(keys, oov.translator.translate_words(keys, names, Resources()), strict=True)
    examples = [
        (result.features, is_correct_lemma(key, text, references))
        for key, result in results
        if (text := result.answer.translation) and text.lower() != key
    ]
    features, labels = map(np.array, zip(*examples, strict=True))

    def compute_loss(weights: np.ndarray) -> float:
        scores = features @ weights
        return (np.logaddexp(0, scores) - labels * scores).sum() + weights @ weights / 2

    return minimize(compute_loss, np.zeros(features.shape[1])).x.round(2).tolist()


def print_fitted_parameters() -> None:
    data = load_tuning_data()
    weights = fit_confidence_weights(*data)
    print(weights, fit_platt_scaling(*data, weights), fit_origin_confidence(), sep="\n")


if __name__ == "__main__":
    with use_temporary_directory():
        print_fitted_parameters()
