"""The Swahili-English text, models and references of the `translate-oov` benchmark."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import simplemma
from data_files import read_corpus, write_lines
from origin_data import find_dictionary
from ot import train_on_authors_split

from curate import api

TRAINING_PAIR_COUNT = 14_000
_TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]")


def read_lines(corpus: str, code: str) -> list[str]:
    return [line.strip() for line in read_corpus(corpus, code)]


def tokenise_line(line: str) -> str:
    return " ".join(_TOKEN.findall(line.lower().replace("’", "'")))


def write_training_text(code: str) -> str:
    return write_lines(read_lines("globalvoices", code)[:TRAINING_PAIR_COUNT], f"train.{code}")


@cache
def train_model(name: str):
    """Return the origin model (`origins`), or the OT model of the donor `en` or `ar`."""
    if name == "origins":
        donors = {"en": None, "ar": find_dictionary("ar")}
        api.detect(find_dictionary("sw"), language="sw", donors=donors, save="origins.model")
        return api.load_model("origins.model")
    if name == "en":
        pairs = api.mine_bitext([write_training_text("sw"), write_training_text("en")], "en-sw")
        return api.train_ot(pairs.kept, kinds=["loan"]).model
    return train_on_authors_split("ar-sw")


def index_references(sources: Iterable[str], targets: Iterable[str]) -> dict[str, str]:
    """Map each source word to the references of its sentences, with spaces around each token."""
    references: dict[str, str] = defaultdict(str)
    for source, target in zip(sources, targets, strict=True):
        tokens = f" {tokenise_line(target)} \n"
        for word in set(tokenise_line(source).split()):
            references[word] += tokens
    return references


def is_correct(word: str, translation: str, references: dict[str, str]) -> bool:
    return bool(translation) and f" {tokenise_line(translation)} " in references[word.lower()]


@cache
def lemmatise_text(text: str) -> str:
    return " ".join(simplemma.lemmatize(token, "en").lower() for token in text.split())


def is_correct_lemma(word: str, translation: str, references: dict[str, str]) -> bool:
    """Return whether the reference has `translation` in any inflection, as confidence predicts."""
    expected = f" {lemmatise_text(tokenise_line(translation))} "
    has_lemma = bool(translation) and expected in f" {lemmatise_text(references[word.lower()])} "
    return has_lemma or is_correct(word, translation, references)
