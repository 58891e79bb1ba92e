import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from helpers import EN_JA, read_tsv_column, write_file, write_pair_list
from hypothesis import given, strategies as st
from publishing_helpers import (
    write_mined_entries,
    write_scored_pairs,
    write_special_string_pairs,
    write_tsv,
)
from scipy.stats import binomtest

from curate import api
from curate.core.atomic import compute_checksum, list_files
from curate.datasets.review.sample import compute_wilson_interval
from curate.formats.tables.manifest import Manifest, SourceMetadata, read_manifest
from curate.publishing.export.licences import resolve_licence


def export_card(curate, *options, table="aligned.tsv"):
    curate("export", table, "--format", "hf", "-o", "out", *options)
    return Path("out/README.md").read_text("utf-8")


def test_card_lists_credits_and_row_counts(curate):
    write_special_string_pairs(curate)
    text = export_card(curate, "--kind", "loan", "--title", "<script> *words*")
    assert 'license: "cc-by-4.0"' in text
    assert "| list.tsv | A. &lt;Author> | CC-BY-4.0 |" in text
    assert "Carnegie Mellon University" in text
    assert "| export | 40 | 12 | kind not asked for (12) |" in text
    assert "# &lt;script> \\*words\\*" in text


def can_rebuild(curate, monkeypatch, text):
    """Return whether the card's commands reproduce the export from only the listed inputs."""
    recipe = text.partition("```sh\n")[2]
    for name, digest in re.findall(r"\| (.+) \| `(\w{64})` \|", recipe):
        (source,) = {
            file.read_bytes() for file in list_files(Path()) if compute_checksum(file) == digest
        }
        write_file(Path("fresh", name.replace("\\", "")), source.decode())
    monkeypatch.chdir("fresh")
    for line in recipe.partition("\n```")[0].splitlines():
        curate(*shlex.split(line)[1:])
    data = [file for file in list_files(Path("out")) if file.name != "README.md"]
    return bool(data) and all(
        compute_checksum(file) == compute_checksum(".." / file) for file in data
    )


def test_the_commands_rebuild_the_data_and_the_card(curate, monkeypatch):
    write_special_string_pairs(curate)
    text = export_card(curate, "--no-examples", "--kind", "loan", "--title", "my 'own' list")
    assert can_rebuild(curate, monkeypatch, text)
    assert Path("out/README.md").read_text("utf-8") == text


@pytest.mark.parametrize("corrected_stages", [("align",), ("export",), ("align", "export")])
def test_bundles_corrections_without_private_columns(curate, monkeypatch, corrected_stages):
    write_file(
        "review/mine.csv",
        "donor,recipient,decision,gloss,note,judge,informant\n"
        "bus,バス,reject,SECRET,SECRET,SECRET,SECRET\n"
        "cat,キャット,,,SECRET,,\n"
        "taxi,タクシー,add,a cab,,,SECRET\n",
    )
    options = dict.fromkeys(corrected_stages, ("--corrections", "review/mine.csv"))
    curate("gather", write_pair_list("list.tsv", EN_JA), "--pair", "en-ja", "-o", "pairs.tsv")
    curate("align", "pairs.tsv", *options.get("align", ()), "-o", "aligned.tsv")
    text = export_card(curate, *options.get("export", ()))
    assert read_tsv_column("out/corrections.tsv", "gloss") == ["", "a cab"]
    assert not any(b"SECRET" in file.read_bytes() for file in list_files(Path("out")))
    Path("review/mine.csv").unlink()
    assert can_rebuild(curate, monkeypatch, text)


def test_recipe_distinguishes_files_with_same_name(curate, monkeypatch):
    lists = (
        write_pair_list("2019/list.csv", EN_JA[:20]),
        write_pair_list("2020/list.csv", EN_JA[20:]),
    )
    curate("gather", *lists, "--pair", "en-ja", "-o", "pairs.tsv")
    lexicon = write_file("my words/en.tsv", "bus\tb a s\n")
    curate("align", "pairs.tsv", "--lexicon", f"en={lexicon}", "-o", "made/pairs.tsv")
    text = export_card(curate, table="made/pairs.tsv")
    assert "gather 2019/list.csv 2020/list.csv" in text
    assert can_rebuild(curate, monkeypatch, text)


def test_a_table_that_was_edited_is_an_input(curate, monkeypatch):
    curate("gather", write_pair_list("list.tsv", EN_JA), "--pair", "en-ja", "-o", "pairs.tsv")
    write_file("pairs.tsv", Path("pairs.tsv").read_text("utf-8").replace("bus", "buss"))
    text = export_card(curate, table="pairs.tsv")
    assert "curate gather" not in text
    assert can_rebuild(curate, monkeypatch, text)


def test_redacts_paths_outside_working_directory(curate, tmp_path, monkeypatch):
    private = tmp_path / "SOMEONE" / "year=2020"
    lists = [write_pair_list(private / name / "list.tsv", EN_JA) for name in ("a", "b")]
    lexicon = write_file(private / "en.tsv", "bus\tb a s\n")
    monkeypatch.chdir(write_file("work/.keep", "").parent)
    curate("gather", *lists, "--pair", "en-ja", "-o", private / "pairs.tsv")
    curate(
        "align", "../SOMEONE/year=2020/pairs.tsv", f"--lexicon=en={lexicon}", "-o", "aligned.tsv"
    )
    text = export_card(curate)
    curate("report", "aligned.tsv", "-o", "report.html")
    for file in list_files(Path()):
        assert b"SOMEONE" not in file.read_bytes() and b"year=" not in file.read_bytes(), file
    assert "list.tsv 2/list.tsv" in text


def test_a_lexicon_is_a_source(curate):
    options = ("--licence", "MIT", "--pair", "en-ja")
    curate("gather", write_pair_list("list.tsv", EN_JA), *options, "-o", "pairs.tsv")
    lexicon = write_file("mine.tsv", "bus\tb a s\n")
    curate("align", "pairs.tsv", "--lexicon", f"en={lexicon}", "-o", "aligned.tsv")
    text = export_card(curate)
    assert "| mine.tsv |  | unknown |" in text
    assert "No licence can be stated" in text


def test_a_table_without_a_manifest_stays_a_source(curate):
    curate("align", write_scored_pairs(), "-o", "aligned.tsv")
    assert "| pairs.tsv |  | unknown |" in export_card(curate)


def test_weaker_requested_licence_keeps_attribution(curate):
    write_special_string_pairs(curate)
    text = export_card(curate, "--licence", "MIT")
    assert 'license: "cc-by-4.0"' in text
    assert "MIT was asked for, but the terms of list.tsv (CC-BY-4.0)" in text
    assert "a note that they were changed: list.tsv (CC-BY-4.0)" in export_card(
        curate, "--licence=ours"
    )


def test_authors_and_citation(curate):
    metadata_options = (
        "--author",
        "The Loan Lab",
        "--author",
        "<b>",
        "--citation",
        "Loan Lab 2026, *Loans*",
    )
    text = export_card(curate, *metadata_options, table=write_scored_pairs())
    assert "By The Loan Lab; &lt;b>." in text
    assert "> Loan Lab 2026, \\*Loans\\*" in text
    assert "40 distinct loans" in text
    assert "no random sample" in text


def test_precision_uses_only_sampled_rows(curate):
    verdicts = ["reject||", "accept|name|", "accept||boss", *["accept||"] * 7]
    lines = [
        f"{a}|{b}|{cells}|loan|the editors" for (a, b), cells in zip(EN_JA, verdicts, strict=False)
    ]
    header = "donor|recipient|decision|kind|new_donor|sample|judge"
    write_tsv("c.tsv", "\n".join([header, *lines, "team|チーム|reject"]))
    curate("split", write_scored_pairs(), "--corrections", "c.tsv", "-o", "split.tsv")
    text = export_card(curate, table="split.tsv")
    assert "8 were judged right: **a precision of 80%** (95% Wilson interval: 49% to 94%)" in text
    assert "7 also had the right donor: 70% (40% to 89%)" in text
    assert "Judged by the editors." in text
    write_tsv("c.tsv", "\n".join([header, *lines[2:], "bus|バス||||loan", "cat|キャット||||loan"]))
    text = export_card(curate, "--corrections", "c.tsv", table="pairs.tsv")
    assert "**a precision of 100%** (95% Wilson interval: 49% to 100%)" in text


@pytest.mark.parametrize("options", [{}, {"kinds": ["loan"], "credit": "us", "min_score": 0.6}])
def test_api_and_cli_write_identical_files(curate, options):
    curate("align", write_scored_pairs(), "-o", "aligned.tsv")
    corrections_path = write_tsv(
        "c.tsv", "donor|recipient|decision\nbus|バス|reject\ntaxi|タクシー|add"
    )
    flags = ["--kind=loan", "--credit=us", "--min-score=0.6"] if options else []
    curate(
        "export",
        "aligned.tsv",
        "--format=cldf",
        "--corrections",
        corrections_path,
        *flags,
        "-o",
        "a/set",
    )
    curate("report", "aligned.tsv", "--corrections", corrections_path, "-o", "a/report.html")
    api.export(
        api.read_pairs("aligned.tsv"), "b/set", "cldf", corrections=corrections_path, **options
    )
    api.report(api.read_pairs("aligned.tsv"), "b/report.html", corrections=corrections_path)
    for file in list_files(Path("a")):
        cli_text, api_text = (
            path.read_text("utf-8") for path in (file, "b" / file.relative_to("a"))
        )
        if not file.name.endswith(".manifest.json"):
            assert cli_text.partition("## Recipe")[0] == api_text.partition("## Recipe")[0], file


def test_card_rejects_incompatible_requested_licence(curate):
    write_special_string_pairs(curate)
    text = export_card(curate, "--licence", "CC0")
    assert 'license: "cc-by-4.0"' in text
    assert "CC0-1.0 was asked for, but the terms of list.tsv (CC-BY-4.0)" in text


@pytest.mark.parametrize(
    "command",
    [
        ["export", "--format", "tsv", "--min-score", "0.75", "-o", "out/pairs.tsv"],
        ["export", "--format", "tsv", "-o", "out/pairs.tsv"],
        ["export", "--format", "cldf", "-o", "out/set"],
        ["report", "-o", "out/report.html"],
    ],
)
def test_flores_is_never_quoted(curate, command):
    curate(command[0], write_mined_entries(), *command[1:])
    written = "".join(file.read_text("utf-8") for file in list_files(Path("out")))
    assert "SECRET" not in written
    assert "Kwa sababu gani?" in written


def test_no_examples_removes_examples_from_all_files(curate):
    curate(
        "export", write_mined_entries(), "--no-examples", "--min-score=0.75", "-o", "out/pairs.tsv"
    )
    written = "".join(file.read_text("utf-8") for file in list_files(Path("out")))
    assert "alighadhabika" in written
    assert not re.search("Mama|Baba", written)


def test_a_manifest_can_forbid_quoting(curate):
    write_mined_entries()
    source = SourceMetadata("A benchmark", unquotable=("news.*",))
    Path("mined.tsv.manifest.json").write_bytes(Manifest(command="x", sources=[source]).to_json())
    curate("export", "mined.tsv", "-o", "out.tsv")
    assert set(read_tsv_column("out.tsv", "example")) == {""}


def test_a_table_in_memory_still_credits_its_dictionary(tmp_path):
    row = {"donor": "bus", "recipient": "バス", "donor_lang": "en", "recipient_lang": "ja"}
    pairs = api.pronounce(pd.DataFrame([row | {"source": "jmdict:1"}])).kept
    api.export(pairs, tmp_path / "out", "datapackage")
    text = (tmp_path / "out" / "README.md").read_text("utf-8")
    assert all(part in text for part in ("| JMdict |", "Carnegie Mellon", "[CC-BY-SA-3.0]"))


@pytest.mark.parametrize(
    ("combine", "expects_warning"),
    [
        pytest.param(lambda left, right: pd.concat([left, right]), True, id="concat"),
        pytest.param(lambda left, right: left.merge(right[["donor"]]), True, id="merge"),
        pytest.param(lambda left, _: pd.concat([left[:5], left[9:]]), False, id="same-file"),
        pytest.param(lambda left, _: left, False, id="unchanged"),
    ],
)
def test_export_keeps_source_records_or_warns(curate, caplog, combine, expects_warning):
    for name, licence in (("left", "MIT"), ("right", "CC-BY-SA-4.0")):
        options = ("--pair", "en-ja", "--licence", licence, "-o", f"{name}.tsv")
        curate("gather", write_pair_list(f"{name}-list.tsv", EN_JA), *options)
    api.export(combine(api.read_pairs("left.tsv"), api.read_pairs("right.tsv")), "out.tsv")
    assert ("has no source records" in caplog.text) == expects_warning
    licences = [source.licence for source in read_manifest(Path("out.tsv")).sources]
    assert licences == ["unknown" if expects_warning else "MIT"]


@pytest.mark.parametrize(
    ("cells", "expects_warning"),
    [
        ({"source": "jmdict:1"}, False),
        ({"source": "list.tsv:2"}, True),
        ({"source": "added in review"}, False),
        ({}, False),
    ],
)
def test_export_warns_only_about_rows_from_files(tmp_path, caplog, cells, expects_warning):
    row = {"donor": "bus", "recipient": "バス", "donor_lang": "en", "recipient_lang": "ja"}
    api.export(pd.DataFrame([row | cells]), tmp_path / "out.tsv")
    assert ("has no source records" in caplog.text) == expects_warning


def test_rows_gathered_from_a_dataframe_cause_no_source_warning(tmp_path, caplog):
    words = pd.DataFrame({"donor": ["bus"], "recipient": ["バス"], "speaker": ["A"]})
    api.export(api.gather(words, "en-ja").kept, tmp_path / "out.tsv", credit="A. Linguist")
    assert "source records" not in caplog.text
    assert read_manifest(tmp_path / "out.tsv").sources[0].credit == "A. Linguist"


@pytest.mark.parametrize(
    ("licences", "result", "warning"),
    [
        (["MIT", "Apache-2.0"], "Apache-2.0", ""),
        (["CC-BY-SA-3.0", "BSD-2-Clause"], "CC-BY-SA-3.0", ""),
        (["CC BY-SA 3.0", "cc-by-sa-4.0", "CC-BY-2.0-FR"], "CC-BY-SA-4.0", ""),
        (["CC-BY-NC-4.0", "CC-BY-3.0"], "CC-BY-NC-4.0", ""),
        (["CC-BY-SA-4.0", "GPL-2.0+"], "GPL-3.0-only", "conflict, except under GPL-3.0-only"),
        (["CC-BY-SA-3.0", "GPL-2.0-or-later"], "unknown", "conflict."),
        (["CC-BY-SA-4.0", "CC-BY-NC-4.0"], "unknown", "conflict."),
        (["CC-BY-SA-4.0", "CC-BY-NC-SA-4.0"], "unknown", "conflict."),
        (["CC-BY-ND-4.0"], "unknown", "forbid sharing adaptations"),
        (["unknown", "CC-BY-SA-4.0"], "unknown", "not recorded"),
        (["ask the author"], "unknown", "does not know the terms"),
    ],
)
def test_resolves_licence_from_sources(licences, result, warning):
    licence_terms = resolve_licence(
        [SourceMetadata(f"source {k}", licence) for k, licence in enumerate(licences)]
    )
    assert licence_terms.licence == result
    assert warning in " ".join(licence_terms.warnings)
    assert bool(warning) == bool(licence_terms.warnings)


def test_api_credit_applies_to_user_rows(tmp_path):
    pairs = api.gather(pd.DataFrame({"donor": ["bus"], "recipient": ["バス"]}), "en-ja").kept
    api.export(pairs, tmp_path / "set", "datapackage", credit="Field notes, 2024")
    assert "Field notes, 2024" in (tmp_path / "set" / "README.md").read_text("utf-8")


@given(st.integers(0, 200), st.integers(1, 200))
def test_wilson_interval_matches_scipy(successes, failures):
    expected = binomtest(successes, successes + failures).proportion_ci(method="wilson")
    assert compute_wilson_interval(successes, successes + failures) == pytest.approx(
        tuple(expected), abs=1e-9
    )


def test_explicit_licence_suppresses_licence_hint(curate):
    curate("gather", write_pair_list("list.tsv", EN_JA), "--pair", "en-ja", "-o", "pairs.tsv")
    assert "Give it with --licence" in export_card(curate, table="pairs.tsv")
    text = export_card(curate, "--licence", "CC-BY-SA-4.0", table="pairs.tsv")
    assert "Give it with" not in text and "CC-BY-SA-4.0 is stated on the publisher's word" in text
