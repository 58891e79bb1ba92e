from itertools import product

import pandas as pd
import pytest
from helpers import EN_JA

from curate import api
from curate.errors import UsageError

WORD_FAMILIES = [
    [("colour", "カラー"), ("color", "カラー"), ("Color", "カラ")],
    [
        ("apple", "アップル"),
        ("apple pie", "アップルパイ"),
        ("pie", "パイ"),
        ("apples", "アップルズ"),
    ],
    [("note book", "ノート・ブック"), ("notebook", "ノートブック")],
]


def build_table(pairs):
    return api.gather(pd.DataFrame(pairs, columns=["donor", "recipient"]), "en-ja").kept


@pytest.mark.parametrize("seed", range(8))
def test_word_family_shares_one_split(seed):
    table = build_table(EN_JA + [pair for family in WORD_FAMILIES for pair in family])
    split_by_donor = api.split(table, dev=0.3, test=0.3, seed=seed).kept.set_index("donor")["split"]
    assert set(split_by_donor) == {"train", "dev", "test"}
    for family in WORD_FAMILIES:
        assert split_by_donor[[donor for donor, _ in family]].nunique() == 1


def test_rows_with_same_stem_share_one_split():
    table = build_table(EN_JA).assign(recipient_stem=list("abcd") * 10)
    assert (
        api.split(table, dev=0.25, test=0.25)
        .kept.groupby("recipient_stem")["split"]
        .nunique()
        .max()
        == 1
    )


def test_split_depends_on_seed_but_not_row_order():
    def compute_splits(pairs, seed):
        return api.split(build_table(pairs), seed=seed).kept.set_index("donor")["split"].to_dict()

    assert compute_splits(EN_JA, 1) == compute_splits(EN_JA[::-1], 1) != compute_splits(EN_JA, 2)
    assert list(compute_splits(EN_JA, 1).values()).count("test") == 4


def test_rejects_dev_and_test_shares_summing_to_one():
    with pytest.raises(UsageError):
        api.split(build_table(EN_JA), dev=0.5, test=0.5)


def test_removing_rows_reassigns_few_other_rows():
    words = ["".join(letters) for letters in product("bdgkmnprst", "aiu", "bdgkmnprst", "o")]
    table = api.gather(pd.DataFrame({"donor": words, "recipient": words}), "it-mt").kept
    full_splits, subset_splits = (api.split(rows).kept["split"] for rows in (table, table[5:]))
    assert (full_splits == "test").sum() == 30
    assert (full_splits[5:] != subset_splits).sum() <= 5


@pytest.mark.parametrize("seed", range(6))
def test_forms_of_short_root_share_one_split(seed):
    pairs = [("فكر", "walifikiri"), ("الفكر", "kufikiri"), ("كتاب", "kitabu"), ("قلم", "kalamu")]
    pairs += [("خبر", "habari"), ("سبب", "sababu"), ("وقت", "wakati"), ("سفر", "safari")]
    table = api.gather(pd.DataFrame(pairs, columns=["donor", "recipient"]), "ar-sw").kept
    splits = api.split(table, dev=0.3, test=0.3, seed=seed).kept["split"].tolist()
    assert splits[0] == splits[1]
    assert len(set(splits)) == 3
