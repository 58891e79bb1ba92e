import pytest
from helpers import write_file
from hypothesis import given, strategies as st

from curate.errors import DataError
from curate.phonology.languages import load_language
from curate.phonology.languages.rewrites import compile_rewriter
from curate.pronunciation.pronouncer import Pronouncer


@pytest.mark.parametrize(
    ("rules", "word", "rewritten"),
    [
        ("::V:: = [ai]\np t -> b d / ::V:: _ ::V::  % voicing", "patapit", "padabit"),
        ("b d -> p t / _ #", "bad", "bat"),
        ("0 -> e / # _ s[ptk]", "skola", "eskola"),
        ("h ' -> 0", "ha'a", "aa"),
        ("s sh -> s ʃ", "shas", "ʃas"),
        ("a b -> b a", "ab", "ba"),
        ("a -> b\nb -> c", "ab", "cc"),
        (r"(.)\1 -> \1ː / a _", "atta", "atːa"),
        ("NFD\n\\u0301 -> 0", "é", "e"),
        ("a -> e / _ [^a]", "aba", "eba"),
    ],
)
def test_applies_rule_notation(rules, word, rewritten):
    assert compile_rewriter(rules)([word, word]) == [rewritten, rewritten]


@pytest.mark.parametrize(
    ("rules", "expected_message"),
    [
        ("a > b", "write it as A -> B"),
        ("a b c -> d e", "3 items before the arrow and 2 after"),
        ("a -> b / ::V:: _", "::V:: is not defined"),
        (r"a -> b / _ \W", "beyond the word"),
        ("( -> b", "not a valid rule"),
        (r"a -> \2", "not a valid rule"),
        (r"a -> \n", "beyond the word"),
    ],
)
def test_invalid_rule_reports_cause(rules, expected_message):
    with pytest.raises(DataError, match=expected_message):
        compile_rewriter(rules)


ALPHABETS = {
    "ko": "국물같이라읽ㄱ",
    "hi": "कखमरािं़्",
    "th": "กรหมอวเแไาั่ะ",
    "vi": "anghiươệ",
    "he": "שלוםבָּ'",
    "kk": "аиуқме",
    "fr": "aesntéwç'",
    "ru": "аоемнйьі",
}


@given(st.data(), st.sampled_from(sorted(ALPHABETS)))
def test_batch_pronunciation_matches_single_word(data, code):
    words = data.draw(st.lists(st.text(ALPHABETS[code], min_size=1, max_size=5), max_size=5))
    pronouncer = Pronouncer(load_language(code))
    assert pronouncer(words) == [pronouncer([word])[0] for word in words]


def test_user_rules_replace_source_and_its_rewrites(curate):
    write_file("languages/fa.toml", "rules = 'پ د ر -> pa da r'")
    assert Pronouncer(load_language("fa"))(["پدر"])[0] == (("p a d a r",), "rules", "")
