"""Read TOML settings files and validate them against a msgspec Struct."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from curate.core import limits
from curate.core.text_io import read_text
from curate.errors import DataError, format_invalid_choice

StructT = TypeVar("StructT", bound=msgspec.Struct)
# A table heading and its 1-based occurrence number. ("", 0) is the start of the file.
TomlSection = tuple[str, int]

# Hints for common mistakes, keyed by a regular expression over tomllib's error message.
_HINT_BY_ERROR_PATTERN = {
    "hex value|Unescaped": "Put a path or a pattern that has backslashes in 'single quotes'",
    "Invalid value": 'Put text in "straight quotes", and write true and false in lower case',
    "key|statement|declaration": 'Write key = value, with "quotes" around a key that is not ASCII '
    "letters",
}
_TYPE_DESCRIPTIONS = {
    "`str`": 'text in "quotes"',
    "`array`": "a list in [brackets]",
    "`object`": "a table",
    "`int`": "an integer",
    "`float`": "a number",
    "`bool`": "true or false",
}


def read_toml(path: Path, *, composed: bool = False) -> dict[str, Any]:
    """Parse a TOML file. If `composed` is true, normalise its text to NFC first."""
    text = read_text(path, limit=limits.MAX_SETTINGS_CHARACTERS)
    if re.search(rf"(?:^|[{{,])[ \t\[]*(?:[^\s.=,{{]+ *\. *){{{limits.MAX_DEPTH}}}", text, re.M):
        raise DataError(f"{path}: a key has more than the limit of {limits.MAX_DEPTH} parts")
    text = unicodedata.normalize("NFC", text) if composed else text
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        hint = next(
            (
                f". {hint_text}"
                for pattern, hint_text in _HINT_BY_ERROR_PATTERN.items()
                if re.search(pattern, str(error))
            ),
            "",
        )
        if _is_error_at_non_ascii_space(text, str(error)):
            hint = ". Replace the no-break or other non-ASCII space there with an ASCII space"
        location = f"{path}:{line[1]}" if line else path
        raise DataError(f"{location}: this is not valid TOML: {error}{hint}") from error
    except RecursionError:
        raise DataError(f"{path}: its values are nested too deeply") from None


def _is_error_at_non_ascii_space(text: str, error_message: str) -> bool:
    """Detect an error at a no-break or similar space, common and invisible in pasted text."""
    position = re.search(r"at line (\d+), column (\d+)", error_message)
    if not position:
        return False
    line, column = map(int, position.groups())
    character = text.split("\n")[line - 1][column - 1 : column]
    return character not in ("", " ") and unicodedata.category(character) == "Zs"


def locate_key(path: Path, key: str, section: TomlSection = ("", 0)) -> str:
    """Return `file:line` of the first assignment to `key` from `section` on, else just the file."""
    text, (heading, count), start = read_text(path), section, 0
    headings = re.finditer(rf"""^[ \t\[]+["']?{re.escape(heading)}["']?[ \t]*\]""", text, re.M)
    for _, heading_match in zip(range(count), headings, strict=False):
        start = heading_match.start()
    key_pattern = re.compile(rf"""^[ \t\[]*["']?{re.escape(key)}["']?[ \t]*[=\]]""", re.MULTILINE)
    key_match = key_pattern.search(text, start)
    if not (key_match or start):
        return str(path)
    line = text.count("\n", 0, key_match.start() if key_match else start) + 1
    return f"{path}:{line}"


def convert(
    data: Mapping[str, Any], structure: type[StructT], path: Path, section: TomlSection = ("", 0)
) -> StructT:
    """Convert `data`, read from `path`, to `structure`. Unknown keys raise with a suggestion."""
    types = {field.name: field.type for field in msgspec.structs.fields(structure)}
    for key in data:
        if key not in types:
            raise DataError(
                f"{locate_key(path, key, section)}: {format_invalid_choice('option', key, types)}"
            )
    try:
        return msgspec.convert(data, structure)
    except msgspec.ValidationError as error:
        message, _, field_path = str(error).partition(" - at `$.")
        key = re.split(r"\W", field_path)[0]
        if message.startswith("Invalid enum"):
            message = format_invalid_choice("value", str(data[key]), get_args(types[key]))
        message = re.sub(r"`\w+( \| null)?`", lambda quoted: _describe_type(quoted[0]), message)
        prefix = f"{field_path.rstrip('`')}: " if field_path else ""
        raise DataError(f"{locate_key(path, key, section)}: {prefix}{message}") from error


def _describe_type(quoted: str) -> str:
    return _TYPE_DESCRIPTIONS.get(quoted.replace(" | null", ""), quoted)
