import html

import pytest
from helpers import read_tsv_column, write_file
from hypothesis import given, strategies as st

from curate.core.text_io import unescape_entities
from curate.formats.bitext.readers import iter_parallel_lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ng&apos;ombe &#124; &#x41;", "ng'ombe | A"),
        ("&amp;quot; &amp; quot ; & apos ;", '" " \''),
        ("a&#10;b&nbsp;c", "a b c"),
        ("R&D; &notes; a & b", "R&D; &notes; a & b"),
    ],
)
def test_unescapes_entities(text, expected):
    assert unescape_entities(text) == expected


@given(st.text("ab<>&'\" "))
def test_unescaping_inverts_escaping(text):
    assert unescape_entities(html.escape(text)) == text


def test_parallel_text_is_unescaped(tmp_path):
    left = write_file(tmp_path / "a.sw", "ng&apos;ombe\n")
    right = write_file(tmp_path / "a.en", "&quot;cow&quot;\n")
    assert list(iter_parallel_lines(left, right, "utf-8")) == [(1, "ng'ombe", '"cow"')]


def test_corpus_escapes_are_not_words(curate):
    write_file("news.sw", "&quot; ng&apos;ambo &quot;\n")
    curate("lexicon", "sw", "--corpus", "news.sw", "--no-installed", "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "word") == ["ng'ambo"]
