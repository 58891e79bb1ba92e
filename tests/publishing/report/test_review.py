"""Review in the report: decisions persist, apply to the right row, and work by mouse."""

from pathlib import Path

import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file
from publishing_helpers import (
    read_row_by_recipient,
    write_mined_entries,
    write_scored_pairs,
    write_tsv,
)
from review_helpers import (
    get_donors,
    get_loanwords,
    locate_row,
    press_keys,
    save_correction_rows,
    save_decisions,
)

CORRECTIONS_OPTION = ("--corrections", "corrections.tsv")


def test_decisions_persist_on_reload_and_newer_file_overrides_them(curate, report):
    page = report(write_scored_pairs())
    press_keys(page, "arnru")
    page.reload()
    assert page.inner_text("#progress") == "2 accepted · 1 rejected"
    first = {("bus", "accept", ""), ("cat", "reject", ""), ("book", "accept", "name")}
    assert save_decisions(page) == first
    curate("export", "pairs.tsv", *CORRECTIONS_OPTION, "-o", "out.tsv")
    assert read_tsv_column("out.rejected.tsv", "donor") == ["cat"]

    text = Path("corrections.tsv").read_text("utf-8").replace("バス\taccept", "バス\treject")
    write_file("corrections.tsv", text + "pen\tペン\t\t\tpɪn\n")
    page = report("pairs.tsv", *CORRECTIONS_OPTION)
    assert save_decisions(page) == first - {("bus", "accept", "")} | {
        ("bus", "reject", ""),
        ("pen", "", ""),
    }
    assert "pɪn" in read_tsv_column("corrections.tsv", "donor_ipa")


def test_unsaved_decisions_persist_after_report_rebuild(report):
    page = report(write_scored_pairs())
    press_keys(page, "aaaa")
    assert page.inner_text("#unsaved") == "4 unsaved"
    save_decisions(page)
    assert page.inner_text("#unsaved") == ""
    press_keys(page, ["Home", "r", "n"])
    page = report("pairs.tsv", *CORRECTIONS_OPTION)
    assert page.is_hidden("#conflicts")
    page.click("#unsaved")
    assert get_donors(page) == ["bus", "cat"]
    assert save_decisions(page) >= {
        ("bus", "reject", ""),
        ("cat", "accept", "name"),
        ("book", "accept", ""),
    }


def test_reports_conflict_between_page_and_file(report):
    press_keys(report(write_scored_pairs()), "n")
    write_tsv("corrections.tsv", "donor|recipient|decision\nbus|バス|reject")
    page = report("pairs.tsv", *CORRECTIONS_OPTION)
    assert page.is_visible("#conflicts")
    assert save_decisions(page) == {("bus", "accept", "name")}


def test_shortcuts_are_disabled_in_form_controls(report):
    page = report(write_scored_pairs())
    for menu, word in (("#status", "not"), ("#kind", "loan")):
        page.focus(menu)
        press_keys(page, word)
    assert (page.input_value("#kind"), page.input_value("#status")) == ("loan", "none")
    press_keys(page, ["Enter", "/", *"card", "Enter", "r"])
    assert save_decisions(page) == {("card", "reject", "")}


def test_shortcut_ignores_key_repeat_and_offscreen_rows(report):
    page = report(write_scored_pairs())
    for _ in range(5):
        page.keyboard.down("r")
    page.keyboard.up("r")
    page.evaluate("document.querySelector('#list').scrollTop = 1000")
    locate_row(page, "cat").wait_for(state="detached")
    press_keys(page, "a")
    assert locate_row(page, "cat").is_visible()
    page.evaluate("document.querySelector('#sounds').scrollIntoView()")
    press_keys(page, "a")
    assert save_decisions(page) == {("bus", "reject", "")}


@pytest.mark.parametrize("width", [640, 1280])
def test_decision_causes_no_layout_shift(report, width):
    page = report(write_mined_entries(), width=width)

    def get_button_rectangles():
        return page.locator("#pairs button:visible:not(#unsaved)").evaluate_all(
            "buttons => buttons.map(button => button.getBoundingClientRect().toJSON())"
        )

    before = get_button_rectangles()
    locate_row(page, "kitabu").locator("[value=reject]").dblclick()
    assert get_button_rectangles() == before
    assert all(rectangle["left"] >= 0 and rectangle["right"] <= width for rectangle in before)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert save_decisions(page) == {("كِتَاب", "reject", "")}


def test_reverts_upstream_rejection_and_relabelling(curate, report):
    lines = "checked by|donor|recipient|decision|kind\nus|bus|バス|reject\nyou|cat|キャット||name"
    write_tsv("corrections.tsv", lines + "\nonly a remark|pen|ペン")
    curate("align", write_scored_pairs(), *CORRECTIONS_OPTION, "-o", "aligned.tsv")
    page = report("aligned.tsv")
    assert locate_row(page, "cat").locator(".tag").inner_text() == "name"
    locate_row(page, "cat").click()
    press_keys(page, "c")
    assert locate_row(page, "cat").locator(".tag").inner_text() == "loan"
    page.select_option("#status", "reject")
    assert get_donors(page) == ["bus"]
    page.click("#rows [value=accept]")
    assert [line["checked by"] for line in save_correction_rows(page)] == [
        "us",
        "you",
        "only a remark",
    ]
    curate("export", "aligned.tsv", *CORRECTIONS_OPTION, "-o", "out.tsv")
    assert read_row_by_recipient("out.tsv", "バス")["head"] == "b a s"
    assert read_row_by_recipient("out.tsv", "キャット")["kind"] == "loan"


def test_clears_decisions_already_applied_to_table(curate, report):
    lines = "bus|バス|reject\ncat|キャット|accept\ntaxi|タクシー|add"
    write_tsv("corrections.tsv", f"donor|recipient|decision\n{lines}")
    curate("align", write_scored_pairs(), *CORRECTIONS_OPTION, "-o", "aligned.tsv")
    page = report("aligned.tsv")
    page.select_option("#status", "every")
    for word in ("bus", "cat", "taxi"):
        page.fill("#search", word)
        locate_row(page, word).locator("[aria-pressed=true]:not([value=details])").click()
    assert page.inner_text("#progress") == "0 accepted · 1 rejected"
    save_decisions(page)
    for source in ("aligned.tsv", "pairs.tsv"):
        curate("export", source, *CORRECTIONS_OPTION, "-o", "out.tsv")
        assert sorted(read_tsv_column("out.tsv", "donor")) == sorted(
            read_tsv_column("pairs.tsv", "donor")
        )
        assert not any(line.get("review") for line in read_tsv_rows("out.tsv"))


def test_saved_state_persists_on_reload(report):
    write_tsv("corrections.tsv", "donor|recipient|decision\nbus|バス|accept")
    page = report(write_scored_pairs(), *CORRECTIONS_OPTION)
    press_keys(page, "rr")
    save_decisions(page)
    page.reload()
    assert page.inner_text("#unsaved") == ""
    assert page.inner_text("#progress") == "0 accepted · 2 rejected"


@pytest.mark.parametrize("keys", ["", "ak"])
def test_a_click_on_accept_confirms_a_donor_that_was_just_typed(report, keys):
    page = report(write_scored_pairs())
    press_keys(page, keys)
    locate_row(page, "バス").locator("[value=details]").click()
    page.fill("#recipient-ipa", "basɯ")
    page.fill("#new-donor", "bass")
    locate_row(page, "バス").locator("[value=accept]").click()
    (line,) = save_correction_rows(page)
    assert (line["decision"], line["new_donor"]) == ("accept", "bass")
    locate_row(page, "バス").locator("[value=accept]").click()
    (line,) = save_correction_rows(page)
    assert (line["decision"], line["new_donor"], line["recipient_ipa"]) == (
        "accept",
        "bass",
        "basɯ",
    )


def test_homographic_loan_and_name_have_separate_decisions(curate, report):
    lines = "donor|recipient|kind|score\nbus|バス|loan|0.5\nbus|バス|name|0.6"
    page = report(write_tsv("pairs.tsv", lines, donor_lang="en", recipient_lang="ja"))
    press_keys(page, "r")
    assert page.locator("#rows .reject").count() == 1
    save_decisions(page)
    curate("export", "pairs.tsv", *CORRECTIONS_OPTION, "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "kind") == ["name"]


def test_edits_adds_and_restores_by_mouse_in_narrow_viewport(curate, report):
    page = report(write_mined_entries(), width=640)
    locate_row(page, "-saidia").locator("[value=details]").click()
    assert page.locator("#forms th").all_inner_texts() == ["alisaidia", "kusaidia", "Saidi"]
    assert "Saidi amefika." in page.inner_text("#forms")
    page.click("#donors [value='سَعِدَ']")
    page.fill("#donor-ipa", "sa3ida!")
    page.click("#note")
    assert "is not IPA" in page.evaluate("document.querySelector('#donor-ipa').validationMessage")
    page.fill("#donor-ipa", "saʕida")
    page.click("#kinds [value=cognate]")
    locate_row(page, "-saidia").locator("[value=details]").click()

    locate_row(page, "mahaba").locator("[value=details]").click()
    page.fill("#new-donor", "مَحَبَّة")
    page.fill("#donor-ipa", "maħabba")
    page.select_option("#status", "under")
    assert get_loanwords(page) == ["dunia", "maji"]
    locate_row(page, "dunia").locator("[value=accept]").click()

    page.click("#add")
    for name, text in {"donor": "رَفِيق", "recipient": "rafiki", "gloss": "friend"}.items():
        page.fill(f"#add-{name}", text)
    page.click("#add-dialog .primary")
    page.reload()
    page.fill("#search", "friend")
    page.click("#rows [value=details]")
    page.fill("#donor-ipa", "rafiːq")

    save_decisions(page)
    curate("align", "mined.tsv", *CORRECTIONS_OPTION, "-o", "out.tsv")
    row_by_recipient = {line["recipient"]: line for line in read_tsv_rows("out.tsv")}
    assert (row_by_recipient["-saidia"]["donor"], row_by_recipient["-saidia"]["kind"]) == (
        "سَعِدَ",
        "cognate",
    )
    assert row_by_recipient["-saidia"]["donor_segments"] == "s a ʕ i d a"
    assert (row_by_recipient["mahaba"]["donor"], row_by_recipient["mahaba"]["donor_ipa"]) == (
        "مَحَبَّة",
        "m a ħ a b b a",
    )
    assert (row_by_recipient["rafiki"]["gloss"], row_by_recipient["rafiki"]["head"]) == (
        "friend",
        "r a f i _ k",
    )
    assert row_by_recipient["dunia"]["review"] == "accepted"
    page = report("out.tsv", *CORRECTIONS_OPTION)
    assert page.inner_text("#unsaved") == ""
    assert len(get_loanwords(page)) == 8


def test_judged_sample_appears_on_data_card(curate, report):
    def draw_sample():
        page.click("#sample")
        page.fill("#sample-size", "5")
        page.fill("#sample-judge", "the editors")
        page.click("#sample-dialog .primary")
        return get_donors(page)

    page = report(write_scored_pairs())
    first = draw_sample()
    assert len(first) == 5
    assert first != ["bus", "cat", "book", "table", "milk"]
    press_keys(page, "raaaa")
    assert "sample: 5 of 5 judged, 4 right" in page.inner_text("#progress")
    save_decisions(page)
    curate("export", "pairs.tsv", *CORRECTIONS_OPTION, "-o", "checked.tsv")
    page = report("checked.tsv", *CORRECTIONS_OPTION)
    assert draw_sample() == first
    curate("export", "checked.tsv", "--format", "datapackage", "-o", "set")
    card = Path("set/README.md").read_text("utf-8")
    assert "a precision of 80%" in card
    assert "Judged by the editors." in card


def test_second_sample_preserves_first_sample(curate, report):
    lines = "donor|recipient|kind\nbus|バス|loan\ncat|キャット|loan\nBob|ボブ|name"
    page = report(write_tsv("pairs.tsv", lines, donor_lang="en", recipient_lang="ja"))
    for kind in ("all", "loan", "loan"):
        page.click("#sample")
        page.select_option("#sample-kind", kind)
        page.fill("#sample-judge", "the editors")
        page.click("#sample-dialog .primary")
    for word, verdict in (("bus", "reject"), ("cat", "accept"), ("Bob", "accept")):
        locate_row(page, word).locator(f"[value={verdict}]").click()
    progress = "sample (all): 3 of 3 judged, 2 right · sample (loan): 2 of 2 judged, 1 right"
    assert progress in page.inner_text("#progress")
    save_decisions(page)
    curate("export", "pairs.tsv", *CORRECTIONS_OPTION, "--format", "datapackage", "-o", "set")
    card = Path("set/README.md").read_text("utf-8")
    assert "Of 3 pairs, drawn at random, 2 were" in card
    assert "Of 2 pairs of the kind `loan`, drawn at random, 1 were" in card


def test_the_best_pairs_under_the_threshold_come_first(report):
    write_mined_entries()
    page = report("mined.tsv")
    initial_loanwords, heading = get_loanwords(page), page.locator("#headings [value=score]")
    page.select_option("#status", "under")
    assert get_loanwords(page) == ["dunia", "maji"]
    assert heading.get_attribute("data-order") == "descending"
    assert locate_row(page, "dunia").locator("[value=accept]").inner_text() == "✓"
    page.select_option("#status", "")
    assert get_loanwords(page) == initial_loanwords
    page.select_option("#status", "under")
    heading.click()
    assert get_loanwords(page) == ["maji", "dunia"]
