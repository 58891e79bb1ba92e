"""Both models produce spellings that are valid for the recipient's language and script."""

import itertools
import re
import unicodedata

import pandas as pd
import pytest
from hypothesis import given, strategies as st

from curate import api
from curate.phonology.languages import load_language
from curate.training.orthography import learn_orthography
from curate.training.scripts import repair_script

HANGUL = re.compile("[가-힣]+")
JAMO = [
    chr(code)
    for span in ((0x1100, 0x1113), (0x1161, 0x1176), (0x11A8, 0x11C3))
    for code in range(*span)
]


def build_table(pairs, pair):
    return api.gather(pd.DataFrame(pairs, columns=["donor", "recipient"]), pair).kept


def train_and_save(train, pairs, pair, tmp_path):
    """Return the saved model's path, so that tests also cover orthography serialization."""
    model, _ = train(build_table(pairs, pair))
    model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("written", "expected"),
    [("커ᄇ", "컵"), ("ᄉ타", "스타"), ("ᅡᆫᅡ", "아나"), ("ोम", "ओम"), ("םלך", "מלך"), ("ςας", "σας")],
)
def test_repair_script_fixes_malformed_words(written, expected):
    assert repair_script(written) == expected


def test_a_second_vowel_sign_becomes_a_letter_unless_the_script_stacks_them():
    assert repair_script("दरिाई") == "दरिआई"
    assert [repair_script(word) for word in ("ज़मीं", "கொடு", "ကော်ဖီ")] == ["ज़मीं", "கொடு", "ကော်ဖီ"]


def test_mlp_outputs_no_consecutive_vowel_signs(tmp_path):
    """The data has valid consecutive marks: a nasal sign follows a vowel sign."""
    onsets, vowels = {"k": "क", "m": "म", "t": "त", "b": "ब"}, {"a": "ा", "i": "ी", "o": "ो"}
    codas = {"l": "ल", "r": "र", "nd": "ंद"}
    pairs = [
        ("".join(word), onsets[word[0]] + vowels[word[1]] + codas[word[2]])
        for word in itertools.product(onsets, vowels, codas)
    ]
    model = train_and_save(api.train_mlp, pairs, "id-hi", tmp_path)
    answers = api.predict(model, ["kaol", "miar", "toand"], top=5, attested=False)[
        "answer"
    ].tolist()
    assert all(answers)
    assert not re.search("[ाीो]{2}", " ".join(answers))


@given(st.text(JAMO, min_size=1, max_size=6))
def test_any_jamo_become_whole_syllables(jamo):
    word = repair_script(jamo)
    assert HANGUL.fullmatch(word)
    assert repair_script(word) == word


@pytest.mark.parametrize("train", [api.train_mlp, api.train_ot])
@pytest.mark.parametrize("count", [5, 60])
def test_korean_answers_are_whole_syllables(train, count, tmp_path):
    onsets, vowels = (
        {"k": "ᄏ", "t": "ᄐ", "m": "ᄆ", "n": "ᄂ"},
        {"a": "ᅡ", "i": "ᅵ", "o": "ᅩ", "e": "ᅦ"},
    )
    codas = {"p": "ᆸ", "m": "ᆷ", "n": "ᆫ", "k": "ᆨ"}
    pairs = [
        (
            "".join(word),
            unicodedata.normalize("NFC", onsets[word[0]] + vowels[word[1]] + codas[word[2]]),
        )
        for word in itertools.product(onsets, vowels, codas)
    ]
    model = train_and_save(train, pairs[1:][:count], "id-ko", tmp_path)
    answers = api.predict(model, ["kap", "amp", "strik"], top=3, attested=False)["answer"].tolist()
    assert all(map(HANGUL.fullmatch, answers))
    assert count < 60 or answers[0] == "캅"


def test_an_arabic_word_starts_with_a_seat_for_its_hamza():
    consonants = {"k": "ك", "t": "ت", "b": "ب", "r": "ر", "m": "م", "s": "س"}
    consonant_pairs = [
        (a + " " + b, x + y) for (a, x), (b, y) in itertools.permutations(consonants.items(), 2)
    ]
    words = [(f"ʔ a {ipa}", f"أ{word}") for ipa, word in consonant_pairs] + [
        (f"{ipa} aː ʔ", f"{word}اء") for ipa, word in consonant_pairs * 2
    ]
    ipa, written = zip(*words, strict=True)
    spell = learn_orthography(load_language("ar"), written, ipa)
    assert spell(["ʔ", "a", "k", "t", "b", "r"]) == "أكتبر"
    assert spell(["s", "m", "k", "aː", "ʔ"]) == "سمكاء"


@pytest.mark.parametrize("train", [api.train_mlp, api.train_ot])
def test_romanian_writes_k_as_ch_before_a_front_vowel(train, tmp_path):
    syllables = {
        "ka": "ca",
        "ke": "che",
        "ki": "chi",
        "ko": "co",
        "bu": "bu",
        "ma": "ma",
        "te": "te",
    }
    pairs = [
        (first + second + "t", syllables[first] + syllables[second] + "t")
        for first, second in itertools.product(syllables, repeat=2)
        if (first, second) != ("bu", "ke")
    ]
    model = train_and_save(train, pairs, "id-ro", tmp_path)
    assert api.predict(model, "/buket/", attested=False)["answer"].tolist() == ["buchet"]


@pytest.fixture(scope="module")
def two_spellings():
    """A table in which the spelling of /k/ follows the donor, and is unpredictable from sounds."""
    rows = [
        {
            "donor": k + v + c,
            "recipient": k + v + c + "u",
            "donor_ipa": f"k {v} {c}",
            "recipient_ipa": f"k {v} {c} u",
        }
        for k, v, c in itertools.product("kq", "aeiou", "mnlst")
    ]
    return api.gather(pd.DataFrame(rows[1:-1]), "ain-nv").kept


def test_mlp_learns_spelling_not_predictable_from_sounds(curate, two_spellings):
    api.train_mlp(two_spellings).model.save("model")
    words = ["kam /kam/", "qut /kut/"]
    assert api.predict("model", words, attested=False)["answer"].tolist() == ["kamu", "qutu"]
    assert api.predict("model", words, script="ipa", attested=False)["answer"].tolist() == [
        "k a m u",
        "k u t u",
    ]
    lines = [line.split()[:6] for line in api.explain("model", words[1]).splitlines()]
    assert lines[2] == ["segment", "letters", "head", "consonant", "vowel", "written"]
    assert (lines[3], lines[5]) == (list("kqk__q"), [*"ttt_u", "tu"])
    assert (
        api.evaluate("model", two_spellings.assign(split="train"), split="train")["head_error"] == 0
    )


def test_spelling_ablation_outputs_sounds(two_spellings):
    model = api.train_mlp(two_spellings, without=["spelling"]).model
    first, second = api.predict(model, ["kam /kam/", "qam /kam/"], attested=False)["answer"]
    assert first == second
