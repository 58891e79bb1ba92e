import json
from pathlib import Path

import pytest
from helpers import parse_tsv_rows, read_tsv_column, read_tsv_rows, write_file, write_pair_list

from curate import api
from curate.core import cache
from curate.phonology.languages import load_language
from curate.pronunciation.lexicon.word_sources import load_installed_words
from curate.pronunciation.sources import epitran


def run_lexicon(curate, text):
    return parse_tsv_rows(curate("lexicon", "sw", "--words", write_file("words.txt", text)).out)


def test_top_selects_most_frequent_installed_words(curate):
    curate("lexicon", "sw", "--top", "5", "-o", "sw.tsv")
    assert len(read_tsv_rows("sw.tsv")) == 5
    assert len(read_tsv_rows("sw.rejected.tsv")) > 69_000
    curate("lexicon", "tr", "--top", "20", "-o", "tr.tsv")
    frequencies = list(map(float, read_tsv_column("tr.tsv", "frequency")))
    assert {"bir", "ve"} <= set(read_tsv_column("tr.tsv", "word"))
    assert frequencies == sorted(frequencies, reverse=True)
    assert 1e6 < frequencies[0] < 1e8
    for code, names in (("tr", ["Epitran", "wordfreq"]), ("sw", ["Epitran", "gruut-lang-sw"])):
        sources = json.loads(Path(f"{code}.tsv.manifest.json").read_bytes())["sources"]
        assert [source["name"] for source in sources] == names
    curate("validate", "tr.tsv")


def test_a_language_that_wordfreq_lacks_gets_no_english_words(curate):
    assert "pass --words or --corpus" in curate("lexicon", "zu", status=2).err


@pytest.mark.parametrize(
    "text",
    [
        "kitabu\t3\nchai\t1\n",
        "\ufeffchai 1\r\n\r\nkitabu 3",
        '"chai","1"\n"kitabu","3"\n',
        "word\ttokens\nchai\t1\nkitabu\t3\nTotal\t4\n",
        "1,kitabu,N,50%\n2,chai,N,25%\n3,kitabu,N,25%\n",
        "chai;0,5\rkitabu;1,5\r",
        "      1 chai\n      3 kitabu\n",
        '"chai" 1\n"kitabu" 3\n',
        "\tchai\t1\n\tkitabu\t3\n",
        "chai\t1.125\nkitabu\t3.375\n",
        "Counts of 2024\n\nchai,1E+03\nkitabu,3E+03\n",
        "word count\nchai 1\nkitabu 3\n",
        "My list\nWord;Count\nchai;1\nkitabu;2\nkitabu;1\n",
    ],
)
def test_word_lists_with_counts(curate, text):
    lexicon_rows = run_lexicon(curate, text)
    assert [(row["word"], row["ipa"], float(row["frequency"])) for row in lexicon_rows] == [
        ("kitabu", "k i t a b u", 7.5e8),
        ("chai", "t͡ʃ a i", 2.5e8),
    ]


@pytest.mark.parametrize(
    "text",
    [
        ",word\n0,na\n1,basi\n2,chai\n",
        "word\tyear\tpage\nna\t1\t2\nbasi\t5\t2\nchai\t90\t7\n",
        "1\tna\n2\tbasi\n4\tchai\n",
        "1. na\n2. basi\n3. chai\n",
        "na,C\nbasi,N\nchai,N\n",
        "My list\nword\nna\nbasi\nchai\n",
    ],
)
def test_word_lists_without_counts(curate, text):
    lexicon_rows = run_lexicon(curate, text)
    assert [row["word"] for row in lexicon_rows] == ["na", "basi", "chai"]


@pytest.mark.parametrize(
    "text",
    [
        "Swahili words, by frequency\nna\t9\nbasi\t5\nchai\t1\n",
        '"\t20\nna\t9\nbasi\t5\n"\t2\nchai\t1\n',
        "na 9\nasante sana\nbasi 5\nchai 1\n",
        "9 na\n5 basi\n1 chai\nhabari\n",
        "asante sana\nna\nword\nbasi\nchai\n",
    ],
)
def test_malformed_line_does_not_drop_other_words(curate, text):
    lexicon_rows = run_lexicon(curate, text)
    assert {row["word"] for row in lexicon_rows} >= {"na", "basi", "chai"}


def test_unreadable_words_are_rejected_with_their_line(curate):
    curate("lexicon", "sw", "--words", write_file("words.txt", "null\nb4\nword\n"), "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "word") == ["null", "word"]
    assert read_tsv_column("out.rejected.tsv", "place") == ["words.txt:2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chai\t1,234\n", "words.txt:1:count:"),
        ("na 5\nchai 1.234\n", ":2:count:"),
        ("na\t7\t5\nchai\t3\t9\n", "add a header"),
        ("word,count\nkitabu,1,234\n", "words.txt:2: 3 fields"),
        ("", "no words"),
    ],
)
def test_rejects_invalid_word_list(curate, text, message):
    assert (
        message in curate("lexicon", "sw", "--words", write_file("words.txt", text), status=1).err
    )


def test_counts_words_in_corpus_directory(curate):
    write_file("raw/news.sw", "Ng’ombe na ng'ombe, 2024 na ya.\n" * 9 + "я\n")
    write_file("raw/news.en", "Cows\n")
    curate("lexicon", "sw", "--corpus", "raw", "--no-installed", "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "word") == ["ng'ombe", "na", "ya"]
    assert read_tsv_column("out.tsv", "ipa")[0].startswith("ŋ o")
    assert read_tsv_column("out.rejected.tsv", "reason") == ["not a word", "in another script"]


def test_arabic_is_read_as_a_noun_and_as_a_verb():
    table = api.lexicon("ar", words=["كتب", "كِتَاب"], installed=False).kept
    readings = table.groupby("word")["ipa"].agg(list).to_dict()
    assert readings == {"كتب": ["k u t u b", "k a t a b"], "كِتَاب": ["k i t aː b"]}


def test_interrupted_build_resumes_from_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_BATCH_SIZE", 2)
    words, transcribed_words, interrupting_words = (
        ["baba", "mama", "kaka", "dada", "nene"],
        [],
        ["nene"],
    )

    class FakeEpitran:
        def transliterate(self, word):
            if word in interrupting_words:
                raise KeyboardInterrupt
            transcribed_words.append(word)
            return word

    monkeypatch.setattr(epitran, "_load_epitran", lambda _name, tones: FakeEpitran())
    with pytest.raises(KeyboardInterrupt):
        api.lexicon("sw", words=words)
    transcribed_words.clear()
    interrupting_words.clear()
    assert api.lexicon("sw", words=words).kept["word"].tolist() == words
    assert set(transcribed_words) == {"nene"}


def test_other_commands_read_the_result(curate):
    curate("lexicon", "sw", "--words", write_file("words.txt", "basi\n"), "-o", "sw.tsv")
    curate(
        "gather",
        write_pair_list("list.tsv", [("bus", "basi")]),
        "--pair",
        "en-sw",
        "-o",
        "pairs.tsv",
    )
    (row,) = parse_tsv_rows(curate("pronounce", "pairs.tsv", "--lexicon", "sw=sw.tsv").out)
    assert (row["recipient_ipa"], row["recipient_ipa_source"]) == ("b a s i", "lexicon")


def test_handles_wordfreq_case_folding():
    assert api.lexicon("de", words=["groß"]).kept["frequency"].iloc[0] > 0
    assert {"της", "τους"} <= set(load_installed_words("wordfreq", load_language("el")).frequencies)


def test_top_does_not_report_source_as_excluded(curate):
    stderr = curate("lexicon", "sw", "--top", "5").err
    assert "With -o, the others are saved too." in stderr and "Left out" not in stderr
