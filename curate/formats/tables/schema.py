"""The schemas in `schemas/`, as Python objects."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from curate import schemas

_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_AMBIGUOUS_COUNT_MESSAGE = "may be thousands or a fraction; write counts without separators"


def parse_number(text: str) -> float:
    """Parse a number with a decimal point or comma. Return NaN if `text` is invalid."""
    try:
        return float(_normalize_decimal(text))
    except ValueError:
        return math.nan


def find_ambiguous_counts(counts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield (index, message) for counts like 1.200, if the column does not disambiguate the dot."""
    dotted = {count for count in counts if "." in count and _DOTTED_THOUSANDS.fullmatch(count)}
    undotted = set(counts) - dotted - {"", "0"} if dotted else set()
    # If all counts are dotted, both interpretations give the same relative frequencies.
    if not undotted or any("." in count for count in undotted):
        return
    for index, count in enumerate(counts):
        if count in dotted:
            yield index, f"'{count}' {_AMBIGUOUS_COUNT_MESSAGE}"


def _normalize_decimal(text: str) -> str:
    # 1,234 may be thousands or a fraction. Leave it unchanged, so that validation reports it.
    ambiguous = "," in text and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)
    return text if ambiguous else text.replace(",", ".").replace("−", "-")


class FieldConstraints(msgspec.Struct, frozen=True):
    required: bool = False
    enum: tuple[str, ...] = ()
    pattern: str = ""
    minimum: float = -math.inf
    maximum: float = math.inf


class SchemaField(msgspec.Struct, frozen=True):
    name: str
    type: Literal["string", "number", "integer"]
    description: str
    stage: str = msgspec.field(default="", name="curate:stage")
    aliases: tuple[str, ...] = msgspec.field(default=(), name="curate:aliases")
    constraints: FieldConstraints = FieldConstraints()

    @property
    def is_free_text(self) -> bool:
        return self.type == "string" and not (self.constraints.enum or self.constraints.pattern)

    def normalize_value(self, value: str) -> str:
        """Lower-case a code, or normalise a number's decimal separator and minus sign."""
        if self.is_free_text:
            return value
        return value.lower() if self.type == "string" else _normalize_decimal(value)

    def validate_value(self, value: str) -> str | None:
        """Return the error message for a normalised `value`, or None if it is valid."""
        constraints = self.constraints
        if not value:
            return "a value is required" if constraints.required else None
        if constraints.enum and value not in constraints.enum:
            return f"'{value}' is not one of {', '.join(constraints.enum)}"
        if constraints.pattern and not re.fullmatch(constraints.pattern, value):
            return f"'{value}' does not match {constraints.pattern}"
        if self.type == "string":
            return None
        number = parse_number(value)
        if not abs(number) < 1e18:
            return f"'{value}' is not a plain number, such as 1234 or 0.5"
        if self.type == "integer" and not number.is_integer():
            return f"'{value}' is not an integer"
        if not constraints.minimum <= number <= constraints.maximum:
            return f"{value} is outside {constraints.minimum:g} to {constraints.maximum:g}"
        return None


class _Schema(msgspec.Struct):
    fields: list[SchemaField]


def get_schema_path(name: str) -> Path:
    return Path(schemas.__file__).with_name(f"{name}.json")


@cache
def load_schema_fields(schema: str) -> dict[str, SchemaField]:
    """Return the fields of `schema` (`pairs`, `rejected`, `lexicon`, …) by name, in order."""
    loaded = msgspec.json.decode(get_schema_path(schema).read_bytes(), type=_Schema)
    return {field.name: field for field in loaded.fields}


def get_stage_columns(stage: str) -> list[str]:
    """Return the columns that `stage` adds to the pair table."""
    return [field.name for field in load_schema_fields("pairs").values() if field.stage == stage]
