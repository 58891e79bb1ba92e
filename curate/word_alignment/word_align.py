"""The `word-align` stage."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curate.core import progress
from curate.core.arrays import Ints
from curate.formats.bitext.corpora import Bitext
from curate.formats.bitext.shards import Shard
from curate.formats.bitext.tokenization import EncodedText
from curate.word_alignment import inputs
from curate.word_alignment.corpus import (
    SKIP_REASONS,
    AlignerName,
    AlignmentConfig,
    align_shard,
    find_skipped_lines,
    iter_results_in_order,
    open_worker_pool,
    prepare_shards,
)
from curate.word_alignment.links import Symmetrisation, to_pharaoh
from curate.word_alignment.model import TrainedAligner


class AlignedLines(NamedTuple):
    """One shard's result. `links` has a Pharaoh line for each line of input.

    `tokens` has the `left ||| right` lines that the links index, unless the input was tokenised.
    """

    links: list[str]
    tokens: list[str]
    skipped: Ints
    duplicate_count: int
    aligner: TrainedAligner | None


class WordAlignment(NamedTuple):
    """`lines` has `links` and `tokens` for each input line. `aligner` is the trained model."""

    lines: pd.DataFrame
    skipped: pd.DataFrame
    aligner: TrainedAligner | None

    def __repr__(self) -> str:
        return f"<WordAlignment: lines={len(self.lines)}, skipped={len(self.skipped)}>"


def align_bitext(
    bitext: Bitext,
    *,
    pair: str | None,
    tokenized: bool,
    aligner: AlignerName,
    symmetrize: Symmetrisation | None,
    load: str | Path | TrainedAligner | None,
    seed: int,
    scheduler: str | None,
    shard_lines: int,
) -> Iterator[AlignedLines]:
    """Yield the alignment of each shard, since `bitext` may not fit in memory."""
    config = inputs.build_alignment_config(bitext, pair, tokenized=tokenized, load=load)
    config = config._replace(aligner=aligner, symmetrisation=symmetrize, seed=seed).validate()
    with open_worker_pool(scheduler, shard_lines) as pool:
        stream, config, line_count = prepare_shards([bitext], config, shard_lines)
        futures = (pool.executor.submit(_align_and_format_shard, shard, config) for shard in stream)
        with progress.start_task("Aligning words", line_count) as advance:
            for result in iter_results_in_order(futures, pool.max_pending):
                advance(len(result.links))
                yield result


def merge_shard_results(
    parts: Sequence[AlignedLines], bitext: Bitext, *, tokenized: bool
) -> WordAlignment:
    lines = {"links": [line for part in parts for line in part.links]}
    if not tokenized:
        lines["tokens"] = [line for part in parts for line in part.tokens]
    skipped = np.concatenate([np.zeros((0, 3), int), *(part.skipped for part in parts)])
    return WordAlignment(
        pd.DataFrame(lines, dtype=str),
        build_skipped_table(skipped, [bitext]),
        parts[0].aligner if parts else None,
    )


def build_skipped_table(skipped: Ints, bitexts: Sequence[Bitext]) -> pd.DataFrame:
    """Convert the output of `find_skipped_lines` to a table of rejected rows."""
    names = [bitext.files[0].name for bitext in bitexts]
    locations = [f"{names[bitext]}:{line}" for bitext, line in skipped[:, 1:].tolist()]
    reasons = np.array(SKIP_REASONS, object)[skipped[:, 0]]
    return pd.DataFrame({"reason": reasons, "place": locations}, dtype=str)


def _align_and_format_shard(shard: Shard, config: AlignmentConfig) -> AlignedLines:
    aligned_shard = align_shard(shard, config)
    pair_indices = shard.pair_index_by_line.tolist()
    links = to_pharaoh(aligned_shard.links, len(shard.left))
    tokens = []
    if config.tokens != "given":
        left, right = map(_join_tokens, aligned_shard.texts)
        tokens = [f"{left[pair]} ||| {right[pair]}" for pair in pair_indices]
    return AlignedLines(
        [links[pair] for pair in pair_indices],
        tokens,
        find_skipped_lines(shard, aligned_shard.skipped, duplicates=False),
        len(pair_indices) - len(shard.left),
        config.trained or aligned_shard.trained_aligner,
    )


def _join_tokens(text: EncodedText) -> list[str]:
    tokens = pa.array(text.forms, pa.string()).take(text.sentences.values)
    lines: list[str] = pc.binary_join(
        pa.LargeListArray.from_arrays(text.sentences.starts, tokens), " "
    ).to_pylist()
    return lines
