"""CON: the general constraints, by name. A new entry is included in the default model.

In each entry, `c` is the language pair's `PairClasses`. The prior weights are initial estimates
(deleting a consonant costs more than inserting a vowel, for example) that training updates.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Bools
from curate.pronunciation.lexicon.rarity import RARITY_LEVEL_COUNT, STEPS_PER_DOUBLING
from curate.training.ot.grammar.classes import PairClasses, Violations
from curate.training.ot.grammar.space import (
    DONOR_PREFIX,
    DONOR_SUFFIX,
    INPUT_LEFT,
    INPUT_RIGHT,
    LOAN_PREFIX,
    LOAN_SUFFIX,
    OUTPUT_LEFT,
)
from curate.training.ot.lexicon_index.gloss_index import (
    ANY_SENSE,
    MAIN_SENSE,
    MEANING_LEVEL_COUNT,
    RELATED_WORD,
)


class Constraint(NamedTuple):
    """A constraint whose Gaussian prior has mean `weight` and standard deviation `sigma`.

    A `signed` constraint adjusts another one, so its weight may be negative.
    """

    definition: str
    violations: Callable[[PairClasses], Violations]
    weight: float = 0.0
    sigma: float = 1.0
    signed: bool = False


def _match_place(classes: PairClasses, place: str) -> Bools:
    return classes.input.match_predicate(lambda sound: sound.place == place)


def _match_emphatic(classes: PairClasses) -> Bools:
    return classes.input.consonant & classes.input.match_predicate(attrgetter("emphatic"))


def _match_non_guttural_non_emphatic(classes: PairClasses) -> Bools:
    guttural = _match_place(classes, "pharyngeal") | _match_place(classes, "glottal")
    return classes.input.consonant & ~guttural & ~_match_emphatic(classes)


def _make_consonant_ident(feature: str) -> Callable[[PairClasses], Violations]:
    return lambda c: c.build_edit_violations(
        c.consonant_pairs & c.mask_feature_changes(attrgetter(feature))
    )


def _make_vowel_ident(feature: str) -> Callable[[PairClasses], Violations]:
    return lambda c: c.build_edit_violations(
        c.vowel_pairs & c.mask_feature_changes(attrgetter(feature))
    )


def _find_long_vowel_violations(classes: PairClasses) -> Violations:
    long = classes.input.vowel & classes.input.long
    return classes.build_edit_violations(
        classes.mask_deletions(long) | classes.mask_substitutions(long)
    )


def _find_coda_condition_violations(classes: PairClasses) -> Violations:
    codas, output = classes.pair.recipient.codas, classes.output
    disallowed = (
        output.consonant & ~output.match_segments(codas) if codas else np.zeros_like(output.vowel)
    )
    return classes.build_bigram_violations(
        classes.second.coda & classes.second.expand_to_roles(disallowed)
    )


def _find_peak_violations(classes: PairClasses) -> Violations:
    first, second = classes.first, classes.second
    no_vowel = first.onset & second.syllable_initial
    return classes.build_bigram_violations(
        no_vowel | (first.coda & second.coda & classes.sonority_rises)
    )


def _make_rarity_constraint(doublings: int) -> Callable[[PairClasses], Violations]:
    excess_doublings = np.maximum(0, np.arange(RARITY_LEVEL_COUNT) / STEPS_PER_DOUBLING - doublings)
    return lambda c: c.build_part_violations("rarity", excess_doublings)


def _make_meaning_constraint(level: int) -> Callable[[PairClasses], Violations]:
    return lambda c: c.build_part_violations("meaning", np.arange(MEANING_LEVEL_COUNT) == level)


FAITHFULNESS = {
    "MAX-IO-MORPH": Constraint(
        "No affix of the donor is dropped.",
        lambda c: c.build_affix_violations(DONOR_PREFIX, DONOR_SUFFIX),
        weight=4.0,
    ),
    "MAX-IO-C": Constraint(
        "No consonant is deleted.",
        lambda c: c.build_edit_violations(c.mask_deletions(c.input.consonant)),
        weight=4.0,
    ),
    "MAX-IO-V": Constraint(
        "No vowel is deleted.",
        lambda c: c.build_edit_violations(c.mask_deletions(c.input.vowel)),
        weight=1.5,
    ),
    "DEP-IO-MORPH": Constraint(
        "No affix of the recipient is added.",
        lambda c: c.build_affix_violations(LOAN_PREFIX, LOAN_SUFFIX),
        weight=3.0,
    ),
    "DEP-IO-V": Constraint(
        "No vowel is inserted.",
        lambda c: c.build_edit_violations(c.mask_insertions(c.output.vowel)),
        weight=2.0,
    ),
    "DEP-IO-C": Constraint(
        "No consonant is inserted.",
        lambda c: c.build_edit_violations(c.mask_insertions(c.output.consonant)),
        weight=5.0,
    ),
    "IDENT-IO-P": Constraint(
        "No pharyngeal consonant is replaced.",
        lambda c: c.build_edit_violations(c.mask_substitutions(_match_place(c, "pharyngeal"))),
        weight=0.5,
    ),
    "IDENT-IO-G": Constraint(
        "No glottal consonant is replaced.",
        lambda c: c.build_edit_violations(c.mask_substitutions(_match_place(c, "glottal"))),
        weight=1.0,
    ),
    "IDENT-IO-E": Constraint(
        "No emphatic consonant is replaced.",
        lambda c: c.build_edit_violations(c.mask_substitutions(_match_emphatic(c))),
        weight=0.5,
    ),
    "IDENT-IO-C": Constraint(
        "No consonant is replaced, other than a pharyngeal, glottal or emphatic one.",
        lambda c: c.build_edit_violations(
            c.mask_substitutions(_match_non_guttural_non_emphatic(c))
        ),
        weight=1.0,
    ),
    "IDENT-IO-V": Constraint(
        "No vowel is replaced.",
        lambda c: c.build_edit_violations(c.mask_substitutions(c.input.vowel)),
        weight=0.5,
    ),
    "IDENT-IO-F": Constraint(
        "The stem's final vowel is not replaced.",
        lambda c: c.build_edit_violations(
            c.mask_substitutions(c.input.vowel), INPUT_RIGHT, c.input.null
        ),
    ),
    "IDENT-IO(voice)": Constraint(
        "A consonant keeps its voicing.", _make_consonant_ident("voiced")
    ),
    "IDENT-IO(place)": Constraint("A consonant keeps its place.", _make_consonant_ident("place")),
    "IDENT-IO(manner)": Constraint(
        "A consonant keeps its manner.", _make_consonant_ident("manner")
    ),
    "IDENT-IO(height)": Constraint("A vowel keeps its height.", _make_vowel_ident("height")),
    "IDENT-IO(back)": Constraint("A vowel keeps its backness.", _make_vowel_ident("backness")),
    "IDENT-IO(round)": Constraint("A vowel keeps its rounding.", _make_vowel_ident("rounded")),
    "IDENT-IO(long)": Constraint(
        "A segment keeps its length.",
        lambda c: c.build_edit_violations(c.mask_feature_changes(attrgetter("long"))),
        signed=True,
    ),
    "FAITH-Vː": Constraint(
        "A long vowel is neither deleted nor replaced.", _find_long_vowel_violations, weight=2.0
    ),
    "P-MAP-C": Constraint(
        "A consonant's substitute sounds like it: a violation is their phonetic distance.",
        lambda c: c.build_edit_violations(np.where(c.vowel_pairs, 0, c.distance)),
        weight=8.0,
        sigma=2.0,
    ),
    "P-MAP-V": Constraint(
        "A vowel's substitute sounds like it: a violation is their phonetic distance.",
        lambda c: c.build_edit_violations(np.where(c.vowel_pairs, c.distance, 0)),
        weight=4.0,
        sigma=2.0,
    ),
    "MAX(weak)": Constraint(
        "No consonant that is weak in the donor is deleted.",
        lambda c: c.build_edit_violations(
            c.mask_deletions(c.input.consonant & c.input.match_segments(c.pair.donor.weak))
        ),
        weight=-2.0,
        signed=True,
    ),
    "MAX(geminate)": Constraint(
        "No geminate is made single.",
        lambda c: c.build_edit_violations(
            c.mask_deletions(c.input.consonant), INPUT_LEFT, c.repeats_input
        ),
        weight=-2.0,
        signed=True,
    ),
    "DEP(geminate)": Constraint(
        "No consonant is doubled.",
        lambda c: c.build_edit_violations(
            c.mask_insertions(c.output.consonant),
            OUTPUT_LEFT,
            np.eye(len(c.output.names), dtype=bool),
        ),
        weight=-2.0,
        signed=True,
    ),
    "DEP-MORPH(segment)": Constraint(
        "An added affix is short: a violation for each of its segments.",
        lambda c: c.build_affix_violations(LOAN_PREFIX, LOAN_SUFFIX, by_length=True),
        signed=True,
    ),
    "MAX-MORPH(segment)": Constraint(
        "A dropped affix is short: a violation for each of its segments.",
        lambda c: c.build_affix_violations(DONOR_PREFIX, DONOR_SUFFIX, by_length=True),
        signed=True,
    ),
}

# Syllable boundaries are unobserved, so the weights that determine them stay near their priors.
_SYLLABLE_SIGMA = 0.05
MARKEDNESS = {
    "NO-CODA": Constraint(
        "A syllable has no coda.",
        lambda c: c.build_bigram_violations(c.first.vowel & c.second.coda),
        weight=1.0,
        sigma=_SYLLABLE_SIGMA,
    ),
    "ONSET": Constraint(
        "A syllable has an onset.",
        lambda c: c.build_bigram_violations(c.second.vowel & c.second.syllable_initial),
        weight=1.0,
        sigma=_SYLLABLE_SIGMA,
    ),
    "PEAK": Constraint(
        "A syllable has a vowel, and no second rise in sonority in its coda.",
        _find_peak_violations,
        weight=5.0,
        sigma=_SYLLABLE_SIGMA,
    ),
    "SSP": Constraint(
        "A complex onset rises in sonority.",
        lambda c: c.build_bigram_violations(
            c.cluster & c.second.onset & ~c.second.syllable_initial & ~c.sonority_rises
        ),
        weight=2.0,
        sigma=_SYLLABLE_SIGMA,
    ),
    "*COMPLEX-C": Constraint(
        "No consonants meet within a syllable.",
        lambda c: c.build_bigram_violations(c.cluster & ~c.second.syllable_initial),
        weight=1.0,
        sigma=_SYLLABLE_SIGMA,
    ),
    "*COMPLEX-S": Constraint(
        "No consonants meet across a syllable boundary.",
        lambda c: c.build_bigram_violations(c.cluster & c.second.syllable_initial),
        weight=0.5,
        sigma=_SYLLABLE_SIGMA,
    ),
    "*COMPLEX-V": Constraint(
        "No vowels meet within a syllable.",
        lambda c: c.build_bigram_violations(
            c.first.vowel & c.second.vowel & ~c.second.syllable_initial & ~c.second.length
        ),
        weight=1.5,
        sigma=_SYLLABLE_SIGMA,
    ),
    "CODA-COND": Constraint(
        "A coda is one of those that the language's file lists.",
        _find_coda_condition_violations,
        weight=4.0,
    ),
}

# The rarity cost is piecewise linear in log2(rank), with knots at core, common and rare words.
_RARITY_KNOTS = (9, 13, 16)
# Non-phonological constraints on the choice of donor.
LEXICAL = {
    "*RARE": Constraint(
        "The donor is common: a violation for each doubling of its rank by frequency.",
        _make_rarity_constraint(0),
        weight=0.4,
        sigma=0.5,
    ),
    **{
        f"*RARE(past {2**doublings})": Constraint(
            f"The same, for each doubling past rank {2**doublings:,}.",
            _make_rarity_constraint(doublings),
            sigma=0.3,
            signed=True,
        )
        for doublings in _RARITY_KNOTS
    },
    "IDENT-SPELLING": Constraint(
        "The loanword is spelt as its donor is: a violation for each letter that differs.",
        lambda c: c.build_part_violations("spelling", np.ones(1)),
        weight=1.0,
    ),
    "IDENT-MEANING(related)": Constraint(
        "The donor means the same, or something related.",
        _make_meaning_constraint(RELATED_WORD),
        weight=2.5,
        sigma=2.0,
    ),
    "IDENT-MEANING(listed)": Constraint(
        "The donor means the same in one of its senses.",
        _make_meaning_constraint(ANY_SENSE),
        weight=2.5,
        sigma=2.0,
    ),
    "IDENT-MEANING(main)": Constraint(
        "The donor means the same in its main sense.",
        _make_meaning_constraint(MAIN_SENSE),
        weight=2.5,
        sigma=2.0,
    ),
}

CONSTRAINTS = FAITHFULNESS | MARKEDNESS | LEXICAL
