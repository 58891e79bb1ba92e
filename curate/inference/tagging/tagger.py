"""Tagging of batches of lines with an origin model."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from curate.borrowing.saved.model import OriginModel, ResolvedWord
from curate.core.arrays import Ints
from curate.inference.tagging.context import (
    add_language_prior,
    detect_foreign_languages,
    detect_names,
)
from curate.inference.tagging.readers import Line, iter_batches
from curate.inference.tagging.tokens import Tokens, tokenize_lines
from curate.inference.tagging.word_types import TypeCache

LABELS = NATIVE, LOAN, FOREIGN, NAME = "native", "loan", "foreign", "name"
_LOAN_THRESHOLD = 0.5
# A token's decision is one of these, or `_FIRST_LANGUAGE` plus its foreign language's column.
_NAME, _RECIPIENT_WORD, _FIRST_LANGUAGE = range(3)


class Tag(NamedTuple):
    """The cells of a token's row after its offsets."""

    token: str
    lemma: str
    label: str
    donor_lang: str = ""
    donor: str = ""
    loan_probability: str = ""


class TaggedBatch(NamedTuple):
    """Token i of `tokens` has the tag `tags[tag_ids[i]]`."""

    lines: list[Line]
    tokens: Tokens
    tags: list[Tag]
    tag_ids: Ints

    @property
    def line_numbers(self) -> Ints:
        """Each token's `Line.number`."""
        return np.array([line.number for line in self.lines])[self.tokens.line_indices]

    def iter_lines(self) -> Iterator[tuple[Line, list[tuple[int, int, int]]]]:
        """Yield each line with the (start, end, tag ID) of its tokens."""
        tokens = self.tokens
        spans = list(
            zip(tokens.starts.tolist(), tokens.ends.tolist(), self.tag_ids.tolist(), strict=True)
        )
        offsets = np.searchsorted(tokens.line_indices, np.arange(len(self.lines) + 1)).tolist()
        for index, line in enumerate(self.lines):
            yield line, spans[offsets[index] : offsets[index + 1]]


def tag_lines(model: OriginModel, lines: Iterable[Line]) -> Iterator[TaggedBatch]:
    """Tag `lines` lazily. The model is queried once per type; context is decoded on arrays."""
    cache = TypeCache(model)
    codes = cache.foreign_codes
    decision_count = _FIRST_LANGUAGE + len(codes)
    for batch in iter_batches(lines):
        tokens = tokenize_lines(batch, model)
        words, type_features = cache.analyse_forms(tokens.forms)
        scores = add_language_prior(type_features.foreign_scores)
        features = type_features._replace(foreign_scores=scores).take(tokens.form_ids)
        is_name = detect_names(tokens, features, cache.capitalises_nouns)
        columns = detect_foreign_languages(tokens, features.foreign_scores, is_name)
        decisions = np.where(is_name, _NAME, _FIRST_LANGUAGE + columns)
        keys = tokens.form_ids * decision_count + decisions
        is_used = np.bincount(keys) > 0
        tags = [
            _build_tag(tokens.forms[form_id], words[form_id], decision, codes)
            for form_id, decision in (
                divmod(key, decision_count) for key in np.flatnonzero(is_used).tolist()
            )
        ]
        yield TaggedBatch(batch, tokens, tags, (is_used.cumsum() - 1)[keys])


def _build_tag(form: str, word: ResolvedWord, decision: int, codes: list[str]) -> Tag:
    if decision == _NAME:
        return Tag(form, word.lemma if word.is_name else form, NAME)
    probability = f"{word.loan_probability:.3f}"
    if decision >= _FIRST_LANGUAGE:
        code, lemma = codes[decision - _FIRST_LANGUAGE], form.lower()
        return Tag(form, lemma, FOREIGN, code, lemma if code else "", "1.000")
    if float(probability) >= _LOAN_THRESHOLD:
        return Tag(form, word.lemma, LOAN, word.donor_lang, word.donor, probability)
    return Tag(form, word.lemma, NATIVE, "", "", probability)
