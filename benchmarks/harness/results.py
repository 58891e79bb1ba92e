"""The figures that a section measures, and the result file that stores them."""

import platform
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import msgspec

Value = int | float | str
# A figure is named by its row and its column.
Figures = dict[tuple[str, str], Value]


class Row(msgspec.Struct, forbid_unknown_fields=True):
    """One row of a table. Rows with the same `table` and `name` are merged.

    `table` is the heading of the table's first column, and `name` is the cell in that column.
    `figures` maps the headings of the other columns to values.
    """

    table: str
    name: str
    figures: dict[str, Value]


class Provenance(msgspec.Struct, frozen=True):
    commit: str
    date: str
    processor: str


class SectionResult(msgspec.Struct):
    provenance: Provenance
    cpu_seconds: int
    rows: list[Row]


def index_figures(rows: list[Row]) -> Figures:
    """Return the values of `rows` by row name and column. Raises ValueError on a duplicate."""
    figures = {}
    for row in rows:
        for column, value in row.figures.items():
            if (row.name, column) in figures:
                raise ValueError(f"duplicate figure: row {row.name!r}, column {column!r}")
            figures[row.name, column] = value
    return figures


def read_result(path: Path) -> SectionResult | None:
    return msgspec.json.decode(path.read_bytes(), type=SectionResult) if path.exists() else None


def write_result(result: SectionResult, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(msgspec.json.format(msgspec.json.encode(result), indent=1) + b"\n")


def get_provenance() -> Provenance:
    """Describe this checkout and machine. Uncommitted code adds `-dirty` to the commit."""
    commit = _run_git("rev-parse", "--short", "HEAD") or "unknown"
    if _run_git("status", "--porcelain", "--", ".", ":!benchmarks/results", ":!*.md"):
        commit += "-dirty"
    return Provenance(commit, datetime.now(UTC).date().isoformat(), _get_processor_name())


def _run_git(*arguments: str) -> str:
    root = Path(__file__).resolve().parents[2]
    process = subprocess.run(
        ["git", *arguments], cwd=root, capture_output=True, encoding="utf-8", check=False
    )
    return process.stdout.strip()


def _get_processor_name() -> str:
    # On Linux, `platform.processor` gives only the architecture.
    path = Path("/proc/cpuinfo")
    match = path.exists() and re.search(r"model name\s*: (.*)", path.read_text("utf-8"))
    return match[1] if match else platform.processor()
