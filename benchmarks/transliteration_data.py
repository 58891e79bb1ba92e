"""The English-to-katakana and Wikidata name data sets. A task is `en-ja` or a script's name."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

from data_files import read_tsv

from curate import api

Tokens = tuple[str, ...]
# The correct outputs of each word.
Gold = Mapping[str, Sequence[Tokens]]

NAME_PAIRS = {"korean": "en-ko", "russian": "en-ru"}
EN_JA_OPTIONS = {"pair": "en-ja", "donor_column": "english", "recipient_column": "katakana"}


def tokenise_output(task: str, text: str) -> Tokens:
    """Split `text` into characters. Korean is decomposed into jamo, as in curate."""
    if task == "en-ja":
        return tuple(text.replace("・", "").replace(" ", ""))
    return tuple(unicodedata.normalize("NFD", text) if task == "korean" else text)


def read_split(task: str, split: str):
    return read_tsv(f"en-ja/{split}.tsv" if task == "en-ja" else f"names/{task}.{split}.tsv.gz")


def gather_split(task: str, split: str):
    """Return a split as a pair table."""
    options = EN_JA_OPTIONS if task == "en-ja" else {"pair": NAME_PAIRS[task]}
    return api.gather(read_split(task, split), **options).kept


def build_gold(task: str, words: Sequence[str], outputs: Sequence[str]) -> Gold:
    gold = defaultdict(set)
    for word, output in zip(words, outputs, strict=True):
        gold[word].add(tokenise_output(task, output))
    return {word: sorted(variants) for word, variants in gold.items()}


def load_gold(task: str, split: str) -> Gold:
    table = read_split(task, split)
    return build_gold(task, table.iloc[:, 0], table.iloc[:, 1])


def compute_accuracy(answers: Mapping[str, Sequence[Tokens]], gold: Gold, top: int = 1) -> float:
    """Return the percentage of `gold` words with a correct answer among their first `top`."""
    correct_count = sum(
        any(answer in variants for answer in answers.get(word, ())[:top])
        for word, variants in gold.items()
    )
    return 100 * correct_count / len(gold)


def predict_outputs(task: str, model, words: Sequence[str]) -> dict[str, list[Tokens]]:
    """Return the five best answers of `model` for each word, without its attested loanwords."""
    table, answers = api.predict(model, list(words), top=5, attested=False), defaultdict(list)
    for word, answer in zip(table["word"], table["answer"], strict=True):
        answers[word].append(tokenise_output(task, answer))
    return answers
