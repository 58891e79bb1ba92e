"""Scores of a mined pair table against known loans."""

import re
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from scorers.classification import compute_percentage
from scorers.normalisation import index_by_word, normalise_spelling

# `\w` does not match Devanagari vowel signs.
_TOKEN = re.compile(r"(?:\w|'|[\u0900-\u0963])+")
# Thai has no spaces, so its words are found as substrings. Shorter words would match by chance.
_LONG_THAI_WORD = re.compile(r"[\u0e00-\u0e7f]{5,}")


def score_mined_loans(
    loans: Iterable[tuple[str, str]], natives: Iterable[str], pairs: pd.DataFrame, text: str
) -> dict[str, float]:
    """Score the first row of each recipient in `pairs`, names excluded.

    `loans` has (etymon, loanword) pairs, and `text` is the recipient's side of the mined corpora.
    """
    etyma = defaultdict(set)
    for etymon, loanword in loans:
        etyma[normalise_spelling(loanword)].add(normalise_spelling(etymon))
    rows = index_by_word(pairs[pairs["kind"] != "name"], "recipient", normalise_spelling)
    donors = rows["donor"].map(normalise_spelling).to_dict()
    text = normalise_spelling(text)
    tokens = set(_TOKEN.findall(text))
    words = pd.DataFrame(
        [
            (
                word in tokens or (bool(_LONG_THAI_WORD.fullmatch(word)) and word in text),
                word in donors,
                donors.get(word) in word_etyma,
            )
            for word, word_etyma in etyma.items()
        ],
        columns=["is_in_text", "is_mined", "has_etymon"],
    )
    words_in_text = words[words["is_in_text"]]
    scores = {
        "Loans in text": len(words_in_text),
        "Recall": compute_percentage(words_in_text["is_mined"]),
        "Recall with etymon": compute_percentage(words_in_text["has_etymon"]),
        "Etymon precision": compute_percentage(words.loc[words["is_mined"], "has_etymon"]),
    }
    if natives_in_text := tokens.intersection(natives):
        scores["Native words mined"] = compute_percentage([w in donors for w in natives_in_text])
    return scores
