"""Analogy features: each letter's output in the training word with the longest shared affix.

A window is too narrow to detect that *citizenship* contains *citizen*. In training a word never
matches itself, so the network learns how reliable a match of each length is.
"""

from typing import NamedTuple

import numpy as np

from curate.core.arrays import Ints
from curate.transducer.encoding.tracks import SymbolTrack

# Letters compared from each end of a word, and the cap on the match length past a letter.
_MAX_COMPARED_LETTERS, _MAX_MATCH_LOOKAHEAD = 16, 7
# The most frequent outcomes get distinct IDs. 0 means no match, and 1 any other outcome.
OUTCOME_COUNT = 256


class AnalogyIndex(NamedTuple):
    """Both arrays are (2, words, letters): from the words' starts, then from their ends.

    `spellings` is sorted, with letter IDs from 1. `outcomes` has each letter's output ID.
    """

    spellings: Ints
    outcomes: Ints

    def compute_hints(
        self, letter_track: SymbolTrack, letters: Ints, *, exclude_self: bool
    ) -> tuple[Ints, Ints]:
        """Return the nearest word's outcome and the match strength, each of shape (letters, 2)."""
        word = letter_track.word_indices
        outcomes, strengths = [], []
        for end, position in enumerate((letter_track.left_counts, letter_track.right_counts)):
            indexed_spellings = self.spellings[end]
            nearest, match_lengths = _find_nearest(
                indexed_spellings, _group_by_word(letters + 1, word, position), exclude_self
            )
            is_full_match = match_lengths == (indexed_spellings[nearest] > 0).sum(axis=1)
            lookahead = (match_lengths[word] - position).clip(0, _MAX_MATCH_LOOKAHEAD)
            outcome = self.outcomes[end][
                nearest[word], position.clip(max=_MAX_COMPARED_LETTERS - 1)
            ]
            outcomes.append(np.where(lookahead > 0, outcome, 0))
            # A full-word match that ends just before a letter suggests a compound boundary.
            at_compound_boundary = is_full_match[word] & (match_lengths[word] >= position)
            strengths.append(np.where(at_compound_boundary, 2 * lookahead + 1, 2 * lookahead))
        return np.column_stack(outcomes), np.column_stack(strengths)


def build_analogy_index(
    letter_track: SymbolTrack, letters: Ints, outcome_ids: Ints
) -> AnalogyIndex:
    """Index the training words. `outcome_ids` identifies each letter's output, in any numbering."""
    word = letter_track.word_indices
    rank = np.argsort(np.argsort(-np.bincount(outcome_ids), kind="stable"))[outcome_ids] + 2
    outcome = np.where(rank < OUTCOME_COUNT, rank, 1)
    spellings, outcomes = [], []
    for position in (letter_track.left_counts, letter_track.right_counts):
        spelling_rows = _group_by_word(letters + 1, word, position)
        first = np.unique(_to_sort_keys(spelling_rows), return_index=True)[1]
        spellings.append(spelling_rows[first])
        outcomes.append(_group_by_word(outcome, word, position)[first])
    # Long words may be distinct from one end only, so pad the shorter list with its last row.
    rows = np.arange(max(map(len, spellings)))
    return AnalogyIndex(
        *(
            np.stack([side.take(rows, axis=0, mode="clip") for side in sides]).astype(np.uint16)
            for sides in (spellings, outcomes)
        )
    )


def _group_by_word(values: Ints, word: Ints, position: Ints) -> Ints:
    rows, in_range = (
        np.zeros((word[-1] + 1, _MAX_COMPARED_LETTERS), np.uint16),
        position < _MAX_COMPARED_LETTERS,
    )
    rows[word[in_range], position[in_range]] = values[in_range]
    return rows


def _to_sort_keys(rows: Ints) -> Ints:
    """Return each row as a byte string with the same sort order."""
    return rows.astype(">u2").view(f"S{2 * _MAX_COMPARED_LETTERS}").ravel()


def _find_nearest(indexed_spellings: Ints, queries: Ints, exclude_self: bool) -> tuple[Ints, Ints]:
    """Return the row with the longest common prefix for each query, and that prefix's length."""
    candidates = np.searchsorted(_to_sort_keys(indexed_spellings), _to_sort_keys(queries))[
        :, None
    ] + np.arange(-1, 2)
    candidates = candidates.clip(0, len(indexed_spellings) - 1)
    is_equal = indexed_spellings[candidates] == queries[:, None]
    match_lengths = np.cumprod(is_equal, axis=2, dtype=np.int8).sum(axis=2)
    if exclude_self:
        match_lengths[match_lengths == _MAX_COMPARED_LETTERS] = 0
    rows, best = np.arange(len(queries)), match_lengths.argmax(axis=1)
    return candidates[rows, best], match_lengths[rows, best]
