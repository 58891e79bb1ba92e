"""Estimating the origins and etyma of words that the saved model does not list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from curate.borrowing.detect.origin_table import describe_etyma
from curate.borrowing.detect.words import collect_distinct_words
from curate.borrowing.matching.meanings import build_gloss_meanings
from curate.borrowing.matching.vocabulary import Vocabulary, build_vocabulary
from curate.borrowing.saved.choice import build_alternatives
from curate.borrowing.saved.donor_words import DonorWords
from curate.borrowing.saved.model import OriginModel
from curate.borrowing.saved.search import EtymonSearch
from curate.borrowing.saved.storage import decompress_json, select_arrays
from curate.core.arrays import Floats, Ints
from curate.formats.dictionaries import Entry
from curate.pronunciation.resources import Resources

_BATCH_SIZE = 2_000


class UnlistedOrigins(NamedTuple):
    """The estimates for `queries`. Arrays have shape (words, origins, slots), as in `choice`.

    `donors` is keyed by origin index. A word with a non-empty item of `errors` is unreadable.
    """

    queries: Vocabulary
    errors: list[str]
    donors: dict[int, Vocabulary]
    probabilities: Floats
    etyma: Ints
    variants: Ints
    contributions: dict[str, Floats]

    def describe_etyma(self, origin: int) -> pd.DataFrame:
        """Return the origin table's etymon columns, indexed by the words that have an etymon."""
        words, slots = np.nonzero(self.etyma[:, origin] >= 0)
        probabilities = self.probabilities[:, origin]
        ranked = pd.DataFrame(
            {
                "word": words,
                "etymon": self.etyma[words, origin, slots],
                "variant": self.variants[words, origin, slots],
                "etymon_probability": probabilities[words, slots]
                / probabilities.sum(axis=1)[words].clip(1e-30),
            }
        ).sort_values(["word", "etymon_probability"], ascending=[True, False], kind="stable")
        return describe_etyma(ranked, self.queries, self.donors[origin])


def iter_unlisted_origins(
    model: OriginModel, words: Sequence[tuple[str, str]], resources: Resources
) -> Iterator[UnlistedOrigins]:
    """Yield the estimates for consecutive batches of (word, gloss). A gloss may be empty."""
    if not words:
        return
    arrays = model.to_archive().arrays
    donors = {
        origin: DonorWords.from_arrays(donor_arrays)
        for origin, code in enumerate(model.origins)
        if (donor_arrays := select_arrays(f"donor.{code}", arrays))
    }
    spellings, pronunciations = msgspec.json.decode(
        decompress_json(arrays["reference"]), type=tuple[list[str], list[tuple[str, ...]]]
    )
    reference = build_vocabulary(model.language, spellings, pronunciations)
    for start in range(0, len(words), _BATCH_SIZE):
        queries, errors = _read_queries(model, words[start : start + _BATCH_SIZE], resources)
        search = EtymonSearch(queries, reference)
        candidates = {origin: search.find_candidates(donor) for origin, donor in donors.items()}
        letter_scores = model.letters.compute_scores(queries.keys)
        results = []
        for use_glosses, weights in zip((False, True), arrays["choice_weights"], strict=True):
            options = build_alternatives(
                model, queries.keys, letter_scores, candidates, use_glosses=use_glosses
            )
            contributions = options.compute_contributions(weights)
            probabilities = options.compute_probabilities(weights)
            results.append(
                [probabilities, options.etyma, options.variants, *contributions.values()]
            )
        # Each word takes the result of the weights that fit its evidence: with or without a gloss.
        cells = queries.has_meaning.astype(int), np.arange(queries.size)
        probabilities, etyma, variants, *groups = (
            np.stack(pair)[cells] for pair in zip(*results, strict=True)
        )
        yield UnlistedOrigins(
            queries,
            errors,
            {origin: donor.vocabulary for origin, donor in donors.items()},
            probabilities,
            etyma,
            variants,
            dict(zip(contributions, groups, strict=True)),
        )


def _read_queries(
    model: OriginModel, words: Sequence[tuple[str, str]], resources: Resources
) -> tuple[Vocabulary, list[str]]:
    """Return a vocabulary with one word per item of `words`, and each one's error."""
    glosses = [tuple(filter(None, map(str.strip, gloss.split(";")))) for _, gloss in words]
    vocabulary, errors, word_by_row = collect_distinct_words(
        [Entry(word) for word, _ in words],
        [""] * len(words),
        resources.get_pronouncer(model.language),
        model.gloss_language,
    )
    queries = replace(
        vocabulary.take(word_by_row),
        entries=[
            [Entry(word, "", senses)] for (word, _), senses in zip(words, glosses, strict=True)
        ],
        meanings=build_gloss_meanings(glosses, model.gloss_language),
    )
    return queries, [errors[word] for word in word_by_row.tolist()]
