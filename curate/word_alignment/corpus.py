"""Alignment of large corpora: train on a sample, then align each shard on an executor."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from curate.core import limits, progress
from curate.core.arrays import Ints, Ragged, compute_offsets
from curate.core.package_data import require_extra
from curate.core.threads import get_thread_count
from curate.errors import DataError, UsageError, format_invalid_choice, format_option
from curate.formats.bitext.compounds import join_compounds
from curate.formats.bitext.corpora import Bitext
from curate.formats.bitext.shards import Shard, iter_shards, sample_shards
from curate.formats.bitext.tokenization import EncodedText, TokenizationMode, encode_lines
from curate.phonology.languages import Language
from curate.word_alignment.links import SYMMETRISATIONS, Symmetrisation
from curate.word_alignment.model import TrainedAligner

AlignerName = Literal["builtin", "fast_align", "eflomal"]
ALIGNERS = get_args(AlignerName)
# Why a line was not aligned, indexed by the codes in `AlignedShard.skipped`.
SKIP_REASONS = (
    "",
    "empty side",
    f"overlong: over {limits.MAX_SENTENCE_WORDS:,} tokens",
    "duplicate",
    "untranslated: the same text in two languages",
)
EMPTY, OVERLONG, DUPLICATE, UNTRANSLATED = 1, 2, 3, 4

Result = TypeVar("Result")


class AlignmentConfig(NamedTuple):
    """Alignment settings, which are sent to the worker of each shard."""

    languages: tuple[Language, Language]
    tokens: TokenizationMode
    aligner: AlignerName = "builtin"
    symmetrisation: Symmetrisation | None = None
    seed: int = 0
    trained: TrainedAligner | None = None
    # For each side, dictionary headwords that the tokeniser may have split.
    headwords: tuple[tuple[str, ...], tuple[str, ...]] | None = None

    def validate(self) -> "AlignmentConfig":
        if self.aligner not in ALIGNERS:
            raise UsageError(format_invalid_choice("aligner", self.aligner, ALIGNERS))
        if self.symmetrisation not in (None, *SYMMETRISATIONS):
            raise UsageError(
                format_invalid_choice("symmetrisation", str(self.symmetrisation), SYMMETRISATIONS)
            )
        if self.aligner != "builtin" and (self.trained or self.symmetrisation == "agreement"):
            raise UsageError(
                f"{format_option('load')} and {format_option('symmetrize')} 'agreement' require "
                f"{format_option('aligner')} 'builtin'; got '{self.aligner}'"
            )
        return self


class AlignedShard(NamedTuple):
    """A shard's pairs as tokens, and their links. A skipped pair has no tokens."""

    texts: tuple[EncodedText, EncodedText]
    links: Ints
    skipped: Ints
    trained_aligner: TrainedAligner | None = None


class WorkerPool(NamedTuple):
    """An executor for shards, and the maximum number of shards pending on it."""

    executor: Executor
    max_pending: int
    shard_lines: int


@contextmanager
def open_worker_pool(scheduler: str | None, shard_lines: int) -> Iterator[WorkerPool]:
    """Open a thread pool, or connect to the Dask cluster at the address `scheduler`."""
    if shard_lines < 1:
        raise UsageError(f"{format_option('shard_lines')} must be at least 1; got {shard_lines}")
    if scheduler is None:
        # One shard's kernels use every core; a second shard uses them while the first runs Python.
        pool = ThreadPoolExecutor(2)
        try:
            yield WorkerPool(pool, 2, shard_lines)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interrupt need not wait for a shard
        return
    require_extra("distributed", "dask", format_option("scheduler"))
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"cannot connect to a Dask scheduler at {scheduler}: {error}") from error
    with client:
        yield WorkerPool(client.get_executor(pure=False), len(client.nthreads()) + 1, shard_lines)


def tokenize_shard(shard: Shard, config: AlignmentConfig) -> AlignedShard:
    """Return the tokenised `shard` without links. Empty and overlong pairs are skipped."""
    with ThreadPoolExecutor(2) as pool:
        left, right = pool.map(
            encode_lines, (shard.left, shard.right), config.languages, [config.tokens] * 2
        )
    if config.tokens == "words" and config.headwords is not None:
        left, right = map(join_compounds, (left, right), config.languages, config.headwords)
    lengths = np.stack([left.sentences.lengths, right.sentences.lengths])
    skipped = np.select(
        [lengths.min(axis=0) == 0, lengths.max(axis=0) > limits.MAX_SENTENCE_WORDS],
        [EMPTY, OVERLONG],
    )

    def clear_skipped_sentences(text: EncodedText) -> EncodedText:
        values = text.sentences.values[np.repeat(skipped == 0, text.sentences.lengths)]
        lengths = np.where(skipped == 0, text.sentences.lengths, 0)
        return text._replace(sentences=Ragged(values, compute_offsets(lengths)))

    return AlignedShard(
        (clear_skipped_sentences(left), clear_skipped_sentences(right)),
        np.zeros(0, np.int64),
        skipped,
    )


def align_shard(shard: Shard, config: AlignmentConfig) -> AlignedShard:
    """Tokenise `shard` and align it with `config.aligner`."""
    aligned_shard = tokenize_shard(shard, config)
    if config.aligner != "builtin":
        from curate.word_alignment import reference

        method = config.symmetrisation or "grow-diag-final-and"
        links = reference.align_texts(aligned_shard.texts, config.aligner, method, config.seed)
        return aligned_shard._replace(links=links)
    from curate.word_alignment import builtin

    left, right = config.languages
    codes = left.code, right.code
    method = config.symmetrisation or "agreement"
    links, trained_aligner = builtin.align_texts(
        aligned_shard.texts, codes, method, get_thread_count(), config.trained
    )
    return aligned_shard._replace(links=links, trained_aligner=trained_aligner)


def prepare_shards(
    bitexts: Sequence[Bitext], config: AlignmentConfig, shard_lines: int
) -> tuple[Iterator[Shard], AlignmentConfig, int | None]:
    """Return the shards, the updated `config`, and the line count if it is known.

    With multiple shards, the built-in aligner is first trained on a sample of all of them.
    """
    stream = iter_shards(bitexts, shard_lines)
    first_shards = deque(islice(stream, 2))
    # Popping lets each shard be freed after it is processed.
    stream = chain((first_shards.popleft() for _ in range(len(first_shards))), stream)
    if len(first_shards) < 2:
        return stream, config, sum(len(shard.pair_index_by_line) for shard in first_shards)
    if config.aligner != "builtin" or config.trained:
        return stream, config, None
    with progress.start_task("Sampling lines to train the aligner on") as advance:
        sampled_shard, line_count = sample_shards(
            shard for shard in stream if not advance(len(shard.pair_index_by_line))
        )
    trained = align_shard(sampled_shard, config).trained_aligner
    return iter_shards(bitexts, shard_lines), config._replace(trained=trained), line_count


def iter_results_in_order(futures: Iterator[Future[Result]], max_pending: int) -> Iterator[Result]:
    """Yield the results of `futures` in order, with at most `max_pending` outstanding."""
    pending: deque[Future[Result]] = deque()
    try:
        for future in futures:
            pending.append(future)
            if len(pending) >= max_pending:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def find_skipped_lines(shard: Shard, skipped: Ints, *, duplicates: bool) -> Ints:
    """Return a row (reason code, bitext index, line number) for each line that was not aligned."""
    reasons = np.append(skipped, 0)[shard.pair_index_by_line]
    if duplicates:
        previous_maximum = np.maximum.accumulate(np.append(-1, shard.pair_index_by_line))[:-1]
        reasons[(shard.pair_index_by_line <= previous_maximum) & (reasons == 0)] = DUPLICATE
    return np.column_stack([reasons, shard.locations[:, [0, 2]]])[reasons > 0]
