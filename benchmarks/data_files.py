"""Reading the benchmark data, and writing the inputs of commands."""

import csv
import gzip
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from common import DATA

ARABIC_CORPORA = ["ntrex", "flores", "tatoeba-ar-en", "bible", "studynotes-ar-en", "uwnotes"]


def read_tsv(name: str | Path) -> pd.DataFrame:
    """Read a table of strings. A relative `name` is resolved against `DATA`."""
    return pd.read_csv(DATA / name, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, na_filter=False)


def write_tsv(table: pd.DataFrame, name: str) -> str:
    table.to_csv(name, sep="\t", index=False, quoting=csv.QUOTE_NONE)
    return name


def read_gzip_lines(name: str | Path) -> list[str]:
    return gzip.decompress((DATA / name).read_bytes()).decode().removesuffix("\n").split("\n")


def write_lines(lines: Iterable[str], name: str) -> str:
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return name


def read_corpus(corpus: str, code: str) -> list[str]:
    return read_gzip_lines(f"bitext/{corpus}/{corpus}.{code}.gz")


def read_sentence_pairs(corpora, codes) -> list[tuple[str, ...]]:
    return [
        pair
        for corpus in corpora
        for pair in zip(*(read_corpus(corpus, code) for code in codes), strict=True)
    ]


def write_sides(pairs, codes) -> list[str]:
    """Write `text.CODE` for each of `codes`, and return the file names."""
    return [
        write_lines((pair[side] for pair in pairs), f"text.{code}")
        for side, code in enumerate(codes)
    ]
