"""The time of every command and of its API function, on 10, 2,000 and 20,000 rows.

A row is a pair, word, line or candidate. The first run on 10 rows starts with empty caches. Every
later size starts with the caches that those runs left: kernels and language data, but no results.
"""

import hashlib
import os
import shutil
import time
from pathlib import Path

from common import create_cold_cache_env, run_curate
from data_files import ARABIC_CORPORA, read_sentence_pairs, write_lines, write_sides
from harness import Row
from transliteration_data import read_split

from curate import api

SIZES = (10, 2_000, 20_000)
PAIR = "en-ru"
MINE_COMMAND = ("mine-bitext", "text.ar", "text.en", "--pair", "ar-en")
OOV_COMMAND = (
    "translate-oov",
    "loans.txt",
    "--model",
    "ot",
    "--known",
    "known",
    "--translations",
    "en-fr",
)
FOLD_ARGUMENTS, CONSTRAINT_ARGUMENTS = (
    ("aligned.tsv", "--folds", 2),
    ("aligned.tsv", "--constraints", "own.toml"),
)
DETECT_COMMAND = ("detect", "glossed.tsv", "--language", "ru", "--donor", "en")
# Each step writes the inputs of later steps.
STEPS = {
    ("gather", "list.tsv", "--pair", PAIR, "-o", "pairs.tsv"): lambda: api.gather("list.tsv", PAIR),
    ("pronounce", "pairs.tsv", "-o", "pronounced.tsv"): lambda: api.pronounce(read_table("pairs")),
    ("align", "pronounced.tsv", "-o", "aligned.tsv"): lambda: api.align(read_table("pronounced")),
    ("split", "aligned.tsv", "-o", "split.tsv"): lambda: api.split(read_table("aligned")),
    ("validate", "split.tsv"): lambda: api.validate(read_table("split")),
    ("train", "mlp", "aligned.tsv", "-o", "mlp"): lambda: api.train_mlp(read_table("aligned")),
    ("train", "ot", "aligned.tsv", "-o", "ot"): lambda: api.train_ot(read_table("aligned")),
    ("predict", "mlp", "--input", "words.txt"): lambda: api.predict("mlp", read_lines("words")),
    ("donors", "ot", "--input", "unlisted.txt"): lambda: api.donors("ot", read_lines("unlisted")),
    ("explain", "mlp", "cat"): lambda: api.explain("mlp", "cat"),
    ("evaluate", "mlp", "aligned.tsv"): lambda: api.evaluate("mlp", read_table("aligned")),
    (*OOV_COMMAND, "-o", "oov.tsv"): lambda: api.translate_oov(
        Path("loans.txt"), "ot", Path("known"), Path("en-fr")
    ),
    ("export", "split.tsv", "-o", "x.parquet"): lambda: api.export(
        read_table("split"), "y.parquet"
    ),
    ("report", "split.tsv", "-o", "x.html"): lambda: api.report(read_table("split"), "y.html"),
    ("lexicon", "en", "--words", "words.txt"): lambda: api.lexicon("en", words=Path("words.txt")),
    ("word-align", "text.ar", "text.en"): lambda: api.word_align("text.ar", "text.en"),
    (*MINE_COMMAND, "-o", "m.tsv"): lambda: api.mine_bitext(["text.ar", "text.en"], "ar-en"),
    (*DETECT_COMMAND, "--save", "origins.model", "-o", "origins.tsv"): lambda: api.detect(
        "glossed.tsv", language="ru", donors="en", save="api.model"
    ),
    ("lookup", "origins.model", "--input", "unlisted.txt"): lambda: api.lookup(
        "origins.model", read_lines("unlisted")
    ),
    ("tag", "origins.model", "text.txt", "-o", "tags.tsv"): lambda: api.tag(
        "origins.model", Path("text.txt")
    ),
    ("summarize", "origins.tsv"): lambda: api.summarize("origins.tsv"),
    ("adaptations", "split.tsv", "-o", "a.tsv"): lambda: api.adaptations(read_table("split")),
    ("align", "split.tsv", "--corrections", "decided.tsv", "-o", "c.tsv"): lambda: (
        api.apply_corrections(read_table("split"), "decided.tsv", align=True)
    ),
    ("export", "split.tsv", "--format", "cldf", "-o", "x-cldf"): lambda: api.export(
        read_table("split"), "y-cldf", format="cldf"
    ),
    ("train", "mlp", *FOLD_ARGUMENTS): lambda: api.cross_validate_mlp(read_table("aligned"), 2),
    ("train", "ot", *FOLD_ARGUMENTS): lambda: api.cross_validate_ot(read_table("aligned"), 2),
    ("train", "ot", *CONSTRAINT_ARGUMENTS, "--strict"): lambda: api.rank_constraints(
        read_table("aligned"), "own.toml"
    ),
    ("train", "ot", "tableaux.txt", "--sigma", 1): lambda: api.fit_tableaux(
        "tableaux.txt", sigma=1
    ),
    ("evaluate", "mlp", "ot", "split.tsv", "--split", "train"): lambda: api.compare(
        {"mlp": "mlp", "ot": "ot"}, read_table("split"), split="train"
    ),
    ("evaluate", "mlp", "--judgements", "rated.tsv"): lambda: api.judge("mlp", "rated.tsv"),
    ("fetch", "own", "--registry", "registry.toml", "--mirror", "mirror"): lambda: api.fetch(
        "own", registry="registry.toml", mirror="mirror"
    ),
    ("languages",): api.languages,
    ("run", "recipe.toml", "--force"): lambda: api.run("recipe.toml", force=True),
}
LABEL_OPTIONS = (
    "--corrections",
    "--format",
    "--folds",
    "--strict",
    "--sigma",
    "--split",
    "--judgements",
)
RECIPE = """pair = "en-ru"
steps = [
  { command = "gather", source = ["list.tsv"], output = "gathered.tsv" },
  { command = "align", output = "pairs.tsv" },
  { command = "export", format = "tsv", output = "list.tsv" },
]"""
REGISTRY = """[own]
title = "A list"
credit = "Wikidata"
licence = "CC0-1.0"
base = "https://example.org"
files = [{{ name = "list.tsv", sha256 = "{}" }}]"""


def format_command(command):
    words = command[: 2 if command[0] == "train" else 1]
    return " ".join([*words, *(option for option in command if option in LABEL_OPTIONS)])


def read_table(name):
    return api.read_pairs(f"{name}.tsv")


def read_lines(name):
    return Path(f"{name}.txt").read_text("utf-8").splitlines()


def write_inputs(size, bitext):
    names = read_split("russian", "train").sample(frac=1, random_state=0).iloc[:, :2]
    pairs, other_pairs = names[:size].to_numpy().tolist(), names[-size:].to_numpy().tolist()
    write_sides(bitext[:size], ("ar", "en"))
    numbered = list(enumerate(pairs))
    decisions = [f"{d}\t{loan}\t{'accept' if k % 4 else 'reject'}" for k, (d, loan) in numbered]
    # Tableaux of four candidates, whose violations are the digits of their numbers.
    candidates = [
        "\t".join([f"in{k // 4}", f"out{k}", str(k % 4), *f"{k * 7919 % 1000:03}"])
        for k, _ in numbered
    ]
    texts = {
        "list.tsv": ["donor\trecipient", *map("\t".join, pairs)],
        "words.txt": [donor for donor, _ in other_pairs],
        "loans.txt": [loan for _, loan in pairs],
        "unlisted.txt": [loan for _, loan in other_pairs],
        "text.txt": [" ".join(loan for _, loan in pairs[k : k + 10]) for k in range(size)],
        "known": ["автобус"],
        "en-fr": ["en\tfr", *(f"{donor}\tle {donor}" for donor, _ in pairs)],
        "glossed.tsv": ["word\tgloss", *(f"{loan}\t{donor}" for donor, loan in pairs)],
        "decided.tsv": ["donor\trecipient\tdecision", *decisions],
        "rated.tsv": ["word\tform\trating", *(f"{d}\t{x}\t{k % 5}" for k, (d, x) in numbered)],
        "tableaux.txt": [*["\t\t\tA\tB\tC"] * 2, *candidates],
        "own.toml": [f'["{name}"]' for name in ("NO-CODA", "MAX-IO-C", "DEP-IO-V")],
        "recipe.toml": [RECIPE],
    }
    for name, lines in texts.items():
        write_lines(lines, name)
    checksum = hashlib.sha256(Path("list.tsv").read_bytes()).hexdigest()
    write_lines([REGISTRY.format(checksum)], "registry.toml")
    Path("mirror").mkdir(exist_ok=True)
    shutil.copy("list.tsv", "mirror")


def time_function(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_times():
    bitext, env = read_sentence_pairs(ARABIC_CORPORA, ("ar", "en")), create_cold_cache_env()
    first_cache = os.environ["CURATE_CACHE"] = env["CURATE_CACHE"]
    write_inputs(SIZES[0], bitext)
    for command, function in STEPS.items():
        seconds = run_curate(*command, env=env).seconds
        yield Row("Command, seconds", f"`{format_command(command)}`", {"10, first run": seconds})
        function()
    for size in SIZES:
        write_inputs(size, bitext)
        env["CURATE_CACHE"], os.environ["CURATE_CACHE"] = (
            str(Path(shutil.copytree(first_cache, f"{interface}-cache-{size}")).absolute())
            for interface in ("command", "function")
        )
        for command, function in STEPS.items():
            name = format_command(command)
            shutil.rmtree("raw", ignore_errors=True)
            measurement = run_curate(*command, env=env)
            figures = {f"{size:,}": measurement.seconds}
            if size == SIZES[-1]:
                figures["Peak MB"] = round(measurement.megabytes)
            yield Row("Command, seconds", f"`{name}`", figures)
            shutil.rmtree("raw", ignore_errors=True)
            yield Row("Function, seconds", name, {f"{size:,}": time_function(function)})
