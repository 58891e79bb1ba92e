"""The exceptions that curate raises for invalid input, and helpers that format their messages."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches

# Non-empty while a command runs. Worker threads format errors too, so this is not a ContextVar.
_flag_tables: list[Mapping[str, str]] = []


class CurateError(Exception):
    """Base class of the errors that a user can correct."""

    exit_status = 1


class DataError(CurateError):
    """An input is missing, corrupt, ambiguous or exceeds a limit."""


class UsageError(CurateError):
    """An option is invalid, regardless of the data."""

    exit_status = 2


class UnreadableWordError(DataError):
    """One word cannot be transcribed. Stages reject its row and continue."""


@contextmanager
def use_command_line_flags(flag_by_keyword: Mapping[str, str]) -> Iterator[None]:
    """Make `format_option` return flags. `flag_by_keyword` lists those that differ in name."""
    _flag_tables.append(flag_by_keyword)
    try:
        yield
    finally:
        _flag_tables.pop()


def format_option(keyword: str) -> str:
    """Return an option's name for a message: `--word-column` in a command, else `word_column`."""
    if not _flag_tables:
        return keyword
    return "--" + _flag_tables[-1].get(keyword, keyword).replace("_", "-")


def format_invalid_choice(noun: str, value: str, choices: Iterable[str]) -> str:
    """Return a message that `value` is not in `choices`, with the closest choice if any."""
    choice_by_key = {choice.lower(): choice for choice in sorted(choices)}
    closest = get_close_matches(value.lower(), choice_by_key, n=1)
    hint = (
        f"did you mean '{choice_by_key[closest[0]]}'?"
        if closest
        else f"choose from {', '.join(choice_by_key.values())}"
    )
    return f"unknown {noun} '{value}'; {hint}"


def format_character(character: str) -> str:
    """Return `character` quoted, with its code point."""
    return f"'{character}' (U+{ord(character):04X})"
