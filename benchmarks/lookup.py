"""`lookup` on words that were withheld from the dictionary, beside listed words."""

import numpy as np
import pandas as pd
from harness import Row
from origin_data import find_dictionary, list_donors, read_gold_origins
from scorers.normalisation import normalise_headword
from scorers.origins import score_origins

from curate import api
from curate.formats.dictionaries import read_dictionary

WITHHELD_SHARE, MAX_WITHHELD_COUNT = 1 / 3, 600


def score_lookup(gold):
    table = api.lookup("origins.model", gold["word"].tolist())
    return score_origins(gold, table)["Origin accuracy"]


def measure_withheld():
    for code in ("sw", "tr"):
        entries = read_dictionary(find_dictionary(code), code).lemmas()
        words = pd.DataFrame(
            [(entry.headword, "; ".join(entry.glosses), entry.part_of_speech) for entry in entries],
            columns=["word", "gloss", "part_of_speech"],
        )
        keys, gold = words["word"].map(normalise_headword), read_gold_origins(code)
        gold = gold.assign(key=gold["word"].map(normalise_headword))
        gold = gold[gold["key"].isin(keys)]
        gold = gold.iloc[np.random.default_rng(0).permutation(len(gold))]
        withheld = gold[: min(MAX_WITHHELD_COUNT, int(WITHHELD_SHARE * len(gold)))]
        listed_words = words[~keys.isin(withheld["key"])]
        api.detect(listed_words, language=code, donors=list_donors(code), save="origins.model")
        listed_accuracy = score_lookup(gold[~gold["key"].isin(withheld["key"])])
        withheld_accuracy = score_lookup(withheld)
        figures = {
            "Listed words": listed_accuracy,
            "Withheld words": withheld_accuracy,
            "Difference": listed_accuracy - withheld_accuracy,
        }
        yield Row("Origin accuracy", code, figures)
