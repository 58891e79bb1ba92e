"""Generates a parallel corpus of any size, for the speed benchmark of `mine-bitext`."""

from collections import Counter

import numpy as np
from data_files import ARABIC_CORPORA, read_sentence_pairs

from curate.formats.bitext.tokenization import tokenize
from curate.phonology.languages import load_language


def generate_corpus(directory, line_count):
    """Repeat real sentence pairs, respelling rare words so that vocabulary follows Heaps' law.

    Copy k adds as many word types as growing the text from k to k + 1 times its size would, at the
    exponent measured on the real text. Each line ends with its copy index, to keep it distinct.
    """
    pairs = list(dict.fromkeys(read_sentence_pairs(ARABIC_CORPORA, ("ar", "en"))))
    rng = np.random.default_rng(0)
    directory.mkdir()
    for side, (code, letters) in enumerate((("ar", "بتجدرسشصفقكلمن"), ("en", "bdfgklmnprstvz"))):
        side_language = load_language(code)
        text = [
            side_language.to_key(" ".join(tokenize(pair[side], side_language))).split()
            for pair in pairs
        ]
        counts = Counter(word for line in text for word in line)
        exponent = np.log(len(counts) / len({w for line in text[::10] for w in line})) / np.log(10)
        rare = np.array([word for word, count in counts.items() if count <= 3], object)
        with (directory / f"text.{code}").open("w", encoding="utf-8") as file:
            for copy in range(-(-line_count // len(text))):
                gain = len(counts) * ((copy + 1) ** exponent - copy**exponent) if copy else 0
                chosen = rng.choice(rare, min(len(rare), int(gain)), replace=False)
                inserted_letters = rng.choice(list(letters), (len(chosen), 2))
                respellings = {
                    w: w[:1] + a + w[1:] + b
                    for w, (a, b) in zip(chosen, inserted_letters, strict=True)
                }
                for line in text[: line_count - copy * len(text)]:
                    print(*(respellings.get(word, word) for word in line), copy, file=file)
