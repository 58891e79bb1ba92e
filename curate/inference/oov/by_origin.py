"""Translating unknown words through the etyma that an origin model gives them."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from curate.borrowing.saved.model import (
    HEADWORD,
    MIN_STEM_LENGTH_WITH_SEARCH,
    UNLISTED,
    OriginModel,
)
from curate.borrowing.saved.unlisted import iter_unlisted_origins
from curate.core.arrays import Floats
from curate.inference.oov.confidence import OovTranslation
from curate.inference.oov.glossary import TranslationLookup, compute_sense_weights
from curate.inference.origins.lookup import get_verdict
from curate.pronunciation.resources import Resources

# The weights of `OriginTranslation.features`, from `benchmarks/fit_oov_weights.py`.
_CONFIDENCE_WEIGHTS = np.array([-1.6, 0.5, 0.11, 0.72, 1.23, -1.17])
_MIN_PROBABILITY, _MAX_TRANSLATION_COUNT = 0.005, 10


class TranslatedEtymon(NamedTuple):
    """A possible source of a word. `glosses` are its senses in the model's gloss language."""

    code: str
    spelling: str
    glosses: Sequence[str]
    probability: float


class OriginTranslation(NamedTuple):
    """A word's best translation, its uncalibrated probability, and the word's error, if any."""

    answer: OovTranslation
    probability: float = 0.0
    is_listed: bool = False
    is_headword: bool = False
    is_own_translation: bool = False
    is_name: bool = False
    error: str = ""

    @property
    def features(self) -> Floats:
        log_odds = logit(np.clip(self.probability, _MIN_PROBABILITY, 1 - _MIN_PROBABILITY))
        flags = self.is_listed, self.is_headword, self.is_own_translation, self.is_name
        return np.array([1, log_odds, *flags], float)

    def calibrate(self) -> OovTranslation:
        confidence = float(expit(self.features @ _CONFIDENCE_WEIGHTS))
        return self.answer._replace(confidence=confidence if self.answer.translation else 0.0)


class OriginTranslator:
    """`lookups` has the user's glossaries by donor language; other donors use stored glosses."""

    def __init__(
        self, model: OriginModel, lookups: Mapping[str, TranslationLookup], target_code: str
    ) -> None:
        self._model, self._lookups, self._target_code = model, lookups, target_code
        self._has_glosses = target_code == model.gloss_language.code
        self._function_words = set(model.gloss_language.function_words.split())

    def translate_words(
        self, keys: Sequence[str], names: Container[str], resources: Resources
    ) -> list[OriginTranslation]:
        """Return each key's translation. One in `names` takes only an etymon in the target."""
        rows, methods = self._model.find_rows(keys, MIN_STEM_LENGTH_WITH_SEARCH)
        unlisted = self._translate_unlisted(
            [key for key, row in zip(keys, rows, strict=True) if row < 0], names, resources
        )
        return [
            self._translate_listed(row, method, key in names) if row >= 0 else next(unlisted)
            for key, row, method in zip(keys, rows.tolist(), methods, strict=True)
        ]

    def _translate_listed(self, row: int, method: str, is_name: bool) -> OriginTranslation:
        """Prefer the loan's own senses to its etymon's, since borrowing shifts meanings."""
        cells = self._model.get_row(row)
        loan_probability = float(cells["loan_probability"])
        if get_verdict(cells) != "loan":
            return OriginTranslation(OovTranslation())
        code, spelling = cells["donor_lang"], cells["donor"]
        probability = float(cells["donor_probability"] or 0)
        etyma = [TranslatedEtymon(code, spelling, cells["donor_gloss"].split(";"), probability)]
        if cells["gloss"] and self._has_glosses and code not in self._lookups and not is_name:
            etyma = [
                etyma[0]._replace(probability=probability / 4),
                TranslatedEtymon(
                    "", spelling, cells["gloss"].split(";"), loan_probability - probability / 4
                ),
            ]
        translation = self._select_translation(etyma, loan_probability, is_name)
        return translation._replace(is_listed=True, is_headword=method == HEADWORD)

    def _translate_unlisted(
        self, keys: Sequence[str], names: Container[str], resources: Resources
    ) -> Iterator[OriginTranslation]:
        remaining_keys = iter(keys)
        for batch in iter_unlisted_origins(self._model, [(key, "") for key in keys], resources):
            for error, probabilities, indices, key in zip(
                batch.errors, batch.probabilities, batch.etyma, remaining_keys, strict=False
            ):
                cells = np.argwhere((indices >= 0) & (probabilities >= _MIN_PROBABILITY))
                etyma = [
                    TranslatedEtymon(
                        self._model.origins[origin],
                        batch.donors[origin].spellings[indices[origin, slot]],
                        batch.donors[origin].get_glosses(indices[origin, slot]),
                        float(probabilities[origin, slot]),
                    )
                    for origin, slot in cells.tolist()
                ]
                loan_probability = float(probabilities[UNLISTED:].sum())
                translation = self._select_translation(etyma, loan_probability, key in names)
                yield translation._replace(error=error)

    def _select_translation(
        self, etyma: Sequence[TranslatedEtymon], loan_probability: float, is_name: bool
    ) -> OriginTranslation:
        """Sum P(etymon) · P(translation | etymon) over `etyma`, and return the maximum."""
        terms = [
            (etymon.probability * share, text, etymon)
            for etymon in etyma
            if not is_name or etymon.code == self._target_code
            for text, share in self._get_translations(etymon).items()
            if text and text.lower() not in self._function_words
        ]
        totals: dict[str, float] = {}
        for probability, text, _ in terms:
            totals[text] = totals.get(text, 0.0) + probability
        if not totals:
            return OriginTranslation(OovTranslation(loan_probability=loan_probability))
        best = max(totals, key=totals.__getitem__)
        _, _, source = max((term for term in terms if term[1] == best), key=lambda term: term[0])
        answer = OovTranslation(source.spelling, best, loan_probability=loan_probability)
        is_own = best == source.spelling
        return OriginTranslation(answer, totals[best], is_own_translation=is_own, is_name=is_name)

    def _get_translations(self, etymon: TranslatedEtymon) -> dict[str, float]:
        if etymon.code == self._target_code:
            return {etymon.spelling: 1.0}
        if lookup := self._lookups.get(etymon.code):
            return lookup.translate_word(etymon.spelling, _MAX_TRANSLATION_COUNT)
        weights = compute_sense_weights(etymon.glosses if self._has_glosses else ())
        total = sum(weights.values())
        return {text: weight / total for text, weight in weights.items()}
