"""Donor candidates for each word under one model, with their features."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from curate.borrowing.matching.similarity import FormSimilarityModel
from curate.borrowing.matching.vocabulary import build_vocabulary
from curate.core.arrays import Floats, Ints, Numbering
from curate.inference.donors import DonorRanker
from curate.inference.oov.glossary import TranslationLookup
from curate.inference.oov.queries import OovQueries
from curate.pronunciation.lexicon.rarity import STEPS_PER_DOUBLING
from curate.pronunciation.lexicon_reader import Lexicon
from curate.pronunciation.resources import Resources
from curate.training.model import Model
from curate.training.ot.lexicon_index.index import LexiconIndex, build_index

# Beyond about rank 20,000, a lexicon consists mostly of names and noise.
RARE_LOG_RANK = 10.0

_MAX_DONORS_PER_WORD = 10
_MAX_TRANSLATIONS_PER_DONOR = 3
_MAX_TRAINING_PAIRS, _EM_ITERATIONS = 2_000, 3
# The loan classifier's probabilities are clipped to this range.
_LOAN_PROBABILITY_BOUNDS = 0.001, 0.999


class OovCandidates(NamedTuple):
    """Parallel arrays with one element for each (word, donor) candidate.

    `form_log_odds` is the similarity model's log odds of the word's stem given the donor.
    `log_rank` is the log of the donor's frequency rank. `loan_log_odds` is the OT model's log odds
    that the word is a loan. `translations` holds the highest values of P(translation | donor).
    """

    word_ids: Ints
    donors: list[str]
    translations: list[dict[str, float]]
    form_log_odds: Floats
    log_rank: Floats
    loan_log_odds: Floats


class HeadwordRanker(DonorRanker):
    """A `DonorRanker` restricted to the lexicon words that are in `lookup.headwords`."""

    def __init__(self, model: Model, resources: Resources, lookup: TranslationLookup) -> None:
        super().__init__(model, resources)
        self.full_index = self.index
        if (
            lookup.headwords is not None
            and (lexicon := _filter_lexicon(self.index, lookup.headwords)).words
        ):
            self.index = build_index(lexicon, self.index.language)
            self.searcher = self.model.build_donor_search(self.index)


def find_candidates(
    queries: OovQueries, model: Model, resources: Resources, lookup: TranslationLookup
) -> tuple[OovCandidates, list[str]]:
    """Return the candidates, and the pronunciation error ("" if none) of each real word.

    The OT model proposes donors. Its costs only rank them, so a similarity model trained on the
    same pairs then scores each against chance. Both models may strip the recipient's affixes.
    """
    ranker = HeadwordRanker(model, resources, lookup)
    words = queries.words
    if not lookup.is_direct:  # a name can be respelled, but has no dictionary translation
        words = [
            "" if is_name else word for word, is_name in zip(words, queries.is_name, strict=True)
        ]
    results, loan_probabilities, errors = ranker.search(
        [(text, "") for text in words], _MAX_DONORS_PER_WORD
    )
    index = ranker.index
    candidate_pairs = [
        (word, donor)
        for word, result in enumerate(results)
        for donor in index.word_indices[result.entries[:_MAX_DONORS_PER_WORD]].tolist()
        if not lookup.is_function_word(index.get_key(donor))
    ]
    word_ids, donor_ids = np.array(candidate_pairs, int).reshape(-1, 2).T
    translations = {
        donor: lookup.get_translations(
            index.get_key(donor), index.get_word(donor), _MAX_TRANSLATIONS_PER_DONOR
        )
        for donor in set(donor_ids.tolist())
    }
    log_ranks = index.rarity[donor_ids] * (np.log(2) / STEPS_PER_DOUBLING)
    # A similar rare name is often a different one (Goncharov for Goncharova). It competes with
    # the other donors for probability, but gets no translation.
    is_rare_name = queries.is_name[word_ids] & (log_ranks > RARE_LOG_RANK)
    candidates = OovCandidates(
        word_ids=word_ids,
        donors=[index.get_word(donor) for donor in donor_ids.tolist()],
        translations=[
            {} if is_rare else translations[donor]
            for donor, is_rare in zip(donor_ids.tolist(), is_rare_name, strict=True)
        ],
        form_log_odds=_compute_form_log_odds(ranker, words, candidate_pairs)
        if candidate_pairs
        else np.zeros(0),
        log_rank=log_ranks,
        loan_log_odds=logit(np.clip(loan_probabilities, *_LOAN_PROBABILITY_BOUNDS))[word_ids],
    )
    return candidates, errors[: queries.real_word_count]


def _compute_form_log_odds(
    ranker: HeadwordRanker, words: Sequence[str], candidate_pairs: list[tuple[int, int]]
) -> Floats:
    donor_language, recipient = ranker.model.pair
    readings = ranker.create_pronouncer(words)(words)
    loans = [(word, reading.ipa) for word, reading in zip(words, readings, strict=True)]
    donors: Numbering[tuple[str, tuple[str, ...]]] = Numbering()
    vocabulary_ids = {
        donor: donors[_get_word_and_pronunciations(ranker.index, donor)]
        for _, donor in candidate_pairs
    }
    query_pairs = np.array([(vocabulary_ids[donor], word) for word, donor in candidate_pairs])
    training_pairs, learned_pairs = [], ranker.model.learned_pairs
    for pair in learned_pairs[:: 1 + len(learned_pairs) // _MAX_TRAINING_PAIRS]:
        if (donor := ranker.full_index.find_word(pair.donor)) is not None:
            training_pairs.append(
                (donors[_get_word_and_pronunciations(ranker.full_index, donor)], len(loans))
            )
            loans.append((pair.loanword, pair.loan_ipa))
    similarity_model = FormSimilarityModel(
        build_vocabulary(donor_language, [word for word, _ in donors], [ipa for _, ipa in donors]),
        build_vocabulary(recipient, [word for word, _ in loans], [(ipa,) for _, ipa in loans]),
    )
    for _ in range(_EM_ITERATIONS if training_pairs else 0):
        scores = similarity_model.score_pairs(np.array(training_pairs))
        similarity_model.fit_pairs(np.array(training_pairs), scores.variant, expit(scores.form))
    return similarity_model.score_pairs(query_pairs).form.astype(float)


def _get_word_and_pronunciations(index: LexiconIndex, word_id: int) -> tuple[str, tuple[str, ...]]:
    entries = range(index.entry_offsets[word_id], index.entry_offsets[word_id + 1])
    return index.get_word(word_id), tuple(map(index.get_ipa, entries))


def _filter_lexicon(index: LexiconIndex, keys: Container[str]) -> Lexicon:
    """Return the entries of `index` for `keys`, with frequencies that preserve their ranks."""
    lexicon = Lexicon([], [], [])
    for word_id, key in enumerate(index.list_keys()):
        if key in keys:
            word, pronunciations = _get_word_and_pronunciations(index, word_id)
            for ipa in pronunciations:
                lexicon.words.append(word)
                lexicon.ipa.append(ipa)
                lexicon.frequencies.append(2 ** (-int(index.rarity[word_id]) / STEPS_PER_DOUBLING))
    return lexicon
