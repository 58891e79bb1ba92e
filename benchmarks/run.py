"""Run benchmarks, save their figures in benchmarks/results, and exit with 1 on a missed floor."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from common import DATA
from harness.config import BENCHMARK_DIRECTORY, load_sections, select_sections
from harness.runner import run_sections

QUICK_BENCHMARK = "quick"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add_argument = parser.add_argument
    add_argument("names", nargs="*", metavar="BENCHMARK[.SECTION]", help="default: all")
    add_argument("--kind", choices=["accuracy", "timing"], help="run only sections of this kind")
    add_argument("--jobs", type=int, default=2, help="concurrent accuracy sections (default: 2)")
    add_argument("--no-save", action="store_true", help="do not write the result files")
    add_argument("--list", action="store_true", help="print the sections and their estimated cost")
    add_argument(
        "--quick",
        action="store_true",
        help="run the subset for CI, without saving; it is skipped if the data is missing",
    )
    return parser


def main(arguments: Sequence[str], directory: Path = BENCHMARK_DIRECTORY) -> int:
    parser = build_parser()
    options = parser.parse_args(arguments)
    names = [*options.names, *([QUICK_BENCHMARK] if options.quick else [])]
    try:
        sections = load_sections(directory)
        default_names = {section.benchmark for section in sections} - {QUICK_BENCHMARK}
        sections = select_sections(sections, names or sorted(default_names))
    except ValueError as error:
        parser.error(str(error))
    if options.kind:
        sections = [s for s in sections if s.config.timing == (options.kind == "timing")]
    if not sections:
        parser.error("no section matches the arguments")
    if options.list:
        for section in sections:
            kind = "timing" if section.config.timing else "accuracy"
            print(f"{section.full_name:<32}{kind:<10}{section.config.cost:>6} s")
        print(f"{'total CPU time':<42}{sum(section.config.cost for section in sections):>6} s")
        return 0
    if not DATA.is_dir():
        print(f"Skipped: no benchmark data at {DATA}; set CURATE_DATA (see docs/benchmarks.md)")
        return 0 if options.quick else 1
    failures = run_sections(sections, options.jobs, not (options.no_save or options.quick))
    for message in failures:
        print(f"FAILED {message}")
    print(f"Sections: {len(sections)}. Failures: {len(failures)}.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
