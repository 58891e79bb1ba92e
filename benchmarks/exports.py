"""CLDF exports, checked by pycldf's validator and against the graphemes of CLTS."""

import json
import sys
import unicodedata
import zipfile
from importlib.resources import files

import pandas as pd
from common import DATA, measure_command
from harness import Row
from mining import mine_pair
from scorers.classification import compute_percentage

from curate import api


def read_clts_graphemes():
    with zipfile.ZipFile(files("linse") / "data" / "clts.zip") as archive:
        return {
            unicodedata.normalize("NFC", text) for text in json.loads(archive.read("clts.json"))
        }


def measure_cldf():
    graphemes = read_clts_graphemes()
    for pair, pairs in (
        ("ar-sw", mine_pair("ar-sw", ["ntrex", "flores"], use_dictionaries=False)),
        ("en-ja", api.gather("jmdict", "en-ja").kept.sample(5_000, random_state=0)),
        ("en-th", api.gather(DATA / "loans" / "en-th.tsv", "en-th").kept),
    ):
        api.export(api.align(pairs).kept, pair, format="cldf")
        # An invalid data set has a non-zero exit status, which fails the section.
        measure_command(sys.executable, "-m", "pycldf", "validate", f"{pair}/cldf-metadata.json")
        forms = pd.read_csv(f"{pair}/forms.csv", dtype=str, na_filter=False)
        tokens = " ".join(forms["Segments"]).split()
        is_known = [token.rpartition("/")[2] in graphemes for token in tokens if token != "+"]
        figures = {
            "Forms": len(forms),
            "`cldf validate`": "passes",
            "Segments in CLTS": compute_percentage(is_known),
        }
        yield Row("Pair", pair, figures)
