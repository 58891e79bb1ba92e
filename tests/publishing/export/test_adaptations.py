from pathlib import Path

import pytest
from helpers import parse_tsv_rows, read_tsv_rows, write_file
from publishing_helpers import write_scored_pairs, write_tsv

from curate import api

COLUMNS = "donor|recipient|kind|donor_ipa|recipient_ipa|donor_segments|head|consonant|vowel|suffix"
ALIGNED = f"""{COLUMNS}|recipient_stem
sukkar|sukari|loan|s u k k a r|s u k a r i|s u k k a r|s u _ k a r|_ _ _ _ _ _|_ _ _ _ _ i||sukari
sukkar|kisukari|loan|s u k k a r|s u k a r i|s u k k a r|s u _ k a r|_ _ _ _ _ _|_ _ _ _ _ i||sukari
qabr|kaburi|loan|q a b r|k a b u r i|q a b r|k a b r|_ _ _ _|_ _ u i
qabla|kabla|loan|q a b l a|k a b l a|q a b l a|k a b l a|_ _ _ _ _|_ _ _ _ _
bass|basia|loan|b a s|b a s i a|b a s|b a s|_ _ _|_ _ _|i a
buutin|Putin|name|b u t i n|p u t i n|b u t i n|p u t i n|_ _ _ _ _|_ _ _ _ _"""


@pytest.fixture
def count_adaptations(curate):
    def run_command(*options):
        write_tsv(
            "pairs.tsv", ALIGNED, donor_lang="ar", recipient_lang="sw", donor_stem="x", prefix=""
        )
        counts_by_key = {}
        for row in parse_tsv_rows(curate("adaptations", "pairs.tsv", *options).out):
            results = counts_by_key.setdefault((row["segment"], row["context"], row["aspect"]), {})
            results[row["result"]] = (int(row["loans"]), float(row["share"]))
        return counts_by_key

    return run_command


def test_excludes_names_unless_requested(count_adaptations):
    assert count_adaptations()["b", "all", "reflex"] == {"b": (3, 1.0)}
    assert count_adaptations("--kind", "name")["b", "all", "reflex"] == {"p": (1, 1.0)}


def test_a_geminate_is_one_unit_and_a_loan_counts_once(count_adaptations):
    counts_by_key = count_adaptations()
    assert counts_by_key["kː", "all", "reflex"] == {"k": (1, 1.0)}
    assert ("k", "all", "reflex") not in counts_by_key


def test_reports_epenthesis_rate_by_context(count_adaptations):
    counts_by_key = count_adaptations()
    assert counts_by_key["b", "coda", "inserted"] == {"u": (1, 0.5), "∅": (1, 0.5)}
    assert counts_by_key["b", "_ l", "inserted"] == {"∅": (1, 1.0)}
    assert (
        counts_by_key["b", "onset", "reflex"]
        == counts_by_key["b", "# _", "reflex"]
        == {"b": (1, 1.0)}
    )
    assert counts_by_key["r", "_ #", "inserted"] == {"i": (2, 1.0)}
    assert counts_by_key["s", "_ #", "inserted"] == {"suffix": (1, 1.0)}
    assert counts_by_key["#", "word end", "affix"] == {"∅": (3, 0.75), "ia": (1, 0.25)}


def test_the_table_has_examples_and_accounts_for_every_row(curate):
    curate("adaptations", write_scored_pairs(extra_pairs=[("x", "?!")]), "-o", "out.tsv")
    after_t = [
        row for row in read_tsv_rows("out.tsv") if (row["segment"], row["context"]) == ("t", "_ #")
    ]
    (inserted,) = (row for row in after_t if row["aspect"] == "inserted")
    assert (inserted["result"], inserted["share"]) == ("o", "1.0")
    assert inserted["examples"] == "jet > ジェット; cost > コスト; best > ベスト"
    assert [row["donor"] for row in read_tsv_rows("out.rejected.tsv")] == ["x"]


def test_empty_table_writes_header_only(curate):
    write_file("pairs.tsv", "donor\trecipient\tdonor_lang\trecipient_lang\n")
    curate("adaptations", "pairs.tsv", "-o", "out.tsv")
    assert Path("out.tsv").read_text().startswith("segment\tcontext\t")
    assert read_tsv_rows("out.tsv") == []


def test_result_repr_shows_only_row_counts(tmp_path):
    result = api.adaptations(
        api.read_pairs(write_scored_pairs(tmp_path / "pairs.tsv", [("x", "?!")]))
    )
    expected = f"Adaptations(table: {len(result.table):,} rows; rows: 40 kept, 1 rejected)"
    assert repr(result) == expected
