"""The model of Tsvetkov, Ammar and Dyer (2015), with GEN learned instead of listed."""

from collections.abc import Sequence

import numpy as np

from curate.core.arrays import Floats
from curate.training.ot.grammar.assemble import ConstraintSet, assemble_grammar
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.constraints import MARKEDNESS
from curate.training.ot.grammar.families import build_general_families
from curate.training.ot.grammar.paper import PAPER_CONSTRAINTS
from curate.training.ot.grammar.space import CostTables
from curate.training.ot.learn.adagrad import fit_adagrad
from curate.training.ot.learn.donor_competitors import SearchExample, build_exact_tableaux
from curate.training.ot.learn.gen import find_attested_suffixes, find_unattested_edits
from curate.training.ot.learn.maxent import TableauBatch
from curate.training.ot.learn.simplex import fit_nelder_mead
from curate.training.ot.presets.learner import Learner
from curate.training.ot.search.donor_search import DonorSearch

# Nelder-Mead searches every loan in each round, and a larger sample adds little accuracy.
_MAX_LOAN_COUNT = 1_000
_SIGMA = 2.0


class PaperLearner(Learner):
    def _build_con(self) -> ConstraintSet:
        base, derivations = self.data.classes, self.data.initial_alignment.cells
        suffixes = find_attested_suffixes(derivations, base.space)
        classes = PairClasses(base.space.extend(suffixes), base.pair)
        families = [
            family if family.name in MARKEDNESS else family._replace(weight=1.0, sigma=_SIGMA)
            for family in build_general_families(classes, PAPER_CONSTRAINTS)
        ]
        banned_cells = find_unattested_edits(derivations, classes)
        return assemble_grammar(
            classes, [*self._read_user_constraints(classes), *families], banned_cells
        )

    def _fit_search_weights(self) -> Floats:
        """Fit by Nelder-Mead, starting from the MaxEnt weights.

        As in the paper, a donor's homophones count as correct and weights may be negative.
        """
        con, data, label = self.con, self.data, "Learning to find donors"
        grammar, prior = con.select_constraints(con.for_search)
        prior = prior._replace(lower_bounds=np.full(len(prior.lower_bounds), -np.inf))
        loans = [
            loan._replace(donors=data.index.find_homophones(loan.donors))
            for loan in data.sample(data.search_examples, _MAX_LOAN_COUNT)
        ]

        def build_batch(costs: CostTables, batch: Sequence[SearchExample]) -> TableauBatch:
            return build_exact_tableaux(DonorSearch(data.index, grammar.space, costs), batch)

        initial_weights = fit_adagrad(grammar, prior, loans, build_batch, data.seed, label)
        weights = np.zeros(len(con.for_search))
        weights[con.for_search] = fit_nelder_mead(
            grammar, initial_weights, loans, build_batch, label
        )
        return weights


class UniformLearner(PaperLearner):
    """The paper's baseline OT-uniform: the same GEN and CON, with every weight 1."""

    def _fit_search_weights(self) -> Floats:
        return np.ones(len(self.con.grammar.names))

    def _fit_adaptation_weights(self) -> Floats:
        return self.search_weights
