"""Meanings and counts of listed words, from text that is parallel with the gloss language."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array

from curate.borrowing.caching import memoize_result
from curate.borrowing.matching.meanings import Meanings, add_meanings, build_meanings
from curate.borrowing.matching.vocabulary import Vocabulary, to_keys
from curate.borrowing.mine.counts import TOKEN_COUNT_COLUMN, unpack_pairs
from curate.borrowing.mine.evidence import LINK_SMOOTHING
from curate.borrowing.mine.linking import count_links
from curate.borrowing.mine.sentences import SentenceIndex
from curate.core.arrays import Ints
from curate.core.atomic import compute_checksum
from curate.errors import DataError
from curate.formats.bitext.corpora import Bitext, find_bitexts
from curate.phonology.languages import Language
from curate.word_alignment.corpus import AlignmentConfig, open_worker_pool

_SHARD_LINES = 250_000
# For a word that has glosses, its translations in the text count this much beside them.
_TEXT_WEIGHT = 0.3


def add_text_meanings(
    vocabulary: Vocabulary,
    paths: Sequence[Path],
    gloss_language: Language,
    encoding: str,
    seed: int,
) -> tuple[Vocabulary, Ints]:
    """Return `vocabulary` with the translations found in `paths`, and each word's token count."""
    codes = vocabulary.language.code, gloss_language.code
    bitexts = find_bitexts(paths, [codes], codes, encoding, [])[codes]
    if not bitexts:
        raise DataError(
            f"{', '.join(map(str, paths))}: there is no parallel text for {'-'.join(codes)}. "
            f"Files are paired by name, as news.{codes[0]} with news.{codes[1]}"
        )
    files = [[os.fsencode(str(f)), compute_checksum(f)] for text in bitexts for f in text.files]
    meanings, counts = memoize_result(
        "text-meanings",
        tuple[Meanings, Ints],
        [vocabulary],
        [files, gloss_language, encoding, seed],
        lambda: _compute_meanings(vocabulary, bitexts, gloss_language, seed),
    )
    return replace(vocabulary, meanings=meanings), counts


def _compute_meanings(
    vocabulary: Vocabulary, bitexts: Sequence[Bitext], gloss_language: Language, seed: int
) -> tuple[Meanings, Ints]:
    language = vocabulary.language
    codes = language.code, gloss_language.code
    config = AlignmentConfig((language, gloss_language), "words", "builtin", None, seed)
    if language.spaces != "words":
        config = config._replace(headwords=(tuple(sorted(vocabulary.spellings)), ()))
    with open_worker_pool(None, _SHARD_LINES) as pool:
        sentence_filter = SentenceIndex({codes: bitexts}).create_filter((language, gloss_language))
        counts = count_links(bitexts, config.validate(), pool, sentence_filter).counts
    forms, translations = counts.sides
    form_matrix = _map_forms_to_words(vocabulary, forms.keys)
    shape = len(forms.keys), len(translations.keys)
    links = csr_array((counts.links.astype(np.float32), unpack_pairs(counts.pairs)), shape)
    is_content = ~np.isin(translations.keys, gloss_language.function_words.split())
    links = csr_array(form_matrix @ links @ diags_array(is_content, dtype=np.float32))
    text_meanings = build_meanings(links, translations.keys, LINK_SMOOTHING)
    scales = diags_array(np.where(vocabulary.has_meaning, _TEXT_WEIGHT, 1), dtype=np.float32)
    text_meanings = text_meanings._replace(weights=csr_array(scales @ text_meanings.weights))
    token_counts = (form_matrix @ forms.counts[:, TOKEN_COUNT_COLUMN]).astype(int)
    return add_meanings(vocabulary.meanings, text_meanings), token_counts


def _map_forms_to_words(vocabulary: Vocabulary, form_keys: list[str]) -> csr_array:
    """Return a (words, forms) matrix. A form that is itself a listed word belongs only to that."""
    columns = {key: column for column, key in enumerate(form_keys)}
    headwords = set(vocabulary.keys)
    cells = []
    for row, (key, entries) in enumerate(zip(vocabulary.keys, vocabulary.entries, strict=True)):
        forms = to_keys([form for entry in entries for form in entry.forms], vocabulary.language)
        keys = {key, *(set(filter(columns.__contains__, forms)) - headwords)}
        cells += [(row, columns[form]) for form in keys if form in columns]
    rows, form_indices = np.array(cells, np.int64).reshape(-1, 2).T
    return csr_array(
        (np.ones(len(rows), np.float32), (rows, form_indices)), (vocabulary.size, len(form_keys))
    )
