"""Merging of multi-token words, such as Vietnamese cà phê or a Thai loan that ICU splits."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from curate.core.arrays import Ints, Numbering, Ragged, compute_offsets
from curate.formats.bitext.tokenization import EncodedText
from curate.phonology.languages import Language

_MAX_COMPOUND_TOKENS = 5
# Minimum normalised pointwise mutual information (NPMI) for merging two tokens. Tuned on
# Vietnamese news against Wiktionary headwords.
_MIN_NPMI = 0.5
_MIN_BIGRAM_COUNT = 2
# Three-syllable words, such as sô cô la, are merged in a second pass with a higher threshold.
_MIN_TRISYLLABLE_NPMI = 0.9


def join_compounds(
    text: EncodedText, language: Language, headwords: Iterable[str] = ()
) -> EncodedText:
    """Return `text` with one token per word, if `language` does not delimit words by spaces.

    `headwords` are matched greedily, longest first, from left to right. If spaces delimit
    syllables, collocations among the remaining tokens are merged too, joined by a space.
    """
    if language.spaces == "words":
        return text
    separator = " " if language.spaces == "syllables" else ""
    keys = {separator.join(language.to_key(word).replace("-", " ").split()) for word in headwords}
    if keys:
        text = _merge_tokens(text, _find_headword_continuations(text, keys, separator), separator)
    if language.spaces == "syllables":
        text = _merge_tokens(text, _find_collocation_continuations(text, _MIN_NPMI, 2), separator)
        text = _merge_tokens(
            text, _find_collocation_continuations(text, _MIN_TRISYLLABLE_NPMI, 3), separator
        )
    return text


def _find_headword_continuations(text: EncodedText, keys: set[str], separator: str) -> Ints:
    """Return the indices of the non-initial tokens of each match of `keys`."""
    prefixes = {key[:end] for key in keys for end in range(1, len(key) + 1)}
    words = [text.words[word_id] for word_id in text.word_sentences.values.tolist()]
    starts = text.sentences.starts.tolist()
    continuations: list[int] = []
    for sentence_start, sentence_end in pairwise(starts):
        start = sentence_start
        while start < sentence_end:
            end = start + 1
            candidate = words[start]
            for last in range(start + 1, min(start + _MAX_COMPOUND_TOKENS, sentence_end)):
                candidate += separator + words[last]
                if candidate not in prefixes:
                    break
                if candidate in keys:
                    end = last + 1
            continuations += range(start + 1, end)
            start = end
    return np.array(continuations, np.int32)


def _find_collocation_continuations(
    text: EncodedText, min_npmi: float, syllable_count: int
) -> Ints:
    """Return the index of the second token of each bigram whose NPMI is a local maximum."""
    words, starts = text.word_sentences
    second_indices = np.setdiff1d(np.arange(len(words)), starts, assume_unique=True)
    first, second = words[second_indices - 1], words[second_indices]
    pairs = first.astype(np.int64) * len(text.words) + second
    _, pair_ids, pair_counts = np.unique(pairs, return_inverse=True, return_counts=True)
    bigram_probabilities = pair_counts[pair_ids] / len(words)
    unigram_probabilities = np.bincount(words) / max(len(words), 1)
    npmi = np.log(
        bigram_probabilities / (unigram_probabilities[first] * unigram_probabilities[second])
    ) / -np.log(bigram_probabilities)

    syllable_counts = np.array([word.count(" ") + 1 for word in text.words], np.int32)
    has_no_digits = np.array([not any(map(str.isdigit, word)) for word in text.words], bool)
    is_eligible = (
        (syllable_counts[first] + syllable_counts[second] == syllable_count)
        & has_no_digits[first]
        & has_no_digits[second]
    )
    scores = np.zeros(len(words) + 2)
    scores[second_indices] = np.where(
        is_eligible & (pair_counts[pair_ids] >= _MIN_BIGRAM_COUNT), npmi, 0
    )
    pair_scores = scores[second_indices]
    is_local_maximum = (pair_scores > scores[second_indices - 1]) & (
        pair_scores >= scores[second_indices + 1]
    )
    continuations: Ints = second_indices[is_local_maximum & (pair_scores >= min_npmi)].astype(
        np.int32
    )
    return continuations


def _merge_tokens(text: EncodedText, continuations: Ints, separator: str) -> EncodedText:
    if not len(continuations):
        return text
    values, starts = text.sentences
    is_word_start = np.ones(len(values), bool)
    is_word_start[continuations] = False
    word_starts = np.flatnonzero(is_word_start)
    ends = np.append(word_starts[1:], len(values))
    tokens = values[word_starts]
    words: Numbering[str] = Numbering()
    forms: Numbering[str] = Numbering()
    word_of_form: dict[int, int] = {}

    def register_form(parts: list[int]) -> int:
        form = forms[separator.join(text.forms[part] for part in parts)]
        key = separator.join(text.words[text.word_id_by_form[part]] for part in parts)
        word_of_form[form] = words[key]
        return form

    # Reassign form IDs, so that syllables that occur only in compounds leave the vocabulary.
    is_single_token = ends - word_starts == 1
    new_form_ids = np.zeros(len(text.forms), values.dtype)
    for form in np.unique(tokens[is_single_token]).tolist():
        new_form_ids[form] = register_form([form])
    tokens = new_form_ids[tokens]
    for index in np.flatnonzero(~is_single_token).tolist():
        tokens[index] = register_form(values[word_starts[index] : ends[index]].tolist())
    sentences = Ragged(tokens, compute_offsets(is_word_start)[starts])
    return EncodedText(
        sentences, list(forms), np.array(list(word_of_form.values()), np.int32), list(words)
    )
