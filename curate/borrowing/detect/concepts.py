"""Evidence from the other languages of a word list: which meanings they borrow."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logit

from curate.borrowing.matching.vocabulary import Vocabulary
from curate.core.arrays import Floats


def compute_concept_log_odds(
    vocabularies: Sequence[Vocabulary], loan_probabilities: Sequence[Floats]
) -> list[Floats]:
    """Return, per language and word, how much more than average the others borrow its meaning."""
    senses = pd.DataFrame(
        [
            (language, word, gloss.casefold(), probabilities[word])
            for language, (vocabulary, probabilities) in enumerate(
                zip(vocabularies, loan_probabilities, strict=True)
            )
            for word in np.flatnonzero(vocabulary.is_readable).tolist()
            for gloss in vocabulary.get_glosses(word)
        ],
        columns=["language", "word", "gloss", "loan"],
    )
    log_odds: list[Floats] = [np.zeros(vocabulary.size) for vocabulary in vocabularies]
    if senses.empty:
        return log_odds
    average = float(np.clip(senses["loan"].mean(), 0.01, 0.99))
    by_language = senses.groupby(["gloss", "language"])["loan"].mean().rename("language_mean")
    totals = by_language.groupby("gloss").agg(["sum", "count"])
    senses = senses.join(by_language, on=["gloss", "language"]).join(totals, on="gloss")
    # The word's own language is replaced by a pseudo-language that borrows at the average rate.
    senses["log_odds"] = logit(
        (senses["sum"] - senses["language_mean"] + average) / senses["count"]
    )
    for language, values in enumerate(log_odds):
        by_word = senses[senses["language"] == language].groupby("word")["log_odds"].mean()
        values[by_word.index] = by_word - logit(average)
    return log_odds
