"""Schedules sections, saves their results and checks their floors."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.config import BENCHMARK_DIRECTORY, Section
from harness.results import index_figures, read_result, write_result


def run_section(section: Section, env: dict[str, str], should_save: bool) -> list[str]:
    """Measure `section` in a new process, and return its failure messages."""
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory) / "result.json"
        arguments = section.directory, section.benchmark, section.name, output_path
        process = subprocess.run(
            [sys.executable, "-m", "harness.worker", *arguments],
            cwd=BENCHMARK_DIRECTORY,
            env=os.environ | env,
            check=False,
        )
        result = read_result(output_path)
    if process.returncode or result is None:
        return [f"{section.full_name}: no result; exit status {process.returncode}"]
    seconds = time.perf_counter() - start
    print(f"{section.full_name}: {seconds:.0f} s, {result.cpu_seconds} s of CPU time", flush=True)
    if should_save:
        write_result(result, section.result_path)
    figures = index_figures(result.rows)
    return [
        f"{section.full_name}: row {floor.row!r}, column {floor.column!r}: "
        f"expected {floor.format_bound()}; got {figures.get(floor[:2], 'no such figure')}"
        for floor in section.config.floors
        if not floor.is_met(figures)
    ]


def run_sections(sections: Sequence[Section], job_count: int, should_save: bool) -> list[str]:
    """Run all `sections`, whether or not some fail, and return the failure messages.

    Accuracy sections run `job_count` at a time and share the cores. Timing sections then run alone.
    """
    sections = sorted(sections, key=lambda section: -section.config.cost)
    accuracy_sections = [section for section in sections if not section.config.timing]
    job_count = min(job_count, len(accuracy_sections))
    env = {"CURATE_THREADS": str(max(1, os.cpu_count() // job_count))} if job_count > 1 else {}
    with ThreadPoolExecutor(max(1, job_count)) as pool:
        failures = list(
            pool.map(lambda section: run_section(section, env, should_save), accuracy_sections)
        )
    failures += [
        run_section(section, {}, should_save) for section in sections if section.config.timing
    ]
    return [message for messages in failures for message in messages]
