"""The queries of a donor search, and their encoding as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats, Ints, Ragged, compute_offsets
from curate.training.ot.grammar.space import SegmentInventory
from curate.training.ot.lexicon_index.gloss_index import (
    MEANING_LEVEL_COUNT,
    NO_GLOSS_MATCHES,
    GlossMatches,
)

# Search time grows with the segment count, and longer strings are not words.
MAX_LOAN_LENGTH = 40


class DonorQuery(NamedTuple):
    """A loanword's key and segments, and the lexicon words that match its gloss.

    `variants` are alternative pronunciations; each donor is scored with the lowest-cost one.
    """

    key: str
    ipa: str
    gloss_matches: GlossMatches = NO_GLOSS_MATCHES
    variants: tuple[str, ...] = ()

    @property
    def without_gloss(self) -> "DonorQuery":
        return self._replace(gloss_matches=NO_GLOSS_MATCHES)

    @property
    def is_searchable(self) -> bool:
        return 0 < len(self.ipa.split()) <= MAX_LOAN_LENGTH


class EncodedLoans(NamedTuple):
    """Query q has the pronunciations in rows `offsets[q]` up to `offsets[q + 1]` of `forms`."""

    forms: Ragged
    offsets: Ints


def encode_loans(queries: Sequence[DonorQuery], inventory: SegmentInventory) -> EncodedLoans:
    return EncodedLoans(
        inventory.pack(ipa for query in queries for ipa in (query.ipa, *query.variants)),
        compute_offsets([1 + len(query.variants) for query in queries]),
    )


def compute_semantic_violations(queries: Sequence[DonorQuery], candidates: Ragged) -> Floats:
    """Return 1 minus the gloss score, per value of `candidates` and per level.

    Row q of `candidates` has word indices for `queries[q]`. All the violations of a query are 0 if
    no word of the lexicon matches its gloss.
    """
    match_counts = np.array([len(query.gloss_matches.words) for query in queries], int)
    query_indices = candidates.row_indices
    violations = np.zeros((len(query_indices), MEANING_LEVEL_COUNT))
    if not match_counts.any():
        return violations
    words, scores = map(np.concatenate, zip(*(q.gloss_matches for q in queries), strict=True))
    match_keys = combine_indices(np.repeat(np.arange(len(queries)), match_counts), words)
    keys = combine_indices(query_indices, candidates.values)
    positions = np.searchsorted(match_keys[:-1], keys)
    is_match = match_keys[positions] == keys
    violations[match_counts[query_indices] > 0] = 1
    violations[is_match] -= scores[positions[is_match]]
    return violations


def combine_indices(query_indices: Ints, words: Ints) -> Ints:
    """Return one key per (query, word) that sorts by query, and then by word."""
    keys: Ints = query_indices.astype(np.int64) << 32 | words
    return keys


def merge_candidates(*parts: Ragged) -> Ragged:
    """Return the sorted union of row q of all `parts`, for each q."""
    keys = np.sort(np.concatenate([combine_indices(p.row_indices, p.values) for p in parts]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    starts = np.searchsorted(keys >> 32, np.arange(len(parts[0].starts)))
    return Ragged(keys & (1 << 32) - 1, starts)
