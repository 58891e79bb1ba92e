"""The sections of each benchmark, with their floors and targets, from `config/NAME.toml`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.results import Figures, Row, Value

BENCHMARK_DIRECTORY = Path(__file__).resolve().parents[1]


class Limit(NamedTuple):
    row: str
    column: str
    bound: float
    is_minimum: bool

    def get_value(self, figures: Figures) -> Value | None:
        return figures.get((self.row, self.column))

    def is_met(self, figures: Figures) -> bool:
        """Return False also if the figure is absent, NaN or not a number."""
        value = self.get_value(figures)
        if not isinstance(value, int | float):
            return False
        return value >= self.bound if self.is_minimum else value <= self.bound

    def format_bound(self) -> str:
        return f"{'at least' if self.is_minimum else 'at most'} {self.bound:,g}"


class Limits(msgspec.Struct, forbid_unknown_fields=True):
    """Inclusive bounds, by row name and then by column."""

    min: dict[str, dict[str, float]] = {}
    max: dict[str, dict[str, float]] = {}

    def __iter__(self) -> Iterator[Limit]:
        for bounds_by_row, is_minimum in ((self.min, True), (self.max, False)):
            for row, bounds in bounds_by_row.items():
                for column, bound in bounds.items():
                    yield Limit(row, column, bound, is_minimum)


class SectionConfig(msgspec.Struct, forbid_unknown_fields=True):
    """The settings of one section.

    `cost` is its estimated CPU time in seconds; the most costly sections start first.
    `timing` marks a section that measures time, and therefore runs alone.
    `floors` are regression limits: a miss fails the run.
    `targets` are the project's goals: a miss is shown in the manual, and fails nothing.
    `published` has figures from papers, which are shown with the measured rows.
    """

    cost: int
    timing: bool = False
    floors: Limits = msgspec.field(default_factory=Limits)
    targets: Limits = msgspec.field(default_factory=Limits)
    published: list[Row] = []


class Section(NamedTuple):
    directory: Path
    benchmark: str
    name: str
    config: SectionConfig

    @property
    def full_name(self) -> str:
        return f"{self.benchmark}.{self.name}"

    @property
    def result_path(self) -> Path:
        return self.directory / "results" / f"{self.full_name}.json"

    def has_name(self, name: str) -> bool:
        return name in (self.benchmark, self.full_name)


def load_sections(directory: Path = BENCHMARK_DIRECTORY) -> list[Section]:
    sections = []
    for path in sorted((directory / "config").glob("*.toml")):
        try:
            configs = msgspec.toml.decode(path.read_bytes(), type=dict[str, SectionConfig])
        except msgspec.DecodeError as error:
            raise ValueError(f"{path}: {error}") from error
        sections += [Section(directory, path.stem, *item) for item in configs.items()]
    return sections


def select_sections(sections: Sequence[Section], names: Sequence[str]) -> list[Section]:
    """Return the sections that `names` select. A name is `BENCHMARK` or `BENCHMARK.SECTION`."""
    for name in names:
        if not any(section.has_name(name) for section in sections):
            choices = ", ".join(section.full_name for section in sections)
            raise ValueError(f"unknown benchmark or section {name!r}; expected one of {choices}")
    return [section for section in sections if any(map(section.has_name, names))]
