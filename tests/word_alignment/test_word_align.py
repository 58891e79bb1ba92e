from pathlib import Path

import pytest
from helpers import read_tsv_rows, write_file
from toy_bitext import generate_sentences, write_corpus

from curate import api
from curate.word_alignment.links import SYMMETRISATIONS

TEXT = generate_sentences()


def compute_accuracy(lines, english=TEXT["en"]):
    """Return the fraction of exactly aligned lines. The toy Arabic reverses the English order."""
    sizes = [len(line.split()) for line in english]
    gold = [{f"{i}-{size - 1 - i}" for i in range(size)} for size in sizes]
    return sum(set(line.split()) == links for line, links in zip(lines, gold, strict=True)) / len(
        gold
    )


def read_links(path):
    return Path(path).read_text().removesuffix("\n").split("\n")


@pytest.mark.parametrize("method", SYMMETRISATIONS)
def test_the_built_in_aligner_learns_a_known_alignment(method):
    assert (
        compute_accuracy(api.word_align(TEXT["en"], TEXT["ar"], symmetrize=method).lines["links"])
        > 0.97
    )
    assert (
        compute_accuracy(api.word_align(TEXT["ar"], TEXT["en"], symmetrize=method).lines["links"])
        > 0.97
    )


@pytest.mark.parametrize("aligner", ["fast_align", "eflomal"])
def test_reference_aligners_learn_known_alignment(aligner):
    assert (
        compute_accuracy(api.word_align(TEXT["en"], TEXT["ar"], aligner=aligner).lines["links"])
        > 0.8
    )


def test_links_do_not_depend_on_the_number_of_threads(monkeypatch):
    noisy = [f"{a} {b}" for a, b in zip(TEXT["sw"], TEXT["en"][::-1], strict=True)]
    results = []
    for threads in "137":
        monkeypatch.setenv("CURATE_THREADS", threads)
        result = api.word_align(noisy, TEXT["ar"])
        results.append((result.lines["links"].tolist(), result.aligner.counts.tolist()))
    assert results[0] == results[1] == results[2]


def test_every_line_of_input_gets_one_line_of_links(curate):
    left, right = TEXT["en"], TEXT["ar"]
    write_file("t.en", "\n".join(["book\rpen", "", "book " * 1100, *left, left[0]]))
    write_file("t.ar", "\r\n".join(["قَلَم كِتَاب", "قَلَم", "كِتَاب", *right, right[0]]) + "\r\n")
    stderr = curate("word-align", "t.en", "t.ar", "-o", "links").err
    links = read_links("links")
    assert links[:3] == ["0-1 1-0", "", ""]
    assert links[-1] == links[3]
    assert compute_accuracy(links[3:-1], left) > 0.95
    assert [(row["reason"][:8], row["place"]) for row in read_tsv_rows("links.rejected.tsv")] == [
        ("empty si", "t.en:2"),
        ("overlong", "t.en:3"),
    ]
    assert "1 duplicate" in stderr and "overlong" in stderr
    assert Path("links.tokens").read_text("utf-8").startswith("book pen ||| قَلَم كِتَاب\n")


def test_rejects_files_with_unequal_line_counts(curate):
    error = curate(
        "word-align", write_file("a", "x\ny\nz\n"), write_file("b", "x\n"), "-o", "l", status=1
    ).err
    assert "a has 3 lines but b has 1" in error
    assert not Path("l").exists()


@pytest.mark.parametrize("text", ["", "\n\n"])
def test_files_without_words_give_no_links(curate, text):
    assert curate("word-align", write_file("a", text), write_file("b", text)).out == text


def test_pretokenized_input_keeps_no_break_space():
    result = api.word_align(
        ["10\u00a0000 book", *TEXT["en"]], ["kitabu", *TEXT["sw"]], tokenized=True
    )
    assert result.lines["links"][0] == "1-0"


def test_a_saved_aligner_links_a_single_new_line(curate):
    curate("word-align", *write_corpus("t", ["en", "ar"]), "--save", "aligner", "-o", "links")
    files = write_file("n.en", "dog\n"), write_file("n.ar", "كَلْب بَحْر ذَهَب\n")
    assert curate("word-align", *files).out != "0-0\n"
    assert curate("word-align", *files, "--load", "aligner").out == "0-0\n"
    curate("word-align", *files[::-1], "--load", "aligner", status=2)
    assert "damaged" in curate("word-align", *files, "--load", "links", status=1).err


def test_small_shards_use_aligner_trained_on_sample():
    assert (
        compute_accuracy(api.word_align(TEXT["en"], TEXT["ar"], shard_lines=7).lines["links"])
        > 0.97
    )


def test_result_and_aligner_repr_show_counts():
    result = api.word_align(["a b", "a", ""], ["x y z", "x", "x"], pair="en-sw")
    assert repr(result) == "<WordAlignment: lines=3, skipped=1>"
    assert repr(result.aligner) == (
        "<TrainedAligner en-sw: left_words=2, right_words=3, "
        f"word_pairs={len(result.aligner.counts)}>"
    )
