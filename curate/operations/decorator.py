"""The decorator that validates an operation's options and documents them."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import ParamSpec, TypeVar

from curate.operations.docstrings import add_option_entries
from curate.operations.options import get_option
from curate.operations.validation import validate_option

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def operation(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Wrap `function` so that each call validates the arguments against their `Option`s.

    The wrapper's docstring has a Parameters entry for each option, and its signature has no
    annotations, so that `help()` is readable. `inspect.unwrap` returns the annotated function.
    """
    signature = inspect.signature(function)
    parameters = signature.parameters
    constrained_names = {
        name
        for name, parameter in parameters.items()
        if (option := get_option(parameter)) and option.is_constrained
    }

    def validate_argument(name: str, value: object) -> object:
        if name in constrained_names:
            # Validation would exhaust an iterator.
            value = list(value) if isinstance(value, Iterator) else value
            validate_option(parameters[name], value)
        return value

    @wraps(function)
    def call_validated(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        for name, value in bound.arguments.items():
            bound.arguments[name] = validate_argument(name, value)
        return function(*bound.args, **bound.kwargs)

    call_validated.__doc__ = add_option_entries(inspect.getdoc(function) or "", parameters)
    call_validated.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(annotation=parameter.empty) for parameter in parameters.values()]
    )
    return call_validated
