"""A line changes only the pair or form that it names, and the later line wins."""

import pandas as pd
import pytest
from helpers import read_tsv_column, read_tsv_rows
from hypothesis import given, settings, strategies as st
from publishing_helpers import read_row_by_recipient, write_scored_pairs, write_tsv

from curate import api
from curate.formats.tables.manifest import read_manifest

AR_SW = {"donor_lang": "ar", "recipient_lang": "sw"}


@pytest.fixture
def export_with_lines(curate):
    """Return a function that exports a small mined table with corrections, to out.tsv."""
    write_tsv(
        "in.forms.tsv",
        "recipient|form|count\nfedha|fedha|4\nkiti|kiti|5\nkiti|viti|3\nkiti|kitini|2",
    )
    write_tsv(
        "in.tsv",
        """donor|recipient|kind|count
        فِضَّة|fedha|loan|4
        كُرْسِيّ|kiti|loan|10
        مَلَك|malkia|loan|1
        مَلِك|malkia|loan|1""",
        **AR_SW,
    )

    def export(lines):
        write_tsv("c.tsv", lines)
        return curate("export", "in.tsv", "--corrections", "c.tsv", "-o", "out.tsv")

    return export


@pytest.mark.parametrize(
    "line",
    [
        "فياضة|fedha|reject",
        "وفضة|fedha|reject",
        "فَضَّة|fedha|reject",
        "طِين|kitini|accept",
        "طين|viti|reject",
        "مُلْك|malkia|reject",
    ],
)
def test_line_with_another_donor_matches_no_row(export_with_lines, line):
    assert "matches no row" in export_with_lines(f"donor|recipient|decision\n{line}").err
    assert read_tsv_rows("out.tsv") == read_tsv_rows("in.tsv")


@pytest.mark.parametrize("pair", ["كرسي|kiti", "كُرسي|Kiti"])
def test_spelling_variant_rejects_entry_with_all_forms(export_with_lines, pair):
    export_with_lines(f"donor|recipient|decision\n{pair}|reject")
    assert read_tsv_column("out.tsv", "recipient") == ["fedha", "malkia", "malkia"]
    assert read_tsv_column("out.rejected.tsv", "count") == ["10"]


def test_ambiguous_line_is_reported_and_not_applied(export_with_lines):
    result = export_with_lines("donor|recipient|decision\nملك|malkia|reject")
    assert "c.tsv:2" in result.err
    assert "one of مَلَك → malkia, مَلِك → malkia" in result.err
    assert read_tsv_rows("out.tsv") == read_tsv_rows("in.tsv")


@pytest.mark.parametrize(
    ("lines", "expected_count"),
    [
        ("كرسي|viti|accept\nكُرْسِيّ|viti|reject", "7"),
        ("كرسي|viti|reject\nكُرْسِيّ|viti|accept", "10"),
        ("كرسي|kiti|reject\nكرسي|viti|accept", "10"),
    ],
)
def test_later_line_about_a_form_wins(export_with_lines, lines, expected_count):
    export_with_lines(f"donor|recipient|decision\n{lines}")
    assert read_row_by_recipient("out.tsv", "kiti")["count"] == expected_count


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("decision|new_donor\nbus|バス|reject\nbus|バス||bass", {"donor": "bass"}),
        ("of_kind|decision\nbus|バス|loan|reject\nbus|バス||accept", {"review": "accepted"}),
        ("donor_ipa|new_donor\nbus|バス|bus\nbus|バス||bass", {"donor_ipa": ""}),
        ("decision|gloss\nbus|バス|add|a coach", {"gloss": "a coach", "score": "0.5"}),
        ("decision\nbas|バズ|add\nbas|バズ|reject\nBas|バズ|accept", {"donor": "bus"}),
    ],
)
def test_later_line_overrides_earlier_cells(curate, lines, expected):
    write_tsv("c.tsv", f"donor|recipient|{lines}")
    result = curate("export", write_scored_pairs(), "--corrections", "c.tsv", "-o", "out.tsv")
    row = read_row_by_recipient("out.tsv", "バス")
    assert {name: row.get(name, "") for name in expected} == expected
    assert "matches no row" not in result.err


def test_last_applied_file_wins(curate):
    write_tsv("add.tsv", "donor|recipient|decision\ntaxi|タクシー|add")
    write_tsv("reject.tsv", "donor|recipient|decision|note\ntaxi|タクシー|reject|another language")
    source = write_scored_pairs()
    table = api.read_pairs(source)
    for step, name in enumerate(["add.tsv", "reject.tsv", "add.tsv", "add.tsv"]):
        curate("export", source, "--corrections", name, "-o", source := f"step{step}.tsv")
        table = api.apply_corrections(table, name).kept
        expected_count = int(name == "add.tsv")
        assert read_tsv_column(source, "donor").count("taxi") == expected_count
        assert table["donor"].tolist().count("taxi") == expected_count


def test_line_of_a_removed_pair_does_not_match_its_variant(curate):
    write_tsv("c.tsv", "donor|recipient|decision\nBus|バス|reject")
    source = write_scored_pairs(extra_pairs=[("Bus", "バス")])
    for target in ("once.tsv", "twice.tsv"):
        curate("export", source, "--corrections", "c.tsv", "-o", source := target)
        assert read_row_by_recipient(target, "バス")["donor"] == "bus"


@pytest.mark.parametrize("marker", ["NA", "<NA>", "#N/A", "NaN", "nan", "None", "NULL"])
def test_missing_value_marker_is_an_empty_cell(curate, marker):
    header = "donor|recipient|decision|kind|new_donor|donor_ipa|head|of_kind|note"
    write_tsv("c.tsv", f"{header}\nbus|バス|accept{f'|{marker}' * 6}")
    curate("export", write_scored_pairs(), "--corrections", "c.tsv", "-o", "out.tsv")
    row = read_row_by_recipient("out.tsv", "バス")
    assert (row["donor"], row["review"], row.get("donor_ipa", "")) == ("bus", "accepted", "")


def test_words_that_resemble_missing_values_are_kept(curate):
    write_tsv("c.tsv", "donor|recipient|decision|new_donor\nnaan|ナン||nan\nNA|ナ|reject")
    source = write_scored_pairs(extra_pairs=[("naan", "ナン"), ("NA", "ナ")])
    curate("export", source, "--corrections", "c.tsv", "-o", "out.tsv")
    assert read_row_by_recipient("out.tsv", "ナン")["donor"] == "nan"
    assert read_tsv_column("out.rejected.tsv", "donor") == ["NA"]


def test_spreadsheet_error_is_refused(curate):
    write_tsv("c.tsv", "donor|recipient|new_donor\nbus|バス|#REF!")
    result = curate("split", write_scored_pairs(), "--corrections", "c.tsv", status=1)
    assert "c.tsv:2:new_donor: '#REF!' is a spreadsheet error" in result.err


def test_respelled_donor_counts_as_right_in_sample(export_with_lines, tmp_path):
    export_with_lines(
        """donor|recipient|new_donor|sample
        كرسي|kiti|كُرْسِيّ|all
        فِضَّة|fedha|فِضَّةٌ|all
        مَلَك|malkia|مُلْك|all"""
    )
    (sample,) = read_manifest(tmp_path / "out.tsv").facts["samples"]
    assert (sample["right"], sample["with_right_donor"]) == (3, 2)


# Each spelling, and the table spellings that it may name, the exact one first.
MATCHES_BY_DONOR = {
    "مَلَك": ["مَلَك"],
    "مَلِك": ["مَلِك"],
    "مَلِكَة": ["مَلِكَة"],
    "مالك": ["مالك"],
    "ملك": ["مَلَك", "مَلِك"],
    "ملكة": ["مَلِكَة"],
    "مَالِك": ["مالك"],
    "لك": [],
}
RECIPIENTS = ["malkia", "maliki"]
tables = st.lists(
    st.tuples(
        st.sampled_from(["مَلَك", "مَلِك", "مَلِكَة", "مالك"]),
        st.sampled_from(RECIPIENTS),
        st.sampled_from(["loan", "name"]),
    ),
    min_size=1,
    max_size=8,
    unique=True,
).map(lambda rows: pd.DataFrame(rows, columns=["donor", "recipient", "kind"]).assign(**AR_SW))


def build_line_strategy(decisions, **other_columns):
    columns = {
        "donor": MATCHES_BY_DONOR,
        "recipient": [*RECIPIENTS, "Malkia"],
        "of_kind": ["", "", "loan", "name"],
        "decision": decisions,
        **other_columns,
    }
    line = st.fixed_dictionaries(
        {name: st.sampled_from(list(values)) for name, values in columns.items()}
    )
    return st.lists(line, min_size=1, max_size=6)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(tables, build_line_strategy(["accept", "reject"]))
def test_each_row_gets_the_decision_of_the_last_line_that_names_it(table, lines):
    expected = dict.fromkeys(table[["donor", "recipient", "kind"]].itertuples(index=False), "")
    for line in lines:
        named_rows = [
            row
            for row in expected
            if row.donor in MATCHES_BY_DONOR[line["donor"]]
            and row.recipient == line["recipient"].lower()
            and line["of_kind"] in ("", row.kind)
        ]
        if len({row.donor for row in named_rows}) == 1:
            expected |= dict.fromkeys(named_rows, line["decision"])
    kept = api.apply_corrections(table, pd.DataFrame(lines)).kept
    columns = kept.reindex(columns=["donor", "recipient", "kind", "review"], fill_value="")
    assert list(columns.itertuples(index=False, name=None)) == [
        (*row, decision and "accepted")
        for row, decision in expected.items()
        if decision != "reject"
    ]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    tables,
    build_line_strategy(
        ["", "accept", "reject", "add", "undecided"],
        kind=["", "", "loan", "name"],
        new_donor=["", "", "مَلِك", "مُلْك"],
        donor_ipa=["", "", "malak"],
        gloss=["", "queen"],
    ),
)
def test_second_application_changes_nothing(table, lines):
    once = api.apply_corrections(table, pd.DataFrame(lines)).kept
    twice = api.apply_corrections(once, pd.DataFrame(lines)).kept
    pd.testing.assert_frame_equal(twice, once)
