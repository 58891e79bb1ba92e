"""Gold pronunciations, by language code and then by word."""

import hashlib

import pandas as pd
from common import DATA
from data_files import read_gzip_lines, read_tsv
from scorers.pronunciation import compute_phone_error

from curate.phonology.languages import Language, normalise_code
from curate.pronunciation.pronouncer import build_pronouncer

Pronunciations = dict[str, list[str]]

SAMPLE_SIZE = 300
# Languages that g2p-dev.tsv lacks, by their names in the SIGMORPHON 2021 task.
_SIGMORPHON_NAMES = {"bg": "bul", "hr": "hbs_latn", "hy": "arm_e", "ka": "geo", "sr": "hbs_latn"}


def score_language(language: Language, gold: Pronunciations) -> float:
    readings = zip(gold, build_pronouncer(language)(list(gold)), strict=True)
    return compute_phone_error(gold, {word: reading.ipa for word, reading in readings})


def group_pronunciations(pairs) -> Pronunciations:
    gold = {}
    for word, ipa in pairs:
        gold.setdefault(word, []).append(ipa)
    return gold


def read_lexicon(name) -> list[list[str]]:
    return [line.split("\t") for line in read_gzip_lines(name) if line]


def read_sigmorphon(name: str, split: str) -> list[list[str]]:
    return read_lexicon(f"pronunciation/sigmorphon2021/{name}_{split}.tsv.gz")


def load_dev_gold() -> dict[str, Pronunciations]:
    return {
        code: group_pronunciations(rows[["word", "ipa"]].to_numpy())
        for code, rows in read_tsv("pronunciation/g2p-dev.tsv").groupby("language")
    }


def load_extra_language_gold() -> dict[str, Pronunciations]:
    """Return a hash-selected sample of six languages that g2p-dev.tsv lacks."""
    pairs = {code: read_sigmorphon(name, "dev") for code, name in _SIGMORPHON_NAMES.items()}
    russian = pd.read_csv(DATA / "dictionaries/csv/russian.csv.gz", dtype=str, na_filter=False)
    pairs["ru"] = [
        (word, ipa)
        for word, ipa in russian[["L2_orth", "L2_ipa"]].to_numpy()
        if word.isalpha() and ipa.isprintable() and ipa
    ]
    return {
        code: group_pronunciations(sorted(rows, key=lambda row: _hash_word(row[0]))[:SAMPLE_SIZE])
        for code, rows in pairs.items()
    }


def load_held_out_gold() -> dict[str, Pronunciations]:
    """Return a hash-selected sample of the WikiPron words that g2p-dev.tsv lacks."""
    dev_gold, samples = load_dev_gold(), {}
    for path in sorted((DATA / "pronunciation" / "wikipron").glob("*.tsv.gz")):
        code, gold = normalise_code(path.name[:3]), group_pronunciations(read_lexicon(path))
        words = sorted(gold.keys() - dev_gold[code].keys(), key=_hash_word)[:SAMPLE_SIZE]
        samples.setdefault(code, {}).update({word: gold[word] for word in words})
    return samples


def _hash_word(word: str) -> bytes:
    return hashlib.sha256(f"sample {word}".encode()).digest()
