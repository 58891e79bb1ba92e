"""Measure one section: `python -m harness.worker DIRECTORY BENCHMARK SECTION OUTPUT_FILE`."""

import os
import sys
from importlib import import_module
from pathlib import Path

import msgspec
from common import use_temporary_directory

from harness.results import Row, SectionResult, get_provenance, index_figures, write_result

_STORED_DECIMALS = 4


def convert_value(value):
    """Convert a numpy scalar to a Python one, and round a float."""
    value = value.item() if hasattr(value, "item") else value
    return round(value, _STORED_DECIMALS) if isinstance(value, float) else value


def measure_section(directory: str, benchmark: str, section: str) -> SectionResult:
    sys.path.insert(0, directory)
    provenance, rows = get_provenance(), []
    with use_temporary_directory():
        for row in getattr(import_module(benchmark), f"measure_{section}")():
            figures = {column: convert_value(value) for column, value in row.figures.items()}
            print(f"{benchmark}.{section}: {row.name}: {figures}", flush=True)
            rows.append(Row(row.table, row.name, figures))
    index_figures(rows)
    result = SectionResult(provenance, round(sum(os.times()[:4])), rows)
    # The round trip rejects NaN and values of other types.
    return msgspec.json.decode(msgspec.json.encode(result), type=SectionResult)


if __name__ == "__main__":
    write_result(measure_section(*sys.argv[1:4]), Path(sys.argv[4]))
