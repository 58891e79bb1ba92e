"""Phonetisaurus as a baseline. `tune_phonetisaurus.py` writes its settings to `CONFIG_PATH`."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import phonetisaurus
from common import Measurement, measure_command
from transliteration_data import Gold, Tokens

from curate.core.arrays import Numbering
from curate.phonology.languages import load_language
from curate.pronunciation.resources import Resources
from curate.training.mlp.letters import extract_donor_letters
from curate.training.mlp.settings import PRESETS
from curate.transducer.encoding.inputs import fit_encoder

# Converts words to the peer's input tokens: letters, phones, or both.
Tokeniser = Callable[[Sequence[str]], list[Tokens]]

CONFIG_PATH = Path(__file__).with_name("phonetisaurus.json")
ENVIRONMENT = phonetisaurus.guess_environment()
TOKENISER_NAMES = ("letters", "phones", "phones with letters")
# Each token is encoded as one CJK character, to avoid the peer's separator characters.
FIRST_CODE_POINT = 0x4E00


class PeerConfig(NamedTuple):
    tokeniser: str
    alignment: str
    order: int


class PhonetisaurusModel:
    """A model stored under fixed names in the current directory, so only one can exist at once."""

    def __init__(self, tokenise: Tokeniser) -> None:
        self._tokenise = tokenise
        self._token_ids: Numbering[str] = Numbering()

    def align(self, train: Gold, alignment: str) -> float:
        lines = [
            f"{''.join(self._encode_tokens(source))}\t{' '.join(self._encode_tokens(target))}\n"
            for source, targets in zip(self._tokenise(list(train)), train.values(), strict=True)
            for target in targets
        ]
        Path("peer.lexicon").write_text("".join(lines), "utf-8")
        files = "--input=peer.lexicon", "--ofile=peer.corpus"
        return _run_tool("phonetisaurus-align", *files, *alignment.split()).seconds

    def estimate(self, order: int) -> float:
        estimation = _run_tool(
            "estimate-ngram", "-o", order, "-t", "peer.corpus", "-wl", "peer.arpa"
        )
        compilation = _run_tool("phonetisaurus-arpa2wfst", "--lm=peer.arpa", "--ofile=peer.fst")
        return estimation.seconds + compilation.seconds

    def predict(self, words: Sequence[str], top: int = 1) -> tuple[dict[str, list[Tokens]], float]:
        """Return the `top` predictions of each word, and the elapsed seconds."""
        sources = ["".join(self._encode_tokens(source)) for source in self._tokenise(words)]
        Path("peer.words").write_text("".join(f"{source}\n" for source in sources), "utf-8")
        run = _run_tool(
            "phonetisaurus-g2pfst", "--model=peer.fst", "--wordlist=peer.words", f"--nbest={top}"
        )
        tokens, answers = list(self._token_ids), defaultdict(list)
        for line in run.stdout.splitlines():
            source, _, target = line.split("\t")
            answers[source].append(tuple(tokens[ord(c) - FIRST_CODE_POINT] for c in target.split()))
        by_word = zip(words, sources, strict=True)
        return {word: answers[source] for word, source in by_word}, run.seconds

    def _encode_tokens(self, tokens: Tokens) -> list[str]:
        return [chr(FIRST_CODE_POINT + self._token_ids[token]) for token in tokens]


def to_decomposed_letters(words: Sequence[str]) -> list[Tokens]:
    return [tuple(unicodedata.normalize("NFD", word)) for word in words]


def to_english_phones(words: Sequence[str]) -> list[Tokens]:
    """Return curate's phones for each word, or its letters if it cannot be pronounced."""
    readings = Resources().get_pronouncer(load_language("en"))(words)
    return [
        tuple(reading.ipa.split()) or spelling
        for reading, spelling in zip(readings, to_decomposed_letters(words), strict=True)
    ]


def build_phone_letter_tokeniser(training_words: Sequence[str]) -> Tokeniser:
    """Return a tokeniser that pairs each phone with its letter, by curate's own alignment."""
    english = Resources().get_pronouncer(load_language("en"))

    def get_letters_and_ipa(words: Sequence[str]) -> tuple[list[str], list[str]]:
        ipa = list(map(" ".join, to_english_phones(words)))
        return [
            extract_donor_letters(*word_and_ipa, english, None)
            for word_and_ipa in zip(words, ipa, strict=True)
        ], ipa

    encoder = fit_encoder(*get_letters_and_ipa(training_words), [], PRESETS["default"], edges=False)

    def tokenise(words: Sequence[str]) -> list[Tokens]:
        encoded = encoder(*get_letters_and_ipa(words))
        sounds, spelling = (encoded.get_inputs(view).symbols for view in ("sounds", "letters"))
        source_letters = np.repeat(spelling.values, np.diff(encoded.ends, prepend=0))
        tokens = [
            f"{sound} {letter}" for sound, letter in zip(sounds.values, source_letters, strict=True)
        ]
        return [tuple(tokens[start:end]) for start, end in pairwise(sounds.starts)]

    return tokenise


def build_tokeniser(name: str, training_words: Sequence[str]) -> Tokeniser:
    if name == "phones with letters":
        return build_phone_letter_tokeniser(training_words)
    return {"letters": to_decomposed_letters, "phones": to_english_phones}[name]


def train_tuned_peer(task: str, train: Gold) -> PhonetisaurusModel:
    """Train in the current directory, with the settings that were tuned for `task`."""
    config = PeerConfig(**json.loads(CONFIG_PATH.read_text("utf-8"))[task])
    peer = PhonetisaurusModel(build_tokeniser(config.tokeniser, list(train)))
    peer.align(train, config.alignment)
    peer.estimate(config.order)
    return peer


def _run_tool(*command: object) -> Measurement:
    return measure_command(*command, env=ENVIRONMENT)
