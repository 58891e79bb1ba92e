"""Synthetic languages with known etymologies, as dictionaries glossed in English."""

import gzip
import random
import struct
import tomllib
from pathlib import Path

from helpers import write_file

import curate.borrowing.origin

BASIC_WORDS = tomllib.loads(
    Path(curate.borrowing.origin.__file__).with_name("basic_words.toml").read_text()
)["en"].split()


def generate_words(rng, count, onsets, vowels, codas=("",), syllables=(3, 4)):
    words = {}
    while len(words) < count:
        parts = (
            rng.choice(onsets) + rng.choice(vowels) + rng.choice(codas)
            for _ in range(rng.choice(syllables))
        )
        words["".join(parts)] = None
    return list(words)


def generate_glosses(count, seed=0):
    return generate_words(random.Random(seed), count, "bdfghlmnprstvw", "aeiou", ["x"], (3,))


def write_dictionary(code, words, glosses):
    rows = "".join(f"{word}\t{gloss}\n" for word, gloss in zip(words, glosses, strict=True))
    return f"{code}={write_file(f'{code}.tsv', f'word{chr(9)}gloss{chr(10)}{rows}')}"


def write_borrowing_dictionaries(word_count=600, loan_count=150):
    """Write dictionaries in which `rw` borrows from `az` and has distinct native phonotactics.

    Returns the two `--dictionary` values, and each loan's donor.
    """
    rng = random.Random(1)
    donors = generate_words(rng, word_count, "dfzltr", "aei", ["", "l", "r"], (3,))
    natives = generate_words(rng, word_count - loan_count, "mnkgbw", "aou")
    borrowed = [donor.replace("z", "s") for donor in donors[:loan_count]]
    glosses = generate_glosses(word_count)
    files = [
        write_dictionary("az", donors, glosses),
        write_dictionary("rw", borrowed + natives, glosses),
    ]
    return files, dict(zip(borrowed, donors, strict=False))


def write_cognate_dictionaries(loan_count):
    """Write dictionaries with inherited basic words, after sound changes, and unchanged loans.

    Returns the two `--dictionary` values, the inherited words, and the loans.
    """
    rng = random.Random(2)
    proto_words = generate_words(rng, len(BASIC_WORDS), "ptkmnslr", "aeiou", syllables=(3,))
    inherited = [word[:-1].translate(str.maketrans("ptkei", "bdgie")) for word in proto_words]
    loanwords = generate_words(rng, loan_count, "ptkmnslrbdf", "aeiou", ["", "n", "s"], (4,))
    unrelated_words = generate_words(rng, 400, "ptkmnslrbdg", "aeiou")
    glosses = BASIC_WORDS + generate_glosses(loan_count + 200)
    files = [
        write_dictionary("az", proto_words + loanwords + unrelated_words[:200], glosses),
        write_dictionary("rw", inherited + loanwords + unrelated_words[200:], glosses),
    ]
    return files, set(inherited), set(loanwords)


def build_stardict_files(articles, synonyms=(), types="h"):
    index = data = b""
    for word, text in articles.items():
        index += word.encode() + b"\0" + struct.pack(">II", len(data), len(text.encode()))
        data += text.encode()
    info = (
        "StarDict's dict ifo file\nbookname=Arabic-English Wiktionary dictionary (ar-en)\n"
        f"wordcount={len(articles)}\nsametypesequence={types}\n"
    )
    synonym_index = b"".join(
        word.encode() + b"\0" + struct.pack(">I", entry_index) for word, entry_index in synonyms
    )
    return {
        "d.ifo": info.encode(),
        "d.idx": index,
        "d.dict.dz": gzip.compress(data),
        "d.syn": synonym_index,
    }
