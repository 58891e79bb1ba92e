"""Validation of bounds and choices, for both the command line and Python callers."""

from collections.abc import Collection
from inspect import Parameter
from numbers import Integral, Real
from pkgutil import resolve_name
from typing import Any, get_args

from curate.errors import UsageError, format_invalid_choice, format_option
from curate.operations.options import Option, ensure_list, get_option


def validate_option(parameter: Parameter, value: object) -> None:
    """Raise UsageError if `value` violates the bounds or choices of `parameter`'s `Option`."""
    option = get_option(parameter)
    if option is None or value is parameter.default:
        return
    if option.format_bounds():
        _validate_bounds(parameter, option, value)
    if option.choices and value is not None:
        _validate_choices(parameter, option, value)


def load_choices(option: Option) -> Collection[str]:
    """Import and return the allowed values that `option.choices` refers to."""
    choices: Collection[str] = resolve_name(f"curate.{option.choices}")
    return choices


def _validate_bounds(parameter: Parameter, option: Option, value: Any) -> None:
    name = format_option(parameter.name)
    declared_type = get_args(parameter.annotation)[0]
    is_integer = int in (declared_type, *get_args(declared_type))
    is_valid_type = isinstance(value, Integral if is_integer else Real)
    if not is_valid_type:
        expected = "an integer" if is_integer else "a number"
        raise UsageError(f"{name} must be {expected}; got {value!r}")
    # NaN fails both comparisons.
    is_above_lowest = option.lowest is None or value >= option.lowest
    is_below_highest = option.highest is None or value <= option.highest
    if not (is_above_lowest and is_below_highest):
        raise UsageError(f"{name} must be {option.format_bounds()}; got {value}")


def _validate_choices(parameter: Parameter, option: Option, value: object) -> None:
    """Check each item, or each key of a mapping. The default value causes no import."""
    for item in map(str, ensure_list(value)):
        if item != parameter.default and item.lower() not in (choices := load_choices(option)):
            reason = format_invalid_choice(
                option.noun or option.flag or parameter.name, item, choices
            )
            raise UsageError(f"Invalid value for '{format_option(parameter.name)}': {reason}")
