"""The candidate table, which has a row for each word, donor language and etymon."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein, Postfix

from curate.borrowing.matching.matcher import EtymonMatches
from curate.borrowing.matching.romanisation import approximate_ipa
from curate.borrowing.matching.skeletons import to_sound_classes
from curate.borrowing.matching.vocabulary import PARTS_OF_SPEECH, Vocabulary
from curate.core.arrays import Floats

# Candidates below both bounds are indistinguishable from chance, and are dropped.
_MIN_LOG_ODDS, _MIN_FORM = -5.0, 4.0
_MAX_SHARED_SUFFIX = 4


class DonorCandidates(NamedTuple):
    """One donor language's part of the candidate table.

    `table` has the matcher's columns, in its order, plus the features of each pair. A donor that
    is not `is_named` only stands for languages that are no candidates, and is not reported.
    """

    code: str
    table: pd.DataFrame
    word_count: int = 0
    has_meanings: bool = False
    shares_script: bool = False
    is_named: bool = True


def describe_candidates(
    recipient: Vocabulary, matches: EtymonMatches, *, is_named: bool = True
) -> DonorCandidates:
    """Add the features that the origin and etymon networks read to the matcher's candidates."""
    donor, table, similarity = matches
    table = table[(table["log_odds"] > _MIN_LOG_ODDS) | (table["form"] > _MIN_FORM)]
    table = table.reset_index(drop=True)
    words, etyma, variants = (table[name].to_numpy() for name in ("word", "etymon", "variant"))
    shares_script = bool(similarity and similarity.shares_script)
    coverage: Floats = np.zeros((0, 2))
    if similarity and len(table):
        coverage = similarity.compute_coverage(np.column_stack([etyma, words]), variants)
    word_ipa = [recipient.pronunciations[word][0] for word in words.tolist()]
    etymon_ipa = [
        donor.pronunciations[etymon][variant]
        for etymon, variant in zip(etyma.tolist(), variants.tolist(), strict=True)
    ]
    word_classes, etymon_classes, word_sounds, etymon_sounds = (
        list(map(cache(convert), ipa))
        for convert in (to_sound_classes, _to_base_letters)
        for ipa in (word_ipa, etymon_ipa)
    )
    word_keys, etymon_keys = (
        np.array(side.keys, object)[rows].tolist()
        for side, rows in ((recipient, words), (donor, etyma))
    )
    sound_similarity = compute_similarity(word_sounds, etymon_sounds)
    word_masks, etymon_masks = (
        recipient.part_of_speech_masks[words],
        donor.part_of_speech_masks[etyma],
    )
    word_lengths = np.fromiter(map(len, word_classes), int, len(table))
    etymon_lengths = np.fromiter(map(len, etymon_classes), int, len(table))
    has_frequencies = donor.frequencies.any()
    table = table.assign(
        etymon_key=etymon_keys,
        etymon_classes=etymon_classes,
        form_per_segment=table["form"] / np.maximum(word_lengths, 2),
        log_strength=np.log(table["strength"] + 1e-4),
        etymon_coverage=coverage[:, 0],
        word_coverage=coverage[:, 1],
        class_similarity=compute_similarity(word_classes, etymon_classes),
        sound_similarity=sound_similarity,
        spelling_similarity=(
            compute_similarity(word_keys, etymon_keys) if shares_script else sound_similarity
        ),
        shared_suffix=np.minimum(
            process.cpdist(word_classes, etymon_classes, scorer=Postfix.similarity),
            _MAX_SHARED_SUFFIX,
        ),
        length_difference=(etymon_lengths - word_lengths).clip(-4, 4),
        etymon_frequency=np.log10(10 + donor.frequencies[etyma]) - 3 if has_frequencies else 0.0,
        etymon_senses=np.log1p(np.minimum(donor.sense_counts[etyma], 12)),
        etymon_atypicality=donor.atypicality[etyma].clip(-3, 3),
        is_etymon_lemma=donor.is_lemma[etyma] | ~donor.is_lemma.any(),
        is_etymon_variant=donor.is_variant[etyma],
        is_etymon_name=donor.is_name[etyma] & ~recipient.is_name[words],
        is_etymon_noun=etymon_masks >> PARTS_OF_SPEECH.index("noun") & 1,
        is_same_category=(word_masks & etymon_masks) > 0,
        is_other_category=(word_masks * etymon_masks > 0) & (word_masks & etymon_masks == 0),
    )
    return DonorCandidates(
        donor.language.code,
        table,
        int(donor.is_readable.sum()),
        bool(table["strength"].any()),
        shares_script,
        is_named,
    )


def compute_similarity(first: list[str], second: list[str]) -> Floats:
    """Return the mean of the normalised Levenshtein and indel similarities of each pair."""
    levenshtein, indel = (
        process.cpdist(first, second, scorer=metric.normalized_similarity)
        for metric in (Levenshtein, Indel)
    )
    similarity: Floats = (levenshtein + indel) / 2
    return similarity


def _to_base_letters(ipa: str) -> str:
    return "".join(map(_strip_marks, ipa.split()))


@cache
def _strip_marks(segment: str) -> str:
    return approximate_ipa(segment).replace(" ", "")
