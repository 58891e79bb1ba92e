"""Rewrite the generated tables of `PAGES` from benchmarks/results."""

from harness.config import BENCHMARK_DIRECTORY
from harness.tables import render_page

PAGES = [
    BENCHMARK_DIRECTORY.parent / name
    for name in ("README.md", "docs/benchmarks.md", "benchmarks/release.md")
]

if __name__ == "__main__":
    for page in PAGES:
        page.write_text(render_page(page.read_text("utf-8"), BENCHMARK_DIRECTORY), "utf-8")
