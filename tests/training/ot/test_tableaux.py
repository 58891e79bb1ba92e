import json
import math

import pytest
from helpers import write_file

from curate.api import fit_tableaux

OTSOFT = "\t\t\tNo, coda\tMax\n\t\t\tNC\tM\npat\tpat\t1\t1\t\n\tpa\t3\t\t1\n"
MAXENT = 'Input,Output,Frequency,"No, coda",Max\npat,pat,1,1,0\npat,pa,3,0,1\n'


@pytest.mark.parametrize(
    "text",
    [
        OTSOFT,
        MAXENT,
        MAXENT.replace("Frequency", "Proportion").replace("pat,pa,", ",sum,"),
        MAXENT.replace("Input,Output,Frequency", "UR,SR,Count") + ",Total,4,1,1\n",
        MAXENT.replace("\npat,pat", "\npát,pat").replace("\npat,", "\npa\u0301t,"),
        "\ufeffTitle\r\n\r\n" + OTSOFT.replace("\n", "\r\n"),
        OTSOFT.replace("\t1\t\n", "\t*!\n"),
    ],
)
def test_weights_match_the_frequencies(curate, text):
    result = json.loads(curate("train", "ot", write_file("t.txt", text), "--json").out)
    assert result["weights"]["No, coda"] - result["weights"]["Max"] == pytest.approx(
        math.log(3), abs=1e-4
    )
    assert [row["probability"] for row in result["predictions"]] == pytest.approx(
        [0.25, 0.75], abs=1e-4
    )


def test_test_tableaux_may_reorder_constraints(curate):
    other = write_file(
        "new.csv", 'Input,Output,Frequency,Max,"No, coda"\ntak,tak,0,0,1\ntak,ta,0,1,0\n'
    )
    predicted = fit_tableaux(write_file("t.txt", OTSOFT), test=other)["predictions"]
    assert [row["probability"] for row in predicted] == pytest.approx([0.25, 0.75], abs=1e-4)


def test_strict_returns_ranking_or_reports_conflict(curate):
    assert curate("train", "ot", write_file("t.txt", OTSOFT), "--strict").out.startswith(
        "No, coda ≫ Max\n"
    )
    write_file("t.txt", OTSOFT + "tak\ttak\t1\t1\t0\n\tta\t0\t0\t1\n")
    assert "pat, tak" in curate("train", "ot", "t.txt", "--strict", status=1).err


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        (OTSOFT.replace("\t3", "\tmany"), (), 1, "t.txt:4"),
        (OTSOFT + "\tp\t0\t0\t2\t5\n", (), 1, "t.txt:5: 6 fields, but the header has 5"),
        (
            MAXENT.replace("Max", "Max,") + "pat,p,0,0,2,5\n",
            (),
            1,
            "t.txt:4: there are more violations",
        ),
        (OTSOFT.replace("\t3", "\t1.200"), (), 1, "t.txt:4: '1.200' may be thousands"),
        (MAXENT.replace("Frequency", "Onset"), (), 1, "t.txt:1: the third column must be"),
        (OTSOFT, ("--sigma", "1,2,3"), 2, "each of 2"),
        (OTSOFT, ("--folds", 2), 2, "holds tableaux"),
    ],
)
def test_reports_invalid_tableaux_and_options(curate, text, options, status, message):
    assert message in curate("train", "ot", write_file("t.txt", text), *options, status=status).err


@pytest.mark.parametrize("name", ["sample_data_frame.csv", "sample_data_file_otsoft.txt"])
def test_reproduces_published_maxent_ot_weights(shared, name):
    result = fit_tableaux(shared / "tableaux" / name, sigma=1)
    assert list(result["weights"].values()) == pytest.approx([0.1052, 0.3164], abs=1e-4)
    assert fit_tableaux(shared / "tableaux" / name, sigma=10)["log_likelihood"] == pytest.approx(
        -1.444645, abs=1e-5
    )


def test_reproduces_hungarian_weights(shared):
    result = fit_tableaux(shared / "tableaux" / "sample_hu_wug.txt")
    assert result["weights"]["USE_FRONT/bilabial__"] == pytest.approx(1.037, abs=1e-3)
    assert result["log_likelihood"] == pytest.approx(-790.8007, abs=1e-3)


def test_saltation_with_a_biased_prior(shared):
    data, test = (
        shared / "tableaux" / f"sample_whiteSalt_{part}_file.txt" for part in ("data", "test")
    )
    result = fit_tableaux(data, mu=[0, 0, 1.3, 3.65], sigma=0.6**0.5, test=test)
    assert [row["probability"] for row in result["predictions"][1::2]] == pytest.approx(
        [0.911, 0.784], abs=1e-3
    )


def test_reproduces_wolof_ranking(shared):
    result = fit_tableaux(shared / "tableaux" / "wolof_tongue_root.txt", strict=True)
    ranking = ["*[rtr/hi]", "Parse(rtr)", "*Gesture(contour)", "Parse(atr)", "*[atr/lo]"]
    assert (result["ranking"], result["accuracy"]) == ([[name] for name in ranking], 100)


def test_reports_winner_and_loser_with_identical_violations(curate):
    write_file("t.txt", OTSOFT + "tak\tta\t1\t0\t1\n\tka\t0\t0\t1\n")
    error = curate("train", "ot", "t.txt", "--strict", status=1).err
    assert "for tak, the winner ta and the loser ka" in " ".join(error.split())
