"""Ragged arrays: sequences packed into flat integer arrays, the input format of the kernels."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

Symbol = TypeVar("Symbol", bound=Hashable)

# A lookup table is faster than sorting until it has this many entries per key, and a small one is
# faster than the overhead of `np.unique`.
_MAX_TABLE_SIZE_PER_KEY, _SMALL_TABLE_SIZE = 32, 10_000
# Arrow splits texts several times as fast as Python, but is slow to import.
_MIN_ARROW_TEXT_COUNT = 2_000


class Numbering(dict[Symbol, int], Generic[Symbol]):
    """Assigns IDs from 0 to symbols on first lookup. `list(numbering)` maps IDs to symbols."""

    def __init__(self, symbols: Iterable[Symbol] = ()) -> None:
        super().__init__((symbol, index) for index, symbol in enumerate(dict.fromkeys(symbols)))

    def __missing__(self, symbol: Symbol) -> int:
        self[symbol] = index = len(self)
        return index


class Ragged(NamedTuple):
    """Concatenated sequences: sequence k is `values[starts[k] : starts[k + 1]]`."""

    values: Ints
    starts: Ints

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @property
    def row_indices(self) -> Ints:
        """For each value, the index of its sequence."""
        return np.arange(len(self.starts) - 1).repeat(self.lengths)

    def take(self, rows: Ints) -> "Ragged":
        first = self.starts[rows]
        lengths = self.starts[rows + 1] - first
        return Ragged(self.values[concatenate_ranges(first, lengths)], compute_offsets(lengths))

    def select_values(self, mask: Bools) -> "Ragged":
        """Keep the values where `mask` is true, each in its own sequence."""
        return Ragged(self.values[mask], compute_offsets(mask)[self.starts])

    def expand_values(self, replacements: "Ragged") -> "Ragged":
        """Replace each value v with sequence v of `replacements`, which may be empty."""
        values, starts = replacements.take(self.values)
        return Ragged(values, starts[self.starts])


def compute_offsets(lengths: Sequence[int] | Ints | Bools) -> Ints:
    """Return the cumulative sum of `lengths` with a leading 0."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.asarray(lengths).cumsum(dtype=np.int64, out=starts[1:])
    return starts


def pack(sequences: Sequence[Collection[Symbol]], numbering: dict[Symbol, int]) -> Ragged:
    """Encode `sequences` as a ragged array of the symbol IDs in `numbering`."""
    starts = compute_offsets(list(map(len, sequences)))
    symbol_ids = map(numbering.__getitem__, chain.from_iterable(sequences))
    return Ragged(np.fromiter(symbol_ids, np.int32, starts[-1]), starts)


def pack_tokens(texts: Sequence[str], numbering: dict[str, int]) -> Ragged:
    """Like `pack`, for texts whose symbols are separated by spaces."""
    if len(texts) < _MIN_ARROW_TEXT_COUNT:
        return pack(list(map(str.split, texts)), numbering)
    import pyarrow as pa
    import pyarrow.compute as pc

    token_lists = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    tokens = token_lists.flatten().dictionary_encode()
    # Unlike `str.split`, Arrow yields an empty token at an end that has no other token.
    token_ids = [numbering[token] if token else -1 for token in tokens.dictionary.to_pylist()]
    values = np.array(token_ids, np.int32)[tokens.indices.to_numpy()]
    return Ragged(values, token_lists.offsets.to_numpy()).select_values(values >= 0)


def concatenate_rows(rows: Sequence[Ints]) -> Ragged:
    """Return a ragged array of `rows`, which must not be an empty sequence."""
    return Ragged(np.concatenate(rows), compute_offsets(list(map(len, rows))))


def factorize_keys(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """Return the sorted unique keys and each key's index into them. Keys must be below `bound`."""
    if bound > max(_MAX_TABLE_SIZE_PER_KEY * len(keys), _SMALL_TABLE_SIZE):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(bound, bool)
    is_used[keys] = True
    unique_keys, indices = np.flatnonzero(is_used), np.empty(bound, np.int64)
    indices[unique_keys] = np.arange(len(unique_keys))
    return unique_keys, indices[keys]


def concatenate_ranges(first: Ints, lengths: Ints) -> Ints:
    """Concatenate `range(first[k], first[k] + lengths[k])` for all k."""
    starts = compute_offsets(lengths)
    shift: Ints = (first - starts[:-1]).repeat(lengths)
    return shift + np.arange(len(shift))
