"""Notes and user-defined columns stay out of the report, and a sample describes only its list."""

from pathlib import Path

from helpers import read_tsv_rows, write_file
from publishing_helpers import write_tsv
from review_helpers import press_keys, save_correction_rows

PAIRS = (
    "donor|recipient|score|speaker\nbus|バス|0.5|Amina\ncat|キャット|0.6|Amina\npen|ペン|0.7|Amina"
)


def write_pairs(text=PAIRS):
    return write_tsv("pairs.tsv", text, donor_lang="en", recipient_lang="ja")


def test_private_cells_are_not_embedded_and_are_saved_from_the_chosen_file(report):
    write_file(
        "old.csv",
        "donor,recipient,decision,note,judge,informant\n"
        'bus,バス,reject,"ask Juma, again",Neema,Baraka\nCat,キャット,accept,Zawadi,,\n',
    )
    page = report(write_pairs(), "--corrections", "old.csv")
    published = "".join(path.read_text("utf-8") for path in Path().glob("report.html*"))
    for text in ("Amina", "Juma", "Neema", "Baraka", "Zawadi", "informant"):
        assert text not in published
    press_keys(page, "as")
    page.set_input_files("#notes-file", write_file("other.txt", "no columns"))
    page.wait_for_selector("#notes-error:has-text('other.txt is not a corrections file')")
    with page.expect_download() as download:
        page.set_input_files("#notes-file", "old.csv")
    download.value.save_as("new.tsv")
    rows = {
        (row["recipient"], row["decision"], row["note"], row["judge"], row["informant"])
        for row in read_tsv_rows("new.tsv")
    }
    assert rows == {
        ("バス", "accept", "ask Juma, again", "Neema", "Baraka"),
        ("キャット", "", "Zawadi", "", ""),
        ("キャット", "accept", "", "", ""),
    }


def test_note_typed_in_the_page_survives_a_rebuild(report):
    page = report(write_pairs())
    press_keys(page, "e")
    page.fill("#note", "ask Juma")
    press_keys(page, ["Enter"])
    save_correction_rows(page)
    page = report("pairs.tsv", "--corrections", "corrections.tsv")
    assert "Juma" not in Path("report.html").read_text("utf-8")
    assert [row["note"] for row in save_correction_rows(page)] == ["ask Juma"]


def test_card_ignores_the_sample_of_an_earlier_list(curate, report):
    def export_card(text):
        write_pairs(text)
        options = ("--pair", "en-ja", "--corrections", "corrections.tsv")
        curate("gather", "pairs.tsv", *options, "-o", "list.tsv")
        curate("export", "list.tsv", "--format", "datapackage", "-o", "set")
        return Path("set/README.md").read_text("utf-8")

    curate("gather", write_pairs(), "--pair", "en-ja", "-o", "list.tsv")
    page = report("list.tsv")
    page.click("#sample")
    page.click("#sample-dialog .primary")
    press_keys(page, "raa")
    save_correction_rows(page)
    assert "a precision of 67%" in export_card(PAIRS)
    assert "It has not been measured" in export_card(PAIRS + "\nmap|マップ|0.9")
