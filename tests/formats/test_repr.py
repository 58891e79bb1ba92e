import pytest
from helpers import write_file

from curate import api
from curate.formats.dictionaries import read_dictionary


def test_outcome_repr_shows_row_counts(tmp_path):
    path = write_file(tmp_path / "list.tsv", "donor\trecipient\nbus\tバス\ncat\tキャット\nbook\t\n")
    assert repr(api.gather(path, pair="en-ja")) == "<Outcome: kept=2, rejected=1>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sw\ten\nkitabu\tbook\nmaji\twater\n", "<Dictionary sw-en: entries=2, skipped=0>"),
        ("word\tgloss\nkitabu\tbook\n\twater\n", "<Dictionary und: entries=1, skipped=1>"),
    ],
)
def test_dictionary_repr_shows_languages_and_entry_counts(tmp_path, text, expected):
    assert repr(read_dictionary(write_file(tmp_path / "words.tsv", text))) == expected
