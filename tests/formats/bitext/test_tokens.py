from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

from curate.formats.bitext.tokenization import encode_lines, tokenize
from curate.phonology.languages import load_language


@pytest.mark.parametrize(
    ("code", "text", "tokens"),
    [
        ("ar", "قَرَأَ ٱلْكِتَابَ، ثمّ", "قَرَأَ الْكِتَابَ ثمّ"),
        ("sw", "Ng’ombe na 'ng'ombe'.", "Ng'ombe na ng'ombe"),
        ("ja", "私はｺｰﾋｰとアイス・クリーム。", "私 は コーヒー と アイス クリーム"),
        ("en", "\u200ebus\u00a0stop", "bus stop"),
    ],
)
def test_tokenizes_and_normalizes_words(code, text, tokens):
    assert tokenize(text, load_language(code)) == tokens.split()


LANGUAGES = [load_language(code) for code in ("ar", "ja", "en")]


@given(
    st.lists(st.text("aB' .\t\r\u00a0\u200eكَـアー私", max_size=10), max_size=4),
    st.sampled_from(LANGUAGES),
    st.sampled_from(["words", "all", "given"]),
)
def test_batch_encoding_matches_per_line_tokenization(lines, text_language, tokens):
    text = encode_lines(lines, text_language, tokens)
    values, starts = text.sentences
    forms = [[text.forms[k] for k in values[a:b]] for a, b in pairwise(starts)]
    assert forms == [tokenize(line, text_language, tokens) for line in lines]
    assert [text.words[k] for k in text.word_id_by_form] == list(
        map(text_language.to_key, text.forms)
    )
