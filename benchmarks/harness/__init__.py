"""Runs benchmark sections, checks their floors, and generates the tables of the manual.

A benchmark `NAME` is the script `NAME.py` and the file `config/NAME.toml`. Each table of that file
is a section (see `SectionConfig`). The section `SECTION` is measured by the script's generator
`measure_SECTION()`, which yields `Row` objects. It runs in its own process, in an empty directory.
"""

from harness.results import Row

__all__ = ["Row"]
