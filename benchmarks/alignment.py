"""Alignment error rate and speed of `word-align`, beside fast_align (systran-align)."""

import sys
from pathlib import Path

from common import create_cold_cache_env, measure_command, run_curate
from data_files import ARABIC_CORPORA, read_gzip_lines, read_sentence_pairs, write_sides
from harness import Row

from curate import api
from curate.formats.bitext.tokenization import tokenize
from curate.phonology.languages import load_language

SPEED_LANGUAGES, SPEED_PAIR_COUNT = ("ar", "en"), 70_000
# fast_align -d -o -v in both directions, then its own grow-diag-final-and.
SYSTRAN_SCRIPT = """
import sys, systran_align
bitext_path, output_path = sys.argv[1:]
systran_align.generate_alignment_probabilities(
    bitext_path, "forward.probs", "reverse.probs",
    favor_diagonal=True, optimize_tension=True, variational_bayes=True,
)
aligner = systran_align.Aligner("forward.probs", "reverse.probs")
pairs = [line.split(" ||| ") for line in open(bitext_path, encoding="utf-8")]
with open(output_path, "w") as links:
    for start in range(0, len(pairs), 10000):
        left, right = zip(*pairs[start : start + 10000])
        for result in aligner.align_batch([s.split() for s in left], [s.split() for s in right]):
            print(*(f"{i}-{j}" for i, j in result["alignments"]), file=links)
"""


def run_systran(pairs):
    """Align (left, right) sentences that are already tokenised."""
    Path("bitext").write_text("".join(f"{a} ||| {b}\n" for a, b in pairs), encoding="utf-8")
    return measure_command(sys.executable, "-c", SYSTRAN_SCRIPT, "bitext", "systran.links")


def tokenise_pairs(pairs, codes):
    """Tokenise and case-fold for both tools, dropping empty lines, on which fast_align fails."""
    languages = [load_language(code) for code in codes]
    tokenised_pairs = (
        [
            side_language.to_key(" ".join(tokenize(text, side_language, "all")))
            for text, side_language in zip(pair, languages, strict=True)
        ]
        for pair in pairs
    )
    return [pair for pair in tokenised_pairs if all(side.strip() for side in pair)]


def compute_error_rate(lines, gold):
    predicted = [set(line.split()) for line in lines[: len(gold)]]
    correct_count = sum(
        len(links & gold_links) for links, gold_links in zip(predicted, gold, strict=True)
    )
    return 100 * (1 - 2 * correct_count / (sum(map(len, predicted)) + sum(map(len, gold))))


def read_xl_wa(code):
    """Return both lower-cased sides of all splits, test first, and the test split's links."""
    test, dev, train = (
        [line.split("\t") for line in read_gzip_lines(f"word-alignment/en-{code}.{split}.tsv.gz")]
        for split in ("test", "dev", "train")
    )
    left, right = ([row[side].lower() for row in test + dev + train] for side in (0, 1))
    return left, right, [set(row[2].split()) for row in test]


def score_aligner(aligner, left, right, gold):
    lines = api.word_align(left, right, tokenized=True, aligner=aligner).lines
    return compute_error_rate(lines["links"].tolist(), gold)


def measure_error():
    for code in ("es", "ru", "hu"):
        left, right, gold = read_xl_wa(code)
        run_systran(zip(left, right, strict=True))
        peer_lines = Path("systran.links").read_text("utf-8").split("\n")
        figures = {
            "curate": score_aligner("builtin", left, right, gold),
            "eflomal": score_aligner("eflomal", left, right, gold),
            "fast_align": compute_error_rate(peer_lines, gold),
        }
        yield Row("Alignment error rate", f"en-{code}", figures)


def measure_speed():
    pairs = read_sentence_pairs(ARABIC_CORPORA, SPEED_LANGUAGES)[:SPEED_PAIR_COUNT]
    pairs = tokenise_pairs(pairs, SPEED_LANGUAGES)
    peer = run_systran(pairs)
    command = ["word-align", *write_sides(pairs, SPEED_LANGUAGES), "--tokenized", "-o", "links"]
    env = create_cold_cache_env()
    for name, run in (
        ("fast_align", peer),
        ("curate, first run", run_curate(*command, env=env)),
        ("curate, kernels compiled", run_curate(*command, env=env)),
    ):
        figures = {
            "Sentence pairs": len(pairs),
            "Seconds": run.seconds,
            "Peak MB": round(run.megabytes),
            "Speed-up": peer.seconds / run.seconds,
        }
        yield Row("Aligner", name, figures)
