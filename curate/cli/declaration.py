"""Generation of Typer commands from the signatures in `curate.operations`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

import typer

from curate.errors import UsageError, use_command_line_flags
from curate.operations.options import Option, get_option
from curate.operations.validation import validate_option
from curate.pronunciation.resources import LanguageFile

Function = Callable[..., Any]

# The flags of all commands that differ from their keywords. A message may name an option of a
# command other than the running one.
FLAG_BY_KEYWORD: dict[str, str] = {}


def register_command(app: typer.Typer, *operations: Function) -> Callable[[Function], None]:
    """Return a decorator that registers a command with its own options and those of `operations`.

    The command receives the latter as `**options`, by keyword. Its help text is the summary line of
    its docstring, or else of the first operation's.
    """

    def register_function(function: Function) -> None:
        command_parameters = _get_parameters(function)
        inherited_parameters = [
            parameter for operation in operations for parameter in _get_parameters(operation)
        ]
        options = {
            parameter.name: _CommandOption(parameter, option)
            for parameter in [*inherited_parameters, *command_parameters]
            if (option := get_option(parameter))
        }
        flags = {keyword: option.name for keyword, option in options.items()}
        FLAG_BY_KEYWORD.update({key: flag for key, flag in flags.items() if flag != key})
        parameters = [
            parameter for parameter in command_parameters if parameter.name not in options
        ]
        parameters += [option.to_typer_parameter() for option in options.values()]

        @wraps(function)
        def invoke_function(**arguments: Any) -> None:
            keywords = {
                keyword: option.parse_value(arguments.pop(option.name))
                for keyword, option in options.items()
            }
            with use_command_line_flags(FLAG_BY_KEYWORD | flags):
                function(**arguments, **keywords)

        invoke_function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke_function.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        docstring = function.__doc__ or (operations[0].__doc__ if operations else None) or ""
        app.command(help=docstring.partition("\n")[0])(invoke_function)

    return register_function


def select_options(operation: Function, options: dict[str, Any]) -> dict[str, Any]:
    """Return the items of `options` that `operation` accepts as keywords."""
    names = inspect.signature(operation).parameters
    return {name: value for name, value in options.items() if name in names}


def _get_parameters(function: Function) -> list[inspect.Parameter]:
    """Return the annotated parameters of `function` as keyword-only, without `**options`."""
    return [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for parameter in inspect.signature(inspect.unwrap(function)).parameters.values()
        if parameter.kind != parameter.VAR_KEYWORD
    ]


class _OptionValueError(typer.BadParameter):
    """A parse error whose message already names the flag."""

    def format_message(self) -> str:
        return self.message


@dataclass
class _CommandOption:
    """The command-line form of a parameter that has an `Option`."""

    parameter: inspect.Parameter
    option: Option

    @property
    def name(self) -> str:
        return self.option.flag or self.parameter.name

    def to_typer_parameter(self) -> inspect.Parameter:
        option, default, value_type = self.option, self.parameter.default, self._get_value_type()
        is_repeatable = get_origin(value_type) is list
        flag = self.name.replace("_", "-")
        has_negative_flag = value_type is bool and default is not False
        help_text, separator, default_text = option.help.partition("  [default: ")
        if is_repeatable:
            help_text += " May be repeated."
        if bounds := option.format_bounds():
            help_text += f" Must be {bounds}."
        typer_option = typer.Option(
            f"--{flag}/--no-{flag}" if has_negative_flag else f"--{flag}",
            help=help_text + separator + default_text,
            metavar=option.metavar or (flag.upper() if is_repeatable else None),
            parser=LanguageFile.parse if value_type == list[LanguageFile] else None,
            callback=self._validate_value if option.is_constrained else None,
        )
        return self.parameter.replace(
            name=self.name,
            annotation=Annotated[value_type, typer_option],
            default=None if default == () else default,
        )

    def parse_value(self, value: Any) -> Any:
        """Convert the value that Typer parsed to the operation's argument."""
        if value is None:
            return self.parameter.default
        if self.option.typed_as is dict:
            return dict(item.partition("=")[::2] for item in value)
        return value

    def _get_value_type(self) -> Any:
        value_type = self.option.typed_as or get_args(self.parameter.annotation)[0]
        if isinstance(value_type, UnionType):
            (value_type,) = set(get_args(value_type)) - {NoneType}
        return list[str] if value_type is dict else value_type

    def _validate_value(self, value: Any) -> Any:
        """Validate at parse time, so that a recipe fails before its first step runs."""
        try:
            with use_command_line_flags({self.parameter.name: self.name}):
                validate_option(self.parameter, self.parse_value(value))
        except UsageError as error:
            raise _OptionValueError(str(error)) from None
        return value
