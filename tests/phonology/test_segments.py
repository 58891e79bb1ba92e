import unicodedata

import pytest
from hypothesis import given, strategies as st

from curate.errors import UnreadableWordError
from curate.phonology.features import FEATURES, LETTERS, compute_distance, compute_feature_values
from curate.phonology.languages import load_language
from curate.phonology.segments import segment


@pytest.mark.parametrize(
    ("ipa", "segments"),
    [
        ("gari", "ɡ a r i"),
        ("ka:r", "k aː r"),
        ("t͡ʃaⁿda", "t͡ʃ a ⁿd a"),
        ("dʒ a ts sˤ", "d͡ʒ a t͡s sˤ"),
        ("/ˈkæt.ʰ/", "k ˈæ tʰ"),
        ("p a ː # ç a˥˩", "p a ː # ç a˥˩"),
    ],
)
def test_segments(ipa, segments):
    assert segment(ipa) == segments.split()


@pytest.mark.parametrize(("ipa", "code"), [("ka7", "U+0037"), ("k_h", "U+005F"), ("ʰa", "U+02B0")])
def test_non_ipa_error_reports_code_point(ipa, code):
    with pytest.raises(UnreadableWordError, match=code.replace("+", r"\+")):
        segment(ipa)


letters = st.sampled_from(sorted(set(LETTERS) - {"ː"}))
sounds = st.builds("".join, st.tuples(letters, st.sampled_from(["", "ː", "ʰ", "ˤ", "\u0303"])))


@given(st.lists(sounds, max_size=8))
def test_segmentation_is_lossless_and_idempotent(symbols):
    segments = segment("".join(symbols))
    joined = unicodedata.normalize("NFD", "".join(segments)).replace("\u0361", "")
    assert joined == unicodedata.normalize("NFD", "".join(symbols))
    assert segment(" ".join(segments)) == segments
    assert all(len(compute_feature_values(symbol)) == len(FEATURES) for symbol in segments)


@given(sounds, sounds)
def test_distance_is_symmetric(a, b):
    assert compute_distance(a, b) == pytest.approx(compute_distance(b, a))
    assert compute_distance(a, a) == 0


def test_thirteen_features_distinguish_english_phonemes():
    inventory = load_language("en").inventory.split()
    assert len(FEATURES) == 13
    assert len(set(map(compute_feature_values, inventory))) == len(inventory)
