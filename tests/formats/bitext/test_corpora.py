from pathlib import Path

import pytest
from helpers import write_file

from curate.errors import DataError
from curate.formats.bitext.corpora import find_bitexts


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_sentence_pairs(*paths, codes=("sw", "en"), labelled=()):
    bitexts_by_pair = find_bitexts(list(map(Path, paths)), [codes], codes, labelled=labelled)
    return [(left, right) for bitext in bitexts_by_pair[codes] for _, left, right in bitext.read()]


@pytest.mark.parametrize(
    ("swahili", "english"),
    [
        ("b.sw-KE", "b.en-US"),
        ("b.sw-ke", "b.en-gb.txt"),
        ("swh_Latn.devtest", "eng_Latn.devtest"),
        ("devtest.swh_Latn", "devtest.eng_Latn"),
        ("newstest2019-ref.swa.txt", "newstest2019-src.eng.txt"),
        ("sw.txt", "en.txt"),
    ],
)
def test_pairs_file_names_with_regions_and_scripts(swahili, english):
    for name, text in (("a.sw", "moja"), ("a.en", "one"), (swahili, "mbili"), (english, "two")):
        write_file(f"text/{name}", text)
    assert sorted(read_sentence_pairs("text")) == [("mbili", "two"), ("moja", "one")]


def test_selects_default_language_variety():
    for name in ("ref.zho-TW", "ref.zho-CN", "ref.eng-GB", "src.eng", "ref-2.eng"):
        write_file(f"text/news-{name}.txt", name)
    assert read_sentence_pairs("text", codes=("zh", "en")) == [("ref.zho-CN", "src.eng")]
    write_file("text/news-src.en", "again")
    with pytest.raises(DataError, match="are both 'en'"):
        read_sentence_pairs("text", codes=("zh", "en"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("news.en-sw", "one ||| moja\n"),
        ("news.en-sw.tsv", "one\tmoja\n"),
        ("news.tsv", "\ufeffen\tsw\r\none\tmoja\r\n"),
        ("news.tsv", 'My corpus\t\n"en"\t"sw"\n"one"\t"moja"\n'),
        ("news.csv", 'ID;English;Swahili\n7;"one";moja\n'),
    ],
)
def test_reads_one_column_per_language(name, text):
    assert (
        read_sentence_pairs(write_file(f"text/{name}", text))
        == read_sentence_pairs("text")
        == [("moja", "one")]
    )


def test_reads_columns_without_language_titles():
    file = write_file("text/news.tsv", 'source\ttarget\n"moja\tone\nmbili\n')
    assert read_sentence_pairs(file) == [('"moja', "one"), ("mbili", "")]
    assert read_sentence_pairs(labelled=[("en-sw", file)])[0] == ("one", '"moja')
    with pytest.raises(DataError, match=r"x\.tsv:2: expected 2 texts"):
        read_sentence_pairs(write_file("x.tsv", "a\tb\nc\td\te\n"))


def test_treats_header_like_row_after_data_as_text():
    file = write_file("menu.sw-en.tsv", "moja\tone\nSwahili\tEnglish\nmbili\ttwo\n")
    assert read_sentence_pairs(file) == [("moja", "one"), ("Swahili", "English"), ("mbili", "two")]


def test_ignores_non_parallel_tables_in_directory():
    write_file("text/en-sw.tsv", "donor\trecipient\nbus\tbasi\n")
    write_file("text/mined.sw-en.tsv", "sw\ten\tprobability\nbasi\tbus\t1\n")
    write_file("text/wiktionary.sw.csv", "L2_orth,L2_ipa\nbasi,\n")
    assert read_sentence_pairs("text") == []


def test_label_overrides_file_name_language():
    left, right = write_file("left", "moja"), write_file("right.fr", "one")
    assert read_sentence_pairs(labelled=[("sw-KE", left), ("eng", right)]) == [("moja", "one")]
    assert read_sentence_pairs(write_file("x.en", "one"), labelled=[("sw", left)]) == [
        ("moja", "one")
    ]


def write_tmx(*units):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    body = ("".join(variant(tag, text) for tag, text in unit.items()) for unit in units)
    return write_file("m.tmx", "<tmx>" + "".join(f"<tu>{unit}</tu>" for unit in body) + "</tmx>")


def test_separates_tmx_language_varieties():
    file = write_tmx(
        {"en": "car", "zh-Hans": "汽车", "zh-Hant": "汽車", "zh-yue": "車"},
        {"en": "tea", "zh-Hans": "茶"},
    )
    assert read_sentence_pairs(file, codes=("zh", "en")) == [("汽车", "car"), ("茶", "tea")]
    assert read_sentence_pairs(file, codes=("yue", "en"))[0] == ("車", "car")


def test_falls_back_to_nonempty_tmx_variety():
    file = write_tmx({"en": "one", "sw-KE": "moja", "sw-CD": ""}, {"en": "two", "sw-CD": "mbili"})
    assert read_sentence_pairs(file) == [("moja", "one"), ("mbili", "two")]
