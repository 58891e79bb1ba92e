"""The small preset, and user-defined constraints."""

import json
import re

import numpy as np
import pytest
from helpers import parse_tsv_rows, write_file
from hypothesis import given, strategies as st
from toy_loans import TEST

from curate.phonology.languages import parse_pair
from curate.training.model import load_model
from curate.training.ot.adapt.adapter import Adapter
from curate.training.ot.grammar.assemble import assemble_grammar
from curate.training.ot.grammar.classes import PairClasses, SegmentMasks
from curate.training.ot.grammar.families import build_general_families
from curate.training.ot.grammar.natural_classes import match_class
from curate.training.ot.grammar.rules import ConstraintRule, compile_rule
from curate.training.ot.grammar.space import CellSpace, SegmentInventory

TEXTBOOK_CONSTRAINTS = """
["NO-CODA"]
["*COMPLEX-C"]
["MAX-IO-C"]
["MAX-IO-V"]
["DEP-IO-V"]
["DEP-IO-C"]
["P-MAP-C"]
["IDENT-IO-V"]
["DEP-nonhigh"]
input = "∅"
output = "[V -high]"
["DEP-u"]
input = "∅"
output = "u"
["*Pi#"]
input = "∅"
output = "i"
context = "labial_#"
definition = "No i is inserted after a last labial."
"""
SEGMENTS = ["a", "i", "u", "p", "t", "d", "k", "s", "ʃ", "θ", "m", "l", "w"]
CLASSES = PairClasses(CellSpace(SEGMENTS, SEGMENTS, []), parse_pair("en-sw"))


def run_training(curate, toy, *options, status=0):
    lexicons = [f"--lexicon={code}={toy / code}.tsv" for code in ("ar", "sw")]
    return curate("train", "ot", toy / "train.tsv", *lexicons, *options, status=status)


def count_correct_answers(curate, toy):
    donors = (donor for donor, _ in TEST)
    predictions = parse_tsv_rows(
        curate("predict", "m", *donors, f"--lexicon=ar={toy}/ar.tsv", "--no-attested").out
    )
    return sum(row["answer"] == loan for row, (_, loan) in zip(predictions, TEST, strict=True))


def build_adapter(rule, weight):
    families = [
        compile_rule("X", rule, CLASSES)._replace(weight=weight),
        *build_general_families(CLASSES),
    ]
    con = assemble_grammar(CLASSES, families)
    return Adapter(con.grammar.space, con.grammar.compute_costs(con.prior.mean)), con.grammar


def count_violations(rule, donor, loan):
    adapter, grammar = build_adapter(rule, 0.01)
    derived = adapter.derive(grammar.space.inputs.pack([donor]), grammar.space.outputs.pack([loan]))
    return (adapter.count_cells(derived) @ grammar.build_violation_matrix()).toarray()[0, 0]


def test_small_preset_learns_rules_and_reports_accuracy(curate, toy):
    stdout = run_training(curate, toy, "--preset", "small", "-o", "m").out
    weights = load_model("m").weights
    assert len(weights) <= 30 and min(weights.values()) >= 0
    assert any("labial" in name for name in weights)
    assert re.search(r"NO-CODA +[\d.]+ +A syllable has no coda", stdout)
    assert re.search(r"held out accuracy +100.0\ndefault accuracy +\d", stdout)
    assert count_correct_answers(curate, toy) >= 38
    assert "كتاب" in curate("donors", "m", "kitabu", "--top", 2).out


def test_own_preset_fits_only_user_constraints(curate, toy):
    run_training(
        curate,
        toy,
        "--preset",
        "own",
        "--constraints",
        write_file("c.toml", TEXTBOOK_CONSTRAINTS),
        "-o",
        "m",
    )
    weights = load_model("m").weights
    assert len(weights) == 11 and weights["*Pi#"] > weights["DEP-u"] > 0
    assert count_correct_answers(curate, toy) >= 38
    assert "No i is inserted after a last labial." in curate("explain", "m", "/kitab/").out


def test_reports_no_break_space_in_constraint_file(curate, toy):
    file = write_file("c.toml", '["DEP-u"]\ninput =\u00a0"∅"\noutput = "u"')
    stderr = run_training(
        curate, toy, "--preset", "own", "--constraints", file, "-o", "m", status=1
    ).err
    assert "c.toml:2:" in stderr and "no-break" in stderr


def test_strict_ranking_reports_exceptions(curate, toy):
    options = ("--constraints", write_file("c.toml", TEXTBOOK_CONSTRAINTS), "--strict")
    result = json.loads(run_training(curate, toy, *options, "--json").out)
    stratum = {name: k for k, names in enumerate(result["ranking"]) for name in names}
    assert stratum["*Pi#"] < stratum["DEP-u"] and stratum["NO-CODA"] < stratum["DEP-IO-V"]
    assert result["accuracy"] > 90
    write_file("c.toml", TEXTBOOK_CONSTRAINTS.partition('["*Pi#"]')[0])
    assert re.search(
        r"exceptions +[1-9].*\n\ninput +attested", run_training(curate, toy, *options).out
    )
    assert "--constraints FILE" in run_training(curate, toy, "--strict", status=2).err


def test_user_constraints_are_displayed_with_default_preset(curate, toy):
    text = '["*BI"]\nsequence = ["bilabial f", "i"]\n["DEP-ø"]\ninput = "ø"\noutput = "u"'
    write_file("languages/sw.toml", 'codas = "t"')
    result = run_training(curate, toy, "--constraints", write_file("c.toml", text), "-o", "m")
    assert "nothing can violate DEP-ø" in result.err and "CODA-COND" in load_model("m").weights
    assert "*BI" in curate("explain", "m", "/bat/", "--candidate", "bibi").out


@pytest.mark.parametrize(
    ("class_expression", "expected"),
    [
        ("[+coronal -continuant]", "t d"),
        ("strident", "s ʃ"),
        ("[continuant, obstruent] !θ", "s ʃ"),
        ("labial [+high +round]", "u p m w"),
        ("!C", "a i u"),
        ("[C +voice -sonorant]", "d"),
    ],
)
def test_natural_classes(class_expression, expected):
    assert (
        np.array(CLASSES.output.names)[match_class(class_expression, CLASSES.output)].tolist()
        == expected.split()
    )


@given(st.lists(st.sampled_from("atsk"), min_size=1, max_size=8))
def test_sequence_violations_equal_regex_match_count(word):
    form, shape = " ".join(word), re.sub("[tsk]", "C", "#" + "".join(word) + "#")
    for sequence in ("CCC", "#CC", "aCC#"):
        rule = ConstraintRule(sequence=list(sequence))
        assert count_violations(rule, form, form) == len(re.findall(f"(?={sequence})", shape))


@pytest.mark.parametrize(
    ("donor", "loan", "count"), [("a s t", "a s", 1), ("a t", "a", 0), ("a s t a", "a s a", 0)]
)
def test_rule_with_left_and_right_context(donor, loan, count):
    assert (
        count_violations(ConstraintRule(input="C", output="∅", context="C_#"), donor, loan) == count
    )


@pytest.mark.parametrize(
    "rule",
    [
        ConstraintRule(sequence=["V", "t", "V"]),
        ConstraintRule(input="t", output="t", unchanged=True, context="V_V"),
    ],
)
def test_gen_respects_pattern_constraints(rule):
    for weight, expects_faithful in ((0.0, True), (50.0, False)):
        adapter, grammar = build_adapter(rule, weight)
        _, forms = adapter.generate(grammar.space.inputs.pack(["p a t a"]), 2)
        assert (list("pata") in grammar.space.outputs.unpack(forms)) == expects_faithful


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[A]\nsequnce = ["a"]', "mine.toml:2: unknown option 'sequnce'; did you mean 'sequence'"),
        ('[A]\nsequence = ["nasel"]', "did you mean 'nasal'"),
        ('[A]\nsequence = ["[+coronal"]', "do not match"),
        ('[A]\ninput = "a"', "mine.toml:1: A: give a sequence"),
        ('[A]\ninput = "a"\noutput = "i"\ncontext = "C#"', "a context has one _"),
        ('["NO-CODAS"]', "did you mean 'NO-CODA'"),
        ('[A]\nsequence = ["a"]\nweight = 1\n[B]\nweight = "2"', "mine.toml:5: weight: Expected a"),
        ('[A]\nsequence = ["", "a"]', "cannot be empty"),
        ('[*TI]\nsequence = ["a"]', '"quotes" around a key'),
        ('sequence = ["a"]', "under a heading"),
    ],
)
def test_reports_invalid_constraint(curate, toy, text, message):
    options = ("--constraints", write_file("mine.toml", text), "-o", "m")
    assert message in run_training(curate, toy, *options, status=1).err


def test_length_mark_on_a_class_selects_its_long_members():
    segments = SegmentMasks(SegmentInventory(["a", "aː", "tː"]))
    assert match_class("Vː", segments).tolist() == [False, False, True, False]
