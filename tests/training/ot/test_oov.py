from pathlib import Path

from helpers import read_tsv_column, read_tsv_rows, write_file, write_pair_list
from toy_loans import NATIVE, TEST

from curate import api


def run_translate_oov(curate, toy, text, *options, status=0):
    inputs = ("--model", toy / "default.model", "--known", write_file("known.txt", "Ni\nna huyu\n"))
    inputs += (
        "--translations",
        write_file("t.tsv", f"en\tar\nbook\tكتاب\nthe\tكتاب\na|b\t{TEST[0][0]}\n"),
    )
    return curate(
        "translate-oov",
        write_file("text.txt", text),
        *inputs,
        "-o",
        "x.tsv",
        *options,
        status=status,
    )


def test_translates_loans_and_rejects_other_words_with_reason(curate, toy):
    loan = TEST[0][1]
    run_translate_oov(
        curate,
        toy,
        f"Kitabu ni kitabu.\nna {NATIVE[7]} Safiri 12 book {loan}",
        "--phrase-table",
        "pt",
    )
    assert [list(row.values())[:3] for row in read_tsv_rows("x.tsv")] == [
        ["kitabu", "كتاب", "book"],
        [loan, TEST[0][0], "a|b"],
    ]
    assert {
        row["word"]: (row["reason"], row["place"]) for row in read_tsv_rows("x.rejected.tsv")
    } == {
        NATIVE[7]: ("probably native", "text.txt:2"),
        "Safiri": ("a name", "text.txt:2"),
        "12": ("not a word", "text.txt:2"),
        "book": ("already in the target language", "text.txt:2"),
    }
    phrases = {
        word: rest
        for word, *rest in (line.split(" ||| ") for line in Path("pt").read_text().splitlines())
    }
    assert phrases[loan][0] == "a&#124;b"
    assert phrases["kitabu"][1].split() == [read_tsv_rows("x.tsv")[0]["confidence"]] * 4


def test_translates_names_only_with_names_option(curate, toy):
    run_translate_oov(curate, toy, "na Kitabu")
    assert read_tsv_rows("x.tsv") == []
    run_translate_oov(curate, toy, "na Kitabu", "--names")
    assert read_tsv_rows("x.tsv")[0]["word"] == "Kitabu"


def test_a_text_without_unknown_words_gives_an_empty_table(curate, toy):
    assert "0 of 0 kept" in run_translate_oov(curate, toy, "ni huyu").err
    assert Path("x.tsv").read_text() == "word\tdonor\ttranslation\tconfidence\n"


def test_the_phrase_table_never_replaces_an_input(curate, toy):
    assert (
        "would replace"
        in run_translate_oov(curate, toy, "kitabu", "--phrase-table", "text.txt", status=2).err
    )


def test_an_inflected_word_is_found_through_its_stem(curate, toy):
    run_translate_oov(curate, toy, f"wali{TEST[0][1]} kitabu")
    assert read_tsv_column("x.tsv", "translation") == ["a|b", "book"]


def test_rejects_polysemous_word_below_threshold(toy):
    senses = {"كتاب": dict.fromkeys(["book", "letter", "deed", "note", "school"], 1.0)}
    arguments = ["kitabu"], toy / "default.model", [], senses
    assert api.translate_oov(*arguments).rejected["reason"].tolist() == ["low confidence"]
    (confidence,) = api.translate_oov(*arguments, threshold=0).kept["confidence"]
    assert 0 < confidence < 0.5


def test_returns_donor_without_translations(toy):
    assert api.translate_oov(["kitabu"], toy / "default.model", threshold=0.1).kept[
        "translation"
    ].isin(["كتاب", "قتاب"]).tolist() == [True]


def test_combines_direct_and_dictionary_translation(curate, toy):
    loans = {"bus": "basi", "bank": "benki", "film": "filamu", "ticket": "tiketi", "pen": "peni"}
    sounds = "bus\tb ʌ s\nbank\tb æ ŋ k\nfilm\tf ɪ l m\nticket\tt ɪ k ɪ t\npen\tp ɛ n\n"
    write_file(
        "en.tsv", sounds + "protein\tp r o t i n\nvideo\tv ɪ d i o\nhospital\th ɑ s p ɪ t ə l"
    )
    curate("gather", write_pair_list("l.tsv", loans.items()), "--pair", "en-sw", "-o", "pairs.tsv")
    lexicons = ("--lexicon", "en=en.tsv", "--lexicon", f"sw={toy / 'sw.tsv'}")
    curate("train", "ot", "pairs.tsv", *lexicons, "-o", "en.model")
    command = [
        "translate-oov",
        write_file("text.txt", "protini kitabu video Hospitali"),
        "-o",
        "x.tsv",
    ]
    command += ["--model", "en.model", "--model", toy / "default.model"]
    assert "give --translations ar=FILE" in curate(*command, status=2).err
    write_file("d.csv", "word,gloss\nكتاب,a book (bound)")
    curate(*command, "--translations", "ar=d.csv")
    assert read_tsv_column("x.tsv", "translation") == ["protein", "book", "Hospital"]
    assert read_tsv_column("x.rejected.tsv", "reason") == ["already in the target language"]
