"""CON as defined by Tsvetkov, Ammar and Dyer (2015)."""

import numpy as np

from curate.core.arrays import Bools
from curate.training.ot.grammar.classes import PairClasses, Violations
from curate.training.ot.grammar.constraints import CONSTRAINTS, Constraint
from curate.training.ot.grammar.space import INPUT_LEFT

_SHARED_CONSTRAINT_NAMES = """
    MAX-IO-MORPH DEP-IO-MORPH DEP-IO-V
    IDENT-IO-P IDENT-IO-G IDENT-IO-E IDENT-IO-C IDENT-IO-V IDENT-IO-F
    IDENT-IO(place) IDENT-IO(manner) IDENT-IO(height) IDENT-IO(back) IDENT-IO(round)
    NO-CODA *COMPLEX-S SSP *COMPLEX-C PEAK *COMPLEX-V ONSET
"""


def compute_unpacking_mask(classes: PairClasses) -> Bools:
    """Mark output consonants that realise the second half of an input; shape (outputs, inputs).

    A long consonant may become two, and a nasal vowel a vowel and a nasal.
    """
    inputs, outputs = classes.input, classes.output
    doubled = (outputs.letter[:, None] == inputs.letter) & inputs.long & inputs.consonant
    nasals = outputs.consonant & outputs.match_predicate(lambda sound: sound.nasal)
    mask: Bools = doubled | np.outer(nasals, _match_nasal_vowels(classes))
    return mask


def _match_nasal_vowels(classes: PairClasses) -> Bools:
    return classes.input.vowel & classes.input.match_predicate(lambda sound: sound.nasal)


def _find_consonant_deletion_violations(classes: PairClasses) -> Violations:
    """Count MAX-IO-C. Reducing a two-part input counts 1; inserting its second half counts -1."""
    inputs, outputs = classes.input, classes.output
    oral = ~outputs.match_predicate(lambda sound: sound.nasal)
    reduced = classes.mask_shortenings(inputs.consonant) | np.outer(
        _match_nasal_vowels(classes), oral
    )
    offsets = classes.build_edit_violations(
        -1.0 * classes.mask_insertions(outputs.consonant),
        INPUT_LEFT,
        compute_unpacking_mask(classes),
    )
    return (
        classes.build_edit_violations(classes.mask_deletions(inputs.consonant) | reduced) | offsets
    )


PAPER_CONSTRAINTS = {
    "MAX-IO-C": Constraint(
        "No consonant is deleted, nor half of a geminate, nor a vowel's nasality.",
        _find_consonant_deletion_violations,
    ),
    "DEP-IO-C": Constraint(
        "No consonant is inserted.",
        lambda c: c.build_edit_violations(
            c.mask_insertions(c.output.consonant), INPUT_LEFT, ~compute_unpacking_mask(c)
        ),
    ),
    "MAX-IO-V": Constraint(
        "No vowel is deleted, nor half of a long one.",
        lambda c: c.build_edit_violations(
            c.mask_deletions(c.input.vowel) | c.mask_shortenings(c.input.vowel)
        ),
    ),
    **{name: CONSTRAINTS[name] for name in _SHARED_CONSTRAINT_NAMES.split()},
}
