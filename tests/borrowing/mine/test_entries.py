"""One entry for each loan, and whether it is a borrowing at all."""

import json
import random
from itertools import product
from pathlib import Path

import pytest
import toy_dictionaries
from helpers import read_tsv_column, read_tsv_rows, write_file
from pycldf import Dataset
from toy_bitext import LOANS, NATIVE, generate_sentences, write_corpus

from curate import api
from curate.formats.tables.manifest import get_manifest_path


def run_mine_bitext(curate, pair, *arguments, dictionaries=(), status=0):
    options = [part for file in dictionaries for part in ("--dictionary", file)]
    command = ["mine-bitext", *arguments, *options, "--pair", pair, "-o", "m.tsv"]
    return curate(*command, status=status).err


def read_rows_by_recipient(path="m.tsv"):
    return {row["recipient"]: row for row in read_tsv_rows(path)}


def write_parallel_text(codes, words, lines=300):
    """Parallel lines of the same few `words`, each a tuple with one spelling for each language."""
    rng = random.Random(0)
    sentences = [rng.sample(words, 4) for _ in range(lines)]
    for side, code in enumerate(codes):
        write_file(
            f"t/t.{code}",
            "".join(" ".join(spellings[side] for spellings in line) + "\n" for line in sentences),
        )
    return "t"


def write_wiktextract(code, entries):
    lines = (
        json.dumps(
            {"word": word, "lang_code": code, "pos": pos, "senses": [{"glosses": [gloss]}]}
            | extra_fields
        )
        for word, pos, gloss, extra_fields in entries
    )
    return f"{code}={write_file(f'{code}.jsonl', chr(10).join(lines))}"


def test_merges_inflected_forms_into_one_entry(curate):
    write_corpus("t/t", ["sw", "ar"])
    run_mine_bitext(curate, "ar-sw", "t")
    forms = [row for row in read_tsv_rows("m.forms.tsv") if row["recipient"] == "fikiri"]
    assert {row["form"] for row in forms} == {"fikiri", "kufikiri", "walifikiri"}
    assert all(row["form"] in row["example"].split() for row in forms)
    assert read_tsv_column("m.tsv", "donor").count("فِكْر") == 1
    assert int(read_rows_by_recipient()["fikiri"]["count"]) == sum(
        int(row["count"]) for row in forms
    )


def test_groups_forms_without_dictionary_lemmatiser_or_listed_affixes(curate):
    words = ["банк", "театр", "доктор", "завод", "музей", "паспорт", "журнал", "вокзал"]
    natives = [("вода", "су"), ("гора", "тау"), ("лошадь", "жылқы"), ("глаз", "көз")]
    forms = [(word, word + ending) for word in words for ending in ("", "тар", "тың")]
    run_mine_bitext(curate, "ru-kk", write_parallel_text(["ru", "kk"], forms + natives))
    assert {word: row["donor"] for word, row in read_rows_by_recipient().items()} == {
        w: w for w in words
    }
    assert len(read_tsv_rows("m.forms.tsv")) == len(forms)


def test_correction_of_inflected_form_applies_only_to_that_form(curate):
    write_corpus("t/t", ["sw", "ar"])
    write_file("c.tsv", "donor\trecipient\tdecision\nفِكْر\tkufikiri\treject\n")
    run_mine_bitext(curate, "ar-sw", "t", "--corrections", "c.tsv")
    forms = {row["form"] for row in read_tsv_rows("m.forms.tsv") if row["recipient"] == "fikiri"}
    assert forms == {"fikiri", "walifikiri"}


def test_mines_two_dictionaries_without_bitext(curate):
    files, donors = toy_dictionaries.write_borrowing_dictionaries()
    run_mine_bitext(curate, "az-rw", dictionaries=files)
    assert {word: row["donor"] for word, row in read_rows_by_recipient().items()} == donors
    assert {(row["kind"], row["count"], row["source"]) for row in read_tsv_rows("m.tsv")} == {
        ("loan", "0", "dictionary")
    }


def test_cldf_cites_only_the_sources_that_have_a_pair(curate):
    files, donors = toy_dictionaries.write_borrowing_dictionaries()
    dictionary_only_loan, bitext_loan, *remaining_loans = donors
    text = write_parallel_text(
        ["az", "rw"], [(donors[loan], loan) for loan in [bitext_loan, *remaining_loans[:10]]]
    )
    run_mine_bitext(curate, "az-rw", text, dictionaries=files)
    write_file("c.tsv", "donor\trecipient\tdecision\ntaksi\ttagisi\tadd\n")
    curate("export", "m.tsv", "--corrections", "c.tsv", "--format", "cldf", "-o", "set")
    wordlist = Dataset.from_metadata("set/cldf-metadata.json")
    cited = {
        form["Form"]: {wordlist.sources[key]["title"] for key in form["Source"]}
        for form in wordlist["FormTable"]
    }
    assert cited[dictionary_only_loan] == {file.partition("=")[2] for file in files}
    assert cited[bitext_loan] and cited[bitext_loan].isdisjoint(cited[dictionary_only_loan])
    assert cited["tagisi"] == set()


def test_etymon_is_vocalised_headword(curate):
    def build_forms(romanised, *plurals):
        plural_forms = [{"form": form, "tags": ["plural"]} for form in plurals]
        return {"forms": [{"form": romanised, "tags": ["romanization"]}, *plural_forms]}

    arabic = [
        ("كتاب", "noun", "book", build_forms("kitāb", "كِتَاب", "كُتُب")),
        ("مكتوب", "noun", "letter, book", build_forms("maktūb")),
        ("وزير", "noun", "minister", build_forms("wazīr")),
        ("عمان", "name", "Oman", build_forms("ʿumān")),
        *((word, "noun", gloss, {}) for gloss, _, word in NATIVE),
    ]
    swahili = [
        ("kitabu", "noun", "book", {}),
        ("waziri", "noun", "minister", {}),
        ("Omani", "name", "Oman", {}),
        *((word, "noun", gloss, {}) for gloss, word, _ in NATIVE),
    ]
    files = [write_wiktextract("ar", arabic), write_wiktextract("sw", swahili)]
    run_mine_bitext(curate, "ar-sw", "--threshold", "0.5", dictionaries=files)
    rows_by_recipient = read_rows_by_recipient()
    assert (rows_by_recipient["kitabu"]["donor"], rows_by_recipient["kitabu"]["gloss"]) == (
        "كِتَاب",
        "book",
    )
    assert rows_by_recipient["waziri"]["donor_ipa"] == "w a z iː r"
    assert rows_by_recipient["Omani"]["kind"] == "name"


def test_disambiguates_donor_homographs_by_meaning(curate):
    def format_article(**senses):
        return "".join(f"<i>{pos}</i><ol><li>{gloss}</li></ol>" for pos, gloss in senses.items())

    articles = {
        "ساعد": (format_article(verb="to help", noun="forearm"), "sāʿada sāʿid سَاعَدَ سَاعِد"),
        "عبد": (format_article(verb="to worship", noun="slave"), "ʿabada ʿabd عَبَدَ عَبَد عَبْد"),
        "عهد": (format_article(verb="to know", noun="promise"), "ʿahida ʿahd عَهِدَ عَهْد"),
        **{word: (format_article(noun=gloss), "") for gloss, _, word in NATIVE},
    }
    # Made-up articles of one part of speech, which show how each is cited.
    glosses = iter(toy_dictionaries.generate_glosses(50))
    consonants = dict(zip("برزلم", "brzlm", strict=True))
    for first, second in product(consonants, repeat=2):
        letters, sounds = first + second, f"{consonants[first]}a{consonants[second]}"
        articles[f"{letters}قد"] = format_article(verb=f"to {next(glosses)}"), f"{sounds}qada"
        articles[f"{letters}خد"] = format_article(noun=next(glosses)), f"{sounds}uḵd"
    synonyms = [
        (form, article_index)
        for article_index, (_, forms) in enumerate(articles.values())
        for form in forms.split()
    ]
    texts = {word: text for word, (text, _) in articles.items()}
    for name, data in toy_dictionaries.build_stardict_files(texts, synonyms).items():
        Path(name).write_bytes(data)
    swahili = [
        ("saidi", "verb", "to help", {}),
        ("abudu", "verb", "to worship", {}),
        ("ahidi", "noun", "promise", {}),
        *((word, "noun", gloss, {}) for gloss, word, _ in NATIVE),
    ]
    run_mine_bitext(
        curate,
        "ar-sw",
        "--threshold",
        "0",
        dictionaries=["d.ifo", write_wiktextract("sw", swahili)],
    )
    donors = [read_rows_by_recipient()[loan]["donor"] for loan in ("saidi", "abudu", "ahidi")]
    assert donors == ["سَاعَدَ", "عَبَدَ", "عَهْد"]


def test_rejects_reverse_borrowings(curate):
    files, donors = toy_dictionaries.write_borrowing_dictionaries()
    # The built-in contact table has no loans in either direction.
    assert "Try --pair" not in run_mine_bitext(curate, "rw-az", dictionaries=files)
    contacts = write_file("contacts.tsv", "language\tmajor\nrw\taz\n")
    stderr = run_mine_bitext(curate, "rw-az", "--contacts", contacts, dictionaries=files)
    assert "Try --pair az-rw" in stderr
    assert not read_tsv_rows("m.tsv")
    reversed_rows = [
        row
        for row in read_tsv_rows("m.rejected.tsv")
        if row["reason"].startswith("other direction")
    ]
    assert {row["recipient"] for row in reversed_rows} >= set(donors.values())


@pytest.mark.parametrize("loans", [0, 150])
def test_inherited_words_are_cognates_and_later_loans_are_not(curate, loans):
    files, inherited, borrowed = toy_dictionaries.write_cognate_dictionaries(loans)
    run_mine_bitext(curate, "az-rw", dictionaries=files)
    kinds = {word: row["kind"] for word, row in read_rows_by_recipient().items()}
    assert {kinds[word] for word in inherited & set(kinds)} == {"cognate"}
    assert len(inherited & set(kinds)) > 0.8 * len(inherited)
    assert all(kinds[word] == "loan" for word in borrowed & set(kinds))
    # By chance, a made-up word may look more at home in the recipient.
    assert len(borrowed - set(kinds)) <= 3


def test_rejects_untranslated_words(curate):
    loans = [
        ("ticket", "tiketi"),
        ("report", "ripoti"),
        ("hospital", "hospitali"),
        ("film", "filamu"),
    ]
    natives = [(english, swahili) for english, swahili, _ in NATIVE]
    write_parallel_text(["en", "sw"], loans + natives)
    for code, line in (("en", "child of freedom ticket"), ("sw", "mtoto of freedom tiketi")):
        write_file(f"t/quoted.{code}", line + "\n")
    run_mine_bitext(curate, "en-sw", "t")
    assert set(read_rows_by_recipient()) == {swahili for _, swahili in loans}
    assert read_rows_by_recipient("m.rejected.tsv")["freedom"]["reason"].startswith("untranslated")


def test_loan_containing_space_is_one_entry(curate):
    words = [("café", "cà phê"), ("savon", "xà phòng"), ("chocolat", "sô cô la"), ("eau", "nước")]
    words += [("chien", "chó"), ("maison", "nhà"), ("feu", "lửa"), ("arbre", "cây")]
    words += [("poisson", "cá"), ("main", "tay"), ("pluie", "mưa"), ("route", "đường")]
    run_mine_bitext(curate, "fr-vi", write_parallel_text(["fr", "vi"], words), "--threshold", "0.5")
    assert read_rows_by_recipient()["cà phê"]["donor"] == "café"


def test_counts_unreadable_words_and_fails_if_majority(curate):
    words = [(swahili, arabic) for _, swahili, arabic in LOANS + NATIVE]
    stderr = run_mine_bitext(
        curate, "ar-sw", write_parallel_text(["sw", "ar"], [*words, ("mbwa", "CNN")])
    )
    assert "1 of 27 Arabic words cannot be read" in stderr
    assert json.loads(get_manifest_path(Path("m.tsv")).read_text())["facts"]["unread"] == {
        "ar": 1,
        "sw": 0,
    }
    write_parallel_text(["sw", "ar"], [(swahili, english) for english, swahili, _ in LOANS])
    assert "14 of 14 Arabic words cannot be read" in run_mine_bitext(curate, "ar-sw", "t", status=1)


def test_texts_option_sets_file_language(tmp_path):
    text = generate_sentences()
    files = {
        code: write_file(tmp_path / name, "\n".join(text[code]))
        for code, name in (("sw", "a.txt"), ("ar", "b.txt"))
    }
    assert "kitabu" in set(api.mine_bitext([], "ar-sw", texts=files).kept["recipient"])


@pytest.mark.parametrize(
    ("header", "file", "message", "status"),
    [
        ("word\tgloss", "d.tsv", "give it as LANG=d.tsv", 2),
        ("word\tipa", "sw=d.tsv", "it has no glosses", 1),
        ("word\tgloss", "sw=d.tsv", "a dictionary of each language", 2),
    ],
)
def test_reports_invalid_dictionary(curate, header, file, message, status):
    write_file("d.tsv", f"{header}\nkitabu\tbuk\n")
    assert message in run_mine_bitext(curate, "ar-sw", dictionaries=[file], status=status)


def test_merges_forms_that_differ_in_learned_suffix(curate):
    """No file lists these endings, and the text lacks the bare form of the last three loans."""
    stems = toy_dictionaries.generate_words(
        random.Random(2), 30, "dfzltrkm", "aeiou", syllables=(3,)
    )
    donors = [f"{stem}k" for stem in stems]
    words = [(donor, donor + end) for donor in donors[:-3] for end in ("", "um", "lar")]
    words += [(f"{stem}k", stem + end) for stem in stems[-3:] for end in ("gum", "klar")]
    run_mine_bitext(curate, "az-rw", write_parallel_text(["az", "rw"], words, lines=600))
    assert set(read_rows_by_recipient()) == {*donors[:-3], *(f"{stem}gum" for stem in stems[-3:])}
    entry_by_form = {row["form"]: row["recipient"] for row in read_tsv_rows("m.forms.tsv")}
    assert entry_by_form[f"{stems[-1]}klar"] == f"{stems[-1]}gum"


@pytest.mark.parametrize(
    ("code", "word", "suffix"),
    [
        ("kk", "клубтарында", "t ɑ r ɯ n d ɑ"),
        ("tr", "klublarda", "l a ɾ d a"),
        ("az", "klublarda", "l ɑ r d ɑ"),
        ("uz", "klublarda", "l a r d̪ a"),
    ],
)
def test_aligns_turkic_inflection_as_suffix(curate, code, word, suffix):
    write_file("list.tsv", f"donor\trecipient\nклуб\t{word}\n")
    curate("gather", "list.tsv", "--pair", f"ru-{code}", "-o", "pairs.tsv")
    curate("align", "pairs.tsv", "-o", "aligned.tsv")
    assert read_tsv_column("aligned.tsv", "suffix") == [suffix]
