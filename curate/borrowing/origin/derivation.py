"""Finding the headword of the same language from which a word may be derived."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from curate.borrowing.matching.vocabulary import PARTS_OF_SPEECH, Vocabulary
from curate.core.arrays import Floats, Ints, Numbering

_MIN_BASE_LENGTH, _MAX_AFFIX_LENGTH = 3, 8
# An ending that this share of verbs have, such as an infinitive's, is not part of their stems.
_MIN_CITATION_ENDING_SHARE, _MAX_CITATION_ENDING_LENGTH, _MIN_VERB_COUNT = 0.3, 3, 30
# Weights that choose among a word's analyses. The origin model then judges the chosen one.
_SHARED_MEANING_WEIGHT, _BASE_LENGTH_WEIGHT = 3.0, 0.5


class BaseAnalyses(NamedTuple):
    """Each word's most plausible base (an index, or -1), and the features of that analysis."""

    bases: Ints
    features: dict[str, Floats]


class _Analysis(NamedTuple):
    word: int
    base: int
    affix: str
    base_length: int
    is_compound: bool
    is_truncated: bool


def find_derivations(vocabulary: Vocabulary) -> BaseAnalyses:
    """Analyse each word as another lemma plus a prefix, a suffix or a second word."""
    analyses = list(_iter_analyses(vocabulary))
    affixes: Numbering[str] = Numbering()
    rows = [(*analysis[:2], affixes[analysis.affix], *analysis[3:]) for analysis in analyses]
    words, bases, affix, base_lengths, is_compound, is_truncated = (
        np.array(rows, np.int64).reshape(-1, 6).T
    )
    overlap = _compute_meaning_overlap(vocabulary.meanings.weights, words, bases)
    # Each count excludes the analysis itself.
    affix_counts = np.bincount(affix)[affix] - 1
    confirmed_counts = np.bincount(affix, overlap > 0)[affix] - (overlap > 0)
    pointers = _find_pointers(vocabulary)
    score = np.log1p(affix_counts) + np.log1p(confirmed_counts) - is_truncated
    score += _SHARED_MEANING_WEIGHT * (overlap > 0) + _BASE_LENGTH_WEIGHT * base_lengths
    order = np.lexsort((-score, bases != pointers[words], words))
    best = order[np.diff(words[order], prepend=-1) > 0]
    word_lengths = np.fromiter(map(len, vocabulary.keys), np.int64, vocabulary.size)
    edge_counts = _count_word_edges(vocabulary.keys, list(affixes))
    columns = {
        "has_base": np.ones(len(words)),
        "affix_count": np.log1p(affix_counts),
        "affix_productivity": affix_counts / (edge_counts[affix] + 2),
        "affix_reliability": confirmed_counts / (affix_counts + 5),
        "base_meaning": np.sqrt(overlap),
        "base_length": np.minimum(base_lengths, 8),
        "base_share": base_lengths / word_lengths[words],
        "is_compound": is_compound,
        "is_base_truncated": is_truncated,
    }
    features: dict[str, Floats] = {name: np.zeros(vocabulary.size) for name in columns}
    for name, values in columns.items():
        features[name][words[best]] = values[best]
    best_bases = np.full(vocabulary.size, -1)
    best_bases[words[best]] = bases[best]
    best_bases = np.where(pointers >= 0, pointers, best_bases)
    features["is_listed_derivative"] = (pointers >= 0).astype(float)
    is_confirmed = (best_bases >= 0) & (features["base_meaning"] > 0)
    features["derivative_count"] = np.log1p(
        np.bincount(best_bases[is_confirmed], minlength=vocabulary.size)
    )
    return BaseAnalyses(best_bases, features)


def _iter_analyses(vocabulary: Vocabulary) -> Iterator[_Analysis]:
    """An affix is written with a hyphen on the side of its base."""
    lemmas = _index_lemmas(vocabulary)
    stems = _index_verb_stems(vocabulary, lemmas) | lemmas
    # A suffix may replace or alter the last letter of its base.
    truncated = {
        key[:-1]: index for key, index in lemmas.items() if len(key) > _MIN_BASE_LENGTH + 1
    }
    for word, key in enumerate(vocabulary.keys):
        is_phrase = " " in key or "-" in key
        first_cut = (
            _MIN_BASE_LENGTH if is_phrase else max(_MIN_BASE_LENGTH, len(key) - _MAX_AFFIX_LENGTH)
        )
        for length in range(first_cut, len(key)):
            start, end = key[:length], key[-length:]
            for base, rest, affix, is_truncated in (
                (stems.get(start), key[length:], "-{}", False),
                (None if start in stems else truncated.get(start), key[length:], "-{}", True),
                (lemmas.get(end), key[:-length], "{}-", False),
            ):
                if (
                    base is not None
                    and len(vocabulary.keys[base]) - _MAX_CITATION_ENDING_LENGTH < len(key)
                    and base != word
                    and not (is_truncated and len(rest) < 2)
                ):
                    is_compound = len(rest) >= _MIN_BASE_LENGTH and rest.strip(" -") in lemmas
                    yield _Analysis(
                        word, base, affix.format(rest), length, is_compound, is_truncated
                    )


def _index_lemmas(vocabulary: Vocabulary) -> dict[str, int]:
    rows = np.flatnonzero(vocabulary.is_lemma & ~vocabulary.is_name & ~vocabulary.is_variant)
    return {vocabulary.keys[row]: row for row in rows[::-1].tolist()}


def _index_verb_stems(vocabulary: Vocabulary, lemmas: dict[str, int]) -> dict[str, int]:
    is_verb = (vocabulary.part_of_speech_masks >> PARTS_OF_SPEECH.index("verb") & 1).tolist()
    verbs = {key: index for key, index in lemmas.items() if is_verb[index]}
    lengths = range(1, _MAX_CITATION_ENDING_LENGTH + 1)
    endings = Counter(key[-length:] for key in verbs for length in lengths if len(key) > length)
    min_count = _MIN_CITATION_ENDING_SHARE * max(len(verbs), _MIN_VERB_COUNT)
    return {
        key[:-length]: index
        for key, index in verbs.items()
        for length in lengths
        if endings[key[-length:]] >= min_count
    }


def _find_pointers(vocabulary: Vocabulary) -> Ints:
    """Return the base that all of a word's entries name ("diminutive of …"), or -1."""
    index_by_key = {key: index for index, key in enumerate(vocabulary.keys)}
    pointers = np.full(vocabulary.size, -1)
    for word, entries in enumerate(vocabulary.entries):
        if entries and all(entry.relation == "derivation" for entry in entries):
            base = index_by_key.get(vocabulary.language.to_key(entries[0].form_of).strip("-"), -1)
            pointers[word] = -1 if base == word else base
    return pointers


def _count_word_edges(keys: list[str], affixes: list[str]) -> Ints:
    """Return the number of words that have each affix's letters, whether or not a base remains."""
    counts: Counter[str] = Counter()
    for length in range(1, _MAX_AFFIX_LENGTH + 1):
        long_keys = [key for key in keys if len(key) >= length + _MIN_BASE_LENGTH]
        counts.update("-" + key[-length:] for key in long_keys)
        counts.update(key[:length] + "-" for key in long_keys)
    return np.array([counts[affix] for affix in affixes], np.int64)


def _compute_meaning_overlap(weights: csr_array, words: Ints, bases: Ints) -> Floats:
    """Return the cosine similarity of each word's and base's meanings."""
    norms = np.sqrt(weights.multiply(weights).sum(axis=1)) + 1e-9
    products = weights[words].multiply(weights[bases]).sum(axis=1)
    overlap: Floats = products / (norms[words] * norms[bases])
    return overlap
