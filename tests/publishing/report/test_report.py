import re
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import parse_tsv_rows, write_file
from publishing_helpers import (
    SPECIAL_STRINGS,
    write_mined_entries,
    write_scored_pairs,
    write_special_string_pairs,
    write_tsv,
)
from review_helpers import get_donors, get_loanwords, press_keys

from curate.publishing import report as report_package


def test_search_and_sort(report):
    page = report(write_scored_pairs())
    assert get_donors(page)[:3] == ["bus", "cat", "book"]
    for spelling in ("ﾃｽﾄ", "てすと", "TÉST"):
        page.fill("#search", spelling)
        assert get_donors(page) == ["test"]
    page.fill("#search", "no such word")
    assert page.is_visible("#empty")
    page.fill("#search", "")
    page.click("#headings .donor")
    assert get_donors(page)[:2] == ["bank", "bed"]
    page.click("#headings .donor")
    assert get_donors(page)[0] == "web"


def test_search_ranks_exact_match_first_or_reports_none(report):
    page = report(write_mined_entries())
    for query, expected, message in [
        ("pen", ["kalamu", "mahaba"], ""),
        ("vitabu", ["kitabu"], ""),
        ("کتاب", ["kitabu"], ""),
        ("kita", ["kitabu"], "No entry has the word “kita”. These only contain it."),
        ("dunia", [], "“dunia” is filtered out, or under the threshold."),
    ]:
        page.fill("#search", query)
        assert (get_loanwords(page), page.inner_text("#not-found")) == (expected, message)
    page.click("#show-hidden")
    assert get_loanwords(page) == ["dunia"]


def test_scroll_and_jump_reach_any_row(report):
    page = report(write_scored_pairs(), width=640)
    page.fill("#jump", "30")
    press_keys(page, ["Enter"])
    assert page.inner_text("#rows .current .donor") == "truck"
    page.evaluate("document.querySelector('#list').scrollTop = 1e9")
    page.wait_for_selector("#rows .word[title=team]")
    assert page.inner_text("#count").endswith("–40 of 40")
    assert len(get_donors(page)) < 10


def test_chart_cells_agree_with_their_lists_and_with_adaptations(curate, report):
    path = write_scored_pairs(extra_pairs=[("Tom", "トム"), ("bus", "バス")])
    write_file(path, path.read_text("utf-8").replace("トム\ten\tja\tloan", "トム\ten\tja\tname"))
    page = report(path)
    assert "in 40 distinct loans" in page.inner_text("#sounds")
    counts = {
        (row["segment"], row["context"], row["aspect"], row["result"]): row
        for row in parse_tsv_rows(curate("adaptations", path).out)
    }
    page.fill("#search", "a filter that the click must clear")
    for chart, key in {
        "consonants": ("t", "all", "reflex", "t"),
        "added": ("t", "_ {C,#}", "inserted", "o"),
    }.items():
        page.click(f"[data-role={chart}] [data-segment=t][data-result={key[-1]}]")
        loans, total = counts[key]["loans"], counts[key]["total"]
        assert f": {loans} of {total} loans" in page.inner_text("#chart-cell")
        assert page.inner_text("#count").endswith(f" of {loans}")
    page.click("[data-role=consonants] [data-segment='ʃ'][data-result='ɕ']")
    assert get_donors(page) == ["chef"]


def test_escapes_html_in_words(curate, report):
    page = report(write_special_string_pairs(curate), "--title", "<b>mine</b>")
    page.set_viewport_size({"width": 1280, "height": 1200})
    page.select_option("#kind", "name")
    assert sorted(get_donors(page)) == sorted(SPECIAL_STRINGS)
    glosses = page.locator("#rows .meaning").all_inner_texts()
    assert sorted(map(str.strip, glosses)) == sorted(SPECIAL_STRINGS)
    assert page.inner_text("h1") == "<b>mine</b>"
    assert "A. <Author>" in page.inner_text("#sources")


def test_arabic_runs_right_to_left(report):
    lines = "donor|recipient|example|donor_ipa\nكِتَاب|kitabu|Nina <i>Kitabu</i>.|kitaːb"
    page = report(write_tsv("pairs.tsv", lines, donor_lang="ar", recipient_lang="sw"))
    page.fill("#search", "كتاب")
    directions = "cells => cells.map(cell => getComputedStyle(cell).direction)"
    assert page.locator("#rows .word bdi").evaluate_all(directions) == ["rtl", "ltr"]
    assert page.inner_text("#rows .meaning").strip() == "Nina <i>Kitabu</i>."
    assert page.inner_text("#rows mark") == "Kitabu"


def test_stages_and_pairs_without_an_alignment(curate, report):
    curate(
        "export",
        write_scored_pairs(extra_pairs=[("x", "?!")]),
        "--min-score",
        "0.55",
        "-o",
        "some.tsv",
    )
    page = report("some.tsv")
    assert re.search(r"export some.tsv\s+36\s+5\s+5 low score", page.inner_text("#stages"))
    page.fill("#search", "?!")
    assert get_donors(page) == ["x"]


def test_empty_table_ignores_shortcuts(report):
    page = report(write_file("pairs.tsv", "donor\trecipient\tdonor_lang\trecipient_lang\n"))
    press_keys(page, "ajeud")
    assert page.inner_text("#count") == "0 of 0"


def test_plot_files_are_reproducible(curate):
    def build_report_files():
        curate(
            "report", write_scored_pairs(), "--plots", "svg", "--plots", "pdf", "-o", "report.html"
        )
        return {path.name: path.read_bytes() for path in Path().glob("report.*")}

    first = build_report_files()
    assert first["report.consonants.pdf"].startswith(b"%PDF")
    assert b"<svg" in first["report.vowels.svg"]
    assert build_report_files() == first
    assert "svg" in curate("report", "pairs.tsv", "--plots", "png", "-o", "r.html", status=2).err


@pytest.mark.skipif(not shutil.which("tsc"), reason="needs TypeScript's tsc")
def test_the_script_is_well_typed():
    script_directory = Path(report_package.__file__).with_name("script")
    process = subprocess.run(
        ["tsc", "-p", script_directory], capture_output=True, text=True, check=False
    )
    assert (process.returncode, process.stdout) == (0, "")
