"""The speed of `donors` and `predict` beside their peers."""

import sys
from statistics import median

import pandas as pd
from common import measure_command, run_curate
from data_files import read_tsv, write_lines
from g2p_peer import train_tuned_peer
from harness import Row
from ot import LEXICONS, gather_authors_split, read_wold_swahili, train_on_authors_split
from transliteration_data import gather_split, load_gold

from curate import api

REPEAT_COUNT = 3
LONG_WORD_STRIDE = 35
# The same job as `donors --top 5`, by edit distance. It prints the time of `cdist` alone.
RAPIDFUZZ_SCRIPT = """
import sys, time
import numpy as np
from rapidfuzz import distance, process
words, lexicon = (open(path, encoding="utf-8").read().splitlines() for path in sys.argv[1:])
start = time.perf_counter()
scorer = distance.Levenshtein.distance
rows = process.cdist(words, lexicon, scorer=scorer, dtype=np.uint8, workers=-1)
print(time.perf_counter() - start)
for row in rows:
    print(*(lexicon[index] for index in np.argpartition(row, 5)[:5]))
"""


def build_speed_row(name, word_count, seconds, peer_seconds):
    figures = {
        "Words": word_count,
        "curate, seconds": median(seconds),
        "Peer, seconds": median(peer_seconds),
        "Speed-up": median(peer_seconds) / median(seconds),
    }
    return Row("Command and peer", name, figures)


def measure_donors():
    train_on_authors_split("ar-sw").save("ot.model")
    lexicon = read_tsv(LEXICONS["ar-sw"]["ar"]).drop_duplicates("word")["ipa"].str.replace(" ", "")
    write_lines(lexicon, "lexicon.txt")
    loans = [gather_authors_split("ar-sw", "train")["recipient"], read_wold_swahili()["word"]]
    for label, words in (
        ("short words", pd.concat(loans).unique()),
        ("long words", read_tsv("borrowing/words-sw.tsv.gz")["word"][::LONG_WORD_STRIDE]),
    ):
        write_lines(words, "words.txt")
        seconds, peer_runs = [], []
        for _ in range(REPEAT_COUNT):
            seconds.append(
                run_curate("donors", "ot.model", "--top", 5, "--input", "words.txt").seconds
            )
            peer_runs.append(
                measure_command(sys.executable, "-c", RAPIDFUZZ_SCRIPT, "words.txt", "lexicon.txt")
            )
        for peer, peer_seconds in (
            ("`cdist` alone", [float(run.stdout.partition("\n")[0]) for run in peer_runs]),
            ("a rapidfuzz script", [run.seconds for run in peer_runs]),
        ):
            yield build_speed_row(f"`donors`, {label}; {peer}", len(words), seconds, peer_seconds)


def measure_predict():
    """The words are the training words, so that there are enough; `--no-attested` decodes all."""
    train = load_gold("en-ja", "train")
    api.train_mlp(gather_split("en-ja", "train")).model.save("mlp.model")
    peer, words = train_tuned_peer("en-ja", train), write_lines(train, "words.txt")
    seconds, peer_seconds = [], []
    for _ in range(REPEAT_COUNT):
        seconds.append(
            run_curate("predict", "mlp.model", "--no-attested", "--input", words).seconds
        )
        peer_seconds.append(peer.predict(list(train))[1])
    yield build_speed_row("`predict`, en-ja; Phonetisaurus", len(train), seconds, peer_seconds)
