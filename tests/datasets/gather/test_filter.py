import pandas as pd
import pytest

from curate import api

LISTS = {
    "en-ja": (
        [("driver", "ドライバー"), ("strike", "ストライク"), ("bus stop", "バスストップ")],
        [("drive", "ドライバー"), ("television", "テレビ"), ("dog", "バス"), ("cat", "ネコ")],
    ),
    "fr-ro": (
        [
            ("garage", "garaj"),
            ("paysage", "peisaj"),
            ("chauffeur", "șofer"),
            ("dialecte", "dialect"),
        ],
        [("fromage", "brânză"), ("garçon", "băiat")],
    ),
    "ar-sw": (
        [("كِتَاب", "kitabu"), ("قَلَم", "kalamu"), ("وَزِير", "waziri")],
        [("شَمْس", "jua"), ("بَيْت", "nyumba")],
    ),
}


def filter_pairs(pairs, pair):
    table = api.gather(pd.DataFrame(pairs, columns=["donor", "recipient"]), pair, filter=True).kept
    return list(zip(table["donor"], table["recipient"], strict=True))


@pytest.mark.parametrize("pair", LISTS)
def test_filters_small_lists_and_single_rows(pair):
    loans, non_loans = LISTS[pair]
    assert filter_pairs(loans + non_loans, pair) == loans
    assert [row for row in loans + non_loans if filter_pairs([row], pair)] == loans


def test_learns_regular_sound_change_from_list():
    donors = [f"{c} a {m} i l" for c in "ptkbdm" for m in "ptkmsr"]
    table = pd.DataFrame({"donor": donors, "recipient": [word[:-2] for word in donors]})
    table = table.assign(donor_ipa=table["donor"], recipient_ipa=table["recipient"])
    assert api.gather(table[:1], "fr-th", filter=True).kept.empty
    assert len(api.gather(table, "fr-th", filter=True).kept) == len(table)


def test_pronounce_option_equals_a_separate_pronounce_stage():
    rows = [("bus", "バス"), ("dog", "バス"), ("hot dog", "ホットドッグ")]
    table = pd.DataFrame(rows, columns=["donor", "recipient"])
    expected = api.pronounce(api.gather(table, "en-ja", filter=True).kept).kept
    actual = api.gather(table, "en-ja", filter=True, pronounce=True).kept
    assert actual["recipient_ipa"].tolist() == ["b a s u", "h o t t o d o ɡ ɡ u"]
    pd.testing.assert_frame_equal(actual, expected)
