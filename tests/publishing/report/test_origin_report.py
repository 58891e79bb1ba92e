"""The report on an origin table: overview, evidence, review, charts, dark mode and print."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import EN_JA, parse_tsv_rows, read_tsv_rows, write_file
from publishing_helpers import write_mined_entries, write_scored_pairs, write_tsv
from review_helpers import get_donors, get_loanwords, locate_row, press_keys, save_correction_rows

from curate import api
from curate.datasets.review.order import compute_review_order

COLUMNS = (
    "word|gloss|loan_probability|donor_lang|donor|donor_probability|donor_lang_probability"
    "|donor_ipa|donor_gloss|origin_source|other_origins|count|speaker"
)
ORIGINS = f"""{COLUMNS}
basi|bus|0.95|en|bus|0.9|0.9|b ʌ s|omnibus|model||4|Amina
meza|table|0.9|en|mess|0.4|0.45|m ɛ s|canteen|model|pt 0.40 mesa /m e z ɐ/ ‘table’|7
kitabu|book|1|ar|كِتَاب|1|1|k i t aː b|book|dictionary||2
maji|water|0.3|ar|مَاء|0.2|0.3|m aː ʔ|water|model|ar 0.30 مَاء|9
kaa|crab|0.1|en|car|0.1|0.1|||model||0
kaa|sit|0.1|en|car|0.1|0.1|||model||0
mbwa|dog|0.02|pt||||||model||0"""
READ_CELLS = """cells => cells.map(cell => [
    cell.dataset.segment, cell.closest('table').dataset.context, cell.closest('table').dataset.role,
    cell.dataset.result, cell.dataset.rows.split(' ').length, cell.title])"""


@pytest.fixture
def page(report):
    return report(write_tsv("origins.tsv", ORIGINS, language="sw"))


def test_shows_overview_and_evidence_for_the_whole_language(page):
    overview = " ".join(page.inner_text("#overview").split())
    assert "A program, curate, made this page. It predicted 5 of the 6 origins" in overview
    assert "has not been measured" in overview
    assert "Native 3 50.0% English 2 33.3% Arabic 1 16.7%" in overview
    assert page.locator("#field-shares [title='Animals: 0 of 2']").count() == 1
    assert "Amina" not in Path("report.html").read_text("utf-8")
    assert get_loanwords(page)[:2] == ["meza", "maji"]
    assert get_donors(page)[:2] == ["mess", ""]  # a native word's best guess is not its etymon
    locate_row(page, "meza").locator("[value=details]").click()
    evidence = " ".join(page.inner_text("#forms").split())
    assert "English 0.45 mess /mɛs/ ‘canteen’ 2 Portuguese 0.40 mesa /mezɐ/ ‘table’" in evidence
    assert "Source predicted by the model In text 7×" in evidence
    page.select_option("#kind", "ar")
    assert get_loanwords(page) == ["kitabu"]


def test_detect_applies_the_saved_review(curate, report, page):
    locate_row(page, "meza").locator("[value=details]").click()
    press_keys(page, "2")
    assert locate_row(page, "meza").locator(".tag").inner_text() == "Portuguese"
    for query, keys in (("basi", "n"), ("mbwa", "x"), ("maji", "o")):
        page.fill("#search", query)
        press_keys(page, ["Enter", *keys])
    page.select_option("#new-origin", "fa")
    page.fill("#search", "sit")
    press_keys(page, ["Enter", "e"])
    page.fill("#new-gloss", "to stay")
    press_keys(page, ["Enter"])
    saved_rows = save_correction_rows(page)
    words = "word|gloss\nbasi|bus\nmeza|table\nmaji|water\nkaa|crab\nkaa|sit\nmbwa|dog"
    donor_words = write_tsv("pt.tsv", "word|gloss|ipa\nmesa|table|mezɐ\nvinho|wine|viɲu")
    curate(
        *("detect", write_tsv("words.tsv", words), "--language", "sw"),
        *("--donor", f"pt={donor_words}", "--gloss-language", "pt"),
        *("--corrections", "corrections.tsv", "-o", "next.tsv"),
    )
    basi, meza, maji, crab, stay, mbwa = read_tsv_rows("next.tsv")
    assert (float(basi["loan_probability"]), basi["origin_source"]) == (0, "label")
    assert (meza["donor_lang"], meza["donor"], maji["donor_lang"]) == ("pt", "mesa", "fa")
    assert (crab["gloss"], stay["gloss"]) == ("crab", "to stay")
    assert (mbwa["loan_probability"], mbwa["reason"]) == ("", "removed in review")
    next_page = report("next.tsv")
    assert next_page.inner_text("#unsaved") == ""
    assert save_correction_rows(next_page) == saved_rows


def test_overview_reports_the_precision_of_a_judged_sample(report, page):
    page.click("#sample")
    page.click("#sample-dialog .primary")
    assert get_loanwords(page) == ["meza", "basi"]
    press_keys(page, ["e", "2", "j", "a"])
    save_correction_rows(page)
    precision = report("origins.tsv", "--corrections", "corrections.tsv").inner_text("#precision")
    assert "Measured precision: 100% (95% interval: 34% to 100%)" in precision
    assert "2 were judged right, and 1 also had the right donor language" in precision


def test_review_order_varies_confusions_and_ends_with_known_origins():
    table = pd.DataFrame(
        [
            ("known", 1.0, "dictionary", ""),
            ("first", 0.45, "model", "ar 0.45"),
            ("first", 0.45, "model", "ar 0.45"),
            ("similar", 0.44, "model", "ar 0.44"),
            ("different", 0.4, "model", "en 0.40"),
            ("certain", 0.99, "model", ""),
        ],
        columns=["word", "loan_probability", "origin_source", "other_origins"],
    )
    assert compute_review_order(table) == [1, 4, 3, 5, 2, 0]
    assert compute_review_order(table.head(0)) == []


def test_pair_report_corrects_a_gloss_and_removes_a_form(curate, report):
    page = report(write_mined_entries())
    assert "not a measured precision" in page.inner_text("#overview")
    locate_row(page, "-saidia").locator("[value=details]").click()
    page.click("#forms [value=Saidi]")
    page.fill("#new-gloss", "assist")
    press_keys(page, ["Enter"])
    save_correction_rows(page)
    curate("export", "mined.tsv", "--corrections", "corrections.tsv", "-o", "out.tsv")
    (row,) = (row for row in read_tsv_rows("out.tsv") if row["recipient"] == "-saidia")
    assert (row["gloss"], row["count"]) == ("assist", "8")


def test_chart_cells_equal_adaptations_in_every_position_and_back_returns(curate, report):
    page = report(write_scored_pairs(), width=400)
    counts = {
        (row["segment"], row["context"], row["aspect"], row["result"]): row
        for row in parse_tsv_rows(curate("adaptations", "pairs.tsv").out)
    }
    for position in ("word-initial", "onset", "coda", "word-final", "any position"):
        page.select_option("#chart-position", position)
        cells = page.locator(".heat button").evaluate_all(READ_CELLS)
        assert cells
        for segment, context, role, result, row_count, title in cells:
            row = counts[segment, context, "inserted" if role == "added" else "reflex", result]
            assert row_count == int(row["loans"])
            assert title.endswith(f": {row['loans']} of {row['total']} loans")
    chart = page.locator("figure.consonants .scroll")
    assert chart.evaluate("chart => (chart.scrollLeft = 999, chart.scrollLeft)") > 0
    assert chart.locator("th[scope=row]").first.bounding_box()["x"] >= chart.bounding_box()["x"]
    chart.locator("[data-segment=t][data-result=t]").click()
    page.go_back()
    page.wait_for_selector("#chart-cell", state="hidden")
    page.wait_for_function("document.querySelector('#sounds').getBoundingClientRect().top < 900")
    assert page.inner_text("#count").endswith(f" of {len(EN_JA)}")


def test_rare_outcomes_are_in_a_column_for_all_others(curate):
    vowels = ["a", "e", "i", "o", "u", "ə"]
    words = [f"t {first} n {second}" for first in vowels for second in vowels]
    lines = [f"d{index}|r{index}|{ipa}|{ipa}" for index, ipa in enumerate(words)]
    lines = ["donor|recipient|donor_ipa|recipient_ipa", *lines, "rare|rare|t a n|d a n"]
    path = write_tsv("pairs.tsv", "\n".join(lines), donor_lang="en", recipient_lang="sw")
    api.report(api.read_pairs(path), "report.html")
    assert 'title="t → other: 1 of 37 loans"' in Path("report.html").read_text("utf-8")


def test_follows_dark_mode_and_prints_in_light_colours(page):
    get_background = "getComputedStyle(document.querySelector('section')).backgroundColor"
    try:
        page.emulate_media(color_scheme="dark")
        assert page.evaluate(get_background) == "rgb(27, 33, 42)"
        page.emulate_media(media="print")
        assert page.evaluate(get_background) == "rgb(255, 255, 255)"
        assert page.is_hidden("#save")
        assert page.is_visible("#sounds h2")
    finally:
        page.emulate_media(color_scheme="null", media="null")


def test_remove_with_a_donor_is_an_error(curate):
    write_file("c.tsv", "donor\trecipient\tdecision\nbus\tバス\tremove\n")
    arguments = ("export", write_scored_pairs(), "--corrections", "c.tsv", "-o", "out.tsv")
    assert "c.tsv:2:decision: 'remove' requires an empty donor" in curate(*arguments, status=1).err
