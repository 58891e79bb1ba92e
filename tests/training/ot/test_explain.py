"""Tableaux of a trained model, in `explain` and in exports."""

import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import write_file
from toy_loans import TEST, TRAIN

from curate import api
from curate.pronunciation.transcriber import TranscriptionResult
from curate.publishing.export import tableaux
from curate.publishing.export.grammar import get_constraint_definitions
from curate.training.model import load_model
from curate.training.ot.tableaux.build import TableauRequest, build_tableaux
from curate.training.ot.tableaux.explain import build_explanations


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_tableau_violations_sum_to_model_costs(toy, preset):
    model, reading = load_model(toy / f"{preset}.model"), TranscriptionResult(("q i t aː b",), "")
    (model_tableau,) = build_tableaux(
        model, [TableauRequest("قتاب", reading, ["k e t e b e"])], candidate_count=3
    )
    costs = dict(
        zip(
            model_tableau.tableau.candidates,
            model_tableau.tableau.violations @ model_tableau.weights,
            strict=True,
        )
    )
    ((best, *_),) = model.predict(["قتاب"], [reading], 1)
    assert min(costs.values()) == pytest.approx(best.cost, abs=1e-3)
    assert [costs["ke.te.be"]] == pytest.approx(
        model.compute_costs(["قتاب"], [reading], [list("ketebe")]), abs=1e-3
    )


def test_displayed_constraints_are_decisive_and_defined(toy):
    model = load_model(toy / "default.model")
    index = model.load_lexicon("donors")
    readings = [
        TranscriptionResult(tuple(index.get_pronunciations(index.find_word(word))), "")
        for word, _ in TEST
    ]
    for tableau in build_explanations(model, [TableauRequest("", reading) for reading in readings]):
        winner, *losers = tableau.rows
        assert all(row.harmony > winner.harmony for row in losers if not row.is_winner)
        assert len({tuple(row.violations) for row in tableau.rows}) == len(tableau.rows)
        assert sum("faithful" in row.roles for row in tableau.rows) == 1
        assert len(tableau.columns) <= 14
    assert not any("constraint file" in text for text in get_constraint_definitions(model).values())


def test_explain(curate, toy):
    forms = ("--candidate", "kita", "--candidate", "/qitaːbi/")
    text = curate("explain", toy / "default.model", "/qitaːb/", *forms).out
    lines = [line.split() for line in text.splitlines()]
    roles = {words[0]: words[-1] for words in lines if words}
    assert text.startswith("/qitaːb/ → kitabu [ki.ta.bu]") and "☞ ki.ta.bu" in text
    assert (roles["ki.tab"], roles["ki.ta"], roles["ki.ta.bi"]) == ("faithful", "given", "given")
    assert ["NO-CODA", "A", "syllable", "has", "no", "coda."] in lines and "DEP-IO-V" in roles
    assert "no [q], which counts as [k]" in text and "others" not in text
    assert ["input", "q", "i", "t", "aː", "b", "∅"] in lines


def test_legend_states_candidate_order(curate, toy):
    text = curate("explain", toy / "default.model", "/qitaːb/").out
    assert "The candidates are listed by cost, not by H" in " ".join(text.split())


def test_includes_attested_form(curate, toy):
    (donor, loan), *_ = TRAIN
    text = curate("explain", toy / "paper.model", donor, f"--lexicon=ar={toy}/ar.tsv").out
    (row,) = (line for line in text.splitlines() if line.endswith("attested"))
    assert loan in row.replace(".", "")


def test_reports_underivable_and_unreadable_candidates(curate, toy):
    text = curate("explain", toy / "paper.model", "/bata/", "--candidate", "basta").out
    assert "GEN cannot derive [basta] (given)" in text
    result = curate("explain", toy / "paper.model", "/bata/", "--candidate", "12", status=1)
    assert "the candidate '12'" in result.err


def test_html_is_escaped_table(toy):
    page = api.explain(toy / "default.model", "<b>&x /qitaːb/", format="html")
    root = ElementTree.fromstring(f"<div>{page.replace('<br>', '<br/>')}</div>")
    rows = [["".join(cell.itertext()) for cell in row] for row in root.iter("tr")]
    assert page.isascii() and len({len(row) for row in rows}) == 1
    assert (rows[0][0], rows[2][0]) == ("<b>&x /qitaːb/", "☞ ki.ta.bu")


@pytest.mark.skipif(not shutil.which("lualatex"), reason="needs LaTeX")
def test_latex_compiles(curate, toy):
    write_file(
        "t.tex", curate("explain", toy / "default.model", "/qitaːb/", "--format", "latex").out
    )
    subprocess.run(["lualatex", "-halt-on-error", "t.tex"], check=True, capture_output=True)
    assert Path("t.pdf").stat().st_size


def test_export_limits_constraint_count(curate, toy, monkeypatch):
    monkeypatch.setattr(tableaux, "MAX_CONSTRAINT_COUNT", 20)
    options = (toy / "test.tsv", "--model", toy / "default.model", "--format")
    assert "the 20 that do so most" in curate("export", *options, "otsoft", "-o", "o.txt").err
    assert {line.count("\t") for line in Path("o.txt").read_text("utf-8").splitlines()} == {22}
    curate("export", *options, "praat", "-o", "p.txt")
    grammar, *tableau_blocks = Path("p.txt").read_text("utf-8").split("input [")
    weights = [float(line.split()[-2]) for line in grammar.splitlines() if "constraint [" in line]
    assert len(weights) == 21
    for tableau in tableau_blocks:
        marks = np.array([line.split()[3:] for line in tableau.splitlines()[1:]], int)
        assert (np.diff(marks @ weights) > -0.02).all()
