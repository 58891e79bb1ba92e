"""The headwords of the text and dictionaries, as vocabularies for the origin model."""

from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np

from curate.borrowing import lexicons
from curate.borrowing.matching import romanisation
from curate.borrowing.matching.meanings import Meanings
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.borrowing.mine.names import compute_name_scores
from curate.core.arrays import Bools, Floats, Ints
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.transcriber import TranscriptionResult
from curate.pronunciation.vocabulary import report_unreadable_words

# A word that is capitalised at least this often is a name to the matcher.
_MIN_NAME_CAPITALISATION = 0.9
_BILLION = 1e9


class PronouncedHeadwords(NamedTuple):
    """`word_ids` are the evidence's indices of the words of `vocabulary`.

    `is_romanised` marks those pronounced from a dictionary's romanisation.
    """

    word_ids: Ints
    vocabulary: Vocabulary
    is_romanised: Bools
    unreadable_count: int


def build_pronounced_headwords(
    headword_index: HeadwordIndex,
    word_ids: Ints,
    pronouncer: Pronouncer,
    meanings: Meanings,
    approximations: Mapping[int, str],
) -> PronouncedHeadwords:
    """Build one language's vocabulary. `meanings` has a row for each word of the evidence.

    `approximations` has IPA, by index into `word_ids`, that replaces the pronouncer's.
    Raises `DataError` if most of the words in the user's sources are unreadable.
    """
    language, code = pronouncer.language, pronouncer.language.code
    spellings = headword_index.get_spellings(code, word_ids)
    entries = [headword_index.get_entries(code, word) for word in word_ids.tolist()]
    is_exact = [index not in approximations for index in range(len(spellings))]
    exact_results = iter(
        lexicons.pronounce_headwords(
            list(compress(spellings, is_exact)), list(compress(entries, is_exact)), pronouncer
        )
    )
    results = [
        next(exact_results) if exact else TranscriptionResult((approximations[index],), "")
        for index, exact in enumerate(is_exact)
    ]
    counts, is_attested = (
        headword_index.get_token_counts(code)[word_ids],
        headword_index.get_attested_mask(code)[word_ids],
    )
    unreadable_count = report_unreadable_words(
        language,
        list(compress(spellings, is_attested)),
        [result.error for result in compress(results, is_attested)],
        counts[is_attested].tolist() if counts.any() else None,
    )
    frequencies: Floats = np.zeros(len(word_ids))
    if code == headword_index.donor:
        frequencies = lexicons.look_up_frequencies(spellings, language)
        if not frequencies.any():
            frequencies = counts * _BILLION / max(1, counts.sum())
    vocabulary = Vocabulary(
        language,
        spellings,
        [result.variants for result in results],
        entries,
        meanings._replace(weights=meanings.weights[word_ids]),
        frequencies,
        headword_index.headwords[code].is_lemma[word_ids],
        compute_name_scores(headword_index, code, word_ids) >= _MIN_NAME_CAPITALISATION,
    )
    is_romanised = np.array([result.source == romanisation.SOURCE for result in results], bool)
    return PronouncedHeadwords(word_ids, vocabulary, is_romanised, unreadable_count)
