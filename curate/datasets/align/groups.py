"""Split each loan into one chunk per donor segment: a head, a consonant and a vowel."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from curate.core.arrays import (
    Floats,
    Ints,
    Numbering,
    Ragged,
    compute_offsets,
    concatenate_ranges,
    pack,
    pack_tokens,
)
from curate.phonology.features import LENGTH, describe_segment, is_vowel, strip_prosody
from curate.phonology.languages import LanguagePair
from curate.phonology.languages.affixes import AffixMatcher
from curate.phonology.segments import EMPTY, GROUPS, split_long_vowels, strip_stress_and_boundaries
from curate.phonology.sound_change.lattice import (
    ChunkedTargets,
    find_best_chunks,
    fit_chunk_weights,
    index_chunks,
)
from curate.phonology.sound_change.prior import compute_similarity

# All fitted on English loans in Japanese and Arabic loans in Swahili.
_ITERATIONS, _PRIOR_EXPONENT = 5, 0.5
_SHARPNESS = 5.0
_DELETION, _ADDED_VOWEL, _ADDED_CONSONANT = 0.01, 0.15, 0.02
# Prior multiplier for deletion of length, and for insertion of a glide or a geminate.
_NATURAL_EDIT_FACTOR = 5
_MAX_AFFIX_LENGTH = 8
# Weights per segment. An affix in the language file is far likelier than an unlisted one.
_UNKNOWN_AFFIX_WEIGHT, _KNOWN_AFFIX_WEIGHT = 2e-5, 0.15


class AlignmentRanges(NamedTuple):
    """The first `training_count` pairs train the aligner; pairs from `output_start` are output."""

    training_count: int
    output_start: int


def find_groups(
    donor_ipa: Sequence[str],
    loan_ipa: Sequence[str],
    ranges: AlignmentRanges,
    pair: LanguagePair,
    affixes: AffixMatcher,
) -> dict[str, list[str]]:
    """The columns of the `align` stage. `head` is empty for a pair that does not fit."""
    marked_donor_ids, donor_ids, loan_ids = Numbering[str](), Numbering[str](), Numbering[str]()
    donors, tonal_loans = pack_tokens(donor_ipa, marked_donor_ids), pack_tokens(loan_ipa, loan_ids)
    inputs = donors.expand_values(
        pack(
            [split_long_vowels(strip_stress_and_boundaries([s])) for s in marked_donor_ids],
            donor_ids,
        )
    )
    loan_words, loan_symbols = _strip_tones(tonal_loans, loan_ids)
    sources, donor_symbols = _strip_tones(inputs, donor_ids)

    starts, chunks, groups = _build_group_chunks(loan_words, loan_symbols)
    targets = ChunkedTargets(starts, chunks, *_compute_affix_weights(loan_ipa, starts, affixes))
    prior = _compute_prior(donor_symbols, loan_symbols, groups, pair)
    training_sources = Ragged(sources.values, sources.starts[: ranges.training_count + 1])
    weights = fit_chunk_weights(training_sources, targets, prior, _ITERATIONS, _PRIOR_EXPONENT)

    output_rows = np.arange(ranges.output_start, len(loan_ipa))
    sources, inputs, loans = (words.take(output_rows) for words in (sources, inputs, tonal_loans))
    starts = starts[ranges.output_start :]
    start, end = find_best_chunks(sources, targets._replace(starts=starts), weights).T
    filled = groups[chunks[starts[sources.row_indices] + end, end - start]] >= 0
    indices = (loans.starts[sources.row_indices] + start - 1)[:, None] + filled.cumsum(axis=1)
    symbol_ids = np.where(filled, loans.values.take(indices, mode="clip"), -1)
    stem_starts, stem_ends = start[sources.starts[:-1]], end[sources.starts[1:] - 1]
    fits, names = stem_ends >= 0, [*loan_ids, EMPTY]

    def format_spans(values: Ints, first: Ints, lengths: Ints) -> list[str]:
        lengths = np.where(fits, lengths, 0)
        return _join_symbols(
            Ragged(values[concatenate_ranges(first, lengths)], compute_offsets(lengths)), names
        )

    columns = {
        "donor_segments": _join_symbols(inputs, list(donor_ids)),
        "prefix": format_spans(loans.values, loans.starts[:-1], stem_starts),
        "suffix": format_spans(
            loans.values, loans.starts[:-1] + stem_ends, loans.lengths - stem_ends
        ),
    }
    for group, cells in zip(GROUPS, symbol_ids.T, strict=True):
        columns[group] = format_spans(cells, sources.starts[:-1], sources.lengths)
    return columns


def _join_symbols(words: Ragged, names: list[str]) -> list[str]:
    symbols = np.array(names, object)[words.values].tolist()
    return [" ".join(symbols[start:end]) for start, end in pairwise(words.starts.tolist())]


def _strip_tones(words: Ragged, symbols: Iterable[str]) -> tuple[Ragged, list[str]]:
    merged: Numbering[str] = Numbering()
    numbers = np.array([merged[strip_prosody(symbol)] for symbol in symbols], np.int32)
    return Ragged(numbers[words.values], words.starts), list(merged)


def _build_group_chunks(loans: Ragged, segments: list[str]) -> tuple[Ints, Ints, Ints]:
    """Enumerate the chunks of the form head, optional consonant, optional vowel."""
    starts, chunks, members = index_chunks(loans, len(segments), len(GROUPS))
    vocalic = np.array([*map(is_vowel, segments), False])
    head, second, third = members.T
    no_consonant = vocalic[second] & (third < 0)
    consonant, vowel = np.where(no_consonant, -1, second), np.where(no_consonant, second, third)
    fits = ~vocalic[consonant] & (vocalic[vowel] | (vowel < 0))
    renumbered = np.append(np.where(fits, np.cumsum(fits) - 1, -1), -1).astype(np.int32)
    return starts, renumbered[chunks], np.column_stack([head, consonant, vowel])[fits]


def _compute_prior(donors: list[str], loans: list[str], groups: Ints, pair: LanguagePair) -> Floats:
    """Return weights (donor segments, chunks) favouring similar heads and natural insertions."""
    deletion = [
        _NATURAL_EDIT_FACTOR * _DELETION if symbol == LENGTH else _DELETION for symbol in donors
    ]
    heads = np.column_stack(
        [compute_similarity(donors, loans, pair.recipient, _SHARPNESS), deletion]
    )
    head, consonant, vowel = groups.T
    glide = np.array([describe_segment(symbol).manner == "glide" for symbol in loans] + [False])
    added = (
        np.where((consonant == head) | glide[consonant], _NATURAL_EDIT_FACTOR, 1) * _ADDED_CONSONANT
    )
    prior: Floats = (
        heads[:, head] * np.where(consonant < 0, 1, added) * np.where(vowel < 0, 1, _ADDED_VOWEL)
    )
    return np.ascontiguousarray(prior)  # another layout would compile the kernels again


def _compute_affix_weights(
    loans: Sequence[str], starts: Ints, affixes: AffixMatcher
) -> tuple[Floats, Floats]:
    """Return, per position in each loan, the weights of a prefix up to it and a suffix from it."""
    position_counts = np.diff(starts)
    from_start = np.arange(starts[-1]) - np.repeat(starts[:-1], position_counts)
    from_end = np.repeat(position_counts - 1, position_counts) - from_start
    by_length = np.append(_UNKNOWN_AFFIX_WEIGHT ** np.arange(_MAX_AFFIX_LENGTH + 1), 0)
    prefix_weights, suffix_weights = (
        by_length.take(from_start, mode="clip"),
        by_length.take(from_end, mode="clip"),
    )
    if affixes:
        for start, loan in zip(starts[:-1].tolist(), loans, strict=True):
            word = tuple(map(strip_prosody, loan.split()))
            for length in affixes.match_prefixes(word):
                prefix_weights[start + length] = _KNOWN_AFFIX_WEIGHT**length
            for length in affixes.match_suffixes(word):
                suffix_weights[start + len(word) - length] = _KNOWN_AFFIX_WEIGHT**length
    return prefix_weights, suffix_weights
