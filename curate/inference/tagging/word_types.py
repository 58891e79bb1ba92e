"""Context-independent evidence about word types, computed once for each type."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.borrowing.saved.model import OriginModel, ResolvedWord
from curate.core import limits
from curate.core.arrays import Floats, Ints
from curate.inference.tagging.foreignness import ForeignnessScorer

LOWER_CASE, TITLE_CASE, UPPER_CASE, CASELESS = range(4)
_MAX_CACHED_TYPE_COUNT = 400_000
_CASE_SAMPLE_SIZE = 500
_MIN_CAPITALISED_SHARE = 0.25


class TypeFeatures(NamedTuple):
    """Arrays with a row per type or per token.

    `is_common` marks a function word, or a form of a headword that is not a name.
    `foreign_scores` has a column for
    each item of `ForeignnessScorer.codes`.
    """

    case: Ints
    is_common: NDArray[np.bool_]
    is_name: NDArray[np.bool_]
    foreign_scores: Floats

    def take(self, rows: Ints) -> "TypeFeatures":
        case, is_common, is_name, foreign_scores = self
        return TypeFeatures(case[rows], is_common[rows], is_name[rows], foreign_scores[rows])


class TypeCache:
    """Each form's resolution and features. It is cleared at `_MAX_CACHED_TYPE_COUNT` types."""

    def __init__(self, model: OriginModel) -> None:
        self._model, self._scorer = model, ForeignnessScorer(model)
        self.foreign_codes = self._scorer.codes
        self._clear_types()

    @cached_property
    def capitalises_nouns(self) -> bool:
        """Whether many headwords other than names have an initial capital, as in German."""
        model = self._model
        rows = range(0, model.row_count, 1 + model.row_count // _CASE_SAMPLE_SIZE)
        headwords = model.resolve_words([model.get_row(row)["word"] for row in rows])
        is_capitalised = [word.lemma.istitle() for word in headwords if not word.is_name]
        return sum(is_capitalised) > _MIN_CAPITALISED_SHARE * len(is_capitalised)

    def analyse_forms(self, forms: Sequence[str]) -> tuple[list[ResolvedWord], TypeFeatures]:
        """Return each form's resolution as a common word if it has one, and its features."""
        if len(self._id_by_form) > _MAX_CACHED_TYPE_COUNT:
            self._clear_types()
        if new_forms := [form for form in forms if form not in self._id_by_form]:
            self._add_forms(new_forms)
        ids = list(map(self._id_by_form.__getitem__, forms))
        return [self._words[index] for index in ids], self._features.take(np.array(ids, np.int64))

    def _clear_types(self) -> None:
        self._id_by_form: dict[str, int] = {}
        self._words: list[ResolvedWord] = []
        flags, scores = np.zeros(0, bool), np.zeros((0, len(self.foreign_codes)))
        self._features = TypeFeatures(np.zeros(0, np.int64), flags, flags, scores)

    def _add_forms(self, forms: list[str]) -> None:
        language, first_id = self._model.language, len(self._words)
        self._id_by_form.update(zip(forms, range(first_id, first_id + len(forms)), strict=True))
        spellings = [
            language.normalise(form[: limits.MAX_WORD_CHARACTERS]).replace("\u00ad", "") or form
            for form in forms
        ]
        lowercase_forms = list(map(language.lower, spellings))
        queries = list(dict.fromkeys([*spellings, *lowercase_forms]))
        resolved = dict(zip(queries, self._model.resolve_words(queries), strict=True))
        is_name = np.array([resolved[spelling].is_name for spelling in spellings])
        words = [
            resolved[lowercase if resolved[spelling].is_name else spelling]
            for spelling, lowercase in zip(spellings, lowercase_forms, strict=True)
        ]
        function_words = {*language.function_words.split(), *language.proclitics.split()}
        is_function_word = np.array([form in function_words for form in lowercase_forms])
        for index in np.flatnonzero(is_function_word).tolist():
            # Function words are rarely borrowed, so spelling alone does not make one a loan.
            if not words[index].donor:
                words[index] = words[index]._replace(loan_probability=0.0)
        is_common = is_function_word | [word.row >= 0 and not word.is_name for word in words]
        features = TypeFeatures(
            np.array(list(map(_classify_case, forms))),
            is_common,
            is_name,
            self._scorer.compute_scores(lowercase_forms, is_common, is_function_word),
        )
        self._words += words
        self._features = TypeFeatures._make(
            map(np.concatenate, zip(self._features, features, strict=True))
        )


def _classify_case(form: str) -> int:
    if form.islower():
        return LOWER_CASE
    if form.isupper() and sum(map(str.isalpha, form)) > 1:
        return UPPER_CASE
    return CASELESS if form.lower() == form else TITLE_CASE
