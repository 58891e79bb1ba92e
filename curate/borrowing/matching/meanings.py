"""The gloss matcher: how strongly two words of different languages share a meaning.

A meaning is a sparse row of weights over terms of a third language, the pivot. Glosses and word
alignments both give such rows.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from curate.core.arrays import Ints, Numbering, compute_offsets, pack
from curate.core.top_k import find_top_k
from curate.formats.bitext.tokenization import tokenize
from curate.formats.dictionaries.glosses import clean_gloss
from curate.phonology.languages import Language

MAX_CANDIDATES_PER_WORD = 60
_MAX_TERMS_PER_WORD, _MAX_DONORS_PER_TERM = 24, 60
_MIN_STRENGTH = 0.0005
_BATCH_SIZE = 5_000
_EQUIVALENT_SEPARATOR = re.compile(r"[,;:،؛/]")
# The weight of an equivalent decays with the index of its sense, and its index within the sense.
_SENSE_DECAY, _EQUIVALENT_DECAY = 0.15, 0.1
# Pivot words with the same first letters share a root term, which has this relative weight.
_ROOT_LENGTH, _ROOT_WEIGHT = 4, 0.2
_ROOT_MARKER = "*"
# The exponent of P(term | word) in an association weight.
_FORWARD_EXPONENT = 0.75


class Meanings(NamedTuple):
    """`weights` has shape (words, terms). A term is a pivot word's key or a root like `writ*`."""

    terms: list[str]
    weights: csr_array


def build_empty_meanings(word_count: int) -> Meanings:
    return Meanings([], csr_array(np.zeros((word_count, 0), np.float32)))


def build_meanings(counts: csr_array, pivot_keys: list[str], smoothing: float = 0.0) -> Meanings:
    """Convert `counts`, of shape (words, pivot words), to weights of words and then of roots."""
    roots, root_indices = group_by_root(pivot_keys)
    rows, columns = counts.tocoo().coords
    root_counts = csr_array(
        (counts.data, (rows, root_indices[columns])), (counts.shape[0], len(roots))
    )
    blocks = [
        _compute_association_weights(counts, smoothing),
        _ROOT_WEIGHT**0.5 * _compute_association_weights(root_counts, smoothing),
    ]
    return Meanings([*pivot_keys, *roots], csr_array(hstack(blocks, format="csr")))


def build_gloss_meanings(glosses: Sequence[Sequence[str]], pivot: Language) -> Meanings:
    """Return the meanings of words that each have a list of senses in the language `pivot`."""
    weights = list(map(create_gloss_parser(pivot), glosses))
    spellings: Numbering[str] = Numbering()
    pivot_keys: Numbering[str] = Numbering()
    words = pack(weights, spellings)
    columns = np.array([pivot_keys[pivot.to_key(word)] for word in spellings], int)[words.values]
    values = np.fromiter(chain.from_iterable(map(dict.values, weights)), float, len(columns))
    counts = csr_array((values, (words.row_indices, columns)), (len(glosses), len(pivot_keys)))
    return build_meanings(counts, list(pivot_keys))


def create_gloss_parser(pivot: Language) -> Callable[[Sequence[str]], dict[str, float]]:
    """Return a function that weights the words of a list of senses in the language `pivot`.

    The weight is 1 for a first, one-word equivalent, and less for the others.
    """
    function_words = frozenset(pivot.function_words.split())

    @cache
    def list_content_words(equivalent: str) -> list[str]:
        words = tokenize(equivalent, pivot)
        # A lone function word counts as content.
        return words if len(words) == 1 else [w for w in words if w.lower() not in function_words]

    def parse_senses(senses: Sequence[str]) -> dict[str, float]:
        weights: dict[str, float] = {}
        for sense_index, sense in enumerate(senses):
            text = (clean_gloss(sense) or sense) if "(" in sense or "[" in sense else sense
            equivalents = map(list_content_words, _EQUIVALENT_SEPARATOR.split(text))
            for index, words in enumerate(filter(None, equivalents)):
                decay = 1 + _SENSE_DECAY * sense_index + _EQUIVALENT_DECAY * index
                weight = 1 / (decay * len(words) ** 2)
                for word in words:
                    if weight > weights.get(word, 0.0):
                        weights[word] = weight
        return weights

    return parse_senses


def group_by_root(pivot_keys: Sequence[str]) -> tuple[list[str], Ints]:
    """Return the distinct root terms, and the index of each key's root."""
    roots: Numbering[str] = Numbering()
    indices = [roots[key[:_ROOT_LENGTH] + _ROOT_MARKER] for key in pivot_keys]
    return list(roots), np.array(indices, np.int64)


def compute_meaning_strengths(recipient: Meanings, donor: Meanings) -> csr_array:
    """Return each word's strongest donor words, as (words, donor words) with values up to ~1."""
    column_by_term = {term: column for column, term in enumerate(recipient.terms)}
    columns = np.fromiter(map(column_by_term.get, donor.terms, repeat(-1)), int, len(donor.terms))
    shared = np.flatnonzero(columns >= 0)
    shared = shared[np.argsort(columns[shared])]
    by_word = select_top_k_per_row(recipient.weights[:, columns[shared]], _MAX_TERMS_PER_WORD)
    by_term = csr_array(donor.weights[:, shared].T)
    by_term = select_top_k_per_row(by_term, _MAX_DONORS_PER_TERM)
    blocks = [
        select_top_k_per_row(
            by_word[start : start + _BATCH_SIZE] @ by_term, MAX_CANDIDATES_PER_WORD
        )
        for start in range(0, max(1, by_word.shape[0]), _BATCH_SIZE)
    ]
    return csr_array(vstack(blocks, format="csr"))


def add_meanings(first: Meanings, second: Meanings) -> Meanings:
    """Return the sum of two sets of meanings of the same words, over the terms of both."""
    terms = Numbering(first.terms)
    columns = np.array([terms[term] for term in second.terms], np.int64)
    shape = first.weights.shape[0], len(terms)
    left, right = first.weights, second.weights
    total = csr_array((left.data, left.indices, left.indptr), shape)
    return Meanings(
        list(terms), total + csr_array((right.data, columns[right.indices], right.indptr), shape)
    )


def select_top_k_per_row(matrix: csr_array, k: int) -> csr_array:
    """Return a copy of `matrix` with only the `k` largest non-negligible values of each row."""
    matrix = csr_array(matrix)
    cells = find_top_k(matrix.data, matrix.indices, matrix.indptr, k)
    offsets = compute_offsets(np.minimum(np.diff(matrix.indptr), k)).astype(matrix.indptr.dtype)
    selected = csr_array((matrix.data[cells], matrix.indices[cells], offsets), matrix.shape)
    selected.data[selected.data < _MIN_STRENGTH] = 0
    selected.eliminate_zeros()
    selected.sort_indices()
    return selected


def _compute_association_weights(counts: csr_array, smoothing: float) -> csr_array:
    """Return P(column | row)^¾ · P(row | column)^¼, with `smoothing` added to both totals."""
    matrix = csr_array(counts.astype(np.float32))
    matrix.eliminate_zeros()
    rows, columns = matrix.tocoo().coords
    row_totals, column_totals = matrix.sum(axis=1) + smoothing, matrix.sum(axis=0) + smoothing
    matrix.data /= row_totals[rows] ** _FORWARD_EXPONENT
    matrix.data /= column_totals[columns] ** (1 - _FORWARD_EXPONENT)
    return matrix
