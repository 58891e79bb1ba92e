"""Each tutorial's commands run as printed, with synthetic data in place of the downloads."""

import io
import re
import shlex
import tarfile
from pathlib import Path

import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file, write_pair_list
from toy_bitext import WORDS, write_corpus
from toy_dictionaries import build_stardict_files, write_borrowing_dictionaries

from curate.borrowing.origin.contacts import LanguageContacts
from curate.cli.recipes import general
from curate.datasets.fetch import fetcher

TUTORIAL_DIRECTORY = Path(__file__).resolve().parents[1] / "docs" / "tutorials"
CODE_BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)
FRENCH_TURKISH = """
    chauffeur şoför, garage garaj, télévision televizyon, bagage bagaj, plage plaj, douche duş,
    bureau büro, billet bilet, camion kamyon, station istasyon, pantalon pantolon, valise valiz,
    virage viraj, massage masaj, police polis, équipe ekip, cravate kravat, lycée lise"""


@pytest.fixture
def run_tutorial(curate, monkeypatch):
    """A function that saves a tutorial's titled blocks as files and runs its `sh` blocks, in order.

    It returns the commands' standard output. Nothing is downloaded: tests write raw/ themselves.
    """
    for module in (fetcher, general):
        monkeypatch.setattr(module, "fetch", lambda *_arguments, **_keywords: {})

    def run_page(name):
        outputs = []
        page_text = (TUTORIAL_DIRECTORY / f"{name}.md").read_text("utf-8")
        for language, file_name, content in CODE_BLOCK.findall(page_text):
            if file_name:
                write_file(file_name, content)
            elif language == "sh":
                for line in content.replace("\\\n", " ").splitlines():
                    command, _, output_path = line.partition(" > ")
                    program, *arguments = shlex.split(command)
                    assert program == "curate"
                    outputs.append(curate(*arguments).out)
                    if output_path:
                        write_file(output_path, outputs[-1])
        return "".join(outputs)

    return run_page


def write_wiktionary(code, entries):
    rows = "".join(f"{word},{gloss}\n" for word, gloss in entries)
    write_file(f"raw/wiktionary/wiktionary.{code}.csv", f"word,gloss\n{rows}")


def index_rows(path, column):
    return {row[column]: row for row in read_tsv_rows(path)}


def test_survey_a_language(run_tutorial, monkeypatch):
    donors_by_loan = write_borrowing_dictionaries()[1]
    for code, path in (("az", "az.tsv"), ("tr", "rw.tsv")):
        write_wiktionary(code, [row.values() for row in read_tsv_rows(path)])
    contacts = {"tr": LanguageContacts(major=("az",))}
    monkeypatch.setattr(
        "curate.borrowing.origin.contacts._read_built_in_contacts", lambda: contacts
    )
    corrected_word = next(iter(donors_by_loan))
    write_file("corrections.tsv", f"recipient\torigin\n{corrected_word}\tnative\n")

    run_tutorial("survey-a-language")

    directory = Path("processed/tr")
    expected_names = {
        *("origins.tsv", "origins.model", "az-tr.tsv", "summary.tsv", "adaptations.tsv"),
        *("sound-changes.tsv", "dataset", "report.html"),
    }
    assert expected_names <= {path.name for path in directory.iterdir()}
    origins = index_rows(directory / "origins.tsv", "word")
    assert len(origins) == 600
    assert origins[corrected_word]["origin_source"] == "label"
    loans = set(read_tsv_column(directory / "az-tr.tsv", "recipient"))
    assert len(loans & set(donors_by_loan)) > 140
    assert corrected_word not in loans
    assert "Origins of Turkish words" in Path("dataset/README.md").read_text("utf-8")


def test_mine_a_pair(run_tutorial):
    write_corpus("raw/ntrex/ntrex", ["ar", "en", "sw"])
    write_wiktionary("sw", [("kitabu", "book")])
    articles = {word: f"<ol><li>{gloss}</li></ol>" for gloss, _, word in WORDS}
    with tarfile.open("raw/wiktionary/wiktionary.ar.tar.gz", "w:gz") as archive:
        for name, content in build_stardict_files(articles).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    write_file("corrections.tsv", "donor\trecipient\tdecision\nسَفَر\tsafari\treject\n")

    run_tutorial("mine-a-pair")

    assert {"kitabu", "safari"} <= set(read_tsv_column("mined.tsv", "recipient"))
    loans = read_tsv_column("pairs.tsv", "recipient")
    assert "kitabu" in loans and "safari" not in loans
    assert "Arabic loans in Swahili" in Path("dataset/README.md").read_text("utf-8")


def test_field_list(run_tutorial):
    write_wiktionary("ar", [(word, gloss) for gloss, _, word in WORDS])
    write_wiktionary("pt", [("mesa", "table"), ("bandeira", "flag"), ("vinho", "wine")])

    run_tutorial("field-list")

    origins = index_rows("origins.tsv", "word")
    assert [origins[word]["donor"] for word in ("kitabu", "gereza")] == ["كِتَاب", "igreja"]
    assert float(origins["kitabu"]["loan_probability"]) > 0.5
    assert float(origins["mti"]["loan_probability"]) < 0.5
    assert index_rows("transcribed-origins.tsv", "word")["ʃati"]["donor"] == "shirt"


def test_tag_a_corpus(run_tutorial, curate):
    write_file("words.csv", "word,gloss,origin\nşoför,driver,fr\nkitap,book,ar\nyeni,new,native\n")
    write_wiktionary("ar", [("كِتَاب", "book")])
    write_wiktionary("fr", [("chauffeur", "driver")])
    model_options = ("--donor", "ar", "--donor", "fr", "--save", "processed/tr/origins.model")
    curate("detect", "words.csv", "--language", "tr", *model_options)

    run_tutorial("tag-a-corpus")

    tags = index_rows("tags.tsv", "token")
    assert len(tags) == 18
    assert (tags["kitapları"]["lemma"], tags["kitapları"]["donor_lang"]) == ("kitap", "ar")
    labels = [tags[token]["label"] for token in ("Şoför", "yeni", "İstanbul'da")]
    assert labels == ["loan", "native", "name"]


def test_adapt_terms(run_tutorial, curate):
    pairs = write_pair_list("list.tsv", map(str.split, FRENCH_TURKISH.split(",")))
    curate("gather", pairs, "--pair", "fr-tr", "-o", "processed/tr/fr-tr.tsv")

    output = run_tutorial("adapt-terms")

    assert re.search(r"^accuracy +\d", output, re.M)
    answers = {(row["word"], row["rank"]): row["answer"] for row in read_tsv_rows("adapted.tsv")}
    assert {word for word, _ in answers} == {"nanoparticule", "vapotage", "télévision"}
    assert answers["vapotage", "1"].endswith("aj")


def test_fit_a_grammar(run_tutorial):
    """This tutorial needs no download, so the output on its page is compared too."""
    output = run_tutorial("fit-a-grammar")

    page_text = (TUTORIAL_DIRECTORY / "fit-a-grammar.md").read_text("utf-8")
    expected_lines = [
        line
        for language, file_name, content in CODE_BLOCK.findall(page_text)
        if language == "text" and not file_name
        for line in content.splitlines()
    ]
    assert len(expected_lines) > 20
    assert [line for line in expected_lines if line not in output] == []
    assert r"\ding{43} & te.su.to" in Path("tableau.tex").read_text("utf-8")
