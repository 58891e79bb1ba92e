"""The default preset: unrestricted GEN, and all general and specific constraints."""

from curate.training.ot.grammar.assemble import ConstraintSet, assemble_grammar
from curate.training.ot.grammar.constraint_file import load_bundled_constraints
from curate.training.ot.grammar.families import build_general_families, build_specific_families
from curate.training.ot.learn.roots import build_root_faithfulness
from curate.training.ot.presets.learner import Learner


class DefaultLearner(Learner):
    def _build_con(self) -> ConstraintSet:
        classes = self.data.classes
        user_defined, bundled = (
            self._read_user_constraints(classes),
            load_bundled_constraints(classes),
        )
        built_in = [
            *build_root_faithfulness(self.data),
            *build_general_families(classes),
            *build_specific_families(classes),
        ]
        return assemble_grammar(classes, [*user_defined, *bundled, *built_in])
