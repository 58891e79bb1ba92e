"""Generation of numpydoc Parameters entries from `Option` metadata."""

import re
from collections.abc import Mapping
from inspect import Parameter
from typing import get_args

from curate.operations.options import Option, get_option

_HEADING = "Parameters\n----------\n"
_INDENT = "    "
_MAX_LINE_LENGTH = 92
_ENTRY = re.compile(r"^(\w+)(?: : (.*))?((?:\n .*)*)", re.MULTILINE)
_FLAG = re.compile(r"--([a-z][a-z-]*)")
_MODULE_PREFIX = re.compile(r"\b(?:[a-z_]+\.)+|['\"]")


def add_option_entries(docstring: str, parameters: Mapping[str, Parameter]) -> str:
    """Return the dedented `docstring` with one Parameters entry per parameter, in order.

    A written entry for an option overrides the type, and its text follows the option's help.
    """
    summary, heading, remainder = docstring.partition(_HEADING)
    if not heading:  # `python -OO` strips docstrings
        return docstring
    section, _, later_sections = remainder.partition("\n\n")
    written_entries = {name: (type_name, text) for name, type_name, text in _ENTRY.findall(section)}
    options = {
        name: option for name, parameter in parameters.items() if (option := get_option(parameter))
    }
    keyword_by_flag = {option.flag: name for name, option in options.items()}
    entries = []
    for name, parameter in parameters.items():
        type_name, text = written_entries.get(name, ("", ""))
        if option := options.get(name):
            type_name = type_name or option.type_name or _format_type(parameter)
            text = _format_help(option, keyword_by_flag) + text
        default = "" if parameter.default is parameter.empty else f", default {parameter.default!r}"
        entries.append(f"{name} : {type_name}{default}{text}")
    return summary + heading + "\n".join(entries) + f"\n\n{later_sections}"


def _format_type(parameter: Parameter) -> str:
    declared_type = get_args(parameter.annotation)[0]
    if isinstance(declared_type, type):
        return declared_type.__name__
    return _MODULE_PREFIX.sub("", str(getattr(declared_type, "__forward_arg__", declared_type)))


def _format_help(option: Option, keyword_by_flag: Mapping[str, str]) -> str:
    """Return the help text as indented lines, with each `--flag` replaced by its keyword."""
    text, _, default = option.help.partition("  [default: ")
    if default:
        text += f" Default: {default.removesuffix(']')}."
    if bounds := option.format_bounds():
        text += f" Must be {bounds}."
    text = _FLAG.sub(
        lambda match: f"`{keyword_by_flag.get(match[1], match[1].replace('-', '_'))}`", text
    )
    lines = []  # `textwrap` would add to the start-up time of every command
    while len(text) > _MAX_LINE_LENGTH and (index := text.rfind(" ", 0, _MAX_LINE_LENGTH)) > 0:
        lines.append(text[:index])
        text = text[index + 1 :]
    return "".join(f"\n{_INDENT}{line}" for line in [*lines, text])
