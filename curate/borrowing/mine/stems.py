"""Group the inflected forms of a loan into one entry, and select consistent stems."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.borrowing.mine.headwords import count_letters
from curate.core.arrays import Ints
from curate.phonology.languages import Language
from curate.phonology.languages.affixes import MIN_STEM_LENGTH, AffixMatcher
from curate.phonology.sound_change.prior import is_vocalic

# The minimum score of a word that other forms can be merged into.
_MIN_ENTRY_SCORE = 0.5
# A suffix is learned as an inflection if at least this many forms add it to their headwords. It is
# less reliable than a listed suffix, so it must leave a longer stem.
_MIN_FORMS_PER_SUFFIX, _MIN_LEARNED_STEM_LENGTH = 4, 4


def assign_entry_rows(headword_index: HeadwordIndex, pairs: pd.DataFrame) -> Ints:
    """Return for each row of `pairs` the row index of its entry.

    This merges forms that `group_forms` left separate. A word that is not a known lemma is a form
    of the shortest word that has its stem and shares its donor or its meaning, or that shares its
    donor and differs only in a learned suffix.
    """
    words = pairs["recipient_word"].to_numpy(int)
    keys = headword_index.get_keys(headword_index.recipient, words)
    is_lemma = headword_index.headwords[headword_index.recipient].is_lemma[words]
    counts = headword_index.get_token_counts(headword_index.recipient)[words]
    is_likely = (pairs["is_related"] | (pairs["score"] >= _MIN_ENTRY_SCORE)).to_numpy()
    is_name = (pairs["kind"] == "name").to_numpy()
    base_stems = [_strip_final_vowels(stem) for stem in pairs["recipient_stem"].tolist()]
    grouping_keys, donors = _build_grouping_keys(pairs), pairs["donor_word"].tolist()
    suffixes = _learn_suffixes(headword_index)
    stems = [
        set() if lemma else _strip_suffixes(key, suffixes)
        for key, lemma in zip(keys, is_lemma, strict=True)
    ]

    def has_same_stem(row: int, entry: int) -> bool:
        if base_stems[entry] == base_stems[row] or _strip_final_vowels(keys[entry]) in keys[row]:
            return True
        return donors[entry] == donors[row] and _has_alternating_stem(
            stems[row], {keys[entry], *stems[entry]}
        )

    entries_by_key: defaultdict[str, list[int]] = defaultdict(list)
    entry_by_row = np.arange(len(pairs))
    for row in np.lexsort((-counts, list(map(len, keys)), ~is_lemma)).tolist():
        if not is_lemma[row]:
            matching_entries = [
                entry
                for grouping_key in grouping_keys[row]
                for entry in entries_by_key[grouping_key]
                if is_name[entry] == is_name[row] and has_same_stem(row, entry)
            ]
            # Prefer the longest entry that is a substring of the word to one that shares its stem.
            entry_by_row[row] = max(
                matching_entries,
                key=lambda entry: (
                    len(keys[entry]) if _strip_final_vowels(keys[entry]) in keys[row] else 0
                ),
                default=row,
            )
        if (
            entry_by_row[row] == row
            and is_likely[row]
            and count_letters(keys[row]) >= MIN_STEM_LENGTH
        ):
            for grouping_key in grouping_keys[row]:
                entries_by_key[grouping_key].append(row)
    return entry_by_row


def select_consensus_stems(pairs: pd.DataFrame, language: Language) -> list[str]:
    """Return each row's stem, made consistent with the rows that share its donor or its meaning.

    In isolation, *waliojibu* may match its donor best as *ojibu*; given *kujibu*, it is *jibu*.
    """
    affixes = AffixMatcher(language)
    words, stems = list(map(language.to_key, pairs["recipient"])), pairs["recipient_stem"].tolist()
    grouping_keys = _build_grouping_keys(pairs)
    base_stem_scores: Counter[str] = Counter()
    spelling_scores: Counter[str] = Counter()
    attested = set()
    for stem, row_keys, score in zip(stems, grouping_keys, pairs["score"], strict=True):
        base_stem_scores[_strip_final_vowels(stem)] += score
        spelling_scores[stem] += score
        attested |= {(_strip_final_vowels(stem), grouping_key) for grouping_key in row_keys}
    spelling_by_base_stem = {
        _strip_final_vowels(stem): stem for stem, _ in reversed(spelling_scores.most_common())
    }

    def select_stem(word: str, stem: str, row_keys: list[str]) -> str:
        base_stems = (
            _strip_final_vowels(word[analysis.start : analysis.end])
            for analysis in affixes.iter_analyses(word)
        )
        related = [
            base_stem
            for base_stem in base_stems
            if any((base_stem, grouping_key) in attested for grouping_key in row_keys)
        ]
        return spelling_by_base_stem[
            max([_strip_final_vowels(stem), *related], key=base_stem_scores.__getitem__)
        ]

    return list(map(select_stem, words, stems, grouping_keys))


def _learn_suffixes(headword_index: HeadwordIndex) -> set[str]:
    """Return the suffixes that many of the recipient's forms add to their headwords."""
    keys = headword_index.evidence.words[headword_index.recipient].keys
    headwords = headword_index.get_keys(
        headword_index.recipient, headword_index.headwords[headword_index.recipient].headword_ids
    )
    suffixes = Counter(
        key.removeprefix(headword)
        for key, headword in zip(keys, headwords, strict=True)
        if key != headword and key.startswith(headword)
    )
    return {
        suffix for suffix, form_count in suffixes.items() if form_count >= _MIN_FORMS_PER_SUFFIX
    }


def _strip_suffixes(key: str, suffixes: set[str]) -> set[str]:
    return {
        key[:split_index]
        for split_index in range(_MIN_LEARNED_STEM_LENGTH, len(key))
        if key[split_index:] in suffixes
    }


def _has_alternating_stem(stems: set[str], other_stems: set[str]) -> bool:
    """Return whether the sets share a stem, up to a final letter that a suffix drops or changes.

    Kazakh has медаль and медал-і, кубок and кубог-ы.
    """

    def add_truncated(words: set[str]) -> set[str]:
        return words | {word[:-1] for word in words if len(word) > _MIN_LEARNED_STEM_LENGTH}

    return not add_truncated(stems).isdisjoint(add_truncated(other_stems))


def _build_grouping_keys(pairs: pd.DataFrame) -> list[list[str]]:
    """Return each row's grouping keys: its donor, the donor's stem, and its pivot word if any."""
    columns = (pairs[name].tolist() for name in ("donor_word", "donor_stem", "pivot_word"))
    return [
        [f"donor {donor}", f"stem {stem}", *([f"meaning {meaning}"] if meaning >= 0 else [])]
        for donor, stem, meaning in zip(*columns, strict=True)
    ]


def _strip_final_vowels(stem: str) -> str:
    """Strip the final vowels of `stem`, which suffixes replace. Only IPA vowels are recognised."""
    while len(stem) > MIN_STEM_LENGTH and is_vocalic(stem[-1]):
        stem = stem[:-1]
    return stem
