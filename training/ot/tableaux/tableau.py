"""A tableau: one input, its candidates, and how often each violates each constraint."""

from typing import NamedTuple

from curate.core.arrays import Floats


class Tableau(NamedTuple):
    """`violations` has the shape (candidates, constraints). A frequency of 0 marks a loser."""

    input: str
    candidates: list[str]
    constraints: list[str]
    violations: Floats
    frequencies: list[float]
