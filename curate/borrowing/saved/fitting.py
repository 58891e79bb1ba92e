"""Fitting the parts of the saved model that score unlisted words."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.borrowing.caching import memoize_result
from curate.borrowing.detect.recipient import Recipient
from curate.borrowing.matching.meanings import build_gloss_meanings
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.origin.features import FIRST_DONOR
from curate.borrowing.saved.choice import Alternatives, build_alternatives, fit_choice_weights
from curate.borrowing.saved.donor_words import LOAN_COLUMNS, DonorWords, compute_log_familiarity
from curate.borrowing.saved.model import OriginModel
from curate.borrowing.saved.search import EtymonSearch
from curate.borrowing.saved.storage import compress_json, name_arrays
from curate.core.arrays import Floats, Ints
from curate.core.threads import map_in_threads

_MAX_HELD_OUT_COUNT, _MAX_HELD_OUT_SHARE = 1_000, 0.25
_MAX_REFERENCE_COUNT, _MAX_DONOR_WORD_COUNT = 6_000, 40_000
_MIN_LOAN_PROBABILITY = 0.3


class _StoredDonor(NamedTuple):
    """The `rows` of a donor's vocabulary as `arrays`, and their `candidates` for held-out words."""

    rows: Ints
    arrays: list[NDArray[Any]]
    candidates: pd.DataFrame


def fit_unlisted_arrays(
    model: OriginModel, recipient: Recipient, targets: Floats, letter_scores: Floats, seed: int
) -> dict[str, NDArray[Any]]:
    """Return the donors' words, the reference words and the weights of the conditional logit.

    The weights are fitted on listed words that are held out of the form models, to reproduce
    their origin probabilities, `targets`. `letter_scores` must be out-of-fold.
    """
    vocabulary, analysis = recipient.words.vocabulary, recipient.analysis
    words = np.flatnonzero(analysis.problem.is_representative)
    words = np.random.default_rng(seed).permutation(words)
    held_out_count = min(_MAX_HELD_OUT_COUNT, int(_MAX_HELD_OUT_SHARE * len(words)))
    held_out, reference_words = (
        words[:held_out_count],
        words[held_out_count:][:_MAX_REFERENCE_COUNT],
    )
    reference = vocabulary.take(reference_words)
    arrays = {"reference": compress_json([reference.spellings, reference.pronunciations])}
    codes = [d.code for d in analysis.problem.donors if d.is_named and d.word_count]
    stored_donors = memoize_result(
        "stored-donors",
        dict[str, _StoredDonor],
        [vocabulary],
        [codes, recipient.list_uncorrected_inputs(), model.gloss_language, seed],
        lambda: _store_donors(model, recipient, codes, held_out, reference_words, seed),
    )
    candidates, listed_etyma = {}, {}
    for donor, ranked in zip(analysis.problem.donors, analysis.etyma, strict=True):
        if stored := stored_donors.get(donor.code):
            origin = model.origins.index(donor.code)
            arrays |= name_arrays(f"donor.{donor.code}", stored.arrays)
            candidates[origin] = stored.candidates
            etyma = _reindex(_weight_etyma(ranked, targets[:, origin]), "etymon", stored.rows)
            listed_etyma[origin] = _reindex(etyma, "word", held_out)
    keys = [vocabulary.keys[word] for word in held_out.tolist()]
    weights = []
    for use_glosses in (False, True):
        alternatives = build_alternatives(
            model, keys, letter_scores[held_out], candidates, use_glosses=use_glosses
        )
        slot_targets = _build_slot_targets(alternatives, targets[held_out], listed_etyma)
        weights.append(fit_choice_weights(alternatives, slot_targets))
    return arrays | {"choice_weights": np.stack(weights)}


def _store_donors(
    model: OriginModel,
    recipient: Recipient,
    codes: list[str],
    held_out: Ints,
    reference_words: Ints,
    seed: int,
) -> dict[str, _StoredDonor]:
    """Select the words of the donors `codes`, and search them for the `held_out` words.

    The form models are fitted without corrections, so that each round of review can reuse them.
    """
    vocabulary, analysis = recipient.words.vocabulary, recipient.analyse_uncorrected(seed)
    glosses = [vocabulary.get_glosses(word) for word in held_out.tolist()]
    queries = replace(
        vocabulary.take(held_out), meanings=build_gloss_meanings(glosses, model.gloss_language)
    )
    search = EtymonSearch(queries, vocabulary.take(reference_words))
    index_by_code = {donor.code: index for index, donor in enumerate(analysis.problem.donors)}

    def store_donor(code: str) -> _StoredDonor:
        donor, index = recipient.donors[code], index_by_code[code]
        etyma = _weight_etyma(analysis.etyma[index], analysis.probabilities[:, FIRST_DONOR + index])
        rows = _select_donor_words(donor, etyma)
        loans = _reindex(etyma, "etymon", rows).drop_duplicates("word")
        loans = _reindex(loans[loans["weight"] >= _MIN_LOAN_PROBABILITY], "word", reference_words)
        donor_words = DonorWords(donor.take(rows), loans)
        return _StoredDonor(rows, donor_words.to_arrays(), search.find_candidates(donor_words))

    return dict(zip(codes, map_in_threads(store_donor, codes), strict=True))


def _weight_etyma(ranked: pd.DataFrame, origin_probabilities: Floats) -> pd.DataFrame:
    """Return `ranked` as `LOAN_COLUMNS`."""
    etyma = ranked.reindex(columns=LOAN_COLUMNS[:-1]).astype(int)
    return etyma.assign(weight=ranked["etymon_probability"] * origin_probabilities[etyma["word"]])


def _select_donor_words(donor: Vocabulary, etyma: pd.DataFrame) -> Ints:
    """Return the rows of the probable `etyma`, and then those of the most familiar words."""
    priorities = compute_log_familiarity(donor)
    priorities[etyma.loc[etyma["weight"] >= _MIN_LOAN_PROBABILITY, "etymon"]] = np.inf
    order = np.argsort(-priorities, kind="stable")
    return order[donor.is_readable[order]][:_MAX_DONOR_WORD_COUNT]


def _reindex(etyma: pd.DataFrame, column: str, values: Ints) -> pd.DataFrame:
    """Return the rows whose `column` is in `values`, with it as an index into that array."""
    etyma = etyma.assign(**{column: pd.Index(values).get_indexer(pd.Index(etyma[column]))})
    return etyma[etyma[column] >= 0]


def _build_slot_targets(
    alternatives: Alternatives, targets: Floats, listed_etyma: dict[int, pd.DataFrame]
) -> Floats:
    """Give each candidate its listed probability, and slot 0 the remainder of its origin's."""
    slot_targets = np.zeros(alternatives.etyma.shape)
    for origin, table in listed_etyma.items():
        words, etyma = table["word"].to_numpy(), table["etymon"].to_numpy()
        rows, slots = np.nonzero(alternatives.etyma[words, origin] == etyma[:, None])
        slot_targets[words[rows], origin, slots] = table["weight"].to_numpy()[rows]
    slot_targets[..., 0] = (targets - slot_targets.sum(axis=2)).clip(0)
    return slot_targets
