"""Tests of tokenisation, key normalisation and pronunciation across scripts."""

from itertools import product

import pytest
from helpers import parse_tsv_rows, read_tsv_rows, write_file

from curate.errors import DataError
from curate.formats.bitext.tokenization import tokenize
from curate.phonology.features import compute_distance, strip_prosody
from curate.phonology.languages import load_language
from curate.phonology.segments import segment
from curate.pronunciation.pronouncer import Pronouncer, build_pronouncer
from curate.pronunciation.vocabulary import transcribe_vocabulary


def pronounce(code, word, **options):
    return Pronouncer(load_language(code))([word], **options)[0]


@pytest.mark.parametrize(
    ("code", "word", "ipa"),
    [
        ("fr", "crème", "k ʁ ɛ m"),
        ("fr", "taxi", "t a k s i"),
        ("fr", "voile", "v w a l"),
        ("fr", "football", "f u t b o l"),
        ("fr", "arthritique", "a ʁ t ʁ i t i k"),
        ("fr", "sympathie", "s ɛ̃ p a t i"),
        ("pt", "é", "ɛ"),
        ("ur", "کتاب", "k ɪ t aː b"),
        ("fa", "پدر", "p e d æ r"),
        ("fa", "تلفن", "t e l e f o n"),
        ("hi", "ऑफ़िस", "ɔ f ɪ s"),
        ("hi", "फ़िल्म", "f ɪ l m"),
        ("hi", "समझना", "s ə m ə d͡ʒʱ n aː"),
        ("zh", "咖啡", "kʰ a˥ f e˥ i̯"),
        ("ko", "라디오", "ɾ a d i o"),
        ("ko", "국물", "k u ŋ m u l"),
        ("ko", "같이", "k a t͡ɕʰ i"),
        ("th", "เพื่อน", "pʰ ɯ˥˩ a̯ n"),
        ("th", "หมา", "m aː˩˩˦"),
        ("vi", "cà phê", "k aː˨˩ # f e˧"),
        ("he", "שָׁלוֹם", "ʃ a l o m"),
        ("el", "θέατρο", "θ ˈe a t ɾ o"),
        ("sr", "šećer", "ʃ e t͡ɕ e r"),
        ("sr", "шећер", "ʃ e t͡ɕ e r"),
        ("tr", "Işık", "ɯ ʃ ɯ k"),
        ("tr", "taxi", "t a k s i"),
        ("ro", "café", "k a f e"),
        ("ru", "за́мок", "z a m ə k"),
        ("ru", "замо́к", "z ɐ m o k"),
        ("ja", "コ－ヒ－", "k o ː h i ː"),
        ("ja", "ｺ-ﾋ-", "k o ː h i ː"),
        ("ja", "アイス-クリーム", "a i s u # k u ɾ i ː m u"),
        ("ar", "dunyā", "d u n j aː"),
        ("ar", "baḥr", "b a ħ r"),
        ("ar", "ˀağara", "ʔ a d͡ʒ a r a"),
        ("fa", "ketâb", "k e t ɒː b"),
        ("hi", "bhāṣā", "bʱ aː ʂ aː"),
    ],
)
def test_pronunciations(code, word, ipa):
    assert pronounce(code, word).ipa == ipa


@pytest.mark.parametrize(
    ("code", "word"),
    [
        ("uk", "šećer"),
        ("fr", "шофёр"),
        ("th", "taxi"),
        ("zh", "taxi"),
        ("tr", "ka2"),
        ("ru", "кітапқа"),
    ],
)
def test_rejects_word_with_foreign_characters(code, word):
    reading = pronounce(code, word)
    assert reading.error and not reading.ipa


def test_rejects_latin_word_when_romanisation_is_disabled():
    assert pronounce("ar", "qalam").source == "romanisation"
    assert pronounce("ar", "qalam", romanised=False).error


@pytest.mark.parametrize(
    ("code", "first", "second"),
    [
        ("tr", "Işık", "ışık"),
        ("tr", "İzmir", "izmir"),
        ("ru", "маши́на", "машина"),
        ("be", "машы́на", "машына"),
        ("ro", "şofer", "șofer"),
        ("sr", "šećer", "шећер"),
        ("uz", "bog'", "bogʻ"),
        ("fa", "تاکسی\u200cها", "تاكسيها"),
        ("he", "ג׳ִירָפָה", "ג'ירפה"),
    ],
)
def test_spelling_variants_have_equal_keys(code, first, second):
    assert load_language(code).to_key(first) == load_language(code).to_key(second)


@pytest.mark.parametrize(
    ("code", "headword", "query"), [("ru", "машина", "маши́на"), ("ro", "șofer", "şofer")]
)
def test_lexicon_lookup_matches_spelling_variants(curate, code, headword, query):
    pronouncer = build_pronouncer(
        load_language(code), write_file("lexicon.tsv", f"{headword}\tp a\n")
    )
    assert pronouncer([query])[0].ipa == "p a"


@pytest.mark.parametrize(
    ("code", "text", "tokens"),
    [
        ("fa", "تاکسی\u200cها را", ["تاکسی\u200cها", "را"]),
        ("uz", "bog' va bogʻ, 'uy'", ["bog'", "va", "bog'", "uy"]),
        ("he", "סנדוויץ׳ של צה״ל", ["סנדוויץ'", "של", 'צה"ל']),
        ("th", "ฉันดื่มกาแฟ", ["ฉัน", "ดื่ม", "กาแฟ"]),
        ("th", "ตา\u200bกลม ตาก\u200bลม", ["ตา", "กลม", "ตาก", "ลม"]),
        ("zh", "我喜欢咖啡和iPhone。", ["我", "喜欢", "咖啡", "和", "iPhone"]),
    ],
)
def test_tokenizes_text(code, text, tokens):
    assert tokenize(text, load_language(code)) == tokens


def test_counts_unreadable_words_and_raises_on_majority():
    urdu = Pronouncer(load_language("ur"))
    words = ["کتاب", "book", "2020"]
    assert transcribe_vocabulary(urdu, words, [9, 1, 50]).unreadable_count == 1
    with pytest.raises(DataError, match=r"1 of 2 Urdu words cannot be read \(90.0% of the text\)"):
        transcribe_vocabulary(urdu, words, [1, 9, 50])


def test_lexicon_supports_chinese_and_rejects_mismatched_script(curate):
    assert len(parse_tsv_rows(curate("lexicon", "zh", "--top", "5").out)) == 5
    write_file("languages/tr.toml", 'epitran = "kat-Geor"')
    words = write_file("words.txt", "\n".join(map("".join, product("abdeik", repeat=3))))
    stderr = curate("lexicon", "tr", "--words", words, "--no-installed", status=1).err
    assert "only 0 of the first 216 words can be read" in stderr


@pytest.mark.parametrize(
    ("ipa", "segments"),
    [
        ("k aː ˧", "k aː˧"),
        ("k a n ⁵⁵ t a ²¹", "k a⁵⁵ n t a²¹"),
        ("ka2", "k a²"),
        ("kan35ta1", "k a³⁵ n t a¹"),
        ("n ə m ˧˨ ʔ", "n ə˧˨ˀ m"),
        ("² a b ɛ", "a² b ɛ"),
        ("a ŋ ² n eː t a", "a ŋ n eː² t a"),
        ("m a ² m a ¹", "m a² m a¹"),
        ("ŋ˨˩", "ŋ˨˩"),
        ("kán", "k á n"),
    ],
)
def test_tone_attaches_to_nucleus_and_has_zero_distance(ipa, segments):
    toned = segment(ipa)
    assert toned == segments.split() == segment(segments)
    assert [strip_prosody(symbol) for symbol in toned] != toned
    assert {compute_distance(symbol, strip_prosody(symbol)) for symbol in toned} == {0}


@pytest.mark.parametrize(
    ("pair", "donor", "loan", "ipa"),
    [
        ("en-th", "can", "แคน", "kʰ ɛː n ˧"),
        ("ar-sw", "baḥr", "bahari", ""),
        ("ar-sw", "dunyā", "dunia", ""),
    ],
)
def test_tones_and_romanisations_are_aligned(curate, pair, donor, loan, ipa):
    write_file("list.tsv", f"donor\trecipient\trecipient_ipa\n{donor}\t{loan}\t{ipa}\n")
    curate("gather", "list.tsv", "--pair", pair, "-o", "pairs.tsv")
    curate("align", "pairs.tsv", "-o", "aligned.tsv")
    (row,) = read_tsv_rows("aligned.tsv")
    assert row["head"].split()[:2] == row["recipient_ipa"].split()[:2]
    assert not ipa or row["head"] == "kʰ ɛː˧ n"
