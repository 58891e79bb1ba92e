"""Read constraint files: one TOML table per constraint. See docs/guides/grammars.md."""

from collections.abc import Iterator
from pathlib import Path

from curate.core.progress import log
from curate.core.toml_settings import convert, locate_key, read_toml
from curate.errors import DataError, UnreadableWordError, format_invalid_choice
from curate.training.ot.grammar.classes import PairClasses
from curate.training.ot.grammar.constraints import CONSTRAINTS
from curate.training.ot.grammar.families import ConstraintFamily, build_singleton_family
from curate.training.ot.grammar.rules import ConstraintRule, compile_rule

_BUNDLED_GRAMMAR_DIRECTORY = Path(__file__).parent / "grammars"
_MAX_WEIGHT = 1000
_COMMON_KEYS = {"weight", "sigma", "definition"}


def load_bundled_constraints(classes: PairClasses) -> list[ConstraintFamily]:
    """Load the bundled constraints for the recipient language, if there are any."""
    path = _BUNDLED_GRAMMAR_DIRECTORY / f"{classes.pair.recipient.code}.toml"
    return list(read_constraints(path, classes)) if path.is_file() else []


def read_constraints(path: Path, classes: PairClasses) -> Iterator[ConstraintFamily]:
    """Yield one family per table in the TOML file `path`. Raise `DataError` if one is invalid."""
    tables = read_toml(path)
    if not tables:
        raise DataError(f"{path}: the file defines no constraints")
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise DataError(
                f'{locate_key(path, name)}: put each constraint under a heading, as in ["*NT"]'
            )
        rule = convert(table, ConstraintRule, path, (name, 1))
        try:
            if not (0 <= rule.weight < _MAX_WEIGHT and 0 < rule.sigma < _MAX_WEIGHT):
                raise UnreadableWordError(
                    f"weight must be in [0, {_MAX_WEIGHT}) and sigma in (0, {_MAX_WEIGHT}); "
                    f"got weight={rule.weight}, sigma={rule.sigma}"
                )
            build_constraint = (
                _build_built_in_family if table.keys() <= _COMMON_KEYS else compile_rule
            )
            family = build_constraint(name, rule, classes)
        except UnreadableWordError as error:
            raise DataError(f"{locate_key(path, name)}: {name}: {error}") from error
        if not (len(family.cells) or family.pattern or path.parent == _BUNDLED_GRAMMAR_DIRECTORY):
            log.warning(
                "%s: nothing can violate %s: check its segments. Outputs contain only the "
                "recipient's segments, and inputs only the donor's",
                locate_key(path, name),
                name,
            )
        yield family


def _build_built_in_family(
    name: str, rule: ConstraintRule, classes: PairClasses
) -> ConstraintFamily:
    """Look up the built-in constraint `name`, for a table that has only `_COMMON_KEYS`."""
    if name not in CONSTRAINTS:
        raise UnreadableWordError(
            "give a sequence, both input and output, or the name of a built-in constraint: "
            + format_invalid_choice("constraint", name, CONSTRAINTS)
        )
    constraint = CONSTRAINTS[name]
    family = build_singleton_family(name, constraint.violations(classes), rule.weight, rule.sigma)
    return family._replace(definition=rule.definition or constraint.definition)
