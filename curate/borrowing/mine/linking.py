"""Align bitexts and count their links. Counts are cached by shard, so that a run can resume."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curate.borrowing.mine import counts
from curate.borrowing.mine.counts import BitextCounts
from curate.borrowing.mine.sentences import SentenceFilter, SentenceFlags
from curate.core import progress
from curate.core.archive import Archive, load_archive
from curate.core.arrays import Ints
from curate.core.cache import compute_code_digest, get_cache_path
from curate.core.text_io import stream_lines
from curate.datasets.provenance.quoting import is_quotable
from curate.errors import DataError
from curate.formats.bitext.corpora import Bitext
from curate.formats.bitext.shards import Shard, iter_shards
from curate.word_alignment import corpus
from curate.word_alignment.corpus import AlignmentConfig, WorkerPool
from curate.word_alignment.links import from_pharaoh, is_pharaoh, unpack_links

_GIVEN_LINKS_SHARD_LINES = 250_000
_HASH_ARRAY_NAMES = ("left_hashes", "right_hashes")


class CountingResult(NamedTuple):
    """Link counts, the result of `find_skipped_lines`, and the line count.

    `sentence_hashes` has, for each side, the sentences whose tokens were counted.
    """

    counts: BitextCounts
    skipped: Ints
    line_count: int
    sentence_hashes: tuple[Ints, ...]

    def merge(self, other: "CountingResult") -> "CountingResult":
        return CountingResult(
            counts.add_counts(self.counts, other.counts),
            np.concatenate([self.skipped, other.skipped]),
            self.line_count + other.line_count,
            tuple(map(np.append, self.sentence_hashes, other.sentence_hashes)),
        )


def count_links(
    bitexts: Sequence[Bitext],
    config: AlignmentConfig,
    workers: WorkerPool,
    sentence_filter: SentenceFilter,
) -> CountingResult:
    stream, config, line_count = corpus.prepare_shards(bitexts, config, workers.shard_lines)
    unquotable = [index for index, bitext in enumerate(bitexts) if not is_quotable(bitext)]
    settings = _compute_config_digest(config), unquotable
    # For each shard, the cache file to write, or None if the shard was loaded from the cache.
    cache_paths: list[Path | None] = []

    def submit_shards() -> Iterator[Future[CountingResult]]:
        for shard in _drop_duplicate_pairs(stream):
            flags = sentence_filter.flag_sentences(shard)
            path = get_cache_path("links.npz", settings, _compute_shard_digest(shard, flags))
            if cached := _load_counts(path):
                cache_paths.append(None)
                future: Future[CountingResult] = Future()
                future.set_result(cached)
                yield future
            else:
                cache_paths.append(path)
                yield workers.executor.submit(_align_and_count, shard, flags, config, unquotable)

    def iter_results() -> Iterator[CountingResult]:
        results = corpus.iter_results_in_order(submit_shards(), workers.max_pending)
        for index, result in enumerate(results):
            if path := cache_paths[index]:
                _save_counts(result, path)
            yield result

    total = _sum_results(iter_results(), config, line_count)
    if cached_count := cache_paths.count(None):
        progress.log.info("Reused the links of %d of %d shards", cached_count, len(cache_paths))
    return total


def count_given_links(
    bitext: Bitext,
    bitext_index: int,
    path: Path,
    config: AlignmentConfig,
    sentence_filter: SentenceFilter,
    *,
    swapped: bool,
) -> CountingResult:
    """Count the Pharaoh links in `path` instead of aligning `bitext`."""
    pharaoh = stream_lines(path)
    unquotable = [] if is_quotable(bitext) else [bitext_index]

    def iter_results() -> Iterator[CountingResult]:
        for shard in iter_shards([bitext], _GIVEN_LINKS_SHARD_LINES):
            lines = list(islice(pharaoh, len(shard.locations)))
            if len(lines) < len(shard.locations):
                raise DataError(f"{path} has fewer lines than {bitext.files[0]}")
            shard.locations[:, 0] = bitext_index
            flags = sentence_filter.flag_sentences(shard)
            translated = _clear_untranslated_pairs(shard, flags)
            aligned = _parse_given_links(translated, lines, path, config, swapped=swapped)
            yield _count_shard(shard, flags, aligned, unquotable)
        if any(line.strip() for line in pharaoh):
            raise DataError(f"{path} has more lines than {bitext.files[0]}")

    return _sum_results(iter_results(), config, None)


def _parse_given_links(
    shard: Shard, lines: list[str], path: Path, config: AlignmentConfig, *, swapped: bool
) -> corpus.AlignedShard:
    aligned = corpus.tokenize_shard(shard, config)
    first_line = np.unique(shard.pair_index_by_line, return_index=True)[1]
    for line, position in zip(lines, shard.locations[:, 1], strict=True):
        if not is_pharaoh(line):
            raise DataError(f"{path}:{position + 1}: expected links such as `0-0 1-2`")
    links = from_pharaoh([lines[line] for line in first_line], swapped=swapped)
    links = links[aligned.skipped[links >> 32] == 0]
    sentence, *token_indices = unpack_links(links)
    for text, indices in zip(aligned.texts, token_indices, strict=True):
        for invalid in sentence[indices >= text.sentences.lengths[sentence]][:1]:
            raise DataError(
                f"{path}:{shard.locations[first_line[invalid], 1] + 1}: a link points past the end "
                "of its sentence. Check that the tokenisation and language order match the text"
            )
    return aligned._replace(links=links)


def _clear_untranslated_pairs(shard: Shard, flags: SentenceFlags) -> Shard:
    """Replace untranslated pairs with empty strings, which the aligners skip."""
    left, right = (
        pc.if_else(flags.is_untranslated, "", side) for side in (shard.left, shard.right)
    )
    return shard._replace(left=left, right=right)


def _align_and_count(
    shard: Shard, flags: SentenceFlags, config: AlignmentConfig, unquotable: list[int]
) -> CountingResult:
    aligned = corpus.align_shard(_clear_untranslated_pairs(shard, flags), config)
    return _count_shard(shard, flags, aligned, unquotable)


def _count_shard(
    shard: Shard, flags: SentenceFlags, aligned: corpus.AlignedShard, unquotable: list[int]
) -> CountingResult:
    reasons = np.where(flags.is_untranslated, corpus.UNTRANSLATED, aligned.skipped)
    is_counted = flags.is_new & (reasons == 0)
    return CountingResult(
        counts.count_tokens_and_links(shard, aligned, unquotable, is_counted),
        corpus.find_skipped_lines(shard, reasons, duplicates=True),
        len(shard.locations),
        tuple(hashes[mask] for hashes, mask in zip(flags.hashes, is_counted, strict=True)),
    )


def _sum_results(
    results: Iterator[CountingResult], config: AlignmentConfig, line_count: int | None
) -> CountingResult:
    no_hashes = np.zeros(0, np.int64)
    total = CountingResult(
        counts.create_empty_counts(), np.zeros((0, 3), np.int64), 0, (no_hashes, no_hashes)
    )
    pair = "-".join(language.code for language in config.languages)
    with progress.start_task(f"Aligning {pair}", line_count) as advance:
        for result in results:
            total = total.merge(result)
            advance(result.line_count)
    return total


def _drop_duplicate_pairs(stream: Iterator[Shard]) -> Iterator[Shard]:
    """Drop the pairs that occur in an earlier shard. Their lines get the pair index -1."""
    seen = np.zeros(0, np.int64)
    for shard in stream:
        is_new = np.append(seen, 0)[np.searchsorted(seen, shard.hashes)] != shard.hashes
        seen = np.sort(np.concatenate([seen, shard.hashes[is_new]]))
        pair_index_by_line = np.where(is_new, np.cumsum(is_new) - 1, -1)[shard.pair_index_by_line]
        left, right = shard.left.filter(is_new), shard.right.filter(is_new)
        yield Shard(left, right, shard.hashes[is_new], pair_index_by_line, shard.locations)


def _compute_config_digest(config: AlignmentConfig) -> str:
    digest = hashlib.sha256(msgspec.json.encode(config._replace(trained=None)._asdict()))
    if config.trained:
        digest.update(config.trained.counts.tobytes())
    for module_path in (counts.__file__, __file__):
        digest.update(Path(module_path).read_bytes())
    return digest.hexdigest() + compute_code_digest("formats/bitext", "word_alignment")


def _compute_shard_digest(shard: Shard, flags: SentenceFlags) -> str:
    digest = hashlib.sha256()
    for array in (shard.locations, shard.pair_index_by_line, *flags):
        digest.update(array.tobytes())
    for side in (shard.left, shard.right):
        lines = pa.LargeListArray.from_arrays([0, len(side)], side.cast(pa.large_binary()))
        digest.update(pc.binary_join(lines, pa.scalar(b"\n", pa.large_binary()))[0].as_buffer())
    return digest.hexdigest()


def _save_counts(result: CountingResult, path: Path) -> None:
    kind, header, arrays = result.counts.to_archive()
    hashes = dict(zip(_HASH_ARRAY_NAMES, result.sentence_hashes, strict=True))
    arrays = {**arrays, **hashes, "skipped": result.skipped}
    with suppress(DataError):  # the cache is optional
        Archive(kind, {**header, "lines": result.line_count}, arrays).save(path)


def _load_counts(path: Path) -> CountingResult | None:
    with suppress(DataError):
        archive = load_archive(path)
        skipped, lines = archive.arrays["skipped"], archive.header["lines"]
        hashes = tuple(archive.arrays[name] for name in _HASH_ARRAY_NAMES)
        return CountingResult(counts.from_archive(archive), skipped, lines, hashes)
    return None
