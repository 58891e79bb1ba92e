"""The dictionaries, gold origins and cross-validation folds of the origin benchmarks."""

import os
from functools import cache
from pathlib import Path

from common import DATA
from data_files import read_tsv

from curate.borrowing.donor_sources import find_available_sources
from curate.borrowing.origin.contacts import get_contacts, load_contacts
from curate.borrowing.origin.weights import WEIGHTS_VARIABLE
from curate.phonology.languages.names import get_language_name

FOLD_DIRECTORY = Path(__file__).resolve().with_name("origin_folds")
TEST_LANGUAGES = ["fa", "hi", "id", "kk", "ro", "sw", "tl", "tr"]
# Each fold's weights are fitted without any list of its languages. WOLD's and SaBor's lists are
# named as in those data sets.
FOLDS = [
    ["fa", "id", "el", "pt", "th", "Indonesian", "Hausa", "Archi", "Kalina", "Mapudungun", "Takia"],
    ["hi", "ur", "kk", "nl", "mt", "hu", "Sakha", "Dutch", "Bezhta", "Malagasy", "OldHighGerman"],
    ["ro", "sw", "ru", "sv", "vi", "Romanian", "Vietnamese", "Japanese", "LowerSorbian", "Wichi"],
    [
        "tl",
        "tr",
        "ar",
        "cs",
        "fr",
        "TarifiytBerber",
        "MandarinChinese",
        "ImbaburaQuechua",
        "Qeqchi",
    ],
]
_DICTIONARY_NAMES = {"grc": "Ancient Greek", "el": "Greek", "sw": "Swahili", "km": "Khmer"}


def use_held_out_weights(name):
    """Make the origin model use the weights that were fitted without the language `name`."""
    os.environ[WEIGHTS_VARIABLE] = str(FOLD_DIRECTORY / f"fold-{get_fold(name)}.json")


def get_fold(name):
    return next(index for index, names in enumerate(FOLDS) if name in names)


@cache
def find_dictionary(code):
    """Return the benchmark data's dictionary of a language, or None."""
    name, directory = _DICTIONARY_NAMES.get(code) or get_language_name(code), DATA / "dictionaries"
    patterns = (f"stardict/{name}-*", f"csv/{name.lower()}.*", f"tables/{name.lower()}.*")
    return next((path for pattern in patterns for path in directory.glob(pattern)), None)


def list_donors(code):
    """Return the contact languages that have a dictionary in the data, or installed words."""
    codes = get_contacts(load_contacts(), code).donors
    installed = find_available_sources(codes, Path())
    return {
        donor: find_dictionary(donor)
        for donor in codes
        if find_dictionary(donor) or donor in installed
    }


def read_gold_origins(code):
    return read_tsv(f"origins/{code}.tsv")


def read_wold():
    """Return WOLD's rows, with the column names that `detect` reads."""
    names = {"form": "word", "meaning": "gloss", "segments": "ipa"}
    rows = read_tsv("wordlists/wold.tsv.gz").rename(columns=names)
    return rows.assign(semantic_field=rows["meaning_id"].str.partition("-")[0])
