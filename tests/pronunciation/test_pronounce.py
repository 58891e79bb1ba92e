import os
from pathlib import Path

import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file, write_pair_list
from hypothesis import given, strategies as st

from curate.phonology.languages import load_language
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.speller import Speller, build_spelling_table

JAPANESE = load_language("ja")


@pytest.mark.parametrize(
    ("code", "word", "ipa"),
    [
        ("en", "cat", "k ˈæ t"),
        ("en", "Ice-cream", "ˈa ɪ̯ s # k ɹ ˈiː m"),
        ("en", "café", "k ə f ˈe ɪ̯"),
        ("ja", "キャット", "k j a t t o"),
        ("ja", "パーティー", "p a ː t i ː"),
        ("ja", "シェフ", "ɕ e ɸ u"),
        ("ja", "ジェット", "d͡ʑ e t t o"),
        ("ja", "ウェブ", "w e b u"),
        ("ja", "ｺｰﾋｰ", "k o ː h i ː"),
        ("ja", "こんや", "k o ɴ j a"),
        ("ja", "煙草", "t a b a k o"),
        ("ar", "قهوة", "q a h w a"),
        ("ar", "كِتَاب", "k i t aː b"),
        ("ar", "قهـــوة", "q a h w a"),
        ("ar", "كِتَـــاب", "k i t aː b"),
        ("ar", "وزير", "w a z iː r"),
        ("ar", "وزيـــر", "w a z iː r"),
        ("ar", "الشَّمْسُ", "a ʃ ʃ a m s"),
        ("kk", "физикалық", "f i z i k ɑ l ɯ q"),
        ("kk", "зима", "z i m ɑ"),
        ("kk", "президенттің", "p r e z i d e n t t ɘ ŋ"),
        ("kk", "клубы", "k l u b ɯ"),
        ("kk", "жина", "ʒ ɘ j n ɑ"),
        ("kk", "таниды", "t ɑ n ɘ j d ɯ"),
        ("ru", "зима", "zʲ i m a"),
        ("ru", "музей", "m u zʲ e j"),
        ("ru", "жар", "ʒ a r"),
        ("ru", "царь", "t͡s a rʲ"),
        ("ru", "семья", "sʲ i mʲ j a"),
        ("ru", "химия", "xʲ i mʲ i j ə"),
        ("ru", "бульон", "b u lʲ j ɵ n"),
        ("sw", "ng'ombe", "ŋ o m b e"),
        ("sw", "ng’ombe", "ŋ o m b e"),
        ("sw", "Qatar", "k a t a r"),
    ],
)
def test_pronunciations(code, word, ipa):
    assert Pronouncer(load_language(code))([word])[0].ipa == ipa


SPELLER = Speller(build_spelling_table(JAPANESE), JAPANESE.geminate)


@given(st.lists(st.sampled_from(sorted(JAPANESE.table)), min_size=1, max_size=6))
def test_kana_spelling_round_trip_preserves_ipa(units):
    pronouncer = Pronouncer(JAPANESE)
    ipa = pronouncer(["".join(units)])[0].ipa
    assert pronouncer([SPELLER(ipa.split())])[0].ipa == ipa


def run_pronounce(curate, pairs, *options, pair="en-ja"):
    curate("gather", write_pair_list("list.tsv", pairs), "--pair", pair, "-o", "pairs.tsv")
    curate("pronounce", "pairs.tsv", "-o", "out.tsv", *options)
    return read_tsv_rows("out.tsv")


def test_rejects_unreadable_row_with_location(curate):
    pairs = [
        ("e-mail", "イーメール"),
        ("k_h", "ケー"),
        ("|||", "バー"),
        ("bus", "bus"),
        ("a" * 300, "ア"),
    ]
    assert [row["donor"] for row in run_pronounce(curate, pairs)] == ["e-mail"]
    assert read_tsv_column("out.rejected.tsv", "place") == [
        f"pairs.tsv:{line}" for line in (3, 4, 5, 6)
    ]
    assert "U+0073" in read_tsv_column("out.rejected.tsv", "reason")[2]
    assert "limit of 200" in read_tsv_column("out.rejected.tsv", "reason")[3]


@pytest.mark.parametrize("entry", ["bus\tb u s\n", "BUS ||| bus\n", "word\tipa\nbus\tb u s\n"])
def test_user_lexicon_takes_precedence(curate, entry):
    write_file("words.txt", entry)
    row = run_pronounce(curate, [("bus stop", "バスストップ")], "--lexicon", "en=words.txt")[0]
    assert (row["donor_ipa"], row["donor_ipa_source"]) == (
        "b u s # s t ˈɑ p",
        "lexicon+cmudict",
    )
    assert row["recipient_ipa_source"] == "kana"


def test_user_ipa_is_kept_and_standardised(curate):
    write_file("list.tsv", "donor\trecipient\tdonor_ipa\ncar\tgari\tka:r\nbus\tbasi\tb4s\n")
    curate("gather", "list.tsv", "--pair", "en-sw", "-o", "pairs.tsv")
    curate("pronounce", "pairs.tsv", "-o", "out.tsv")
    assert [(r["donor_ipa"], r["donor_ipa_source"]) for r in read_tsv_rows("out.tsv")] == [
        ("k aː r", "given")
    ]
    assert "U+0034" in read_tsv_column("out.rejected.tsv", "reason")[0]


def test_corrupt_or_unwritable_cache_does_not_affect_output(curate, monkeypatch, tmp_path):
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "cache"))
    first = run_pronounce(curate, [("كتاب", "kitabu")], pair="ar-sw")
    cached = list(Path(os.environ["CURATE_CACHE"]).glob("*.sqlite"))
    assert len(cached) == 2
    for file in cached:
        file.write_bytes(b"not a database" * 100)
    assert run_pronounce(curate, [("كتاب", "kitabu")], pair="ar-sw") == first
    monkeypatch.setenv("CURATE_CACHE", str(write_file("a-file", "") / "cache"))
    assert run_pronounce(curate, [("كتاب", "kitabu")], pair="ar-sw") == first


@pytest.fixture
def pronounce_with_lexicon(curate):
    curate("gather", write_pair_list("l.tsv", [("bus", "バス")]), "--pair", "en-ja", "-o", "p.tsv")

    def run(text, status=0):
        return curate(
            "pronounce", "p.tsv", "--lexicon", f"en={write_file('en.txt', text)}", status=status
        )

    return run


@pytest.mark.parametrize(
    "text",
    [
        "Word\tPOS\tPronunciation\nbus\tnoun\tb ʊ s\n",
        "My words\n\nipa;word;count\nb ʊ s;bus;1,5\n",
        '"bus"\t"b ʊ s"\r\n',
        "bus,b ʊ s,12\n",
        "ice cream\taɪskɹim\nhot dog\thɑtdɑɡ\nbus\tbʊs\n",
        '"quote"\tk w o t\n"end\tɛ n d\nbus\tb ʊ s\n',
    ],
)
def test_reads_lexicon_format_variants(pronounce_with_lexicon, text):
    assert "\tb ʊ s\t" in pronounce_with_lexicon(text).out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bus\tnoun\tb ʊ s\n", "en.txt:1: with more columns, a header must say"),
        ("b ʊ s\tbus\n", "en.txt:1: expected a word, then"),
        ("word,ipa\nbus,b,ʊ s\n", "en.txt:2: 3 fields"),
        ("word\tipa\n", "no words"),
        ("word\tipa\tcount\nbus\tb ʊ s\tmany\n", "en.txt:2:count:"),
    ],
)
def test_rejects_ambiguous_lexicon(pronounce_with_lexicon, text, message):
    assert message in pronounce_with_lexicon(text, status=1).err
