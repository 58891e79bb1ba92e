"""The digest of `adaptations`, and the comparison of donors."""

from itertools import product

import pandas as pd
import pytest

from curate import api
from curate.errors import UsageError

STEMS = [" ".join(stem) for stem in product("tkns", "aiu")]


def build_pairs(rows, donor_lang="ar"):
    """Build an aligned table from (donor, heads, prefix, suffix, final vowel) rows."""
    records = []
    for donor, heads, prefix, suffix, final_vowel in rows:
        segments = donor.replace("aː", "a a").replace("iː", "i i")
        gaps = ["_"] * len(heads.split())
        output = [prefix, *heads.replace("_", "").split(), final_vowel, suffix]
        ipa = " ".join(filter(None, output))
        records.append(
            {
                "donor": donor.replace(" ", ""),
                "recipient": ipa.replace(" ", ""),
                "donor_ipa": donor,
                "recipient_ipa": ipa,
                "donor_segments": segments,
                "head": heads,
                "consonant": " ".join(gaps),
                "vowel": " ".join([*gaps[1:], final_vowel or "_"]),
                "prefix": prefix,
                "suffix": suffix,
            }
        )
    return pd.DataFrame(records).assign(donor_lang=donor_lang, recipient_lang="sw", kind="loan")


def build_rows(donor, heads, prefix="", suffix="", final_vowel="", stems=STEMS):
    return [(donor.format(s), heads.format(s), prefix, suffix, final_vowel) for s in stems]


def compute_digest(rows, **options):
    return api.adaptations(build_pairs(rows), digest=True, **options).table.set_index("change")


def test_rule_has_count_exceptions_and_examples():
    rows = build_rows("q a {}", "k a {}") + build_rows("q u {}", "h u {}", stems=STEMS[:1])
    digest = compute_digest(rows)
    assert digest.index.tolist() == ["q → k"]
    rule = digest.iloc[0]
    assert rule[["loans", "total", "exceptions", "other_results"]].tolist() == [12, 13, 1, "h 1"]
    assert rule["examples"].startswith("qata > kata; ")
    assert rule["exception_examples"] == "quta > huta"


def test_conditioned_change_has_its_context():
    rows = build_rows("{} b", "{} p") + build_rows("b a {} b a", "b a {} b a")
    (rule,) = compute_digest(rows).itertuples()
    assert rule.context in ("coda", "_ #", "_ {C,#}")
    assert (rule.segment, rule.result, rule.loans, rule.exceptions) == ("b", "p", 12, 0)


def test_class_rule_replaces_the_rules_of_its_segments():
    rows = build_rows("m aː {}", "m a _ {}") + build_rows("m iː {}", "m i _ {}")
    assert compute_digest(rows)["loans"].to_dict() == {"Vː → V": 24}


def test_affixes_are_not_sound_changes():
    rows = build_rows("m a {}", "m a {}", prefix="u")
    rows += build_rows("d a {} m a", "d a {} m _", suffix="i k a")
    rows += build_rows("b a {} l o x", "b a {} l _ _", prefix="u")
    assert compute_digest(rows).empty


def test_prothesis_and_epenthesis_are_sound_changes():
    rows = build_rows("s {}", "s {}", prefix="i", stems=STEMS[:9])
    rows += build_rows("{} m", "{} m", final_vowel="u") + build_rows(
        "{} b", "{} b", final_vowel="u"
    )
    digest = compute_digest(rows)
    assert digest["loans"].to_dict() == {"∅ → V / coda C _": 24, "∅ → i / # _ C C": 9}
    assert len(compute_digest(rows, max_changes=1)) == 1


def test_wide_table_has_columns_for_each_donor():
    tables = [
        build_pairs(build_rows("q a {}", "k a {}")),
        build_pairs(build_rows("q a {}", "h a {}", stems=STEMS[:2]), "fa"),
    ]
    counts = api.adaptations(tables, wide=True).table
    rows = counts.query("segment == 'q' and context == 'all' and aspect == 'reflex'")
    columns = ["result", "ar-sw_loans", "ar-sw_total", "fa-sw_loans", "fa-sw_total"]
    assert rows[columns].to_numpy().tolist() == [["k", 12, 12, 0, 2], ["h", 0, 12, 2, 2]]
    with pytest.raises(UsageError, match="an earlier table also has ar-sw"):
        api.adaptations([tables[0], tables[0]])


def test_derivatives_of_one_etymon_count_once():
    rows = [("q a t a", "k a t a", "", suffix, "") for suffix in ("n i", "", "l i a")]
    counted = api.adaptations(build_pairs(rows).assign(origin_source="model")).rows.kept
    assert counted["recipient"].tolist() == ["kata"]
