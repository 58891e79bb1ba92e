"""The page and the commands agree on which pair a decision is about, and on what is valid."""

import itertools
import random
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
    locate_row,
    press_keys,
    save_correction_rows,
    save_decisions,
)

from curate.datasets.review.identity import WordIdentity
from curate.errors import UnreadableWordError
from curate.phonology.languages import load_language
from curate.phonology.segments import segment
from curate.publishing.report import page as page_module
from curate.publishing.report.ipa_grammar import build_ipa_grammar

CORRECTIONS_OPTION = ("--corrections", "corrections.tsv")
SCRIPT_DIRECTORY = Path(page_module.__file__).with_name("script")


def add_pair(page, donor, recipient, gloss=""):
    page.click("#add")
    for name, text in {"donor": donor, "recipient": recipient, "gloss": gloss}.items():
        page.fill(f"#add-{name}", text)
    page.click("#add-dialog .primary")


def evaluate_with_script(tab, name, expression, data):
    script = (SCRIPT_DIRECTORY / name).read_text("utf-8")
    return tab.evaluate(f"(data) => {{ {script}\nreturn {expression}; }}", data)


def test_adding_a_spelling_variant_accepts_the_existing_pair(curate, report):
    page = report(write_mined_entries())
    add_pair(page, "كتاب", "Kitabu")
    assert get_donors(page) == ["كِتَاب"]
    assert save_decisions(page) == {("كِتَاب", "accept", "loan")}

    add_pair(page, "كتاب", "kitabu", "a volume")
    assert "a volume" in locate_row(page, "kitabu").inner_text()
    save_decisions(page)
    curate("export", "mined.tsv", *CORRECTIONS_OPTION, "-o", "out.tsv")
    row = read_row_by_recipient("out.tsv", "kitabu")
    assert (row["gloss"], row["count"]) == ("a volume", "5")


def test_rejecting_an_added_pair_with_other_vowels_keeps_the_mined_pair(curate, report):
    page = report(write_mined_entries())
    add_pair(page, "كُتَّاب", "kitabu")
    locate_row(page, "كُتَّاب").locator("[value=reject]").click()
    assert save_decisions(page) == {("كُتَّاب", "reject", "loan")}
    curate("export", "mined.tsv", *CORRECTIONS_OPTION, "-o", "out.tsv")
    assert read_row_by_recipient("out.tsv", "kitabu")["count"] == "5"


def test_adding_an_ambiguous_spelling_is_refused(report):
    lines = "donor|recipient|donor_ipa\nمَلَك|malkia|malak\nمَلِك|malkia|malik"
    page = report(write_tsv("pairs.tsv", lines, donor_lang="ar", recipient_lang="sw"))
    add_pair(page, "ملك", "malkia")
    message = page.evaluate("document.querySelector('#add-donor').validationMessage")
    assert "matches several pairs" in message
    assert page.inner_text("#unsaved") == ""


def test_file_line_in_another_spelling_is_shown_on_its_row(report):
    write_tsv("corrections.tsv", "donor|recipient|decision\nكتاب|kitabu|reject")
    page = report(write_mined_entries(), *CORRECTIONS_OPTION)
    locate_row(page, "kitabu").locator("[value=accept]").click()
    assert save_decisions(page) == {("كِتَاب", "accept", "")}


def test_escape_discards_typed_donor_and_accept_keeps_committed_donor(report):
    page = report(write_scored_pairs())
    press_keys(page, ["d", *"ba", "Escape"])
    assert (page.input_value("#new-donor"), page.inner_text("#unsaved")) == ("bus", "")
    press_keys(page, ["d", *"bass", "Enter"])
    locate_row(page, "バス").locator("[value=accept]").click()
    page.fill("#donor-ipa", "basˈ")
    press_keys(page, ["Enter", "Escape"])
    (line,) = save_correction_rows(page)
    assert (line["decision"], line["new_donor"], line["donor_ipa"]) == ("accept", "bass", "")


def test_deleted_line_is_undecided_and_can_be_restored(report):
    page = report(write_scored_pairs())
    press_keys(page, "ra")
    save_decisions(page)
    lines = Path("corrections.tsv").read_text("utf-8").splitlines(keepends=True)
    write_file("corrections.tsv", "".join(line for line in lines if not line.startswith("bus")))
    page = report("pairs.tsv", *CORRECTIONS_OPTION)
    assert page.inner_text("#progress") == "1 accepted · 0 rejected"
    assert page.inner_text("#unsaved") == ""
    page.click("#restore")
    assert save_decisions(page) == {("bus", "reject", ""), ("cat", "accept", "")}


def test_chart_cell_equals_adaptations_row_with_tied_scores(curate, report):
    # The page sorts the rows by recipient, which reverses these two forms of one loan.
    write_tsv(
        "pairs.tsv",
        """donor|recipient|donor_stem|recipient_stem|score|donor_ipa|recipient_ipa
        kitab|vitabu|kitab|tabu|0.9|k i t a b|v i t a b u
        kitab|kitabu|kitab|tabu|0.9|k i t a b|k i t a b u
        kalam|kalamu|kalam|kalamu|0.9|k a l a m|k a l a m u""",
        donor_lang="ar",
        recipient_lang="sw",
    )
    curate("adaptations", "pairs.tsv", "-o", "counts.tsv")
    (expected_count,) = (
        int(row["loans"])
        for row in read_tsv_rows("counts.tsv")
        if (row["segment"], row["context"], row["result"]) == ("k", "all", "k")
    )
    cell = report("pairs.tsv").locator("#sounds button[data-segment=k]").first
    assert len(cell.get_attribute("data-rows").split()) == expected_count == 2
    assert read_tsv_column("counts.rejected.tsv", "recipient") == ["vitabu"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("ar", "ملك مَلَك مَلِك مَلك مـلك أمل امل إمل مالك"),
        ("tr", "Irmak ırmak irmak İrmak -ırmak kâr kar o’na o'na"),
        ("ja", "ガス カス がす ｶﾞｽ ガ・ス"),
        ("el", "ΟΔΟΣ οδός οδος όδος"),
        ("sr", "Љубав ljubav LJUBAV чај čaj ćaj"),
    ],
)
def test_page_and_python_match_the_same_spellings(tab, code, words):
    identity = WordIdentity(load_language(code))
    pairs = list(itertools.combinations(words.split(), 2))
    expected = [identity.is_same_word(*pair) for pair in pairs]
    assert set(expected) == {True, False}
    data = {"variants": identity.variants, "marks": identity.marks, "pairs": pairs}
    expression = "data.pairs.map(([a, b]) => new WordIdentity(data).createMatcher(a)(b))"
    assert evaluate_with_script(tab, "identity.js", expression, data) == expected


def test_page_and_python_accept_the_same_ipa(tab):
    def is_ipa(text):
        try:
            segment(text)
        except UnreadableWordError:
            return False
        return True

    symbols = [*"aaaiɚtsgmnçʔ  ˈˌː:ʰⁿˀ.#/[]˧˥¹²⁻ꜜ357Q!", "\u0303", "\u0329", "\u032f", "\u0361"]
    generator = random.Random(0)
    texts = ["qahwaˈ", "ˈqahwa", "ːa", "t͡", "ma35"]
    texts += ["".join(generator.choices(symbols, k=generator.randint(1, 6))) for _ in range(3000)]
    data = {"ipaGrammar": build_ipa_grammar(), "texts": texts}
    errors = evaluate_with_script(tab, "ipa.js", "data.texts.map(getIpaError)", data)
    assert [
        text for text, error in zip(texts, errors, strict=True) if is_ipa(text) == bool(error)
    ] == []
