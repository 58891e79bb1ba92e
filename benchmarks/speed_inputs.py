"""Inputs of the speed benchmarks of `detect` and `mine-bitext`.

Each function writes its files to the working directory, and returns the arguments of a command
that is valid in release 0.2.0 too.
"""

from pathlib import Path

import pandas as pd
from common import DATA
from mining_scale import generate_corpus
from origin_data import find_dictionary, read_wold

from curate.formats.dictionaries import read_dictionary

_VARIETY_COUNT, _VARIETY_WORD_COUNT = 50, 250


def prepare_short_list():
    """A small job that compiles the kernels: 300 Tagalog words, and Swahili as the donor."""
    return _prepare_word_list("tl", 300, ["sw"])


def prepare_long_list():
    """20,000 Romanian words, and French as the donor."""
    return _prepare_word_list("ro", 20_000, ["fr"])


def prepare_six_donors():
    """2,500 Turkish words, and six donors."""
    return _prepare_word_list("tr", 2_500, ["ar", "fa", "fr", "el", "de", "ru"])


def prepare_varieties():
    """250 words in each of 50 varieties, which are disjoint samples of WOLD's vocabularies."""
    rows = read_wold().sample(frac=1, random_state=0)
    sample_indices = rows.groupby("language").cumcount() // _VARIETY_WORD_COUNT
    rows["language"] += " " + (sample_indices + 1).astype(str)
    names = rows["language"].iloc[sample_indices.argsort(kind="stable")].unique()[:_VARIETY_COUNT]
    rows = rows[rows["language"].isin(names)].sort_values("language", kind="stable")
    _write_table(rows[["language", "word", "gloss", "ipa"]], "varieties.tsv")
    return ["detect", "varieties.tsv", *_format_donors(["fr", "ar"]), "-o", "origins.tsv"]


def prepare_large_bitext(line_count=5_400_000):
    """Generated Arabic-English sentence pairs, and real Swahili-English ones."""
    directory = Path(f"generated-{line_count}")
    generate_corpus(directory, line_count)
    paths = [directory, DATA / "bitext" / "globalvoices"]
    return ["mine-bitext", *paths, "--pair", "ar-sw", "--pivot", "en", "-o", "mined.tsv"]


def _prepare_word_list(code, word_count, donor_codes):
    entries = read_dictionary(find_dictionary(code), code).lemmas()
    rows = pd.DataFrame(
        [(entry.headword, "; ".join(entry.glosses)) for entry in entries if entry.glosses],
        columns=["word", "gloss"],
    )
    name = f"{code}-{word_count}.tsv"
    _write_table(rows.drop_duplicates("word").sample(word_count, random_state=0), name)
    return ["detect", name, "--language", code, *_format_donors(donor_codes), "-o", "origins.tsv"]


def _format_donors(codes):
    return [text for code in codes for text in ("--donor", f"{code}={find_dictionary(code)}")]


def _write_table(rows, name):
    rows.to_csv(name, sep="\t", index=False, quoting=3)
