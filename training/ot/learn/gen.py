"""Induce GEN for a language pair from the edits, sequences and suffixes attested in its loans."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, takewhile

import numpy as np

from curate.core.arrays import Bools, Ragged
from curate.training.ot.adapt.edits import EditTable, decode_edits
from curate.training.ot.grammar.classes import PairClasses, Violations
from curate.training.ot.grammar.paper import compute_unpacking_mask
from curate.training.ot.grammar.space import (
    DONOR_SUFFIX,
    INPUT_LEFT,
    INPUT_RIGHT,
    LOAN_SUFFIX,
    NULL_SEGMENT,
    Affix,
    CellSpace,
)

# These were chosen by cross-validation on the authors' Romanian and Swahili training words.
# Substitutions within these phonetic distances are allowed even if unattested.
_MAX_CONSONANT_DISTANCE, _MAX_VOWEL_DISTANCE = 0.2, 0.15
# A change of a final vowel must occur in more than this fraction of the loans.
_MIN_FINAL_EDIT_FRACTION = 0.03
# Minimum number of loans in which a suffix must occur.
_MIN_SUFFIX_COUNT = 4
# A correspondence must occur in more than this fraction of the loans, hence at least once.
_MIN_LOAN_FRACTION = 0.002


def find_attested_suffixes(derivations: Ragged, space: CellSpace) -> list[Affix]:
    """Return the sequences often inserted loanword-finally or deleted donor-finally."""
    counts = Counter(_iter_final_indel_runs(decode_edits(derivations, space), space))
    min_count = max(_MIN_SUFFIX_COUNT, _MIN_LOAN_FRACTION * len(derivations.lengths))
    return sorted(affix for affix, count in counts.items() if count >= min_count and affix.ipa)


def _iter_final_indel_runs(edits: EditTable, space: CellSpace) -> Iterator[Affix]:
    rows = zip(
        edits.derivation_index.tolist(), edits.input.tolist(), edits.output.tolist(), strict=True
    )
    for _, group in groupby(rows, key=lambda row: row[0]):
        reversed_edits = [(x, y) for _, x, y in group]
        indels = list(takewhile(lambda edit: NULL_SEGMENT in edit, reversed_edits))[::-1]
        yield Affix(DONOR_SUFFIX, " ".join(space.inputs.segments[x] for x, _ in indels if x))
        yield Affix(LOAN_SUFFIX, " ".join(space.outputs.segments[y] for _, y in indels if y))


def find_unattested_edits(derivations: Ragged, classes: PairClasses) -> Violations:
    """Return the edits to ban: those neither attested in `derivations` nor phonetically close.

    A consonant may be inserted only after an input that it follows in `derivations`, or by
    unpacking, as when a nasal vowel becomes a vowel and a nasal.
    """
    inputs, outputs = classes.input, classes.output
    edits = decode_edits(derivations, classes.space)

    def mask_attested(
        row_mask: Bools, *field_names: str, min_fraction: float = _MIN_LOAN_FRACTION
    ) -> Bools:
        sizes = [
            len((outputs if field_name == "output" else inputs).names) for field_name in field_names
        ]
        counts = np.zeros(sizes)
        np.add.at(
            counts, tuple(getattr(edits, field_name)[row_mask] for field_name in field_names), 1
        )
        return counts > min_fraction * len(derivations.lengths)

    is_deletion, is_insertion = edits.output == NULL_SEGMENT, edits.input == NULL_SEGMENT
    allowed_mappings = mask_attested(~is_deletion & ~is_insertion, "input", "output")
    allowed_mappings |= classes.distance <= np.where(
        classes.vowel_pairs, _MAX_VOWEL_DISTANCE, _MAX_CONSONANT_DISTANCE
    )
    # Every input segment needs at least one allowed output.
    min_distance = classes.distance[:, 1:].min(axis=1, keepdims=True)
    allowed_mappings |= classes.distance == min_distance

    is_last = edits.input_right == NULL_SEGMENT
    allowed_final = mask_attested(
        is_last, "input", "output", min_fraction=_MIN_FINAL_EDIT_FRACTION
    ) | (classes.distance == min_distance)
    undeletable = inputs.consonant & ~inputs.match_segments(classes.pair.donor.weak)
    undeletable &= ~mask_attested(is_deletion & (edits.input_right != NULL_SEGMENT), "input")
    undeletable_at_end = undeletable & ~mask_attested(is_deletion, "input")
    allowed_insertions = mask_attested(is_insertion, "output", "input_left")
    allowed_insertions |= compute_unpacking_mask(classes)
    return (
        classes.build_edit_violations(classes.mapping & ~allowed_mappings)
        | classes.build_edit_violations(
            classes.vowel_pairs & ~allowed_final, INPUT_RIGHT, inputs.null
        )
        | classes.build_edit_violations(
            classes.mask_deletions(undeletable_at_end), INPUT_LEFT, ~classes.repeats_input
        )
        | classes.build_edit_violations(
            classes.mask_deletions(undeletable & ~undeletable_at_end), INPUT_RIGHT, ~inputs.null
        )
        | classes.build_edit_violations(
            classes.mask_insertions(outputs.consonant), INPUT_LEFT, ~allowed_insertions
        )
    )
