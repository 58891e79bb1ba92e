"""The small preset: a few dozen constraints with non-negative weights, by stepwise selection."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from curate.core.arrays import Floats
from curate.core.progress import start_task
from curate.training.ot.adapt.adapter import WIDE_BEAM_WIDTH, Adapter
from curate.training.ot.adapt.edits import decode_edits
from curate.training.ot.grammar.assemble import ConstraintSet, assemble_grammar
from curate.training.ot.grammar.constraint_file import load_bundled_constraints
from curate.training.ot.grammar.constraints import FAITHFULNESS, LEXICAL, MARKEDNESS
from curate.training.ot.grammar.families import ConstraintFamily, build_general_families
from curate.training.ot.grammar.rules import compile_rule
from curate.training.ot.learn import maxent, pool
from curate.training.ot.learn.competitors import AdaptationExample
from curate.training.ot.learn.contrasts import ContrastSampler
from curate.training.ot.learn.roots import build_root_faithfulness
from curate.training.ot.learn.shortlist import ConstraintPool
from curate.training.ot.learn.stepwise import StepwiseSelector, build_tableau_matrix
from curate.training.ot.learn.training_set import Borrowing
from curate.training.ot.presets.default import DefaultLearner
from curate.training.ot.presets.learner import (
    Learner,
    compute_adaptation_accuracy,
    fit_adaptation_weights,
)

# The total is at most 60 with the lexical constraints, which only `donors` uses.
MAX_CONSTRAINT_COUNT = 52
# Always selected, like the user's constraints.
_CORE_CONSTRAINTS = """
    MAX-IO-C MAX-IO-V DEP-IO-C DEP-IO-V P-MAP-C P-MAP-V MAX-IO-MORPH DEP-IO-MORPH
    NO-CODA ONSET PEAK SSP *COMPLEX-C
""".split()  # noqa: SIM905
# The schedule was chosen on the en-ja dev words.
_BEAM_WIDTH = 32
_SELECTION_ROUNDS, _ADDITIONS_PER_ROUND, _REFIT_ROUNDS = 8, 7, 1
_SIGMA = 2.5
# Trust region for a weight per round. A larger step would let unsampled candidates win.
_LOWER_BOUND_FACTOR, _LOWER_BOUND_OFFSET, _MAX_WEIGHT_INCREASE = 0.7, 0.3, 4.0
# In log-likelihood; approximately the BIC penalty for 3,000 tableaux.
_MIN_GAIN = 4.0
_MIN_WEIGHT = 0.2
_HELD_OUT_FRACTION, _MAX_HELD_OUT_COUNT, _MIN_HELD_OUT_COUNT = 0.1, 500, 10
# Syllable boundaries are unobserved. These weights stop a consonant from avoiding NO-CODA by
# forming a separate syllable, or an onset as in ka.tto.
_SYLLABLE_WEIGHTS = {"PEAK": 20.0, "SSP": 8.0}


class SmallLearner(Learner):
    @cached_property
    def borrowings(self) -> list[Borrowing]:
        return self.data.initial_alignment.borrowings

    def _build_con(self) -> ConstraintSet:
        classes, selector = self.data.classes, self._selector
        lexical = build_general_families(classes, LEXICAL)
        return assemble_grammar(classes, [*selector.get_weighted_families(), *lexical])

    def _fit_adaptation_weights(self) -> Floats:
        return np.where(self.con.for_adaptation, self.con.prior.mean, 0.0)

    def compute_metrics(self) -> dict[str, float]:
        """Compare this grammar's adaptation accuracy with the default's on held-out donors."""
        training_adaptations, held_out = self._split
        if not held_out:
            return {}
        space = self.con.grammar.space
        default_con = DefaultLearner(self.data, self.constraint_files).con
        costs = default_con.grammar.compute_costs(
            fit_adaptation_weights(default_con, training_adaptations, self.data.seed)
        )
        return {
            "held_out_words": len(held_out),
            "held_out_accuracy": compute_adaptation_accuracy(
                Adapter(space, self.adapter.costs, WIDE_BEAM_WIDTH), held_out
            ),
            "default_accuracy": compute_adaptation_accuracy(
                Adapter(default_con.grammar.space, costs), held_out
            ),
        }

    @cached_property
    def _split(self) -> tuple[list[AdaptationExample], list[AdaptationExample]]:
        adaptations = self.data.build_adaptation_examples(self.borrowings)
        count = min(int(_HELD_OUT_FRACTION * len(adaptations)), _MAX_HELD_OUT_COUNT)
        held_out = self.data.sample(adaptations, count if count >= _MIN_HELD_OUT_COUNT else 0)
        loans = {ipa for adaptation in held_out for ipa in adaptation.loans}
        return [item for item in adaptations if loans.isdisjoint(item.loans)], held_out

    @cached_property
    def _selector(self) -> "_ConstraintSelector":
        training_adaptations, _ = self._split
        required_families = [
            *self._read_user_constraints(self.data.classes),
            *build_root_faithfulness(self.data),
        ]
        selector = _ConstraintSelector(self, required_families, training_adaptations)
        with start_task("Choosing constraints", 1 + _SELECTION_ROUNDS + _REFIT_ROUNDS) as advance:
            for update_constraints in [
                False,
                *[True] * _SELECTION_ROUNDS,
                *[False] * _REFIT_ROUNDS,
            ]:
                selector.run_round(update_constraints=update_constraints)
                advance(1)
        return selector


class _ConstraintSelector:
    """Each round samples tableaux under the current grammar, refits it, and updates CON."""

    def __init__(
        self,
        learner: Learner,
        required_families: Sequence[ConstraintFamily],
        adaptations: Sequence[AdaptationExample],
    ) -> None:
        self._classes = classes = learner.data.classes
        predefined = [
            *load_bundled_constraints(classes),
            *build_general_families(classes, FAITHFULNESS | MARKEDNESS),
        ]
        # All constraints considered individually so far. `_weights` holds the active ones.
        self._families: dict[str, ConstraintFamily] = {}
        for family in [
            *required_families,
            *map(_reset_prior, [*predefined, *pool.iter_lengthening_families(classes)]),
        ]:
            self._families.setdefault(family.name, family)
        self._required_names = {family.name for family in required_families} | set(
            _CORE_CONSTRAINTS
        )
        self._weights = {
            name: family.weight
            for name, family in self._families.items()
            if name in self._required_names
        }
        self._max_count = max(MAX_CONSTRAINT_COUNT, len(self._weights))
        edits = decode_edits(learner.data.initial_alignment.cells, classes.space)
        attested = np.zeros_like(classes.mapping)
        attested[edits.input, edits.output] = True
        self._pool = ConstraintPool(classes, attested)
        self._contrasts = ContrastSampler(adaptations, learner.data.seed)

    def get_weighted_families(self) -> list[ConstraintFamily]:
        return [self._families[name]._replace(weight=w) for name, w in self._weights.items()]

    def run_round(self, *, update_constraints: bool) -> None:
        con = assemble_grammar(self._classes, list(self._families.values()))
        names = list(con.grammar.names)
        weights = np.array([self._weights.get(name, 0.0) for name in names])
        adapter = Adapter(con.grammar.space, con.grammar.compute_costs(weights), _BEAM_WIDTH)
        tableaux, derivations = self._contrasts.sample_tableaux(adapter)
        slopes = build_tableau_matrix(
            maxent.compute_marginal_loss(tableaux.costs, tableaux).cost_gradient, tableaux.starts
        )
        rules, violations = self._pool.select_shortlist(derivations, slopes, tableaux.observed)
        columns = sparse.hstack(
            [tableaux.violations @ con.grammar.build_violation_matrix(), violations]
        )
        weights = np.append(weights, np.zeros(len(rules)))
        prior = maxent.WeightPrior(
            mean=np.append(con.prior.mean, np.zeros(len(rules))),
            deviation=np.append(con.prior.deviation, np.full(len(rules), _SIGMA)),
            lower_bounds=np.maximum(_LOWER_BOUND_FACTOR * weights - _LOWER_BOUND_OFFSET, 0),
            upper_bounds=weights + _MAX_WEIGHT_INCREASE,
        )
        active = np.flatnonzero([name in self._weights for name in names])
        fit = StepwiseSelector(tableaux._replace(violations=columns), prior, weights, active)
        names += [name for name, _ in rules]
        if update_constraints:
            self._update_active_set(fit, names)
        self._weights = {names[k]: float(fit.weights[k]) for k in fit.active.tolist()}
        for name, rule in rules:
            if name in self._weights and name not in self._families:
                self._families[name] = _reset_prior(compile_rule(name, rule, self._classes))
        # The number of patterns is limited, so discard inactive constraints that have one.
        self._families = {
            name: family
            for name, family in self._families.items()
            if name in self._weights or family.pattern is None
        }

    def _update_active_set(self, fit: StepwiseSelector, names: list[str]) -> None:
        for _ in range(_ADDITIONS_PER_ROUND):
            active_names = {names[k] for k in fit.active.tolist()}
            gains = np.where([name in active_names for name in names], 0.0, fit.estimate_gains())
            if gains.max() < _MIN_GAIN:
                break
            fit.add_column(int(gains.argmax()))
        while True:
            is_fixed = [names[k] in self._required_names for k in fit.active.tolist()]
            losses = np.where(is_fixed, np.inf, fit.estimate_losses())
            is_negligible = (fit.weights[fit.active] < _MIN_WEIGHT) & ~np.array(is_fixed)
            if len(fit.active) <= self._max_count and not is_negligible.any():
                return
            fit.drop_column(
                int(fit.active[is_negligible.argmax() if is_negligible.any() else losses.argmin()])
            )


def _reset_prior(family: ConstraintFamily) -> ConstraintFamily:
    """Give `family` a wide prior, centred on 0 unless it is a core or syllable constraint."""
    if family.name in _SYLLABLE_WEIGHTS:
        return family._replace(weight=_SYLLABLE_WEIGHTS[family.name])
    return family._replace(
        weight=family.weight if family.name in _CORE_CONSTRAINTS else 0.0,
        sigma=_SIGMA,
        signed=False,
    )
