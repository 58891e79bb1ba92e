import json
from pathlib import Path

import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file, write_pair_list

from curate import api

JMDICT = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE JMdict [<!ENTITY ik "word containing irregular kana usage">]>
<JMdict>
<entry><r_ele><reb>バス</reb></r_ele><r_ele><reb>バッス</reb><re_inf>&ik;</re_inf></r_ele>
<sense><gloss>bus (vehicle)</gloss><gloss>coach</gloss><gloss xml:lang="ger">Bass</gloss></sense>
<sense><lsource xml:lang="ger">Bass</lsource><gloss>bass</gloss></sense></entry>
<entry><r_ele><reb>パソコン</reb></r_ele><sense><gloss>personal computer</gloss></sense></entry>
<entry><r_ele><reb>ナイター</reb></r_ele>
<sense><lsource ls_wasei="y">nighter</lsource><gloss>night game</gloss></sense></entry>
<entry><r_ele><reb>いぬ</reb></r_ele><sense><gloss>dog</gloss></sense></entry>
</JMdict>"""
EDICT = """\u3000？？？ /EDICT/
バス /(n) (1) bus (vehicle)/coach/(n) (2) (music) bass (ger: Bass)/(P)/
バッス /(ik) (n) bus/
パソコン /(n) (abbr) personal computer/
ナイター /(n) night game (wasei: nighter)/EntL123X/
犬 [いぬ] /(n) dog/
"""


def read_pair_set(path):
    return {(row["donor"], row["recipient"]) for row in read_tsv_rows(path)}


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [("JMdict_e", JMDICT, "utf-8"), ("edict", EDICT, "euc-jp"), ("edict2u", EDICT, "utf-8")],
    ids=["xml", "edict", "edict in UTF-8"],
)
def test_dictionary_keeps_only_transliterations(curate, name, text, encoding):
    curate("gather", write_file(name, text, encoding), "--pair", "en-ja", "-o", "out.tsv")
    assert read_pair_set("out.tsv") == {("bus", "バス"), ("nighter", "ナイター")}
    reasons = {row["donor"]: row["reason"] for row in read_tsv_rows("out.rejected.tsv")}
    assert reasons["bass"] == "from another language: ger"
    assert reasons["coach"] == reasons["personal computer"] == "sounds unlike its donor"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '<!DOCTYPE a [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><a>&b;</a>',
            "the entity 'b' is refused",
        ),
        ('<!DOCTYPE a [<!ENTITY a SYSTEM "other.txt">]><a>&a;</a>', "the entity 'a' is refused"),
        ("<a>" * 200, "nested deeper"),
        ("<JMdict>\n<entry></JMdict>", "d.xml:2: this is not well-formed"),
        ("<html/>", "no <entry>"),
    ],
    ids=range(5),
)
def test_rejects_unsafe_or_malformed_xml(curate, text, message):
    assert message in curate("gather", write_file("d.xml", text), "--pair", "en-ja", status=1).err


def test_the_installed_dictionary_gives_25000_credited_pairs(curate):
    curate("gather", "jmdict", "--pair", "en-ja", "-o", "out.tsv")
    pairs = read_pair_set("out.tsv")
    assert len(pairs) >= 25_000
    assert ("bus", "バス") in pairs
    assert pairs.isdisjoint({("part-time job", "アルバイト"), ("television", "テレビ")})
    manifest = json.loads(Path("out.tsv.manifest.json").read_text("utf-8"))
    assert manifest["sources"][0]["licence"] == "CC-BY-SA-3.0"
    assert sum(manifest["rejected"].values()) == len(read_tsv_rows("out.rejected.tsv"))


def test_a_list_is_filtered_only_on_request(curate):
    pairs = [
        ("bus", "バス"),
        ("dog", "バス"),
        ("building", "ビル"),
        ("potpourri", "ポプリ"),
        ("", "ア"),
    ]
    write_pair_list("list.tsv", pairs)
    curate("gather", "list.tsv", "--pair", "en-ja", "-o", "all.tsv")
    assert read_pair_set("all.tsv") == set(pairs[:4])
    curate("gather", "list.tsv", "--pair", "en-ja", "--filter", "-o", "true.tsv")
    assert read_pair_set("true.tsv") == {("bus", "バス")}
    assert sorted(read_tsv_column("true.rejected.tsv", "place")) == [
        f"list.tsv:{n}" for n in (3, 4, 5, 6)
    ]


def test_a_filter_that_keeps_nothing_leaves_a_valid_table(curate):
    write_pair_list("list.tsv", [("dog", "バス")])
    assert (
        "0 of 1 kept"
        in curate("gather", "list.tsv", "--pair", "en-ja", "--filter", "-o", "t.tsv").err
    )
    for command in ("pronounce", "align", "split"):
        curate(command, "t.tsv", "-o", f"{command}.tsv")
        curate("validate", f"{command}.tsv")
    for learner in ("mlp", "ot"):
        assert curate("train", learner, "t.tsv", "-o", "m", status=1).err.count("\n") == 1


def test_keeps_user_columns_and_renames_conflicts(curate):
    write_file("l.csv", "English,Katakana,gloss,score,donor,page\nbus,バス,=1+1,high,Ann,007\n")
    columns = ["--donor-column", "english", "--recipient-column", "katakana"]
    assert (
        "'user_score'" in curate("gather", "l.csv", "--pair", "en-ja", *columns, "-o", "t.tsv").err
    )
    row = read_tsv_rows("t.tsv")[0]
    assert [row[k] for k in ("gloss", "user_score", "user_donor", "page")] == [
        "=1+1",
        "high",
        "Ann",
        "007",
    ]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("train.en-sw-ar", "book ||| kitabu ||| كتاب كتب ||| ktAb ktb"),
        ("list.txt", "book ||| kitabu ||| كتاب كتب"),
        ("list.ar-sw-en", "كتاب كتب ||| kitabu ||| book"),
    ],
)
def test_pipe_delimited_list_yields_row_per_donor(curate, name, line):
    curate("gather", write_file(name, line + "\r\n\n"), "--pair", "ar-sw", "-o", "t.tsv")
    assert read_pair_set("t.tsv") == {("كتاب", "kitabu"), ("كتب", "kitabu")}
    assert set(read_tsv_column("t.tsv", "gloss")) == {"book"}


def test_filter_meets_precision_and_recall_on_labelled_sample(shared):
    columns = {"donor_column": "english", "recipient_column": "katakana"}
    outcome = api.gather(shared / "en-ja" / "gather-gold.tsv", "en-ja", filter=True, **columns)
    kept_labels, rejected_labels = (
        rows.query("in_cmudict == '1'")["is_source"] == "1" for rows in outcome
    )
    assert kept_labels.mean() >= 0.95
    assert kept_labels.sum() / (kept_labels.sum() + rejected_labels.sum()) >= 0.95


def test_single_semicolon_does_not_change_detected_delimiter(curate):
    write_file("list.csv", "kitab,kitabu,book; volume\nqalam,kalamu,pen\n")
    columns = ("--donor-column", "1", "--recipient-column", "2")
    curate("gather", "list.csv", "--pair", "en-sw", *columns, "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "recipient") == ["kitabu", "kalamu"]
