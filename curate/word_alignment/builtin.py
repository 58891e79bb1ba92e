"""The built-in aligner: a shortlist by IBM Model 2, then two HMMs that are trained to agree.

Words and sentences are partitioned among threads, and only integers are summed across threads,
so the links do not depend on the thread count.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curate.core import limits
from curate.core.arrays import Floats, Ints, Numbering, Ragged
from curate.formats.bitext.tokenization import EncodedText
from curate.word_alignment import hmm, shortlist
from curate.word_alignment.links import Symmetrisation, build_directional_links, symmetrise
from curate.word_alignment.model import AlignerVocabulary, TrainedAligner

# These were chosen on the dev lines of XL-WA (docs/guides/mining.md).
_ITERATIONS = 3
_AGREEMENT_THRESHOLD = 0.25
_NULL_WEIGHT = 0.1
_RARE_WORD_THRESHOLD, _RARE_WORD_PREFIX_LENGTH = 20, 4
_IDENTICAL_WORD_PSEUDOCOUNT = 1.0
_UNIFORM_JUMP_WEIGHT = 0.016
_MIN_SAVED_COUNT = 0.3
# The Dirichlet prior on jumps: its pseudo-count, and its decay with distance from a jump of +1.
_PRIOR_JUMP_PSEUDOCOUNT, _PRIOR_JUMP_DECAY = 30, 0.7
_LEARNED_JUMP_WEIGHT = 0.6
_NULL_SMOOTHING = 0.01
_MAX_JUMP = limits.MAX_SENTENCE_WORDS + 1


class _CorpusSide(NamedTuple):
    """One side's sentences as aligner word IDs. `local_counts` has each word's count in this text.

    `token_counts` adds the counts from training. `total_count` counts all tokens of both.
    """

    sentences: Ragged
    words: Numbering[str]
    local_counts: Ints
    token_counts: Ints
    total_count: int


class _PriorCounts(NamedTuple):
    """Prior link counts. `pairs` holds the sorted keys `row_word << 32 | column_word`."""

    pairs: Ints
    counts: Floats

    def get_counts(self, pairs: Ints) -> Floats:
        indices = np.searchsorted(self.pairs, pairs)
        is_known = np.append(self.pairs, -1)[indices] == pairs
        return np.where(is_known, np.append(self.counts, 0)[indices], 0).astype(np.float32)


def align_texts(
    texts: tuple[EncodedText, EncodedText],
    codes: tuple[str, str],
    method: Symmetrisation,
    thread_count: int,
    trained: TrainedAligner | None = None,
) -> tuple[Ints, TrainedAligner]:
    """Return the links and the fitted aligner. The counts of `trained` are used as a prior."""
    sides = [_build_side(text, trained and trained.sides[k]) for k, text in enumerate(texts)]
    # The side with the smaller vocabulary has better estimates, so it is used as the rows.
    left = min((0, 1), key=lambda side: len(sides[side].words))
    order = [left, 1 - left]
    rows, columns = sides[left], sides[1 - left]
    pair_priors = _build_prior_counts(rows, columns, trained, order)
    sentences = rows.sentences, columns.sentences
    prior_offsets = np.searchsorted(pair_priors.pairs, np.arange(len(rows.words) + 1) << 32)
    prior = shortlist.LinkPrior(prior_offsets, pair_priors.pairs & 0xFFFFFFFF, pair_priors.counts)
    _release_freed_memory()
    candidates = shortlist.build_shortlist(
        sentences, rows.local_counts, len(columns.words), prior, thread_count
    )
    _release_freed_memory()
    cells, pairs = hmm.build_cells(candidates, sentences, thread_count)
    row_words, column_words = pairs
    prior_counts = pair_priors.get_counts(row_words.astype(np.int64) << 32 | column_words)

    prior_jumps = trained.jumps[order] if trained else np.zeros((2, 2 * _MAX_JUMP + 1), np.int64)
    jumps = prior_jumps
    best_positions = tuple(
        np.empty(len(side.sentences.values), np.int16) for side in (rows, columns)
    )
    for _ in range(_ITERATIONS):
        counts = prior_counts.copy()
        hmm.add_counts(cells, counts)
        row_jumps, column_jumps = jumps
        directions = (
            _build_directional_model(rows, columns, row_jumps),
            _build_directional_model(columns, rows, column_jumps),
        )
        jumps = prior_jumps + hmm.run_e_step(
            sentences, directions, cells, counts, best_positions, thread_count
        )

    counts.fill(0)
    hmm.add_counts(cells, counts)
    is_saved = counts > _MIN_SAVED_COUNT
    first, second = (AlignerVocabulary(list(side.words), side.local_counts) for side in sides)
    learned = TrainedAligner(
        codes, (first, second), pairs[:, is_saved][order], counts[is_saved], jumps[order]
    )
    if method == "agreement":
        links = np.empty((cells.ends - cells.starts).sum() + 1, np.int64)
        links = links[: hmm.extract_links(cells, _AGREEMENT_THRESHOLD, left, links)]
        links.sort()
        return links, learned
    forward, reverse = (
        build_directional_links(best_positions[order[k]], sides[k].sentences, is_left=k == 0)
        for k in (1, 0)
    )
    return symmetrise(forward, reverse, method), learned


def _release_freed_memory() -> None:
    """Return freed memory to the system, so that it does not add to the next step's peak."""
    pa.system_memory_pool().release_unused()


def _build_side(text: EncodedText, trained: AlignerVocabulary | None) -> _CorpusSide:
    """Encode `text`, truncating rare words to a prefix, which pools inflections and cognates."""
    sentences = text.word_sentences
    counts = np.bincount(sentences.values, minlength=len(text.words)).tolist()
    trained_words = set(trained.words if trained else ())
    words: Numbering[str] = Numbering()
    pooled_ids = [
        words[
            word
            if count >= _RARE_WORD_THRESHOLD or word in trained_words
            else word[:_RARE_WORD_PREFIX_LENGTH]
        ]
        for word, count in zip(text.words, counts, strict=True)
    ]
    local_counts = np.bincount(np.array(pooled_ids, int), counts, len(words)).astype(np.int64)
    token_counts, total_count = local_counts.copy(), len(sentences.values)
    if trained:
        total_count += int(trained.token_counts.sum())
        word_ids = trained.map_to_ids(words)
        token_counts[word_ids[word_ids >= 0]] += trained.token_counts[word_ids >= 0]
    values = np.array(pooled_ids, np.int32)[sentences.values]
    return _CorpusSide(
        Ragged(values, sentences.starts), words, local_counts, token_counts, total_count
    )


def _build_prior_counts(
    rows: _CorpusSide, columns: _CorpusSide, trained: TrainedAligner | None, order: list[int]
) -> _PriorCounts:
    identical_pairs = [
        e << 32 | columns.words[word] for word, e in rows.words.items() if word in columns.words
    ]
    pairs, counts = (
        np.array(identical_pairs, np.int64),
        np.full(len(identical_pairs), _IDENTICAL_WORD_PSEUDOCOUNT),
    )
    if trained:
        e, f = (
            trained.sides[k].map_to_ids(side.words)[trained.pairs[k]]
            for k, side in zip(order, (rows, columns), strict=True)
        )
        is_in_vocabulary = (e >= 0) & (f >= 0)
        pairs = np.concatenate([pairs, (e << 32 | f)[is_in_vocabulary]])
        counts = np.concatenate([counts, trained.counts[is_in_vocabulary]])
    pairs, inverse = np.unique(pairs, return_inverse=True)
    return _PriorCounts(pairs, np.bincount(inverse, counts, len(pairs)).astype(np.float32))


def _build_directional_model(
    target: _CorpusSide, source: _CorpusSide, jump_counts: Ints
) -> hmm.DirectionalModel:
    jump_prior = np.exp(-_PRIOR_JUMP_DECAY * np.abs(np.arange(-_MAX_JUMP, _MAX_JUMP + 1) - 1))
    weights = jump_counts + _PRIOR_JUMP_PSEUDOCOUNT * jump_prior
    weights = (_LEARNED_JUMP_WEIGHT * weights / weights.sum() + _UNIFORM_JUMP_WEIGHT).astype(
        np.float32
    )
    null = _NULL_WEIGHT * (target.token_counts + _NULL_SMOOTHING) / (target.total_count + 1)
    scale = 1 / (source.token_counts + 1)
    return hmm.DirectionalModel(
        scale.astype(np.float32), null.astype(np.float32), np.stack([weights, weights[::-1]])
    )
