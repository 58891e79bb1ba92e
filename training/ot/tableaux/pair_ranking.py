"""Strict ranking of the user's constraints for a pair table that may contain exceptions."""

from itertools import pairwise, permutations
from typing import Any

import numpy as np
from scipy import sparse

from curate.core.arrays import Bools, Floats, Ints
from curate.errors import DataError
from curate.training.ot.grammar.syllables import format_syllabified
from curate.training.ot.learn.competitors import CandidateSet
from curate.training.ot.presets.user_constraints import UserConstraintLearner
from curate.training.ot.tableaux.ranking import demote_constraints, find_winners

_CANDIDATE_COUNT, _CONTENDER_COUNT = 24, 6
_DEMOTED_WEIGHT = 0.01


def find_pair_ranking(learner: UserConstraintLearner) -> dict[str, Any]:
    """Return the `ranking` in strata, its `accuracy`, and the `exceptions` that it mispredicts.

    Hill climbing, started from the order of the fitted weights, maximises the number of loans
    satisfied. Recursive Constraint Demotion on those loans then groups the constraints in strata.
    """
    grammar, weights = learner.con.grammar, learner.adaptation_weights
    candidates = CandidateSet(grammar.space, learner.adaptations)
    candidates.add(*learner.build_adapter(weights).generate(candidates.donors, _CANDIDATE_COUNT))
    # A loser that wins when one constraint is demoted is evidence for ranking that constraint high.
    for constraint_id in range(len(weights)):
        demoted = np.where(np.arange(len(weights)) == constraint_id, _DEMOTED_WEIGHT, weights + 1)
        candidates.add(
            *learner.build_adapter(demoted).generate(candidates.donors, _CONTENDER_COUNT)
        )
    tableaux, derivations, adaptation_indices = candidates.build_tableaux(learner.adapter)
    if not len(adaptation_indices):
        raise DataError("cannot rank the constraints: GEN derives none of the loanwords")
    violations = (tableaux.violations @ grammar.build_violation_matrix()).toarray()
    spans = list(pairwise(tableaux.starts.tolist()))
    attested_costs = np.where(tableaux.observed > 0, tableaux.costs, np.inf)
    attested = np.array([start + attested_costs[start:end].argmin() for start, end in spans])
    tableau_ids = np.repeat(np.arange(len(spans)), np.diff(tableaux.starts))
    preferences = np.sign(violations - violations[attested[tableau_ids]])
    preferences[tableaux.observed > 0] = 0

    conditions = _RankingConditions(preferences, tableau_ids)
    satisfied = conditions.is_satisfied(
        conditions.optimise_order(np.argsort(-weights, kind="stable").tolist())
    )
    strata, _ = demote_constraints(preferences[satisfied[tableau_ids]])
    order = [column for stratum in strata for column in stratum]
    forms = format_syllabified(derivations.forms, derivations.syllables, grammar.space)
    total_credit, exceptions = 0.0, []
    for (start, end), row in zip(spans, attested.tolist(), strict=True):
        optimal = start + np.flatnonzero(find_winners(violations[start:end, order]))
        correct_fraction = tableaux.observed[optimal].mean()
        total_credit += correct_fraction
        if correct_fraction < 1:
            exceptions.append(
                {
                    "input": learner.adaptations[adaptation_indices[row]].word,
                    "attested": forms[row],
                    "optimal": [forms[k] for k in optimal.tolist()],
                }
            )
    return {
        "ranking": [[grammar.names[column] for column in stratum] for stratum in strata],
        "words": len(learner.adaptations),
        "underivable": len(learner.adaptations) - len(spans),
        "accuracy": round(100 * total_credit / len(learner.adaptations), 2),
        "exceptions": exceptions,
    }


class _RankingConditions:
    """Prince's elementary ranking conditions, deduplicated, with the tableaux that impose each."""

    def __init__(self, preferences: Floats, tableau_ids: Ints) -> None:
        self._conditions, condition_ids = np.unique(
            preferences.astype(np.int8), axis=0, return_inverse=True
        )
        self._incidence = sparse.csr_array(
            (np.ones(len(tableau_ids)), (tableau_ids, condition_ids.ravel()))
        )

    def is_satisfied(self, order: list[int]) -> Bools:
        """Return, per tableau, whether no loser beats the winner under `order`."""
        ranked = self._conditions[:, order]
        highest = ranked[np.arange(len(ranked)), (ranked != 0).argmax(axis=1)]
        satisfied: Bools = self._incidence @ (highest < 0) == 0
        return satisfied

    def optimise_order(self, order: list[int]) -> list[int]:
        """Move one constraint at a time until no move satisfies more tableaux."""
        best_count, improved = self.is_satisfied(order).sum(), True
        while improved:
            improved = False
            for source, target in permutations(range(len(order)), 2):
                new_order = order.copy()
                new_order.insert(target, new_order.pop(source))
                if (count := self.is_satisfied(new_order).sum()) > best_count:
                    order, best_count, improved = new_order, count, True
        return order
