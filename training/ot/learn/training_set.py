"""Attested loans as training examples for adaptation and for donor search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from curate.core.arrays import Floats, Ragged
from curate.core.progress import log
from curate.phonology.languages import LanguagePair
from curate.training.ot.grammar.assemble import assemble_grammar
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.families import build_general_families
from curate.training.ot.grammar.pair_space import build_pair_space
from curate.training.ot.grammar.space import INFEASIBLE_COST
from curate.training.ot.learn.attested import AttestedLoan, build_query, find_gold_donors
from curate.training.ot.learn.competitors import AdaptationExample
from curate.training.ot.learn.donor_competitors import SearchExample
from curate.training.ot.lexicon_index.gloss_index import GlossIndex
from curate.training.ot.lexicon_index.index import LexiconIndex
from curate.training.ot.search.donor_search import DonorSearch

Item = TypeVar("Item")

# More examples increase the training time of the search weights with little benefit.
_MAX_SEARCH_EXAMPLES = 2_000


class Borrowing(NamedTuple):
    """A loanword with one of its donors, in one pronunciation."""

    loan: AttestedLoan
    donor: str
    donor_ipa: str


class LoanAlignment(NamedTuple):
    """Each loanword with its lowest-cost donor, and that derivation's cost and cells."""

    borrowings: list[Borrowing]
    costs: Floats
    cells: Ragged


@dataclass(frozen=True)
class OTTrainingSet:
    pair: LanguagePair
    attested: Sequence[AttestedLoan]
    index: LexiconIndex
    gloss_index: GlossIndex | None
    seed: int

    def sample(self, items: Sequence[Item], max_count: int) -> list[Item]:
        indices = np.random.default_rng(self.seed).permutation(len(items))[:max_count]
        return [items[k] for k in sorted(indices.tolist())]

    @cached_property
    def classes(self) -> PairClasses:
        donors = (borrowing.donor_ipa for borrowing in self._borrowings)
        loans = (loan.ipa for loan in self.attested)
        words = [loan.word for loan in self.attested]
        return PairClasses(build_pair_space(self.pair, self.index, donors, loans, words), self.pair)

    @cached_property
    def search_examples(self) -> list[SearchExample]:
        """The sampled loans that have a donor in the lexicon. Missing donors are not added."""
        loans = []
        for loan in self.sample(self.attested, _MAX_SEARCH_EXAMPLES):
            if len(donors := find_gold_donors(self.index, loan)):
                loans.append(SearchExample(build_query(loan, self.gloss_index), donors))
        if not loans:
            log.warning(
                "No training donor is in the lexicon; the donor search weights keep their priors"
            )
        return loans

    @cached_property
    def initial_alignment(self) -> LoanAlignment:
        """The alignment under the general constraints at their prior weights."""
        constraint_set = assemble_grammar(self.classes, build_general_families(self.classes))
        costs = constraint_set.grammar.compute_costs(constraint_set.prior.mean)
        return self.align_loans(DonorSearch(self.index, constraint_set.grammar.space, costs))

    def align_loans(self, search: DonorSearch) -> LoanAlignment:
        """Align each loanword with only its lowest-cost donor, because donor sets are noisy."""
        borrowings, space = self._borrowings, search.space
        costs, cells = search.derive(
            space.inputs.pack(borrowing.donor_ipa for borrowing in borrowings),
            space.outputs.pack(borrowing.loan.ipa for borrowing in borrowings),
        )
        best_rows: dict[str, int] = {}
        for row in np.argsort(costs, kind="stable").tolist():
            if costs[row] < INFEASIBLE_COST:
                best_rows.setdefault(borrowings[row].loan.word, row)
        rows = np.array(sorted(best_rows.values()), int)
        return LoanAlignment([borrowings[row] for row in rows], costs[rows], cells.take(rows))

    def build_adaptation_examples(self, borrowings: Sequence[Borrowing]) -> list[AdaptationExample]:
        """Group `borrowings` by donor key, with one example per donor."""
        examples_by_key: dict[str, AdaptationExample] = {}
        for loan, donor, ipa in borrowings:
            key = self.pair.donor.to_key(donor)
            example = examples_by_key.get(key, AdaptationExample(donor, ipa, ()))
            examples_by_key[key] = example._replace(loans=(*example.loans, loan.ipa))
        return list(examples_by_key.values())

    @cached_property
    def _borrowings(self) -> list[Borrowing]:
        return [
            Borrowing(loan, donor, ipa)
            for loan in self.attested
            for donor, variants in loan.donors.items()
            for ipa in variants
        ]
