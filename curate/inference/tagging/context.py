"""Token-level decisions that depend on neighbouring tokens: names and code-switching."""

import numpy as np
from numpy.typing import NDArray

from curate.core.arrays import Floats, Ints
from curate.inference.tagging.tokens import HYPHEN, OPENING, SENTENCE_END, Tokens
from curate.inference.tagging.word_types import (
    CASELESS,
    LOWER_CASE,
    TITLE_CASE,
    UPPER_CASE,
    TypeFeatures,
)

Mask = NDArray[np.bool_]

# The cost of a change of language between adjacent tokens, in base-10 log odds.
_SWITCH_COST = 0.7
_CONTEXT_WINDOW = 6
_CONFIDENT_SCORE = 4.0
_LANGUAGE_PSEUDO_COUNT = 3
_MAX_TITLE_LENGTH = 4


def add_language_prior(scores: Floats) -> Floats:
    """Penalise the languages that explain few of the clearly foreign types in `scores`.

    The prior is the log ratio of a language's smoothed count to the highest count.
    """
    columns = scores.argmax(axis=1)[scores.max(axis=1) > _CONFIDENT_SCORE]
    counts = np.bincount(columns, minlength=scores.shape[1]) + _LANGUAGE_PSEUDO_COUNT
    adjusted_scores: Floats = scores + np.log10(counts / counts.max())
    return adjusted_scores


def detect_names(tokens: Tokens, features: TypeFeatures, capitalises_nouns: bool) -> Mask:
    """Return the mask of name tokens. `features` has a row per token."""
    case, is_common, is_listed_name, foreign_scores = features
    forms = set(tokens.forms)
    has_lowercase_form = np.array([form.lower() in forms for form in tokens.forms], bool)
    has_lowercase_form = has_lowercase_form[tokens.form_ids]
    is_linked, is_initial = tokens.gaps <= HYPHEN, tokens.gaps >= OPENING
    is_title, is_upper = case == TITLE_CASE, case == UPPER_CASE
    is_foreign_word = foreign_scores.max(axis=1) > 2 * _SWITCH_COST
    is_common = is_common | (has_lowercase_form & ~is_listed_name & ~is_foreign_word)
    # Capitals carry no information in a sentence of several words that are all upper case.
    sentence_ids = is_initial.cumsum()
    is_upper_sentence = (np.bincount(sentence_ids, ~is_upper & (case != TITLE_CASE)) == 0) & (
        np.bincount(sentence_ids, is_upper) > 1
    )
    is_marked = (is_title & ~is_initial) | (is_upper & ~is_upper_sentence[sentence_ids])
    if capitalises_nouns:
        is_marked &= ~(is_title & is_foreign_word) | is_listed_name
    is_name: Mask = is_marked & (~is_common | (is_listed_name & (not capitalises_nouns)))
    is_name |= is_listed_name & ~is_common & (case != LOWER_CASE)
    is_name |= is_listed_name & (case == CASELESS)
    # An uninformative capital marks a name if the form is one elsewhere, or if a name follows.
    is_name_form = np.bincount(tokens.form_ids, is_name)[tokens.form_ids] > 0
    precedes_name = _shift_left(is_name & is_linked)
    is_name |= (is_title | is_upper) & ~is_common & (is_name_form | precedes_name)
    is_name |= is_title & is_listed_name & precedes_name & (not capitalises_nouns)
    if not capitalises_nouns:
        is_name |= _detect_foreign_titles(tokens, features)
        # A capitalised word continues a name, unless the text also has it in lower case.
        is_name |= is_title & is_linked & _shift_right(is_name & is_title) & ~has_lowercase_form
    return is_name


def detect_foreign_languages(tokens: Tokens, scores: Floats, is_name: Mask) -> Ints:
    """Return each token's column of `scores`, or -1 if it is in the recipient language.

    Decodes a two-state chain by max-product message passing, truncated to `_CONTEXT_WINDOW`:
    `left[i] = clip(left[i - 1] + evidence[i - 1], -_SWITCH_COST, _SWITCH_COST)`, and likewise
    `right`. Punctuation resets the chain to the recipient. A run has a single language.
    """
    evidence = np.where(is_name, 0, scores.max(axis=1))
    is_linked = tokens.gaps <= HYPHEN
    is_next_linked = _shift_left(is_linked)
    left = right = np.full(len(evidence), -_SWITCH_COST)
    for _ in range(_CONTEXT_WINDOW):
        left = np.where(is_linked, np.roll(left + evidence, 1), -_SWITCH_COST)
        right = np.where(is_next_linked, np.roll(right + evidence, -1), -_SWITCH_COST)
        left, right = (message.clip(-_SWITCH_COST, _SWITCH_COST) for message in (left, right))
    is_foreign = (evidence + left + right > 0) & ~is_name
    columns = np.full(len(evidence), -1)
    if is_foreign.any():
        is_run_start = ~(is_linked & _shift_right(is_foreign))[is_foreign]
        totals = np.add.reduceat(scores[is_foreign], np.flatnonzero(is_run_start))
        columns[is_foreign] = totals.argmax(axis=1)[is_run_start.cumsum() - 1]
    return columns


def _detect_foreign_titles(tokens: Tokens, features: TypeFeatures) -> Mask:
    """Return the short foreign runs that start with a capital in mid-sentence: House of cards."""
    no_names = np.zeros(len(tokens.gaps), bool)
    is_foreign = detect_foreign_languages(tokens, features.foreign_scores, no_names) >= 0
    is_run_start = ~((tokens.gaps <= HYPHEN) & is_foreign & _shift_right(is_foreign))
    run_ids = is_run_start.cumsum() - 1
    is_capitalised = (features.case == TITLE_CASE) & (tokens.gaps < SENTENCE_END)
    is_title = is_capitalised[is_run_start] & (np.bincount(run_ids) <= _MAX_TITLE_LENGTH)
    mask: Mask = is_foreign & is_title[run_ids]
    return mask


def _shift_left(mask: Mask) -> Mask:
    return np.append(mask, False)[1:]


def _shift_right(mask: Mask) -> Mask:
    return np.append(False, mask)[:-1]
