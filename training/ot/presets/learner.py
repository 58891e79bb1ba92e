"""The base class of the presets: fits constraint weights for retrieval and for adaptation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from curate.core.arrays import Floats
from curate.training import scoring
from curate.training.ot.adapt.adapter import Adapter
from curate.training.ot.grammar.assemble import ConstraintSet
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.constraint_file import read_constraints
from curate.training.ot.grammar.families import ConstraintFamily
from curate.training.ot.grammar.space import CostTables
from curate.training.ot.learn.adagrad import MAX_SMALL_DATA_SIZE, fit_adagrad
from curate.training.ot.learn.competitors import AdaptationExample, build_adaptation_tableaux
from curate.training.ot.learn.donor_competitors import CachedCompetitors, build_exact_tableaux
from curate.training.ot.learn.maxent import TableauBatch
from curate.training.ot.learn.training_set import Borrowing, OTTrainingSet
from curate.training.ot.search.donor_search import DonorSearch

_LOAN_COMPETITOR_COUNT = 10
# Probability of dropping a word's gloss in training, since most queries have none.
_GLOSS_DROPOUT = 0.3
_NEGLIGIBLE_WEIGHT = 0.05
_SCORED_CANDIDATE_COUNT = 24


class Learner(ABC):
    """One training run. Each component is learned lazily and cached."""

    def __init__(self, data: OTTrainingSet, constraint_files: Sequence[Path] = ()) -> None:
        self.data = data
        self.constraint_files = constraint_files
        # Set when `constraint_files` are read.
        self.user_constraint_names: list[str] = []

    @cached_property
    def con(self) -> ConstraintSet:
        return self._build_con()

    @cached_property
    def search_weights(self) -> Floats:
        return self._prune_weights(self._fit_search_weights())

    @cached_property
    def adaptation_weights(self) -> Floats:
        return self._prune_weights(self._fit_adaptation_weights())

    @cached_property
    def donor_search(self) -> DonorSearch:
        grammar = self.con.grammar
        return DonorSearch(
            self.data.index, grammar.space, grammar.compute_costs(self.search_weights)
        )

    @cached_property
    def adapter(self) -> Adapter:
        return Adapter(
            self.con.grammar.space, self.con.grammar.compute_costs(self.adaptation_weights)
        )

    @cached_property
    def borrowings(self) -> list[Borrowing]:
        return self.data.align_loans(self.donor_search).borrowings

    def compute_metrics(self) -> dict[str, float]:
        """Return the accuracy metrics to report. Rates are percentages."""
        return {}

    @abstractmethod
    def _build_con(self) -> ConstraintSet: ...

    def _read_user_constraints(self, classes: PairClasses) -> list[ConstraintFamily]:
        families = [
            family for path in self.constraint_files for family in read_constraints(path, classes)
        ]
        self.user_constraint_names = [name for family in families for name in family.names]
        return families

    def _fit_search_weights(self) -> Floats:
        con, data = self.con, self.data
        rng, examples = np.random.default_rng(data.seed), data.search_examples
        competitors = CachedCompetitors(examples, data.index)

        def build_batch(costs: CostTables, example_indices: Sequence[int]) -> TableauBatch:
            uses_gloss = rng.random(len(example_indices)) >= _GLOSS_DROPOUT
            search = DonorSearch(data.index, con.grammar.space, costs)
            # On small tables, cached competitors lose about a point in cross-validation.
            if len(examples) > MAX_SMALL_DATA_SIZE:
                return competitors.build_tableaux(search, example_indices, uses_gloss)
            batch = [
                example if has_gloss else example._replace(query=example.query.without_gloss)
                for example, has_gloss in zip(
                    map(examples.__getitem__, example_indices), uses_gloss, strict=True
                )
            ]
            return build_exact_tableaux(search, batch)

        weights = np.zeros(len(con.for_search))
        weights[con.for_search] = fit_adagrad(
            *con.select_constraints(con.for_search),
            range(len(examples)),
            build_batch,
            data.seed,
            "Learning to find donors",
        )
        return weights

    def _fit_adaptation_weights(self) -> Floats:
        return fit_adaptation_weights(
            self.con, self.data.build_adaptation_examples(self.borrowings), self.data.seed
        )

    def _prune_weights(self, weights: Floats) -> Floats:
        """Round `weights`, and zero the negligible weights of signed (specific) constraints."""
        negligible = (np.abs(weights) < _NEGLIGIBLE_WEIGHT) & (self.con.prior.lower_bounds < 0)
        return np.where(negligible, 0.0, weights.round(3))


def fit_adaptation_weights(
    con: ConstraintSet, adaptations: Sequence[AdaptationExample], seed: int
) -> Floats:
    def build_batch(costs: CostTables, batch: Sequence[AdaptationExample]) -> TableauBatch:
        return build_adaptation_tableaux(
            Adapter(con.grammar.space, costs), batch, _LOAN_COMPETITOR_COUNT
        )

    weights = np.zeros(len(con.for_adaptation))
    weights[con.for_adaptation] = fit_adagrad(
        *con.select_constraints(con.for_adaptation),
        adaptations,
        build_batch,
        seed,
        "Learning to adapt words",
    )
    return weights


def compute_adaptation_accuracy(
    adapter: Adapter, adaptations: Sequence[AdaptationExample]
) -> float:
    """Return the percentage of donors whose best candidate matches an attested loanword."""
    space = adapter.space
    donors = space.inputs.pack(adaptation.donor for adaptation in adaptations)
    donor_indices, forms = adapter.generate(donors, _SCORED_CANDIDATE_COUNT)
    costs = adapter.derive(donors.take(donor_indices), forms).costs
    segments = space.outputs.unpack(forms)
    ranked: list[list[tuple[str, float]]] = [[] for _ in adaptations]
    for row in np.argsort(costs, kind="stable").tolist():
        ranked[donor_indices[row]].append((" ".join(segments[row]), float(costs[row])))
    return scoring.compute_mean_percent(
        [
            scoring.compute_credit(candidates, item.loans)
            for candidates, item in zip(ranked, adaptations, strict=True)
        ]
    )
