"""Token counts and skipped lines when several corpora share sentences."""

from collections import Counter

import pytest
from helpers import read_tsv_rows, write_file
from toy_bitext import generate_sentences

from curate.borrowing.mine.counts import TOKEN_COUNT_COLUMN
from curate.borrowing.mine.inputs import find_corpora
from curate.borrowing.mine.sources import build_evidence
from curate.phonology.languages import load_language, parse_pair
from curate.word_alignment.corpus import AlignmentConfig, open_worker_pool

TEXT = generate_sentences(40)
PAIR = parse_pair("ar-sw")


def write_texts(directory, name, **lines_by_language):
    for code, lines in lines_by_language.items():
        write_file(directory / f"{name}.{code}", "\n".join(lines) + "\n")


def collect_evidence(directory, shard_lines=1000):
    corpora = find_corpora([directory], (), {}, [], PAIR, "en", "utf-8")
    languages = [*PAIR, load_language("en")]
    with open_worker_pool(None, shard_lines) as pool:
        config = AlignmentConfig(PAIR, "words")
        return build_evidence(corpora, languages, config, pool, words_only=False)


def get_token_counts(result, code):
    words = result.evidence.words[code]
    return +Counter(
        dict(zip(words.keys, words.counts[:, TOKEN_COUNT_COLUMN].tolist(), strict=True))
    )


def count_tokens(lines):
    return Counter(" ".join(lines).lower().split())


@pytest.mark.parametrize("shard_lines", [1000, 15])
def test_trilingual_text_is_counted_once(tmp_path, shard_lines):
    write_texts(tmp_path, "news", **TEXT)
    for _ in range(2):  # the second run reads the cache
        result = collect_evidence(tmp_path, shard_lines)
        assert get_token_counts(result, "sw") == count_tokens(TEXT["sw"])
        assert get_token_counts(result, "en") == count_tokens(TEXT["en"])


def test_partly_overlapping_corpora_are_counted_once(tmp_path):
    write_texts(tmp_path, "a", sw=TEXT["sw"][:25], ar=TEXT["ar"][:25])
    write_texts(tmp_path, "b", sw=TEXT["sw"][15:], en=TEXT["en"][15:])
    assert get_token_counts(collect_evidence(tmp_path), "sw") == count_tokens(TEXT["sw"])


def test_line_skipped_in_one_pair_is_counted_in_other_pair(tmp_path):
    write_texts(tmp_path, "news", **TEXT | {"ar": ["", *TEXT["ar"][1:]]})
    assert get_token_counts(collect_evidence(tmp_path), "sw") == count_tokens(TEXT["sw"])


def test_sentence_with_several_translations_keeps_its_count(tmp_path):
    write_texts(tmp_path, "news", sw=["maji"] * 3, ar=["ماء", "مياه", ""], en=["a", "b", "c"])
    assert get_token_counts(collect_evidence(tmp_path, 2), "sw") == {"maji": 3}


@pytest.mark.parametrize("source_code", ["ar", "en"])
def test_untranslated_line_is_skipped_in_every_pair(tmp_path, source_code):
    copy = TEXT[source_code][0].upper() + "."
    write_texts(tmp_path, "news", **TEXT | {"sw": [copy, *TEXT["sw"][1:]]})
    result = collect_evidence(tmp_path)
    assert get_token_counts(result, "sw") == count_tokens(TEXT["sw"][1:])
    assert set(result.skipped["place"]) == {"news.sw:1", "news.ar:1"}
    assert result.skipped["reason"].str.startswith("untranslated").all()


def test_identical_single_word_in_glossary_is_kept(tmp_path):
    write_texts(tmp_path, "a", sw=["data", "maji"], en=["data", "water"], ar=["بيانات", "ماء"])
    result = collect_evidence(tmp_path)
    assert result.skipped.empty
    assert get_token_counts(result, "sw") == {"data": 1, "maji": 1}


def test_one_file_on_both_sides_gives_no_pairs(curate):
    write_file("t.txt", "\n".join([*TEXT["sw"], "kitabu"]) + "\n")
    texts = "--text", "sw=t.txt", "--text", "ha=t.txt"
    result = curate("mine-bitext", *texts, "--pair", "ha-sw", "-o", "m.tsv")
    assert "Skipped 41 lines (untranslated" in result.err
    assert read_tsv_rows("m.tsv") == []
