"""File names and options as recorded in a manifest.

Manifests are published, so they name no directory outside the working directory.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from curate.pronunciation.resources import LanguageFile

_MAX_PATH_LENGTH = 4_000


class CliParameter(Protocol):
    """An argument or option as the command line declares it."""

    name: str
    param_type_name: str
    opts: Sequence[str]
    secondary_opts: Sequence[str]
    default: Any


def get_base_name(path: Path) -> str:
    return "a pipe" if path.is_fifo() else Path(os.path.abspath(path)).name  # noqa: PTH100


class PathRedactor:
    """Assigns each file a unique name: its path in the working directory, else its base name."""

    def __init__(self, working_directory: Path) -> None:
        self._working_directory = Path(os.path.abspath(working_directory))  # noqa: PTH100
        # A path relative to / or /home would contain the user name.
        self._is_private = self._working_directory in Path("~").expanduser().parents
        self._names: dict[Path, str] = {}

    def redact_path(self, path: Path, *, base_name_only: bool = False) -> str:
        # Symlinks are not resolved, so that the recorded name is the one that the user typed.
        path = Path(os.path.abspath(path))  # noqa: PTH100
        if path not in self._names:
            name = get_base_name(path)
            if self._working_directory in path.parents and not (base_name_only or self._is_private):
                name = path.relative_to(self._working_directory).as_posix()
            self._names[path] = make_unique_name(name, set(self._names.values()))
        return self._names[path]

    def redact_value(self, value: object) -> object:
        """Return the option `value` with every path in it redacted."""
        if isinstance(value, LanguageFile):
            name = self.redact_path(value.path)
            return f"{value.code}={name}" if value.code else name
        if isinstance(value, list | tuple):
            return [self.redact_value(item) for item in value]
        if isinstance(value, Path):
            return self.redact_path(value)
        if isinstance(value, str):
            if _is_path(value):
                return self.redact_path(Path(value).expanduser())
            label, separator, path_text = value.partition("=")
            if separator and _is_path(path_text):
                return f"{self.redact_value(label)}={self.redact_value(path_text)}"
        return value


def make_unique_name(name: str, used_names: set[str]) -> str:
    """Return the first unused of `name`, `2/name`, `3/name`, … A prefix preserves the suffix."""
    numbered_names = (f"{number}/{name}" for number in count(2))
    return (
        next(candidate for candidate in numbered_names if candidate not in used_names)
        if name in used_names
        else name
    )


def build_command_line(
    cli_parameters: Sequence[CliParameter], options: Mapping[str, Any]
) -> list[str]:
    """Return the positional arguments, then the options that differ from their defaults."""
    arguments: list[str] = []
    flags: list[str] = []
    for parameter in cli_parameters:
        value = options.get(parameter.name)
        values = value if isinstance(value, list) else [value]
        if value is None:
            continue
        if parameter.param_type_name == "argument":
            arguments += [
                f"./{text}" if text.startswith("-") else text for text in map(str, values)
            ]
        elif value != parameter.default:
            flags += _iter_flag_tokens(parameter, values)
    return [*arguments, *flags]


def _iter_flag_tokens(parameter: CliParameter, values: list[Any]) -> Iterator[str]:
    for value in values:
        if value is False:
            yield from parameter.secondary_opts[:1]
            continue
        yield max(parameter.opts, key=len)
        if value is not True:
            yield str(value)


def _is_path(text: str) -> bool:
    has_separator = "/" in text or os.sep in text
    is_path = has_separator and len(text) < _MAX_PATH_LENGTH
    return is_path and os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111
