"""Translating a translation system's out-of-vocabulary words through their donors."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import cast

import pandas as pd

from curate.borrowing.saved.model import OriginModel
from curate.core.progress import log
from curate.errors import DataError, UsageError, format_option
from curate.formats.tables.outcome import Outcome, partition_rows
from curate.inference.oov.by_origin import OriginTranslator
from curate.inference.oov.candidates import OovCandidates, find_candidates
from curate.inference.oov.confidence import OovTranslation, select_calibrated_translations
from curate.inference.oov.glossary import Glossary, TranslationLookup, build_glossary, read_glossary
from curate.inference.oov.queries import OovQueries, build_queries
from curate.inference.oov.unknown_words import (
    TextSource,
    find_unknown_words,
    get_non_loan_reason,
    is_name,
    read_known_words,
)
from curate.phonology.languages import Language, load_language
from curate.pronunciation.resources import Resources
from curate.training.model import Model
from curate.training.ot.lexicon_index.gloss_index import GLOSS_LANGUAGE, Translations
from curate.training.ot.model import OTModel

COLUMNS = ("word", "donor", "translation", "confidence")

_TARGET_LANGUAGE_REASON = "already in the target language"
# An untranslated word is reported as native if its loan probability is below this.
_NATIVE_PROBABILITY_THRESHOLD = 0.25


def translate_oov(
    text: TextSource,
    models: Sequence[Model | OriginModel],
    known: TextSource,
    resources: Resources,
    *,
    threshold: float,
    names: bool,
    encoding: str,
) -> Outcome:
    """Return a row for each word of `text` not in `known`: kept if translated, else rejected.

    A word that is always capitalised is not looked up in a dictionary, unless `names` is true.
    """
    if not 0 <= threshold <= 1:
        raise UsageError(f"{format_option('threshold')} must be in [0, 1]; got {threshold}")
    translator = (
        OriginOovTranslator(models, resources)
        if any(isinstance(model, OriginModel) for model in models)
        else OovTranslator(cast(Sequence[Model], models), resources)
    )
    vocabulary = read_known_words(known, translator.recipient)
    oov_words = find_unknown_words(text, vocabulary, translator.recipient, encoding)
    reasons = {word.key: translator.get_skip_reason(word.key) for word in oov_words}
    name_keys = (
        set()
        if names
        else {oov_word.key for oov_word in oov_words if is_name(oov_word, translator.recipient)}
    )
    words = [key for key, reason in reasons.items() if not reason]
    translations, errors = translator.translate_words(words, name_keys, vocabulary)
    answers = dict(zip(words, translations, strict=False))
    for (key, answer), error in zip(answers.items(), errors, strict=True):
        reasons[key] = error or _get_rejection_reason(key, answer, threshold)
        if key in name_keys:
            answers[key] = answer._replace(translation=answer.translation.title())
            reasons[key] = reasons[key] and "a name"
    rows = pd.DataFrame(
        [answers.get(word.key, OovTranslation()) for word in oov_words],
        index=pd.Index([word.line for word in oov_words], dtype=int),
        columns=OovTranslation._fields,
    )
    rows = rows.assign(word=[word.preferred_form for word in oov_words])[list(COLUMNS)]
    rows = rows.astype({"word": str, "confidence": float}).round({"confidence": 4})
    rows.attrs["path"] = str(text) if isinstance(text, str | Path) else "text"
    return partition_rows(rows, list(reasons.values()))


class OovTranslator:
    """OT models with one recipient language, and a lookup from each one's donors to the target."""

    def __init__(self, models: Sequence[Model], resources: Resources) -> None:
        self._models = _validate_models(models, resources)
        self._resources = resources
        self.recipient = self._models[0].pair.recipient
        glossaries = _load_glossaries(self._models, resources)
        codes = [model.pair.donor.code for model in self._models]
        default_code = GLOSS_LANGUAGE if GLOSS_LANGUAGE in codes else codes[0]
        target = _get_target_language(glossaries, default_code)
        self._lookups = [_build_lookup(model, glossaries, target) for model in self._models]
        self.target_words = _list_target_words(glossaries)
        donors = " and ".join(dict.fromkeys(codes))
        log.info("Translating into %s, through donors in %s", target.code, donors)

    def get_skip_reason(self, key: str) -> str:
        return _get_skip_reason(key, self.target_words, self.recipient)

    def translate_words(
        self, words: Sequence[str], names: Container[str], vocabulary: set[str]
    ) -> tuple[list[OovTranslation], list[str]]:
        """Return each word's best translation and its error. `vocabulary` has the known words."""
        queries = build_queries(words, names, vocabulary, self.recipient)
        candidates, errors = self.collect_candidates(queries)
        return select_calibrated_translations(candidates, queries), errors

    def collect_candidates(self, queries: OovQueries) -> tuple[list[OovCandidates], list[str]]:
        """Return each model's candidates, and each word's error ("" if any model can read it)."""
        candidates, errors = [], []
        for model, lookup in zip(self._models, self._lookups, strict=True):
            codes = {side.code for side in model.pair}
            lexicons = {
                code: file for code, file in self._resources.lexicons.items() if code in codes
            }
            model_candidates, model_errors = find_candidates(
                queries, model, Resources(lexicons), lookup
            )
            candidates.append(model_candidates)
            errors.append(model_errors)
        return candidates, [min(word_errors) for word_errors in zip(*errors, strict=True)]


class OriginOovTranslator:
    """An origin model behind the interface of `OovTranslator`."""

    def __init__(self, models: Sequence[Model | OriginModel], resources: Resources) -> None:
        model = models[0]
        if len(models) > 1 or not isinstance(model, OriginModel):
            raise UsageError(
                f"an origin model covers all donor languages, so {format_option('models')} must "
                f"have no other model; got {len(models)} models"
            )
        self.recipient, self._resources = model.language, resources
        glossaries = _read_glossaries(model.donor_languages, resources)
        target = _get_target_language(glossaries, model.gloss_language.code)
        lookups = {
            code: TranslationLookup(group, load_language(code), target)
            for code in model.donor_languages
            if (group := [source for source in glossaries if source.language == code])
        }
        self.translator = OriginTranslator(model, lookups, target.code)
        self.target_words = _list_target_words(glossaries)
        log.info("Translating into %s, through the origin model's donors", target.code)

    def get_skip_reason(self, key: str) -> str:
        return _get_skip_reason(key, self.target_words, self.recipient)

    def translate_words(
        self, words: Sequence[str], names: Container[str], vocabulary: set[str]
    ) -> tuple[list[OovTranslation], list[str]]:
        results = self.translator.translate_words(words, names, self._resources)
        return [result.calibrate() for result in results], [result.error for result in results]


def _list_target_words(glossaries: Sequence[Glossary]) -> set[str]:
    rows = (row for source in glossaries for row in source.probabilities.values())
    return {text.lower() for row in rows for text in row}


def _get_skip_reason(key: str, target_words: Container[str], recipient: Language) -> str:
    return _TARGET_LANGUAGE_REASON if key in target_words else get_non_loan_reason(key, recipient)


def _validate_models(models: Sequence[Model], resources: Resources) -> list[OTModel]:
    ot_models = [model for model in models if isinstance(model, OTModel)]
    if not models or len(ot_models) < len(models):
        raise UsageError("finding donors needs a model from `curate train ot`, not an MLP")
    pairs = ", ".join(str(model.pair) for model in ot_models)
    if len({model.pair.recipient.code for model in ot_models}) > 1:
        raise UsageError(f"the models must have one recipient language, but they are {pairs}")
    codes = {side.code for model in ot_models for side in model.pair}
    for code in resources.lexicons.keys() - codes:
        raise UsageError(f"there is a lexicon for '{code}', but the languages are {pairs}")
    return ot_models


def _read_glossaries(donors: Sequence[str], resources: Resources) -> list[Glossary]:
    glossaries = [read_glossary(file, donors) for file in resources.list_translation_files()]
    if not glossaries and isinstance(weights := resources.translations, Mapping) and weights:
        non_english_donors = [code for code in donors if code != GLOSS_LANGUAGE]
        if len(non_english_donors) != 1:
            raise UsageError(
                f"{format_option('translations')} can be a mapping only with exactly one "
                f"non-English donor language; got {len(non_english_donors)}. Pass files instead"
            )
        glossaries.append(build_glossary(cast(Translations, weights), non_english_donors[0]))
    return glossaries


def _load_glossaries(models: Sequence[OTModel], resources: Resources) -> list[Glossary]:
    """Return the glossaries in `resources`, plus a model's embedded one if its donor has none."""
    donors = list(dict.fromkeys(model.pair.donor.code for model in models))
    glossaries = _read_glossaries(donors, resources)
    if all(source.target == GLOSS_LANGUAGE for source in glossaries):
        covered_languages = {GLOSS_LANGUAGE, *(source.language for source in glossaries)}
        glossaries += [
            build_glossary(model.translations, model.pair.donor.code)
            for model in models
            if model.pair.donor.code not in covered_languages and model.translations
        ]
    return glossaries


def _get_target_language(glossaries: Sequence[Glossary], default_code: str) -> Language:
    """Return the glossaries' target language or, without glossaries, `default_code`."""
    targets = sorted({source.target for source in glossaries})
    if len(targets) > 1:
        raise DataError(f"the translations must be into one language, not {' and '.join(targets)}")
    return load_language(targets[0] if targets else default_code)


def _build_lookup(
    model: OTModel, glossaries: Sequence[Glossary], target: Language
) -> TranslationLookup:
    donor = model.pair.donor
    donor_glossaries = [source for source in glossaries if source.language == donor.code]
    if not donor_glossaries and donor.code != target.code:
        raise UsageError(
            f"to translate {donor.code} donors into {target.code}, "
            f"give {format_option('translations')} {donor.code}=FILE"
        )
    return TranslationLookup(donor_glossaries, donor, target)


def _get_rejection_reason(key: str, answer: OovTranslation, threshold: float) -> str:
    if answer.translation.lower() == key:
        return _TARGET_LANGUAGE_REASON
    if answer.translation and answer.confidence >= threshold:
        return ""
    if answer.loan_probability < _NATIVE_PROBABILITY_THRESHOLD:
        return "probably native"
    return "low confidence" if answer.translation else "no donor has a translation"
