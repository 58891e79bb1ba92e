"""The `own` preset: only the user's constraints, with GEN restricted to attested edits."""

from functools import cached_property

from curate.core.arrays import Floats
from curate.training.ot.adapt.adapter import WIDE_BEAM_WIDTH, Adapter
from curate.training.ot.grammar.assemble import ConstraintSet, assemble_grammar
from curate.training.ot.grammar.constraints import CONSTRAINTS
from curate.training.ot.learn import maxent
from curate.training.ot.learn.competitors import AdaptationExample
from curate.training.ot.learn.contrasts import ContrastSampler
from curate.training.ot.learn.gen import find_unattested_edits
from curate.training.ot.learn.training_set import Borrowing
from curate.training.ot.presets.learner import Learner, compute_adaptation_accuracy

_MAX_DONOR_COUNT, _ROUND_COUNT = 3_000, 4
# GEN allows the operations that these penalise only if the user lists them; else they cost 0.
_AFFIX_CONSTRAINTS = ("MAX-IO-MORPH", "DEP-IO-MORPH")
_SYLLABIC_CONSONANT_CONSTRAINT = "PEAK"


class UserConstraintLearner(Learner):
    @cached_property
    def borrowings(self) -> list[Borrowing]:
        return self.data.initial_alignment.borrowings

    @cached_property
    def adaptations(self) -> list[AdaptationExample]:
        return self.data.sample(
            self.data.build_adaptation_examples(self.borrowings), _MAX_DONOR_COUNT
        )

    def build_adapter(self, weights: Floats) -> Adapter:
        return Adapter(
            self.con.grammar.space, self.con.grammar.compute_costs(weights), WIDE_BEAM_WIDTH
        )

    def _build_con(self) -> ConstraintSet:
        classes = self.data.classes
        families = self._read_user_constraints(classes)
        banned_cells = find_unattested_edits(self.data.initial_alignment.cells, classes)
        for name in _AFFIX_CONSTRAINTS:
            if name not in self.user_constraint_names:
                banned_cells |= CONSTRAINTS[name].violations(classes)
        if _SYLLABIC_CONSONANT_CONSTRAINT not in self.user_constraint_names:
            banned_cells |= classes.build_bigram_violations(
                classes.first.onset & classes.second.syllable_initial
            )
        return assemble_grammar(classes, families, banned_cells)

    def _fit_adaptation_weights(self) -> Floats:
        weights, matrix = self.con.prior.mean, self.con.grammar.build_violation_matrix()
        contrasts = ContrastSampler(self.adaptations, self.data.seed)
        for _ in range(_ROUND_COUNT):
            tableaux, _ = contrasts.sample_tableaux(self.build_adapter(weights))
            if len(tableaux.costs):
                tableaux = tableaux._replace(violations=tableaux.violations @ matrix)
                weights = maxent.fit_marginal(tableaux, self.con.prior, weights)
        return weights

    def compute_metrics(self) -> dict[str, float]:
        adapter = self.build_adapter(self.adaptation_weights)
        return {
            "training_words": len(self.adaptations),
            "training_accuracy": compute_adaptation_accuracy(adapter, self.adaptations),
        }
