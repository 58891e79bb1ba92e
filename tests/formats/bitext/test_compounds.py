from itertools import pairwise

from hypothesis import given, strategies as st

from curate.formats.bitext.compounds import join_compounds
from curate.formats.bitext.tokenization import encode_lines
from curate.phonology.languages import load_language


def tokenize_with_compounds(code, lines, headwords=()):
    text_language = load_language(code)
    text = join_compounds(encode_lines(lines, text_language, "words"), text_language, headwords)
    assert [text.words[k] for k in text.word_id_by_form] == list(
        map(text_language.to_key, text.forms)
    )
    values, starts = text.sentences
    return [[text.forms[k] for k in values[a:b]] for a, b in pairwise(starts)]


def test_merges_headword_tokens_within_sentence():
    lines = ["Cà phê và sô cô la", "cà", "phê"]
    assert tokenize_with_compounds("vi", lines, ["cà phê", "sô-cô-la", "cô la"]) == [
        ["Cà phê", "và", "sô cô la"],
        ["cà"],
        ["phê"],
    ]


def test_merges_collocations_without_dictionary():
    lines = ["tôi uống cà phê", "cà phê rất ngon", "anh bán cà phê", "uống trà", "tôi bán trà"]
    tokens = {token for line in tokenize_with_compounds("vi", lines) for token in line}
    assert {token for token in tokens if " " in token} == {"cà phê"}


def test_merges_headword_split_by_icu():
    assert "แฮชแท็ก" not in tokenize_with_compounds("th", ["ฉันใช้แฮชแท็ก"])[0]
    assert tokenize_with_compounds("th", ["ฉันใช้แฮชแท็ก"], ["แฮชแท็ก"]) == [["ฉัน", "ใช้", "แฮชแท็ก"]]


def test_keeps_tokens_of_space_delimited_language():
    assert tokenize_with_compounds("en", ["ice cream"], ["ice cream"]) == [["ice", "cream"]]


@given(st.lists(st.lists(st.sampled_from(["a", "B", "b", "c"]), max_size=6), max_size=5))
def test_preserves_syllable_sequence(sentences):
    lines = [" ".join(sentence) for sentence in sentences]
    assert [
        " ".join(line) for line in tokenize_with_compounds("vi", lines, ["a b", "a b c"])
    ] == lines
