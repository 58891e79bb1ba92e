"""MAX-ROOT: a constraint against deleting apparent affixes, such as Arabic wa- in waqt."""

import numpy as np

from curate.core.arrays import Bools
from curate.training.ot.adapt.edits import decode_affixes
from curate.training.ot.grammar.families import ConstraintFamily, build_singleton_family
from curate.training.ot.grammar.space import DONOR_PREFIX, DONOR_SUFFIX
from curate.training.ot.learn.training_set import OTTrainingSet

MAX_ROOT = "MAX-ROOT"
# An affix is genuine if it is deleted from more than this fraction of the donors that match it.
_MIN_DELETION_RATE = 0.5
# The weight dominates all other constraints, and the small sigma keeps it fixed in training.
_WEIGHT, _SIGMA = 40.0, 1e-3


def build_root_faithfulness(data: OTTrainingSet) -> list[ConstraintFamily]:
    """Return [MAX-ROOT], or [] if no affix is spurious.

    Donor search ignores the constraint, because a lexicon may list inflected forms.
    """
    violations = data.classes.build_part_violations("affixes", _compute_spurious_affix_mask(data))
    family = build_singleton_family(MAX_ROOT, violations, _WEIGHT, _SIGMA)._replace(
        for_search=False,
        definition="What looks like an affix is not dropped, if most loans keep it.",
    )
    return [family] if len(family.cells) else []


def _compute_spurious_affix_mask(data: OTTrainingSet) -> Bools:
    """Return a mask over `space.affixes` of the donor affixes that loanwords usually keep."""
    space, alignment = data.classes.space, data.initial_alignment
    _, affix_indices = decode_affixes(alignment.cells, space)
    deletion_counts = np.bincount(affix_indices, minlength=len(space.affixes))
    donors = "".join(f"< {borrowing.donor_ipa} >" for borrowing in alignment.borrowings)
    edge_formats = {DONOR_PREFIX: "< {} ", DONOR_SUFFIX: " {} >"}
    return np.array(
        [
            kind in edge_formats
            and count <= _MIN_DELETION_RATE * donors.count(edge_formats[kind].format(ipa))
            for (kind, ipa), count in zip(space.affixes, deletion_counts, strict=True)
        ],
        bool,
    )
