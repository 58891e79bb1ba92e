"""Finding the donors of loanwords with an OT model. Avoids pandas, to import quickly."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.core.arrays import Floats
from curate.core.progress import log, start_task
from curate.errors import UsageError, format_option
from curate.inference.loanwords import validate_top, warn_unanswered
from curate.phonology.segments import strip_stress_and_boundaries
from curate.pronunciation.pronouncer import Pronouncer
from curate.pronunciation.resources import Resources
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.model import Model
from curate.training.ot.learn.attested import get_alternative_pronunciations
from curate.training.ot.lexicon_index.excerpts import build_pronouncer_for_words
from curate.training.ot.lexicon_index.gloss_index import NO_GLOSS_MATCHES, GlossIndex
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.lexicons import load_donor_translations, load_lexicon_index
from curate.training.ot.model import OTModel
from curate.training.ot.search.donor_search import DonorMatches
from curate.training.ot.search.queries import MAX_LOAN_LENGTH, DonorQuery
from curate.training.pronunciations import parse_inline_readings, parse_transcription

COLUMNS = ("word", "rank", "answer", "cost", "loan_probability")
_RANKER_CACHE_SIZE = 2


class DonorRow(NamedTuple):
    word: str
    rank: int
    answer: str
    cost: float | None
    loan_probability: float | None


class DonorRanker:
    """An OT model with its lexicons and translations. `resources` override the embedded ones."""

    def __init__(self, model: Model, resources: Resources) -> None:
        if not isinstance(model, OTModel):
            raise UsageError("finding donors needs a model from `curate train ot`, not an MLP")
        self.model, self._resources = model, resources
        self.recipient_index = self._load_index("loans", model.pair.recipient.code)
        index = self._load_index("donors", model.pair.donor.code)
        if index is None:
            raise UsageError(
                "the model has no donor lexicon; "
                f"pass {format_option('lexicons')} {model.pair.donor.code}=FILE"
            )
        self.index = index
        self.searcher = model.build_donor_search(index)

    def create_pronouncer(self, words: Sequence[str]) -> Pronouncer:
        return build_pronouncer_for_words(words, self.model.pair.recipient, self.recipient_index)

    @cached_property
    def meanings(self) -> GlossIndex | None:
        if not self.model.settings.uses_meaning:
            if self._resources.translations:
                log.warning(
                    "Ignoring %s: the model's preset does not use glosses",
                    format_option("translations"),
                )
            return None
        table = (
            load_donor_translations(self._resources, self.model.pair.donor)
            or self.model.translations
        )
        return GlossIndex(table, self.index) if table else None

    def search(
        self, words: Sequence[tuple[str, str]], top: int
    ) -> tuple[list[DonorMatches], Floats, list[str]]:
        """Return the donors, loan probability and error ("" if none) of each (word, gloss)."""
        queries, errors = [], []
        readings = self._pronounce_words([word for word, _ in words])
        for (word, gloss), reading in zip(words, readings, strict=True):
            segments = strip_stress_and_boundaries(reading.ipa.split())
            gloss_matches = (
                self.meanings.match_gloss(gloss) if gloss and self.meanings else NO_GLOSS_MATCHES
            )
            spelling = (
                transcription.spelling if (transcription := parse_transcription(word)) else word
            )
            variants = get_alternative_pronunciations(self.model.settings.select_variants(reading))
            key = self.model.pair.recipient.to_key(spelling)
            queries.append(DonorQuery(key, " ".join(segments), gloss_matches, variants))
            is_too_long = len(segments) > MAX_LOAN_LENGTH
            errors.append(
                f"over the limit of {MAX_LOAN_LENGTH} segments" if is_too_long else reading.error
            )
        with start_task("Finding donors", len(queries)) as advance:
            results = self.searcher.find_all(queries, top, advance)
        packed_segments = self.searcher.space.outputs.pack(query.ipa for query in queries)
        costs = np.array([result.min_cost_without_gloss for result in results])
        return (
            results,
            self.model.loan_classifier.predict_probabilities(packed_segments, costs),
            errors,
        )

    def _pronounce_words(self, words: Sequence[str]) -> list[TranscriptionResult]:
        readings = parse_inline_readings(words)
        untranscribed_words = [word for word in words if word not in readings]
        readings.update(
            zip(
                untranscribed_words,
                self.create_pronouncer(untranscribed_words)(untranscribed_words),
                strict=True,
            )
        )
        return [readings[word] for word in words]

    def _load_index(self, side: str, code: str) -> LexiconIndex | None:
        path = self._resources.get_pair_lexicons(self.model.pair).get(code)
        language = self.model.pair.donor if side == "donors" else self.model.pair.recipient
        return load_lexicon_index(path, language) if path else self.model.load_lexicon(side)


def find_donor_rows(
    model: Model, words: Sequence[tuple[str, str]], resources: Resources, top: int
) -> list[DonorRow]:
    """Return the `top` donors of each (word, gloss), best first. Logs the words that have none."""
    validate_top(top)
    ranker, unique_queries = _get_ranker(model, resources), list(dict.fromkeys(words))
    has_gloss = any(gloss for _, gloss in unique_queries)
    if (has_gloss or resources.translations) and has_gloss != bool(ranker.meanings):
        log.warning(
            "Meaning is used only with both %s and a gloss after each word",
            format_option("translations"),
        )
    rows, unanswered = {}, []
    for (word, gloss), result, probability, error in zip(
        unique_queries, *ranker.search(unique_queries, top), strict=True
    ):
        word_ids = ranker.index.word_indices[result.entries[:top]].tolist()
        rows[word, gloss] = [
            DonorRow(word, rank, ranker.index.get_word(word_id), float(cost), float(probability))
            for rank, (word_id, cost) in enumerate(zip(word_ids, result.costs, strict=False), 1)
        ]
        if not word_ids:
            rows[word, gloss] = [DonorRow(word, 1, "", None, None if error else 0.0)]
            unanswered.append((word, error or "GEN cannot derive it from any word in the lexicon"))
    warn_unanswered(unanswered)
    return [row for query in words for row in rows[query]]


def _get_ranker(model: Model, resources: Resources) -> DonorRanker:
    """Return a ranker, cached where possible so that repeated one-word queries are cheap."""
    has_regular_files = all(map(Path.is_file, resources.lexicons.values()))
    if resources.translations or not has_regular_files or not isinstance(model, OTModel):
        return DonorRanker(model, resources)
    file_stats = [(path.stat().st_mtime_ns, path.stat().st_size) for path in resources.list_files()]
    lexicons = tuple((code, path.absolute()) for code, path in resources.lexicons.items())
    return _get_cached_ranker(model, lexicons, tuple(file_stats))


@lru_cache(maxsize=_RANKER_CACHE_SIZE)
def _get_cached_ranker(
    model: OTModel, lexicons: tuple[tuple[str, Path], ...], _file_stats: object
) -> DonorRanker:
    return DonorRanker(model, Resources(dict(lexicons)))
