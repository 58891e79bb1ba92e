import gzip
import lzma
import zipfile
from pathlib import Path

import pytest
from helpers import read_tsv_column, read_tsv_rows, write_file
from toy_bitext import LOANS, NATIVE, generate_sentences, write_corpus

from curate import api
from curate.borrowing.mine import paper, pipeline
from curate.word_alignment import corpus

INFLECTED = {"walifikiri", "kufikiri"}
EXPECTED_PAIRS = {(arabic, swahili) for _, swahili, arabic in LOANS if swahili not in INFLECTED}
TEXT = generate_sentences()


def mine_pairs(curate, *arguments):
    curate("mine-bitext", *arguments, "--pair", "ar-sw", "-o", "out/m.tsv")
    return {(row["donor"], row["recipient"]) for row in read_tsv_rows("out/m.tsv")}


@pytest.fixture
def pivot_arguments(curate):
    write_corpus("text/news", ["sw", "en"], seed=1)
    write_corpus("text/notes", ["ar", "en"], seed=2)
    return "text", "--pivot", "en"


def test_mines_and_labels_loans_through_pivot(curate, pivot_arguments):
    pairs = mine_pairs(curate, *pivot_arguments)
    assert pairs >= EXPECTED_PAIRS
    assert {loan for _, loan in pairs}.isdisjoint(swahili for _, swahili, _ in NATIVE)
    rows_by_recipient = {row["recipient"]: row for row in read_tsv_rows("out/m.tsv")}
    kinds = [
        rows_by_recipient[w]["kind"] for w in ("kitabu", "Rais", "Ijumaa", "Tanzania", "demokrasia")
    ]
    assert kinds == ["loan", "loan", "loan", "name", "international"]
    book, lines = rows_by_recipient["kitabu"], generate_sentences(seed=1)["sw"]
    name, line = book["example_place"].split(":")
    assert (book["gloss"], name, book["example"]) == ("book", "news.sw", lines[int(line) - 1])
    assert int(book["count"]) == " ".join(set(lines)).split().count("kitabu")
    assert {"ar": "كتاب", "en": "book"}.items() <= next(
        row for row in read_tsv_rows("out/m.ar-en.tsv") if row["en"] == "book"
    ).items()


def test_a_mined_table_is_accepted_by_later_stages(curate, pivot_arguments):
    mine_pairs(curate, *pivot_arguments)
    curate("align", "out/m.tsv", "-o", "out/a.tsv")
    curate("train", "mlp", "out/a.tsv", "--preset", "paper", "-o", "model")
    curate("export", "out/a.tsv", "--format", "parquet", "-o", "out/a.parquet")
    curate("validate", "out")
    assert read_tsv_column("out/a.tsv", "recipient") == read_tsv_column("out/m.tsv", "recipient")


def test_paper_preset_filters_by_levenshtein_distance(curate, pivot_arguments):
    pairs = mine_pairs(curate, *pivot_arguments, "--preset", "paper")
    assert ("سَمَك", "samaki") in pairs
    assert ("ذَهَب", "dhahabu") in pairs
    assert ("بَحْر", "bahari") not in pairs
    assert {row["recipient"]: row["score"] for row in read_tsv_rows("out/m.tsv")}["samaki"] == "0.8"


def test_changing_threshold_reuses_cached_alignment(curate, pivot_arguments, monkeypatch):
    all_pairs = mine_pairs(curate, *pivot_arguments, "--threshold", "0")
    monkeypatch.delattr(corpus, "align_shard")
    confident_pairs = mine_pairs(curate, *pivot_arguments, "--threshold", "0.99")
    rejected = {(row["donor"], row["recipient"]) for row in read_tsv_rows("out/m.rejected.tsv")}
    assert confident_pairs and rejected and confident_pairs | rejected == all_pairs


def test_interrupted_run_resumes_from_cached_shards(curate, monkeypatch, tmp_path):
    write_corpus("text/t", ["sw", "ar"])
    expected = api.mine_bitext("text", "ar-sw", shard_lines=60).kept
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "cache"))
    original_align_shard, calls = corpus.align_shard, []

    def align_until_interrupt(*arguments):
        calls.append(1)
        if len(calls) > 4:
            raise KeyboardInterrupt
        return original_align_shard(*arguments)

    command = ["mine-bitext", "text", "--pair", "ar-sw", "--shard-lines", "60", "-o", "m.tsv"]
    monkeypatch.setattr(corpus, "align_shard", align_until_interrupt)
    curate(*command, status=130)
    assert not Path("m.tsv").exists()
    monkeypatch.setattr(corpus, "align_shard", original_align_shard)
    assert "Reused the links of" in curate(*command).err
    assert api.read_pairs("m.tsv")["score"].tolist() == expected["score"].tolist()


def test_a_dask_cluster_gives_the_same_output(curate, pivot_arguments, monkeypatch, tmp_path):
    from distributed import LocalCluster

    mine_pairs(curate, *pivot_arguments, "--shard-lines", "100")
    threaded_outputs = {file: file.read_bytes() for file in Path("out").glob("*.tsv")}
    for links in Path(tmp_path.parent).glob("cache*/*links.npz"):
        links.unlink()
    with LocalCluster(
        n_workers=1, host="127.0.0.1", dashboard_address=None, processes=True
    ) as cluster:
        mine_pairs(
            curate,
            *pivot_arguments,
            "--shard-lines",
            "100",
            "--scheduler",
            cluster.scheduler_address,
        )
        assert cluster.scheduler.n_tasks == 6
    assert {file: file.read_bytes() for file in threaded_outputs} == threaded_outputs


def test_skipped_lines_are_counted_and_listed(curate):
    write_file("t.sw", "\n".join([*TEXT["sw"], "", "neno " * 1100, TEXT["sw"][0]]))
    write_file("t.ar", "\n".join([*TEXT["ar"], "قلم", "قلم", TEXT["ar"][0]]))
    mine_pairs(curate, "t.sw", "t.ar", "--shard-lines", "200")
    skipped = {
        row["place"]: row["reason"].split(":")[0] for row in read_tsv_rows("out/m.skipped.tsv")
    }
    assert [skipped[f"t.sw:{n}"] for n in (301, 302, 303)] == [
        "empty side",
        "overlong",
        "duplicate",
    ]


def format_tmx(pairs):
    unit = (
        '<tu><tuv xml:lang="sw-KE"><seg>{}<ph>&lt;b&gt;</ph></seg></tuv>'
        '<tuv xml:lang="AR"><seg>{}</seg></tuv></tu>'
    )
    return "<tmx><body>" + "\n".join(unit.format(*pair) for pair in pairs) + "</body></tmx>"


def format_xliff_1(pairs):
    units = "".join(
        f"<trans-unit><source>{source}</source><target>{target}</target></trans-unit>"
        for source, target in pairs
    )
    file = f'<file source-language="sw" target-language="ar"><body>{units}</body></file>'
    return f'<xliff xmlns="x">{file}</xliff>'


def format_xliff_2(pairs):
    units = "".join(
        f"<unit><segment><source>{source}</source><target>{target}</target></segment></unit>"
        for source, target in pairs
    )
    return f'<xliff srcLang="sw" trgLang="ar"><file>{units}</file></xliff>'


def format_po(pairs):
    header = 'msgid ""\nmsgstr "Language: ar\\nX-Source-Language: sw\\n"\n\n'
    return header + "".join(
        f'msgid "{source} %(n)s"\nmsgstr "{target}"\n\n' for source, target in pairs
    )


FORMATS = {
    "t.tmx": format_tmx,
    "t.xlf": format_xliff_1,
    "t.xliff": format_xliff_2,
    "t.po": format_po,
    "t.sw-ar": lambda pairs: "".join(f"{a} ||| {b}\n" for a, b in pairs),
    "donor-first.txt": lambda pairs: "".join(f"{b} ||| {a}\r\n" for a, b in pairs),
}


@pytest.mark.parametrize("name", [*FORMATS, "compressed", "t.zip"])
def test_every_format_yields_same_pairs_as_plain_text(curate, name):
    files = write_corpus("plain/OPUS.ar-sw", ["sw", "ar"])
    if name == "t.zip":
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("README", "no corpus")
            for file in files:
                archive.write(file, file.name)
    elif name == "compressed":
        Path(name).mkdir()
        Path(name, "t.swh.gz").write_bytes(gzip.compress(files[0].read_bytes()))
        Path(name, "t.AR.xz").write_bytes(lzma.compress(files[1].read_bytes()))
    else:
        write_file(name, FORMATS[name](zip(TEXT["sw"], TEXT["ar"], strict=True)))
    assert mine_pairs(curate, name) == mine_pairs(curate, "plain") >= EXPECTED_PAIRS


def test_combines_dictionary_with_bitext(curate):
    write_corpus("text/news", ["sw", "en"])
    write_file(
        "d.tsv", "EN\tar\n" + "".join(f"the {english}\t{arabic}\n" for english, _, arabic in LOANS)
    )
    assert ("كِتَاب", "kitabu") in mine_pairs(
        curate, "text", "--pivot", "en", "--dictionary", "d.tsv"
    )
    command = ["mine-bitext", "text", "--pair", "ar-sw", "--pivot", "fr", "--dictionary", "d.tsv"]
    assert "it is for en-ar" in curate(*command, status=1).err


def test_uses_pharaoh_links_without_realigning(curate):
    write_corpus("t", ["sw", "ar"])
    link_lines = [
        f"{len(line.split()) - 1}-0" if line.startswith("kitabu") else "" for line in TEXT["sw"]
    ]
    write_file("t.ar-sw.links", "\n".join(link_lines) + "\n")
    assert ("كِتَاب", "kitabu") in mine_pairs(curate, "t.sw", "t.ar", "--links", "t.ar-sw.links")
    assert [row["sw"] for row in read_tsv_rows("out/m.sw-ar.tsv")] == ["kitabu"]
    command = ["mine-bitext", "t.sw", "t.ar", "--pair", "ar-sw", "--links", "t.ar-sw.links"]
    for text, message in (("0-0\n", "fewer lines"), ("0-9\n" * 300, "links:1: a link points past")):
        write_file("t.ar-sw.links", text)
        assert message in curate(*command, status=1).err


def test_reports_missing_pivot(curate, pivot_arguments):
    assert "no --pivot" in curate("mine-bitext", "text", "--pair", "ar-sw", status=1).err


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("text", ["", "\n", "1 2\n"])
def test_text_without_loans_gives_an_empty_table(curate, preset, text):
    files = [write_file(f"t.{code}", text) for code in ("sw", "ar", "en")]
    assert mine_pairs(curate, *files, "--pivot", "en", "--preset", preset) == set()


def test_real_translation_memories_are_read(shared):
    mined = api.mine_bitext(shared / "bitext" / "formats", "ar-sw", pivot="en")
    assert mined.lines["sw-en"] > 5_000 and mined.lines["ar-en"] > 400
    assert "tarehe" in set(mined.kept["recipient"].str.lower())


@pytest.mark.parametrize(
    ("format", "plain", "marked"),
    [
        (format_xliff_1, "<target>", '<target state="needs-translation">'),
        (format_xliff_1, "<trans-unit>", '<trans-unit translate="no">'),
        (format_xliff_2, "<segment>", '<segment state="initial">'),
    ],
)
def test_skips_untranslated_xliff_unit(tmp_path, format, plain, marked):
    text = format([("kitabu", "kitabu")]).replace(plain, marked)
    mined = api.mine_bitext(write_file(tmp_path / "t.xlf", text), "ar-sw")
    assert mined.skipped["reason"].tolist() == ["empty side"]


def test_help_lists_default_thresholds(curate):
    words = curate("mine-bitext", "--help").out.replace(",", " ").split()
    assert str(pipeline.THRESHOLD) in words and str(paper.THRESHOLD) in words
