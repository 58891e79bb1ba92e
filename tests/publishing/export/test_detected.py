"""The output of `detect`, as the input of `export` and `report`."""

from pathlib import Path

from helpers import read_tsv_column
from publishing_helpers import write_tsv

DETECTED = """word|gloss|language|loan_probability|donor_lang|donor
basi|bus|sw|0.9|en|bus
hoteli|hotel|sw|0.95|en|hotel
meza|table|sw|0.8|pt|mesa
shati|shirt|sw|0.4|en|shirt
maji|water|sw|0.02"""


def test_pair_option_selects_most_frequent_donor_language(curate):
    result = curate("export", write_tsv("found.tsv", DETECTED), "--kind", "loan", "-o", "out.tsv")
    assert "Selected en-sw only; excluded 1 loan of pt-sw. Set --pair" in result.err
    assert read_tsv_column("out.tsv", "recipient") == ["basi", "hoteli"]
    assert read_tsv_column("out.rejected.tsv", "recipient") == ["meza", "shati", "maji"]
    curate("export", "found.tsv", "--pair", "pt-sw", "-o", "out.tsv")
    assert (read_tsv_column("out.tsv", "donor"), read_tsv_column("out.tsv", "score")) == (
        ["mesa"],
        ["0.8"],
    )


def test_accept_restores_low_score_row_but_not_other_language(curate):
    corrections_path = write_tsv(
        "c.tsv", "donor|recipient|decision\nshirt|shati|accept\nmesa|meza|accept"
    )
    curate(
        "export",
        write_tsv("found.tsv", DETECTED),
        "--pair=en-sw",
        "--corrections",
        corrections_path,
        "-o",
        "out.tsv",
    )
    assert read_tsv_column("out.tsv", "recipient") == ["basi", "hoteli", "shati"]
    curate("report", "found.tsv", "--pair=en-sw", "-o", "report.html")
    assert "Under the threshold (1)" in Path("report.html").read_text("utf-8")
