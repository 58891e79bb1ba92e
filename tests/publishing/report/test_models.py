"""Models in the report, and an OT model's tableaux in other programs' formats."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import EN_JA, write_file
from publishing_helpers import write_scored_pairs, write_tsv

from curate.cli import run_command
from curate.formats.tables.manifest import read_manifest
from curate.training.model import load_model

# Two homographic donors, and one that contains formula, quote and markup syntax.
SPECIAL_STRING = '="<b>"'
EXTRA_PAIRS = f"""donor\trecipient\tdonor_lang\trecipient_lang\tdonor_ipa
lead\tリード\ten\tja\tl iː d
lead\tレッド\ten\tja\tl ɛ d
{SPECIAL_STRING}\tバス\ten\tja\tb ʌ s
"""


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("models")
    pairs = write_scored_pairs(directory / "pairs.tsv")
    for command in [
        ["export", pairs, "--format", "wikipron", "-o", directory / "words.tsv"],
        [
            "train",
            "ot",
            pairs,
            f"--lexicon=en={directory}/words.donor.tsv",
            "-o",
            directory / "ot.model",
        ],
        ["train", "mlp", pairs, "--preset", "paper", "-o", directory / "mlp.model"],
    ]:
        assert run_command(list(map(str, command))) == 0
    return directory


def export_otsoft_tableaux(curate, model_directory):
    model = ("--model", model_directory / "ot.model")
    curate(
        "export",
        write_file("extra.tsv", EXTRA_PAIRS),
        "--format",
        "otsoft",
        *model,
        "-o",
        "otsoft.txt",
    )
    names, short_names, *lines = (
        line.split("\t") for line in Path("otsoft.txt").read_text("utf-8").splitlines()
    )
    assert names[:3] == short_names[:3] == ["", "", ""]
    assert {len(line) for line in lines} == {len(names)}
    tableaux, current = {}, []
    for name, *row in lines:
        current = tableaux.setdefault(name, []) if name else current
        current.append(row)
    return names[3:], tableaux


def test_the_report_shows_both_learners(curate, model_directory):
    models = ("--model", model_directory / "mlp.model", "--model", model_directory / "ot.model")
    curate("report", model_directory / "pairs.tsv", *models, "--plots", "svg", "-o", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert page.count("Not held out: the model was trained on all 40 words") == 3
    assert "are held out" not in page
    assert "NO-CODA" in page
    assert '<p class="key"' in page
    assert page.count('<table class="tableau') == 6
    assert {"report.curves-1.svg", "report.weights-2.svg"} <= {p.name for p in Path().iterdir()}


def test_held_out_score_excludes_training_words_after_resplit(curate, model_directory):
    lines = [f"{donor}|{loan}|test" for donor, loan in [*EN_JA[:8], ("taxi", "タクシー")]]
    lines += [f"{donor}|{loan}|train" for donor, loan in EN_JA[8:]]
    write_tsv(
        "split.tsv",
        "\n".join(["donor|recipient|split", *lines]),
        donor_lang="en",
        recipient_lang="ja",
    )
    model = model_directory / "mlp.model"
    curate("report", "split.tsv", "--model", model, "-o", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert "On 1 word of the test split of the table. They are held out; 8 more" in page
    scores = json.loads(curate("evaluate", model, "split.tsv", "--json").out)
    assert re.findall(r'class="accuracy"><b>(.*?)%', page) == [f"{scores['accuracy']:.1f}"]
    assert "Error categories" in page
    assert "Each row counts the evaluated donor words" in page


def test_credits_word_lists_embedded_in_model(curate, model_directory):
    curate(
        "report",
        model_directory / "pairs.tsv",
        "--model",
        model_directory / "ot.model",
        "-o",
        "report.html",
    )
    sources = {source.name for source in read_manifest(Path("report.html")).sources}
    assert {"pairs.tsv", "wordfreq"} <= sources


def test_rejects_model_of_wrong_languages_or_kind(curate, model_directory):
    write_file("other.tsv", "donor\trecipient\tdonor_lang\trecipient_lang\nbus\tbasi\ten\tsw\n")
    result = curate(
        "report", "other.tsv", "--model", model_directory / "ot.model", "-o", "r.html", status=1
    )
    assert "the model is en-ja" in result.err
    options = ("--format", "praat", "--model", model_directory / "mlp.model", "-o", "out.txt")
    assert "train ot" in curate("export", model_directory / "pairs.tsv", *options, status=2).err


def test_otsoft_tableaux(curate, model_directory):
    constraints, tableaux = export_otsoft_tableaux(curate, model_directory)
    assert list(tableaux) == ["lead", "lead (2)", SPECIAL_STRING]
    assert [form for form, frequency, *_ in tableaux[SPECIAL_STRING] if frequency == "1"] == [
        "ba.su"
    ]
    weights = load_model(model_directory / "ot.model").weights
    for candidates in tableaux.values():
        costs = [
            sum(weights[name] * float(n or 0) for name, n in zip(constraints, row[2:], strict=True))
            for row in candidates
        ]
        assert costs == pytest.approx(sorted(costs), abs=1e-3)
    curate("train", "ot", "otsoft.txt", "--sigma", "1")


@pytest.mark.skipif(not shutil.which("praat"), reason="needs praat")
def test_praat_finds_the_same_winners(curate, model_directory):
    _, tableaux = export_otsoft_tableaux(curate, model_directory)
    curate(
        "export",
        "extra.tsv",
        "--format",
        "praat",
        "--model",
        model_directory / "ot.model",
        "-o",
        "g.txt",
    )
    # Under MaximumEntropy, Praat draws its winner at random.
    script = """Read from file: "g.txt"
Set decision strategy: "HarmonicGrammar"
n = Get number of tableaus
for t to n
    input$ = Get input: t
    winner = Get winner: t
    form$ = Get candidate: t, winner
    appendInfoLine: input$, tab$, form$
endfor
"""
    command = ["praat", "--no-pref-files", "--utf8", "--run", write_file("winners.praat", script)]
    winners = subprocess.check_output(command).decode().splitlines()
    assert winners == [f"{name}\t{candidates[0][0]}" for name, candidates in tableaux.items()]


def test_tableaux_fit_the_page_and_equal_those_of_explain(curate, report, model_directory):
    model = model_directory / "ot.model"
    page = report(model_directory / "pairs.tsv", "--model", model, width=640)
    assert page.locator(".tableaux").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert "says nothing about the list's precision" in page.inner_text("#overview")
    donor = page.locator(".tableau bdi").first.inner_text()
    read_cells = "t => [...t.rows].map(row => [...row.cells].slice(1).map(cell => cell.innerText))"
    cells = page.locator(".tableau").first.evaluate(read_cells)
    options = ("--candidate", dict(EN_JA)[donor], "--format", "html")
    page.set_content(curate("explain", model, donor, *options).out)
    assert page.locator(".tableau").evaluate(read_cells) == cells
