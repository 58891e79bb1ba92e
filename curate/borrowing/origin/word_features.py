"""What a word's own form and gloss say about its origin, before any donor is considered."""

import tomllib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.borrowing.caching import memoize_result
from curate.borrowing.lexicons import look_up_frequencies
from curate.borrowing.matching.vocabulary import PARTS_OF_SPEECH, Vocabulary
from curate.borrowing.origin.classifier import (
    HashedFeatures,
    SparseClassifier,
    encode_characters,
    hash_ngrams,
    hash_texts,
)
from curate.borrowing.origin.derivation import find_derivations
from curate.core.arrays import Bools, Floats, Ints, Numbering, Ragged, pack
from curate.phonology.features import describe_segment
from curate.phonology.languages import Language
from curate.phonology.sound_change.model import classify_symbols

_LETTER_ORDER, _SOUND_ORDER, _SYLLABLE_ORDER = 4, 3, 5
_MAX_GLOSS_LENGTH, _MAX_WORD_LENGTH, _MAX_SENSE_COUNT = 40, 14, 6
# A category, such as a semantic field, is repeated so that it outweighs one n-gram of a gloss.
_CATEGORY_COPIES = 6
# A word has a basic meaning if that term has this share of the weight of its strongest term.
_MIN_BASIC_WEIGHT_SHARE, _MIN_BASIC_WEIGHT = 0.8, 0.2


class _Description(NamedTuple):
    """The fields of `RecipientWords` that are computed."""

    features: dict[str, Floats]
    bases: Ints
    form_classifier: SparseClassifier
    meaning_classifier: SparseClassifier


class RecipientWords(NamedTuple):
    """A recipient's vocabulary with its per-word `features`, `bases` (or -1) and classifiers."""

    vocabulary: Vocabulary
    features: dict[str, Floats]
    bases: Ints
    form_classifier: SparseClassifier
    meaning_classifier: SparseClassifier


def describe_words(
    vocabulary: Vocabulary,
    gloss_language: Language,
    categories: Sequence[Sequence[str]] | None = None,
    *,
    use_cache: bool = False,
) -> RecipientWords:
    """`categories` has further facts about each word, such as its semantic field."""
    compute = partial(_compute_description, vocabulary, gloss_language, categories)
    if not use_cache:
        return RecipientWords(vocabulary, *compute())
    inputs = gloss_language, categories
    description = memoize_result("word-features", _Description, [vocabulary], inputs, compute)
    return RecipientWords(vocabulary, *description)


def _compute_description(
    vocabulary: Vocabulary, gloss_language: Language, categories: Sequence[Sequence[str]] | None
) -> _Description:
    derivations = find_derivations(vocabulary)
    masks, lengths = vocabulary.part_of_speech_masks, vocabulary.sounds.segments.lengths
    glosses = [", ".join(vocabulary.get_glosses(row)).lower() for row in range(vocabulary.size)]
    sense_counts = np.log1p(np.minimum(vocabulary.sense_counts, _MAX_SENSE_COUNT))
    features = derivations.features | {
        "length": np.minimum(lengths, _MAX_WORD_LENGTH),
        "relative_length": np.log(lengths / (lengths.mean() if len(lengths) else 1)).clip(-1, 1),
        "atypicality": vocabulary.atypicality.clip(-3, 3),
        "is_phrase": np.array([" " in key for key in vocabulary.keys]),
        "has_meaning": vocabulary.has_meaning,
        "is_basic": _find_basic_words(vocabulary),
        "sense_count": sense_counts - sense_counts.sum() / max(1, vocabulary.size),
    }
    features |= describe_frequencies(vocabulary, gloss_language)
    features |= {f"is_{name}": masks >> bit & 1 for bit, name in enumerate(PARTS_OF_SPEECH)}
    labels = [
        [f"{label} {copy}" for label in (f"pos {mask}", *group) for copy in range(_CATEGORY_COPIES)]
        for mask, group in zip(masks.tolist(), categories or [()] * vocabulary.size, strict=True)
    ]
    terms, weights = vocabulary.meanings
    rows, columns = weights.tocoo().coords
    gloss_terms = HashedFeatures(rows, hash_texts(terms)[columns])
    gloss_letters = encode_characters([gloss[:_MAX_GLOSS_LENGTH] for gloss in glosses])
    # A derivative shares a feature with its base, so that they inform each other.
    families = [
        [f"word {word}", f"word {base if base >= 0 else word}", *group[::_CATEGORY_COPIES]]
        for word, (base, group) in enumerate(zip(derivations.bases.tolist(), labels, strict=True))
    ]
    form_groups = [hash_letter_ngrams(vocabulary.keys), *_hash_sound_ngrams(vocabulary)]
    meaning_groups = [gloss_terms, hash_ngrams(gloss_letters, _LETTER_ORDER, 5 << 32)]
    return _Description(
        {name: values.astype(np.float32) for name, values in features.items()},
        derivations.bases,
        SparseClassifier.build([*form_groups, _hash_labels(families)], vocabulary.size),
        SparseClassifier.build([*meaning_groups, _hash_labels(labels)], vocabulary.size),
    )


def describe_frequencies(vocabulary: Vocabulary, gloss_language: Language) -> dict[str, Floats]:
    """Return how frequent each word and its meaning are. Frequent words are less often loans."""
    terms, weights = vocabulary.meanings
    is_word = np.array([term.isalpha() for term in terms], np.float32)
    term_scores = _to_frequency_scores(look_up_frequencies(terms, gloss_language)) * is_word
    # Squaring lets a word's main meanings outweigh the other words of its glosses.
    squares = weights.multiply(weights)
    word_frequencies = look_up_frequencies(vocabulary.spellings, vocabulary.language)
    return {
        "meaning_frequency": squares @ term_scores / (squares @ is_word + 1e-9),
        "word_frequency": _to_frequency_scores(word_frequencies) * word_frequencies.any(),
    }


def _to_frequency_scores(frequencies: Floats) -> Floats:
    """Map frequencies per billion to about -1 for unlisted words and 2 for the most frequent."""
    scores: Floats = np.log10(frequencies + 300).clip(max=5.5) - 3.5
    return scores


def hash_letter_ngrams(keys: Sequence[str]) -> HashedFeatures:
    return hash_ngrams(encode_characters(keys), _LETTER_ORDER, 1 << 32)


def _hash_sound_ngrams(vocabulary: Vocabulary) -> list[HashedFeatures]:
    """Hash n-grams of segments, of their manners, and of the consonant-vowel pattern."""
    (values, starts), symbols = vocabulary.sounds.segments, vocabulary.sounds.symbols
    manners = hash_texts(["", *(describe_segment(symbol).manner for symbol in symbols[1:])])
    return [
        hash_ngrams(Ragged(values, starts), _SOUND_ORDER, 2 << 32),
        hash_ngrams(Ragged(manners[values], starts), _SOUND_ORDER, 3 << 32),
        hash_ngrams(Ragged(classify_symbols(symbols)[values], starts), _SYLLABLE_ORDER, 4 << 32),
    ]


def _hash_labels(labels: Sequence[Sequence[str]]) -> HashedFeatures:
    numbering: Numbering[str] = Numbering()
    packed = pack([list(dict.fromkeys(group)) for group in labels], numbering)
    return HashedFeatures(packed.row_indices, hash_texts(list(numbering))[packed.values])


def _find_basic_words(vocabulary: Vocabulary) -> Bools:
    """Mark the words whose main meaning is on the list of meanings that are seldom borrowed."""
    terms, weights = vocabulary.meanings
    columns = [column for column, term in enumerate(terms) if term in _load_basic_meanings()]
    if not columns:
        return np.zeros(vocabulary.size, bool)
    basic_weights = weights[:, columns].max(axis=1).toarray()
    min_weights = _MIN_BASIC_WEIGHT_SHARE * weights.max(axis=1).toarray()
    return np.asarray(basic_weights >= np.maximum(min_weights, _MIN_BASIC_WEIGHT))


@cache
def _load_basic_meanings() -> frozenset[str]:
    lists = tomllib.loads(Path(__file__).with_name("basic_words.toml").read_text("utf-8"))
    return frozenset(" ".join(lists.values()).split())
