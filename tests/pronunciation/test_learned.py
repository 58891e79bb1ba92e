"""Pronunciations that are learned from a lexicon."""

import itertools

import pytest

from curate.phonology.languages import load_language
from curate.pronunciation.lexicon_reader import Lexicon
from curate.pronunciation.sources import learned
from curate.pronunciation.transcriber import transcribe_each

LANGUAGE = load_language("sw")
WORDS = ["".join(word) for word in itertools.product("cmst", "aié", "cnl", "aiou", ["", "m", "h"])]
HELD_OUT_WORDS = ["cécih", "sacum", "cino"]


def transcribe_reference(word):
    """c is s before a front vowel and else k, and h is silent."""
    word = word.replace("é", "e").replace("ce", "se").replace("ci", "si").replace("c", "k")
    return list(word.replace("h", ""))


def build_lexicon(words):
    return Lexicon(
        words, [" ".join(transcribe_reference(word)) for word in words], [0.0] * len(words)
    )


def build_rule_transcriber(to_segments):
    return lambda words: transcribe_each(words, lambda word: [to_segments(word)], "table")


LEXICON = build_lexicon([word for word in WORDS if word not in HELD_OUT_WORDS])


def test_model_with_lower_error_than_rules_transcribes_unseen_words(monkeypatch, tmp_path):
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path))
    transcribe = learned.train_transcriber(LEXICON, LANGUAGE, build_rule_transcriber(list))
    *readings, failed = transcribe([*HELD_OUT_WORDS, "CINO", "caz"])
    assert [reading.ipa for reading in readings] == ["s e s i", "s a k u m", "s i n o", "s i n o"]
    assert {reading.source for reading in readings} == {"learned"}
    assert "'z'" in failed.error

    monkeypatch.setattr(learned, "train_g2p", lambda *_: pytest.fail("the model was not cached"))
    assert learned.train_transcriber(LEXICON, LANGUAGE, None)(HELD_OUT_WORDS) == readings[:3]


def test_returns_none_if_rules_are_as_accurate():
    assert (
        learned.train_transcriber(LEXICON, LANGUAGE, build_rule_transcriber(transcribe_reference))
        is None
    )


def test_returns_none_for_small_lexicon():
    assert learned.train_transcriber(build_lexicon(WORDS[:50]), LANGUAGE, None) is None


def test_english_prediction_replaces_non_ascii_latin_letters():
    assert learned.predict_english(["Akın", "Daði"]) == learned.predict_english(["akin", "dadi"])
