from hypothesis import given, settings, strategies as st

from curate.core.arrays import Numbering, pack, pack_tokens


@settings(max_examples=25)
@given(st.lists(st.text("aː \t\u00a0\u3000\x1f", max_size=6), min_size=1, max_size=4))
def test_many_texts_are_split_like_str_split(texts):
    texts, expected_ids, actual_ids = texts * 2_000, Numbering(["ː"]), Numbering(["ː"])
    expected = pack([text.split() for text in texts], expected_ids)
    actual = pack_tokens(texts, actual_ids)
    assert [part.tolist() for part in actual] == [part.tolist() for part in expected]
    assert actual_ids == expected_ids
