"""An invented language, which borrows from invented donors by regular changes."""

import json
import random
from pathlib import Path

import pandas as pd
import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file

from curate.api import detect

SOUND_CHANGES = str.maketrans("fzrɡ", "pslk")
RANDOM = random.Random(0)
GLOSSES = ["".join(RANDOM.choices("bcdfghjklmnpqrstvwxz", k=7)) for _ in range(150)]


def generate_words(consonants, vowels, syllables):
    return [
        "".join(RANDOM.choice(consonants) + RANDOM.choice(vowels) for _ in range(syllables))
        for _ in GLOSSES
    ]


SPANISH_WORDS, PORTUGUESE_WORDS = (
    generate_words("bdɡfzrsm", "aeio", 3),
    generate_words("bdvʃrsnk", "aeio", 3),
)
NATIVE_WORDS = generate_words("ptkmnwh", "aiu", 3)
ORIGINS = ["es"] * 35 + ["pt"] * 20 + ["native"] * 95
WORDS = [
    word.translate(SOUND_CHANGES) for word in SPANISH_WORDS[:35] + PORTUGUESE_WORDS[35:55]
] + NATIVE_WORDS[55:]


def build_word_table(words, glosses=GLOSSES, **columns):
    return pd.DataFrame({"word": words, "gloss": glosses, "ipa": words, **columns})


def write_table(path, table):
    table.to_csv(path, sep="\t", index=False)
    return path


@pytest.fixture
def donors(curate):
    return {
        "es": write_table("es.tsv", build_word_table(SPANISH_WORDS)),
        "pt": write_table("pt.tsv", build_word_table(PORTUGUESE_WORDS)),
    }


def get_predicted_origins(result):
    return result["donor_lang"].where(result["loan_probability"] >= 0.5, "native")


def test_predicts_donor_language_and_etymon_without_labels(donors):
    result = detect(build_word_table(WORDS), donors=donors)
    assert result["word"].tolist() == WORDS
    assert (get_predicted_origins(result) == ORIGINS).mean() > 0.97
    assert (result["donor"][:55] == SPANISH_WORDS[:35] + PORTUGUESE_WORDS[35:55]).mean() > 0.95
    assert (
        result["donor_probability"][:55].median()
        > 0.7
        > result["donor_probability"][55:].fillna(0).max()
    )


def test_matches_semantically_shifted_loan_by_sound(donors):
    shifted_loan = SPANISH_WORDS[100].translate(SOUND_CHANGES)
    result = detect(
        build_word_table([*WORDS, shifted_loan], [*GLOSSES, "elsewhere"]), donors=donors
    ).iloc[-1]
    assert (result["donor"], result["loan_probability"] > 0.5) == (SPANISH_WORDS[100], True)


def test_dictionary_size_does_not_bias_donor_language(donors):
    noise = [word for _ in range(30) for word in generate_words("ptkmnwhsl", "aiueo", 3)]
    large = write_table("fr.tsv", build_word_table(noise, GLOSSES * 30))
    result = detect(build_word_table(WORDS), donors=donors | {"fr": large})
    assert (get_predicted_origins(result) == ORIGINS).mean() > 0.95


def test_words_without_glosses_are_matched_by_sound(donors):
    result = detect(build_word_table(WORDS).drop(columns="gloss"), donors=donors)
    assert (get_predicted_origins(result) == ORIGINS).mean() > 0.9


def test_trains_on_labels_without_dictionary():
    labels = [origin if row % 3 else "" for row, origin in enumerate(ORIGINS)]
    result = detect(build_word_table(WORDS, origin=labels).drop(columns=["word", "gloss"]))
    assert (get_predicted_origins(result) == ORIGINS)[result["origin"] != ""].all()
    is_unlabelled = result["origin"] == ""
    assert ((result["loan_probability"] >= 0.5) == (pd.Series(ORIGINS) != "native"))[
        is_unlabelled
    ].mean() > 0.9
    # The two donors' words are nearly alike. Calling every word native would score 0.62.
    assert (get_predicted_origins(result) == ORIGINS)[is_unlabelled].mean() >= 0.8


def test_preserves_row_order_of_annotated_and_invalid_rows(curate, donors):
    table = build_word_table(WORDS, page=range(150), donor="mine")
    table.loc[0, ["word", "ipa"]] = f"-{WORDS[0]} (rare)", f"/{WORDS[0][:2]}˥-{WORDS[0][2:]}˧/"
    table.loc[60, ["word", "ipa"]] = "щи", "?!"
    table.loc[61, ["word", "ipa"]] = "", ""
    write_table("words.tsv", table.rename(columns={"word": "Lexeme", "gloss": "Meaning"}))
    stderr = curate("detect", "words.tsv", "--donor", "es=es.tsv", "-o", "found.tsv").err
    result = read_tsv_rows("found.tsv")
    assert [row["page"] for row in result] == list(map(str, range(150)))
    assert (result[0]["word"], result[0]["donor"]) == (table["word"][0], SPANISH_WORDS[0])
    assert (result[0]["user_donor"], result[0]["language"]) == ("mine", "und")
    assert [row["loan_probability"] for row in result[60:62]] == ["", ""]
    assert result[60]["reason"].startswith("not IPA") and result[61]["reason"] == "no word"
    assert "not judged: no word" in stderr


def test_reads_donor_words_from_multilingual_list():
    table = pd.concat(
        [
            build_word_table(SPANISH_WORDS, language="Spanish"),
            build_word_table(WORDS, language="Valley dialect"),
        ]
    )
    result = detect(table, donors="es")
    assert set(result["reason"][:150]) == {"a word of the donor language"}
    assert result["donor"][150:185].tolist() == SPANISH_WORDS[:35]


def test_a_cldf_word_list_etymologies_are_labels_unless_ignored(curate):
    forms = [
        f"{name}{k},{name},c{k},{word},{' '.join(word)},Spanish\n"
        for name, words in (("Spanish", SPANISH_WORDS), ("Yaqui", WORDS))
        for k, word in enumerate(words)
    ]
    write_file(
        "d/forms.csv", "ID,Language_ID,Parameter_ID,Form,Segments,Donor_Language\n" + "".join(forms)
    )
    concepts = "".join(f"c{k},{gloss},{k}\n" for k, gloss in enumerate(GLOSSES))
    write_file("d/parameters.csv", f"ID,Name,Concepticon_ID\n{concepts}")
    curate("detect", "d", "--donor", "es", "-o", "labelled.tsv")
    labelled = read_tsv_rows("labelled.tsv")[-1]
    assert (labelled["donor_lang"], labelled["origin_source"]) == ("es", "dictionary")
    curate("detect", "d", "--donor", "es", "--ignore-etymologies", "-o", "found.tsv")
    loan, native = read_tsv_rows("found.tsv")[151], read_tsv_rows("found.tsv")[-1]
    assert (loan["id"], loan["concepticon_id"], loan["donor"]) == ("Yaqui1", "1", SPANISH_WORDS[1])
    assert float(native["loan_probability"]) < 0.5


def test_output_is_accepted_by_gather_report_and_export(curate, donors):
    write_table("words.tsv", build_word_table(WORDS))
    write_file(
        "raw/wiktionary/wiktionary.nl.csv", Path("pt.tsv").read_text("utf-8").replace("\t", ",")
    )
    command = ("detect", "words.tsv", "--language", "yaq", "--donor", "es=es.tsv", "--donor", "nl")
    curate(*command, "-o", "found.tsv")
    curate(*command, "-o", "again.tsv")
    assert Path("found.tsv").read_bytes() == Path("again.tsv").read_bytes()
    assert read_tsv_column("found.tsv", "donor")[40] == PORTUGUESE_WORDS[40]
    manifest = json.loads(Path("found.tsv.manifest.json").read_text("utf-8"))
    assert {Path(name).name for name in manifest["inputs"]} == {
        "words.tsv",
        "es.tsv",
        "wiktionary.nl.csv",
    }
    curate("gather", "found.tsv", "--pair", "es-yaq", "-o", "pairs.tsv")
    assert read_tsv_column("pairs.tsv", "donor") == SPANISH_WORDS[:35]
    curate("align", "pairs.tsv", "-o", "aligned.tsv")
    curate("report", "pairs.tsv", "-o", "report.html")
    curate("export", "pairs.tsv", "--format", "cldf", "-o", "dataset")
    assert WORDS[0] in Path("report.html").read_text("utf-8")


def test_scores_two_word_list_with_pronunciation_rules(curate):
    write_file("sw.csv", "Swahili,English\nkitabu,book\nnyumba,house\n")
    write_file("ar.tsv", "word\tgloss\nكِتَاب\tbook\nمَاء\twater\nبَيْت\thouse\n")
    curate("detect", "sw.csv", "--language", "sw", "--donor", "ar=ar.tsv", "-o", "found.tsv")
    book, house = map(float, read_tsv_column("found.tsv", "loan_probability"))
    assert book > 0.5 > house


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        ("word\torigin\nkitabu\tperhaps\n", (), 1, "w.tsv:2:origin: 'perhaps' is not"),
        ("gloss\torigin\nbook\tar\n", (), 1, "no column is named word or ipa"),
        ("word\tgloss\n", (), 1, "there are no words in it"),
        ("word\tgloss\nкнига\tbook\n", (), 1, "Pass --language, or add an ipa column"),
        ("word\tgloss\nkitabu\tbook\n", ("--donor", "w.tsv"), 2, "takes LANG or LANG=FILE"),
        ("word\tgloss\nkitabu\tbook\n", ("--donor", "yaq"), 2, "Pass yaq=FILE"),
        ("word\tgloss\nkitabu\tbook\n", ("--donor", "ar=none.tsv"), 1, "no such file"),
        ("word\tgloss\nkitabu\tbook\n", ("--language", "sw", "--donor", "swh"), 2, "must differ"),
        ("word\tlanguage\na\tsw\nb\tha\n", ("--language", "yo"), 1, "only of sw, ha"),
    ],
)
def test_reports_invalid_input(curate, text, options, status, message):
    assert message in curate("detect", write_file("w.tsv", text), *options, status=status).err
