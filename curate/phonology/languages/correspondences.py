"""Prior substitution costs between donor and recipient segments."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from curate.core.arrays import Floats
from curate.phonology.features import LENGTH, compute_distance
from curate.phonology.languages.language import Language

# Fraction of the distance to the recipient's nearest segment that is subtracted from each cost.
# Tuned on English loans in Japanese and Arabic loans in Swahili.
_NEAREST_SEGMENT_DISCOUNT = 0.7
_MAX_CACHED_ROW_COUNT = 2_000


def compute_substitution_costs(
    donor_segments: Sequence[str], loan_segments: Sequence[str], recipient: Language
) -> Floats:
    """Return phonetic distances of shape (donor segments, loan segments), adjusted to `recipient`.

    A segment missing from the recipient's inventory maps cheaply to the nearest one in it.
    Substitutions listed in `recipient.stands_for` cost 0.
    """
    loans, stands_for = tuple(loan_segments), tuple(recipient.stands_for.items())
    rows = [
        _compute_cost_row(segment, loans, recipient.inventory, stands_for)
        for segment in donor_segments
    ]
    return np.array(rows, np.float32).reshape(len(rows), len(loans))


@lru_cache(maxsize=_MAX_CACHED_ROW_COUNT)
def _compute_cost_row(
    donor_segment: str,
    loan_segments: tuple[str, ...],
    inventory: str,
    stands_for: tuple[tuple[str, str], ...],
) -> Floats:
    nearest_distance = min(
        (compute_distance(donor_segment, native) for native in inventory.split() or loan_segments),
        default=0.0,
    )
    short_segment = donor_segment.replace(LENGTH, "")
    regular = {native for native, segments in stands_for if short_segment in segments.split()}
    discount = _NEAREST_SEGMENT_DISCOUNT * nearest_distance
    costs = [
        0.0 if native in regular else compute_distance(donor_segment, native) - discount
        for native in loan_segments
    ]
    return np.maximum(costs, 0.0)
