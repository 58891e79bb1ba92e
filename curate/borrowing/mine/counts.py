"""Token counts and link counts of a bitext."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.archive import Archive
from curate.core.arrays import Bools, Ints, Numbering
from curate.formats.bitext.shards import Shard
from curate.formats.bitext.tokenization import EncodedText
from curate.word_alignment.corpus import AlignedShard
from curate.word_alignment.links import unpack_links

# An example is packed into one integer, and the lowest is best. From the highest bits: the
# unquotable flag, the distance from the preferred length, the bitext index, the segment index.
_PREFERRED_LENGTH, _MAX_LENGTH_PENALTY = 12, 255
_POSITION_BITS, _BITEXT_BITS, _LENGTH_PENALTY_BITS = 36, 16, 8
UNQUOTABLE = 1 << _POSITION_BITS + _BITEXT_BITS + _LENGTH_PENALTY_BITS
_WORD_BITS = 32
# The column of `WordCounts.counts` with the total token count.
TOKEN_COUNT_COLUMN = 0
# Sentence-initial capitals are discounted when the most frequent form is selected.
_INITIAL_CAPITAL_DISCOUNT = 0.9
NO_EXAMPLE = np.iinfo(np.int64).max


class WordCounts(NamedTuple):
    """One side's words, each with its most frequent written form.

    `counts` has shape (words, 3): all tokens, lower-case tokens, and capitalised tokens that are
    not sentence-initial.
    """

    keys: list[str]
    forms: list[str]
    counts: Ints


class BitextCounts(NamedTuple):
    """`pairs` has sorted `left << 32 | right` word IDs, each with a link count and an example."""

    sides: tuple[WordCounts, WordCounts]
    pairs: Ints
    links: Ints
    examples: Ints

    def to_archive(self) -> Archive:
        left, right = self.sides
        header = {"left": [left.keys, left.forms], "right": [right.keys, right.forms]}
        arrays = {name: getattr(self, name) for name in ("pairs", "links", "examples")}
        return Archive(
            "link counts", header, {"left": left.counts, "right": right.counts, **arrays}
        )


def from_archive(archive: Archive) -> BitextCounts:
    _, header, arrays = archive
    sides = []
    for side in ("left", "right"):
        keys, forms = header[side]
        sides.append(WordCounts(keys, forms, arrays[side]))
    left, right = sides
    return BitextCounts((left, right), arrays["pairs"], arrays["links"], arrays["examples"])


def create_empty_counts() -> BitextCounts:
    empty, words = np.zeros(0, np.int64), WordCounts([], [], np.zeros((0, 3), np.int64))
    return BitextCounts((words, words), empty, empty, empty)


def unpack_example(example: int) -> tuple[int, int]:
    """Return the bitext index and the segment index that are packed in `example`."""
    return example >> _POSITION_BITS & (1 << _BITEXT_BITS) - 1, example & (1 << _POSITION_BITS) - 1


def unpack_pairs(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> _WORD_BITS, pairs & (1 << _WORD_BITS) - 1


def count_tokens_and_links(
    shard: Shard, aligned: AlignedShard, unquotable: Sequence[int], is_new: Bools
) -> BitextCounts:
    """Count all links, and the tokens of the sentences for which `is_new`, of shape (2, pairs).

    `unquotable` has the indices of the bitexts whose sentences may not be published.
    """
    sentence, *token_indices = unpack_links(aligned.links)
    left, right = (
        text.word_id_by_form[text.sentences.values[text.sentences.starts[sentence] + indices]]
        for text, indices in zip(aligned.texts, token_indices, strict=True)
    )
    pair_indices, first_line = np.unique(shard.pair_index_by_line, return_index=True)
    bitext, position, _ = shard.locations[first_line[pair_indices >= 0]].T
    lengths = aligned.texts[0].sentences.lengths
    length_penalty = np.abs(lengths - _PREFERRED_LENGTH).clip(max=_MAX_LENGTH_PENALTY)
    examples = (length_penalty << _BITEXT_BITS | bitext) << _POSITION_BITS | position
    examples[np.isin(bitext, unquotable)] |= UNQUOTABLE
    left_words, right_words = map(_count_words, aligned.texts, is_new)
    pairs = left.astype(np.int64) << _WORD_BITS | right
    totals = _sum_by_pair(pairs, np.ones_like(pairs), examples[sentence])
    return BitextCounts((left_words, right_words), *totals)


def add_counts(total: BitextCounts, addend: BitextCounts) -> BitextCounts:
    """Return the sum of both counts. The word IDs of `total` are preserved."""
    if not total.sides[0].keys:
        return addend
    (left, left_ids), (right, right_ids) = map(merge_word_counts, total.sides, addend.sides)
    addend_left, addend_right = unpack_pairs(addend.pairs)
    addend_pairs = left_ids[addend_left] << _WORD_BITS | right_ids[addend_right]
    totals = _sum_by_pair(
        np.concatenate([total.pairs, addend_pairs]),
        np.concatenate([total.links, addend.links]),
        np.concatenate([total.examples, addend.examples]),
    )
    return BitextCounts((left, right), *totals)


def merge_word_counts(first: WordCounts, second: WordCounts) -> tuple[WordCounts, Ints]:
    """Return the merged vocabulary, and the ID in it of each word of `second`."""
    numbering = Numbering(first.keys)
    word_ids = np.fromiter(map(numbering.__getitem__, second.keys), np.int64, len(second.keys))
    counts = np.zeros((len(numbering), 3), np.int64)
    counts[: len(first.keys)] = first.counts
    forms = np.array(first.forms + [""] * (len(numbering) - len(first.keys)), object)
    is_more_frequent = (
        second.counts[:, TOKEN_COUNT_COLUMN] > counts[word_ids, TOKEN_COUNT_COLUMN]
    ) | (word_ids >= len(first.keys))
    forms[word_ids[is_more_frequent]] = np.array(second.forms, object)[is_more_frequent]
    counts[word_ids] += second.counts
    return WordCounts(list(numbering), forms.tolist(), counts), word_ids


def _count_words(text: EncodedText, is_counted: Bools) -> WordCounts:
    """Count the tokens of the sentences for which `is_counted`."""
    values, starts = text.sentences
    lengths, form_count = np.diff(starts), len(text.forms)
    tokens = np.bincount(values[np.repeat(is_counted, lengths)], minlength=form_count)
    initial = np.bincount(values[starts[:-1][is_counted & (lengths > 0)]], minlength=form_count)
    is_capitalised = np.array([form[:1].isupper() for form in text.forms], bool)
    is_lower = np.array([form[:1].islower() for form in text.forms], bool)
    by_form = tokens, np.where(is_lower, tokens, 0), np.where(is_capitalised, tokens - initial, 0)
    counts = [np.bincount(text.word_id_by_form, weights, len(text.words)) for weights in by_form]
    scores = tokens - _INITIAL_CAPITAL_DISCOUNT * np.where(is_capitalised, initial, 0)
    order = np.lexsort((scores, text.word_id_by_form))
    best_form_ids = order[np.cumsum(np.bincount(text.word_id_by_form)) - 1]
    forms = [text.forms[form_id] for form_id in best_form_ids.tolist()]
    return WordCounts(text.words, forms, np.column_stack(counts).astype(np.int64))


def _sum_by_pair(pairs: Ints, links: Ints, examples: Ints) -> tuple[Ints, Ints, Ints]:
    order = np.argsort(pairs)
    pairs = pairs[order]
    group_starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    return (
        pairs[group_starts],
        np.add.reduceat(links[order], group_starts),
        np.minimum.reduceat(examples[order], group_starts),
    )
