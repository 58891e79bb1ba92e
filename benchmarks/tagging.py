"""Accuracy and speed of `tag`, with origin models that are fitted on dictionaries only."""

import json
import sys

import numpy as np
import wordfreq
from common import create_cold_cache_env, measure_command, run_curate
from data_files import read_gzip_lines, write_lines
from harness import Row
from origin_data import find_dictionary
from scorers.tagging import compute_foreign_f1, compute_maltese_accuracy

from curate import api

DONORS = {"mt": ["it", "en"], "es": ["en", "fr"]}
SPEED_LANGUAGE, LINE_COUNT, TOKENS_PER_LINE = "es", 50_000, 20
SIMPLEMMA_SCRIPT = """
import sys, simplemma
with open(sys.argv[1], encoding="utf-8") as lines, open("lemmas.txt", "w", encoding="utf-8") as out:
    for line in lines:
        print(*(simplemma.lemmatize(token, sys.argv[2]) for token in line.split()), file=out)
"""


def build_model(code):
    donors = {donor: find_dictionary(donor) for donor in DONORS[code]}
    api.detect(find_dictionary(code), language=code, donors=donors, save=f"{code}.model")
    return f"{code}.model"


def measure_accuracy():
    for code, file_name, row_name, compute_score in (
        ("mt", "malti-mt", "Maltese, token accuracy", compute_maltese_accuracy),
        ("es", "coalas-es-dev", "Spanish, F1 of `foreign`", compute_foreign_f1),
    ):
        model = api.load_model(build_model(code))
        lines, figures = read_gzip_lines(f"tagged-text/{file_name}.jsonl.gz"), {}
        for column, part in (("Whole text", lines), ("Second half", lines[len(lines) // 2 :])):
            tags = api.tag(model, write_lines(part, "text.jsonl"))
            figures[column] = compute_score(list(map(json.loads, part)), tags)
        yield Row("Text and metric", row_name, figures)


def write_corpus():
    """Write tokens that are sampled by their frequency in `SPEED_LANGUAGE`."""
    frequencies = wordfreq.get_frequency_dict(SPEED_LANGUAGE)
    words = np.array([word for word in frequencies if word.isalpha()], object)
    weights = np.array([frequencies[word] for word in words])
    shape = LINE_COUNT, TOKENS_PER_LINE
    lines = np.random.default_rng(0).choice(words, shape, p=weights / weights.sum())
    return write_lines((" ".join(line).capitalize() for line in lines), "text.txt")


def measure_speed():
    corpus, env = write_corpus(), create_cold_cache_env()
    command = "tag", build_model(SPEED_LANGUAGE), corpus, "-o", "tags.tsv"
    peer = measure_command(sys.executable, "-c", SIMPLEMMA_SCRIPT, corpus, SPEED_LANGUAGE)
    for name, run in (
        ("simplemma", peer),
        ("`tag`, first run", run_curate(*command, env=env)),
        ("`tag`, second run", run_curate(*command, env=env)),
    ):
        figures = {
            "Seconds": run.seconds,
            "Peak MB": round(run.megabytes),
            "Speed-up": peer.seconds / run.seconds,
        }
        yield Row(f"{LINE_COUNT * TOKENS_PER_LINE:,} tokens", name, figures)
