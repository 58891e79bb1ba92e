"""Splitting of parallel text into shards that one process can align."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from curate.core.arrays import Ints
from curate.formats.bitext.corpora import Bitext

_MAX_SHARD_BYTES = 100_000_000
_SAMPLE_LINES = 50_000
_BATCH_SIZE = 1_000


class Shard(NamedTuple):
    """Distinct sentence pairs, and the index of each input line's pair.

    `left` and `right` are Arrow arrays, a third the size of Python strings. `hashes` identify the
    pairs within this process only. `locations` has shape (lines, 3): the bitext index, the
    segment index within the bitext, and the line number.
    """

    left: Any
    right: Any
    hashes: Ints
    pair_index_by_line: Ints
    locations: Ints


def iter_shards(bitexts: Sequence[Bitext], max_line_count: int) -> Iterator[Shard]:
    """Yield shards of up to `max_line_count` lines, or about `_MAX_SHARD_BYTES` if that is less."""
    batches: list[Shard] = []
    line_count, byte_count = 0, 0
    for bitext_index, bitext in enumerate(bitexts):
        segments, position = bitext.read(), 0
        while batch_segments := list(
            islice(segments, min(_BATCH_SIZE, max_line_count - line_count))
        ):
            batches.append(batch := _build_batch(batch_segments, bitext_index, position))
            position, line_count = position + len(batch_segments), line_count + len(batch_segments)
            byte_count += batch.left.nbytes + batch.right.nbytes
            if line_count >= max_line_count or byte_count >= _MAX_SHARD_BYTES:
                line_count, byte_count = 0, 0
                yield _merge_batches(batches)
    if batches:
        yield _merge_batches(batches)


def sample_shards(all_shards: Iterable[Shard]) -> tuple[Shard, int]:
    """Return an evenly spaced sample of sentence pairs, and the corpus's line count."""
    samples: list[Shard] = []
    stride, line_count = 1, 0
    for shard in all_shards:
        samples.append(_subsample(stride, shard))
        line_count += len(shard.locations)
        while sum(len(part.hashes) for part in samples) > 2 * _SAMPLE_LINES:
            samples, stride = [_subsample(2, _merge_batches(samples))], 2 * stride
    return _merge_batches(samples), line_count


def _subsample(stride: int, shard: Shard) -> Shard:
    rows = np.arange(0, len(shard.hashes), stride)
    left, right = shard.left.take(rows), shard.right.take(rows)
    return Shard(left, right, shard.hashes[rows], rows[:0], shard.locations[:0])


def _build_batch(segments: list[tuple[int, str, str]], bitext_index: int, start: int) -> Shard:
    """Return `segments` as a shard, without deduplication."""
    line_numbers, *sides = zip(*segments, strict=True)
    left, right = (pa.array(side, pa.large_string()) for side in sides)
    hashes = np.fromiter(map(hash, zip(*sides, strict=True)), np.int64)
    positions = np.arange(len(segments))
    locations = np.column_stack(
        [np.full_like(positions, bitext_index), start + positions, line_numbers]
    )
    return Shard(left, right, hashes, positions, locations)


def _merge_batches(batches: list[Shard]) -> Shard:
    """Merge `batches` into one deduplicated shard, and clear the list to free their memory."""
    left, right, hashes, _, locations = zip(*batches, strict=True)
    batches.clear()
    pair_index_by_line, unique_hashes = pd.factorize(np.concatenate(hashes))
    is_first = np.diff(np.maximum.accumulate(pair_index_by_line), prepend=-1) > 0
    unique_left, unique_right = (
        pa.chunked_array(side).filter(is_first).combine_chunks() for side in (left, right)
    )
    return Shard(
        unique_left, unique_right, unique_hashes, pair_index_by_line, np.concatenate(locations)
    )
