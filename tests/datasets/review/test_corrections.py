from pathlib import Path

import pandas as pd
import pytest
from helpers import EN_JA, read_tsv_column, read_tsv_rows, write_file, write_pair_list
from publishing_helpers import (
    read_row_by_recipient,
    write_mined_entries,
    write_scored_pairs,
    write_tsv,
)

from curate import api
from curate.formats.tables.manifest import read_manifest

CORRECTIONS = """\
donor\trecipient\tdecision\tkind\tdonor_ipa\thead\tconsonant\tvowel\tnote
bus\tバス\treject\t\t\t\t\t\tnot this one
book\tブック\taccept\tname
pen\tペン\t\t\tpɪn
cat\tキャット\t\t\t\tk j t\t_ _ t\t_ a o
gone\tゴーン\treject
"""
STAGES = ["pronounce", "align", "split", "export"]


def test_corrections_persist_through_every_stage(curate):
    option = ("--corrections", write_file("corrections.tsv", CORRECTIONS))
    write_pair_list("list.tsv", EN_JA)
    result = curate("gather", "list.tsv", "--pair", "en-ja", *option, "-o", "gather.tsv")
    assert result.err.count("matches no row") == 1
    assert "corrections.tsv:6: the correction of gone → ゴーン matches no row" in result.err
    assert read_tsv_column("gather.rejected.tsv", "reason") == ["rejected in review: not this one"]
    for previous_stage, stage in zip(["gather", *STAGES], STAGES, strict=False):
        assert (
            "matches no"
            not in curate(stage, f"{previous_stage}.tsv", *option, "-o", f"{stage}.tsv").err
        )
    assert "bus" not in read_tsv_column("export.tsv", "donor")
    book, pen, cat = (
        read_row_by_recipient("export.tsv", word) for word in ("ブック", "ペン", "キャット")
    )
    assert (book["kind"], book["review"]) == ("name", "accepted")
    assert (pen["donor_ipa"], pen["donor_ipa_source"], pen["review"]) == (
        "p ɪ n",
        "given",
        "corrected",
    )
    assert (cat["head"], cat["vowel"]) == ("k j t", "_ a o")
    assert Path("export.tsv").read_bytes() == Path("split.tsv").read_bytes()
    curate("validate", "export.tsv")


def test_extended_file_does_not_warn_of_rows_rejected_upstream(curate):
    option = ("--corrections", write_file("corrections.tsv", CORRECTIONS))
    curate("pronounce", write_scored_pairs(), *option, "-o", "pronounced.tsv")
    curate("align", "pronounced.tsv", "-o", "aligned.tsv")
    write_file("corrections.tsv", CORRECTIONS + "milk\tミルク\treject\n")
    result = curate("export", "aligned.tsv", *option, "-o", "out.tsv")
    assert [line for line in result.err.splitlines() if "matches no" in line] == [
        "corrections.tsv:6: the correction of gone → ゴーン matches no row"
    ]
    assert "milk" not in read_tsv_column("out.tsv", "donor")


def test_a_new_pronunciation_is_aligned_again(curate):
    curate("align", write_scored_pairs(), "-o", "aligned.tsv")
    curate(
        "split", "aligned.tsv", "--corrections", write_file("c.tsv", CORRECTIONS), "-o", "out.tsv"
    )
    assert read_row_by_recipient("out.tsv", "ペン")["donor_segments"] == "p ɪ n"
    curate("validate", "out.tsv")


def test_accepted_pair_bypasses_filters(curate):
    accept = write_file(
        "c.csv", "Donor;Recipient;Decision\r\njob;アルバイト;Accept\r\nbus;バス;accept\r\n"
    )
    write_pair_list("list.tsv", [*EN_JA, ("job", "アルバイト"), ("water", "パン")])
    curate(
        "gather", "list.tsv", "--pair", "en-ja", "--filter", "--corrections", accept, "-o", "g.tsv"
    )
    assert {"job", "water"} & set(read_tsv_column("g.rejected.tsv", "donor")) == {"water"}
    curate("export", "g.tsv", "--min-score", "1", "-o", "out.tsv")
    assert {"bus", "job"} <= set(read_tsv_column("out.tsv", "donor"))
    curate("validate", "g.tsv")


def test_warns_of_invalid_corrected_alignment(curate):
    write_file("c.tsv", "donor\trecipient\thead\ncat\tキャット\tk a t\n")
    result = curate("align", write_scored_pairs(), "--corrections", "c.tsv", "-o", "out.tsv")
    assert "c.tsv:2: this alignment is not applied: the groups spell 'k a t'" in result.err
    assert read_row_by_recipient("out.tsv", "キャット")["consonant"] == "j _ t"


def test_unchanged_cells_do_not_set_review(curate):
    curate("align", write_scored_pairs(), "-o", "aligned.tsv")
    write_file(
        "c.tsv", Path("aligned.tsv").read_text("utf-8").replace("\tloan\t0.5\t", "\tname\t0.5\t")
    )
    curate("export", "aligned.tsv", "--corrections", "c.tsv", "-o", "out.tsv")
    assert [row["donor"] for row in read_tsv_rows("out.tsv") if row["review"]] == ["bus"]


def test_corrections_are_idempotent(tmp_path, caplog):
    pairs = api.read_pairs(write_scored_pairs(tmp_path / "pairs.tsv"))
    decisions = pd.DataFrame(
        {"donor": ["bus"], "recipient": ["ハ\u3099ス"], "decision": ["reject"]}
    )
    once = api.apply_corrections(pairs, decisions)
    twice = api.apply_corrections(once.kept, decisions)
    assert (len(pairs), len(once.kept), len(twice.rejected)) == (40, 39, 0)
    assert twice.kept.equals(once.kept)
    assert "matches no" not in caplog.text
    assert len(api.apply_corrections(pairs, decisions).rejected) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "donor\trecipient\tdecision\nbus\tバス\tmaybe\n",
            "c.tsv:2:decision: 'maybe' is not one of",
        ),
        ("donor\trecipient\tdonor_ipa\nbus\tバス\tb4s\n", "c.tsv:2:donor_ipa: not IPA"),
        ("donor\trecipient\tdecision\nbus\t\treject\n", "c.tsv:2: a correction needs both"),
        ("donor\trecipient\tvowel\nbus\tバス\t_ _ u\n", "c.tsv:2:head:"),
        ("donor\trecipient\tverdict\nbus\tバス\treject\n", "and at least one of decision"),
    ],
)
def test_rejects_invalid_corrections(curate, text, message):
    result = curate(
        "split", write_scored_pairs(), "--corrections", write_file("c.tsv", text), status=1
    )
    assert message in result.err


NEW_PAIRS = """donor|recipient|decision|new_donor|gloss|kind
truck|トラック||track
pink|ピンク|accept||ignored|name
taxi|タクシー|add||a cab
test match|テスト・マッチ|add"""


def test_changed_and_added_pairs_are_aligned_and_split(curate):
    curate("align", write_scored_pairs(), "-o", "aligned.tsv")
    splits = Path("aligned.tsv").read_text("utf-8").splitlines()
    splits = [f"{line}\t{'test' if line.startswith('test') else 'train'}" for line in splits[1:]]
    header = Path("aligned.tsv").read_text("utf-8").partition("\n")[0]
    write_file("split.tsv", "\n".join([f"{header}\tsplit", *splits]))
    option = ("--corrections", write_tsv("c.tsv", NEW_PAIRS))
    assert "matches no" not in curate("export", "split.tsv", *option, "-o", "once.tsv").err
    track, taxi = (
        read_row_by_recipient("once.tsv", "トラック"),
        read_row_by_recipient("once.tsv", "タクシー"),
    )
    assert (track["donor"], track["original_donor"], track["score"]) == ("track", "truck", "")
    assert (track["donor_segments"], track["review"]) == ("t ɹ æ k", "accepted")
    assert (taxi["gloss"], taxi["kind"], taxi["split"]) == ("a cab", "loan", "train")
    assert taxi["head"].startswith("t a k")
    assert read_row_by_recipient("once.tsv", "テスト・マッチ")["split"] == "test"
    assert (
        read_row_by_recipient("once.tsv", "バス").items()
        >= read_row_by_recipient("split.tsv", "バス").items()
    )
    curate("validate", "once.tsv")
    curate("export", "once.tsv", *option, "-o", "twice.tsv")
    assert Path("twice.tsv").read_bytes() == Path("once.tsv").read_bytes()


def test_a_pair_that_was_filtered_out_is_not_added_again(curate):
    option = ("--corrections", write_tsv("c.tsv", NEW_PAIRS))
    curate("export", write_scored_pairs(), *option, "--kind", "name", "-o", "names.tsv")
    curate("export", "names.tsv", *option, "-o", "out.tsv")
    assert read_tsv_column("out.tsv", "donor") == ["pink"]


def test_new_donor_creates_no_duplicate_row(curate):
    write_tsv("c.tsv", "donor|recipient|new_donor\nbass|バス|bus")
    curate(
        "export",
        write_scored_pairs(extra_pairs=[("bass", "バス")]),
        "--corrections=c.tsv",
        "-o",
        "out.tsv",
    )
    assert read_row_by_recipient("out.tsv", "バス")["score"] == "0.5"


def test_accept_restores_row_rejected_upstream(curate):
    write_tsv("c.tsv", "donor|recipient|decision\nدُنْيَا|dunia|accept")
    curate("align", write_mined_entries(), "--corrections", "c.tsv", "-o", "out.tsv")
    dunia = read_row_by_recipient("out.tsv", "dunia")
    assert (dunia["gloss"], dunia["score"], dunia["recipient_ipa"]) == ("world", "0.4", "d u n i a")


def test_a_pair_of_two_kinds_has_two_decisions(curate):
    write_tsv(
        "pairs.tsv",
        "donor|recipient|kind\nbus|バス|loan\nbus|バス|name",
        donor_lang="en",
        recipient_lang="ja",
    )
    write_tsv(
        "c.tsv", "donor|recipient|of_kind|decision|kind\nbus|バス|loan|reject\nbus|バス|name||loan"
    )
    for source, target in (("pairs.tsv", "once.tsv"), ("once.tsv", "twice.tsv")):
        curate("export", source, "--corrections", "c.tsv", "-o", target)
        assert (read_tsv_column(target, "kind"), read_tsv_column(target, "original_kind")) == (
            ["loan"],
            ["name"],
        )


def test_a_correction_of_a_text_form_applies_to_that_form(curate):
    lines = """donor|recipient|decision|kind|donor_ipa
    يساعد|kusaidia|reject
    سعيد|Saidi|accept|name|saʕiːd
    الكتب|vitabu|accept
    غضب|alighadhabika|reject
    بسبب|sababu|accept|international
    ماء|kitabu|reject"""
    result = curate(
        "export", write_mined_entries(), "--corrections", write_tsv("c.tsv", lines), "-o", "o.tsv"
    )
    assert result.err.count("matches no row") == 1
    cells_by_recipient = {
        row["recipient"]: (row["kind"], row["count"], row["review"])
        for row in read_tsv_rows("o.tsv")
    }
    assert cells_by_recipient["-saidia"] == ("loan", "5", "")
    assert cells_by_recipient["Saidi"] == ("name", "2", "accepted")
    assert cells_by_recipient["kitabu"] == ("loan", "5", "accepted")
    assert cells_by_recipient["sababu"] == ("international", "9", "accepted")
    assert sorted(read_tsv_column("o.rejected.tsv", "recipient")) == ["-ghadhabika", "kusaidia"]
    forms = {row["form"]: row["recipient"] for row in read_tsv_rows("o.forms.tsv")}
    assert (forms["alisaidia"], forms["Saidi"]) == ("-saidia", "Saidi")
    assert forms.keys().isdisjoint({"kusaidia", "alighadhabika"})
    curate("export", "o.tsv", "--corrections", "c.tsv", "-o", "twice.tsv")
    assert Path("twice.tsv").read_bytes() == Path("o.tsv").read_bytes()


def test_a_pair_that_is_added_to_the_test_split_is_not_trained_on(curate):
    lines = [f"{donor}|{loan}|{'test' if donor == 'test' else 'train'}" for donor, loan in EN_JA]
    write_tsv(
        "pairs.tsv",
        "\n".join(["donor|recipient|split", *lines]),
        donor_lang="en",
        recipient_lang="ja",
    )
    option = ("--corrections", write_tsv("c.tsv", NEW_PAIRS))
    curate("train", "mlp", "pairs.tsv", "--preset", "paper", *option, "-o", "mlp.model")
    assert read_tsv_column("mlp.model.rejected.tsv", "donor") == ["test", "test match"]
    assert read_manifest(Path("mlp.model")).kept == len(EN_JA)
