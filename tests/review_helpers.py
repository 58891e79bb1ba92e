"""Helpers that operate and inspect the report page in a browser."""

from pathlib import Path

from helpers import parse_tsv_rows


def get_donors(page):
    return page.locator("#rows .donor").all_text_contents()


def get_loanwords(page):
    return page.locator("#rows .recipient").all_text_contents()


def locate_row(page, word):
    return page.locator("#rows .row", has=page.locator(f".word[title='{word}']"))


def press_keys(page, keys):
    for key in keys:
        page.keyboard.press(key)


def save_correction_rows(page):
    with page.expect_download() as download:
        page.click("#save")
        if page.is_visible("#notes-dialog"):
            page.set_input_files("#notes-file", "corrections.tsv")
    download.value.save_as("corrections.tsv")
    return parse_tsv_rows(Path("corrections.tsv").read_text("utf-8-sig"))


def save_decisions(page):
    return {(line["donor"], line["decision"], line["kind"]) for line in save_correction_rows(page)}
