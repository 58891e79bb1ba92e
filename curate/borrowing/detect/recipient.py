"""One language of a word list, from its rows to their answers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from curate.borrowing.caching import memoize_result
from curate.borrowing.detect.origin_table import apply_labels, build_word_answers
from curate.borrowing.detect.word_list import WordList
from curate.borrowing.detect.words import DistinctWords
from curate.borrowing.matching.vocabulary import Vocabulary
from curate.borrowing.origin.analysis import OriginAnalysis, analyse_origins
from curate.borrowing.origin.candidates import DonorCandidates
from curate.borrowing.origin.contacts import ContactTable
from curate.borrowing.origin.donors import Donor, find_candidates
from curate.borrowing.origin.etyma import score_candidates
from curate.borrowing.origin.features import OriginProblem
from curate.borrowing.origin.labels import (
    FROM_LABEL,
    MIN_LABEL_COUNT,
    NATIVE,
    OriginLabel,
    merge_labels,
    read_etymology,
)
from curate.borrowing.origin.weights import load_weights
from curate.borrowing.origin.word_features import describe_words
from curate.core.arrays import Floats
from curate.core.progress import start_task
from curate.core.threads import map_in_threads
from curate.phonology.languages import Language

_CATEGORY_COLUMNS = ("semantic_field", "part_of_speech")


class Recipient:
    """`rows` are the list's rows in one language, and `words` their distinct words.

    Call `match_donors`, then `analyse`, then `build_answers`.
    """

    analysis: OriginAnalysis

    def __init__(self, rows: WordList, words: DistinctWords, *, use_etymologies: bool) -> None:
        self.rows, self.words, self._use_etymologies = rows, words, use_etymologies
        self.donors: dict[str, Vocabulary] = {}
        self._candidates: list[DonorCandidates] = []
        self._row_labels = [
            OriginLabel(origin, FROM_LABEL) if origin else OriginLabel()
            for origin in rows.get_origins()
        ]
        if use_etymologies:
            self._row_labels = [
                label if label.origin else read_etymology(entry, self.code)
                for label, entry in zip(self._row_labels, rows.get_entries(), strict=True)
            ]
        self._uncorrected_labels = self._row_labels

    @property
    def code(self) -> str:
        return self.words.vocabulary.language.code

    def has_enough_labels(self) -> bool:
        """Return whether both loans and native words have enough labels to learn from."""
        is_native = [label.origin == NATIVE for label in self._row_labels if label.origin]
        return min(is_native.count(True), is_native.count(False)) >= MIN_LABEL_COUNT

    def override_labels(self, labels: Mapping[int, OriginLabel]) -> None:
        """Replace the labels of all rows of the words in `labels`."""
        self._row_labels = [
            labels.get(word, label)
            for word, label in zip(self.words.word_by_row.tolist(), self._row_labels, strict=True)
        ]

    def match_donors(self, donors: Sequence[Donor], gloss_language: Language, seed: int) -> None:
        def match_donor(donor: Donor) -> DonorCandidates:
            return memoize_result(
                "candidates",
                DonorCandidates,
                [self.words.vocabulary, donor.vocabulary],
                [load_weights(), self._use_etymologies, seed],
                lambda: self._find_candidates(donor, seed),
            )._replace(is_named=donor.is_named)

        self.donors = {donor.code: donor.vocabulary for donor in donors}
        with start_task(f"Matching '{self.code}' with its donors", len(donors)) as advance:
            for candidates in map_in_threads(match_donor, donors):
                self._candidates.append(candidates)
                advance(1)
        with start_task(f"Describing the words of '{self.code}'"):
            self._described_words = describe_words(
                self.words.vocabulary, gloss_language, self._list_categories(), use_cache=True
            )

    def analyse(
        self, contacts: ContactTable, seed: int, concept_log_odds: Floats | None = None
    ) -> None:
        self._problem = OriginProblem(
            self._described_words, self._candidates, contacts, concept_log_odds
        )
        self.analysis = self._analyse_labels(self._row_labels, seed)

    def analyse_uncorrected(self, seed: int) -> OriginAnalysis:
        """Return the analysis without the labels of `override_labels`."""
        if self._row_labels == self._uncorrected_labels:
            return self.analysis
        return self._analyse_labels(self._uncorrected_labels, seed)

    def list_uncorrected_inputs(self) -> list[object]:
        """Return all inputs of `analyse_uncorrected` but its seed and the recipient's words."""
        return [
            [(self.donors[donor.code].digest, donor.is_named) for donor in self._candidates],
            self._described_words.features,
            self._list_categories(),
            self._uncorrected_labels,
            self.words.word_by_row,
            self._use_etymologies,
            repr(self._problem.contacts),
            load_weights(),
        ]

    def build_answers(self) -> pd.DataFrame:
        """Return `ORIGIN_COLUMNS` and `reason` for each row.

        A row's own label holds even if its homograph has another, or if it is unreadable.
        """
        answers = build_word_answers(
            self.analysis, self.donors, use_etymologies=self._use_etymologies
        )
        answers.loc[~self.words.vocabulary.is_readable] = np.nan
        answers["reason"] = self.words.errors
        by_row = answers.iloc[self.words.word_by_row].set_axis(self.rows.table.index)
        return apply_labels(by_row, self._row_labels)

    def _analyse_labels(self, row_labels: Sequence[OriginLabel], seed: int) -> OriginAnalysis:
        groups: list[list[OriginLabel]] = [[] for _ in self.words.errors]
        for word, label in zip(self.words.word_by_row.tolist(), row_labels, strict=True):
            groups[word].append(label)
        return analyse_origins(self._problem, list(map(merge_labels, groups)), seed)

    def _find_candidates(self, donor: Donor, seed: int) -> DonorCandidates:
        candidates = find_candidates(self.words.vocabulary, donor, seed)
        if self._use_etymologies:
            candidates = self._drop_reverse_loans(candidates, donor.vocabulary)
        return score_candidates(candidates)

    def _drop_reverse_loans(
        self, candidates: DonorCandidates, donor: Vocabulary
    ) -> DonorCandidates:
        """Drop the etyma that the donor's dictionary says were borrowed from this language."""
        table, donor_code = candidates.table, donor.language.code
        reverse_loans = [
            etymon
            for etymon in table["etymon"].unique().tolist()
            if any(
                read_etymology(entry, donor_code).donor == self.code
                for entry in donor.entries[etymon]
            )
        ]
        return candidates._replace(
            table=table[~table["etymon"].isin(reverse_loans)].reset_index(drop=True)
        )

    def _list_categories(self) -> list[list[str]]:
        categories: list[list[str]] = [[] for _ in self.words.errors]
        for name in _CATEGORY_COLUMNS:
            cells = self.rows.get_column(name)
            for word, cell in zip(self.words.word_by_row.tolist(), cells, strict=True):
                if cell:
                    categories[word].append(f"{name} {cell.casefold()}")
        return categories
