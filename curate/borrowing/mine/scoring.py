"""Running the origin model on the headwords of a `HeadwordIndex`."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array

from curate.borrowing.detect.donor_selection import load_donors
from curate.borrowing.donor_sources import (
    FETCHED_GLOSS_LANGUAGE,
    DonorSource,
    load_donor_vocabulary,
)
from curate.borrowing.matching.matcher import match_donor
from curate.borrowing.matching.meanings import Meanings, build_meanings
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.mine.consonant_filter import approximate_unmatched_words
from curate.borrowing.mine.headword_index import HeadwordIndex
from curate.borrowing.mine.inputs import UNDETERMINED_CODE
from curate.borrowing.mine.vocabularies import PronouncedHeadwords, build_pronounced_headwords
from curate.borrowing.origin.analysis import OriginAnalysis, analyse_origins
from curate.borrowing.origin.candidates import describe_candidates
from curate.borrowing.origin.contacts import ContactTable
from curate.borrowing.origin.donors import Donor, find_candidates
from curate.borrowing.origin.etyma import list_other_etyma, score_candidates
from curate.borrowing.origin.features import OriginProblem
from curate.borrowing.origin.word_features import describe_words
from curate.core.progress import start_task
from curate.core.threads import map_in_threads
from curate.phonology.languages import Language, load_language
from curate.pronunciation.resources import Resources


class ScoringConfig(NamedTuple):
    """`other_donors` compete with the pair's donor."""

    other_donors: Mapping[str, DonorSource]
    contacts: ContactTable
    resources: Resources
    seed: int


class ScoredPairs(NamedTuple):
    """`pairs` has each word's best etymon in the pair's donor, which is donor 0 of `analysis`.

    `word` and `etymon` index `loans` and `donors`, and `recipient_word` and `donor_word` index the
    evidence. `listed_probability` is P(the etymon is a candidate | the word is from this donor).
    """

    pairs: pd.DataFrame
    analysis: OriginAnalysis
    donors: PronouncedHeadwords
    loans: PronouncedHeadwords

    @property
    def unreadable_counts(self) -> dict[str, int]:
        return {s.vocabulary.language.code: s.unreadable_count for s in (self.donors, self.loans)}


def score_pairs(
    headword_index: HeadwordIndex, strengths: csr_array, config: ScoringConfig
) -> ScoredPairs:
    """`strengths` has a row for each word of the recipient, and a column for each of the donor."""
    is_sound_candidate = headword_index.get_phonetic_candidate_mask()
    is_donor = is_sound_candidate.copy()
    is_donor[strengths.indices] = True
    donor_ids = np.flatnonzero(is_donor)
    is_loan = headword_index.get_borrowable_mask(headword_index.recipient) | (
        np.diff(strengths.indptr) > 0
    )
    gloss_language, meanings = _get_recipient_meanings(headword_index)
    with start_task("Pronouncing headwords"):
        donor_pronouncer, pronouncer = map(config.resources.get_pronouncer, headword_index.pair)
        loans = build_pronounced_headwords(
            headword_index, np.flatnonzero(is_loan), pronouncer, meanings, {}
        )
        recipient, strengths = loans.vocabulary, strengths[loans.word_ids][:, donor_ids]
        approximations = approximate_unmatched_words(
            headword_index.get_keys(headword_index.donor, donor_ids),
            headword_index.pair.donor,
            is_sound_candidate[donor_ids] | (headword_index.donor in config.resources.lexicons),
            recipient,
            strengths,
        )
        donor_meanings = _get_donor_meanings(headword_index)
        donors = build_pronounced_headwords(
            headword_index, donor_ids, donor_pronouncer, donor_meanings, approximations
        )
    rivals = _load_rivals(headword_index, recipient, gloss_language, config)
    with (
        start_task("Matching words with their donors", 1 + len(rivals)) as advance,
        ThreadPoolExecutor(1) as pool,
    ):
        # This holds the GIL, which the matcher's kernels release.
        described_words = pool.submit(describe_words, recipient, gloss_language)
        matches = match_donor(recipient, donors.vocabulary, strengths, config.seed)
        candidates = [score_candidates(describe_candidates(recipient, matches))]
        advance(1)
        for rival_candidates in map_in_threads(
            lambda rival: score_candidates(find_candidates(recipient, rival, config.seed)), rivals
        ):
            candidates.append(rival_candidates)
            advance(1)
    problem = OriginProblem(described_words.result(), candidates, config.contacts)
    analysis = analyse_origins(problem, None, config.seed)
    ranked = analysis.etyma[0]
    pairs = ranked.drop_duplicates("word").reset_index(drop=True)
    words, etyma = pairs["word"].to_numpy(int), pairs["etymon"].to_numpy(int)
    donor_stems, recipient_stems = list[str](), list[str]()
    if matches.similarity and len(pairs):
        donor_stems, recipient_stems = matches.similarity.extract_stems(
            np.column_stack([etyma, words]), pairs["variant"].to_numpy(int)
        )
    other_etyma = list_other_etyma(ranked, donors.vocabulary.spellings)
    pairs = pairs.assign(
        recipient_word=loans.word_ids[words],
        donor_word=donors.word_ids[etyma],
        listed_probability=ranked.groupby("word")["etymon_probability"].sum().to_numpy(float),
        other_donors=other_etyma.reindex(words, fill_value="").to_numpy(),
        donor_stem=donor_stems,
        recipient_stem=recipient_stems,
    )
    return ScoredPairs(pairs, analysis, donors, loans)


def _get_recipient_meanings(headword_index: HeadwordIndex) -> tuple[Language, Meanings]:
    """Return the language that other donors must be glossed in, and the meanings in it."""
    if not headword_index.pivot and headword_index.recipient == FETCHED_GLOSS_LANGUAGE:
        keys = headword_index.evidence.words[headword_index.recipient].keys
        identity = csr_array(eye_array(len(keys), format="csr"))
        return headword_index.pair.recipient, build_meanings(identity, keys)
    code = headword_index.pivot or headword_index.donor
    return headword_index.evidence.languages[code], headword_index.get_meanings(
        (headword_index.recipient, code)
    )


def _get_donor_meanings(headword_index: HeadwordIndex) -> Meanings:
    """Return the donor's meanings in the pivot, if it has any, or else in the recipient."""
    if (
        headword_index.pivot
        and (
            meanings := headword_index.get_meanings((headword_index.donor, headword_index.pivot))
        ).weights.nnz
    ):
        return meanings
    translations = headword_index.get_translation_weights(
        (headword_index.recipient, headword_index.donor)
    )
    return Meanings(
        headword_index.evidence.words[headword_index.recipient].keys, csr_array(translations.T)
    )


def _load_rivals(
    headword_index: HeadwordIndex,
    recipient: Vocabulary,
    gloss_language: Language,
    config: ScoringConfig,
) -> list[Donor]:
    """Load the other donors, and the pivot, which stands for any language that is not named."""
    terms, weights = recipient.meanings
    gloss_words = [terms[column] for column in np.unique(weights.indices).tolist()]

    def load_vocabulary(code: str, source: DonorSource) -> Vocabulary:
        with start_task(f"Reading the words of '{code}'"):
            return load_donor_vocabulary(
                load_language(code), source, gloss_language, gloss_words, config.resources
            )

    rivals = list(load_donors(config.other_donors, load_vocabulary))
    if headword_index.pivot and headword_index.pivot not in (
        UNDETERMINED_CODE,
        *config.other_donors,
    ):
        rivals.append(
            Donor(load_vocabulary(headword_index.pivot, DonorSource(None)), is_named=False)
        )
    return rivals
