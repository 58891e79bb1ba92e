"""Each of the paper's constraints, counted on a small tableau."""

import numpy as np
import pytest

from curate.phonology.languages import parse_pair
from curate.training.ot.adapt.adapter import Adapter
from curate.training.ot.grammar.assemble import assemble_grammar
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.families import build_general_families
from curate.training.ot.grammar.paper import PAPER_CONSTRAINTS
from curate.training.ot.grammar.space import DONOR_PREFIX, LOAN_PREFIX, Affix, CellSpace
from curate.training.ot.grammar.syllables import format_syllabified

BY_FEATURE = [name for name in PAPER_CONSTRAINTS if "(" in name]


@pytest.fixture(scope="module")
def tableau():
    """A function from a candidate to its syllables and violations. `dominant` get high weights."""
    pair = parse_pair("ar-sw")
    affixes = [Affix(DONOR_PREFIX, "a l"), Affix(LOAN_PREFIX, "m a")]
    space = CellSpace(*(side.inventory.split() for side in pair), affixes)
    classes = PairClasses(space, pair)
    grammar = assemble_grammar(classes, build_general_families(classes, PAPER_CONSTRAINTS)).grammar

    def evaluate_candidate(donor, loan, dominant=(), features=False):
        weights = np.array(
            [9 if n in dominant else 0.1 if n in BY_FEATURE else 1 for n in grammar.names]
        )
        adapter = Adapter(space, grammar.compute_costs(weights))
        derived = adapter.derive(space.inputs.pack([donor]), space.outputs.pack([loan]))
        (counts,) = (adapter.count_cells(derived) @ grammar.build_violation_matrix()).toarray()
        (syllables,) = format_syllabified(derived.forms, derived.syllables, space)
        counts_by_name = zip(grammar.names, counts, strict=True)
        return syllables, {
            name: n for name, n in counts_by_name if n and (name in BY_FEATURE) == features
        }

    return evaluate_candidate


@pytest.mark.parametrize(
    ("donor", "loan", "violations"),
    [
        ("b a t a", "b a t a", {}),
        ("a l b a t a", "b a t a", {"MAX-IO-MORPH": 1}),
        ("b a t t a", "b a t a", {"MAX-IO-C": 1}),
        ("b aː t aː", "b a t a", {"MAX-IO-V": 2}),
        ("b a i t a", "b a t a", {"MAX-IO-V": 1}),
        ("b a t a", "m a b a t a", {"DEP-IO-MORPH": 1}),
        ("b t", "b u t i", {"DEP-IO-V": 2}),
        ("ħ a t a", "h a t a", {"IDENT-IO-P": 1}),
        ("q a t a", "k a t a", {"IDENT-IO-C": 1}),
        ("ʔ a t a", "h a t a", {"IDENT-IO-G": 1}),
        ("sˤ a tˤ a", "s a t a", {"IDENT-IO-E": 2}),
        ("b a t a", "b e t a", {"IDENT-IO-V": 1}),
    ],
)
def test_faithfulness(tableau, donor, loan, violations):
    assert tableau(donor, loan)[1] == violations


def test_final_vowel_has_separate_constraint(tableau):
    dominant = ("MAX-IO-V", "DEP-IO-V")
    assert tableau("b a t a", "b a t i", dominant)[1] == {"IDENT-IO-F": 1, "IDENT-IO-V": 1}


@pytest.mark.parametrize(
    ("form", "dominant", "syllables", "violations"),
    [
        ("b a t", ["PEAK"], "bat", {"NO-CODA": 1}),
        ("b a r t a", ["SSP", "PEAK"], "bar.ta", {"NO-CODA": 1, "*COMPLEX-S": 1}),
        ("k r a", ["PEAK"], "kra", {"*COMPLEX-C": 1}),
        ("r k a", ["PEAK"], "rka", {"*COMPLEX-C": 1, "SSP": 1}),
        ("m t u", ["SSP"], "m.tu", {"PEAK": 1, "*COMPLEX-S": 1}),
        ("b a r k r", ["*COMPLEX-S", "SSP"], "barkr", {"NO-CODA": 1, "*COMPLEX-C": 2, "PEAK": 1}),
        ("b a i", ["ONSET"], "bai", {"*COMPLEX-V": 1}),
        ("b a i", ["*COMPLEX-V"], "ba.i", {"ONSET": 1}),
    ],
)
def test_markedness_chooses_the_syllables(tableau, form, dominant, syllables, violations):
    assert tableau(form, form, dominant) == (syllables, violations)


@pytest.mark.parametrize(
    ("donor", "loan", "features"),
    [
        ("q a", "k a", {"place"}),
        ("d a", "z a", {"manner"}),
        ("b u", "b e", {"height", "back", "round"}),
    ],
)
def test_identity_is_split_by_feature(tableau, donor, loan, features):
    _, violations = tableau(donor, loan, dominant=["DEP-IO-V"], features=True)
    assert violations == {f"IDENT-IO({name})": 1 for name in features}
