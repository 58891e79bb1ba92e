"""Shared benchmark utilities: the data directory and command timing."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

_DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
DATA = Path(os.environ.get("CURATE_DATA", _DEFAULT_DATA)).resolve()
EN_JA_COLUMNS = ("--pair", "en-ja", "--donor-column", "english", "--recipient-column", "katakana")


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str


# A child inherits its parent's peak RSS, so commands are spawned from a minimal process.
_MEASURE_SCRIPT = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_maxrss / 1024, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def measure_command(*command: object, env: Mapping[str, str] | None = None) -> Measurement:
    """Run `command`, and return its wall time, peak memory and standard output."""
    process = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE_SCRIPT, *map(str, command)],
        capture_output=True,
        env={**os.environ, **(env or {})},
        check=False,
    )
    if process.returncode:
        sys.exit(f"{command} failed:\n{process.stderr.decode(errors='replace')[-2000:]}")
    seconds, megabytes = map(float, process.stderr.split()[-2:])
    return Measurement(seconds, megabytes, process.stdout.decode())


def run_curate(*arguments: object, env: Mapping[str, str] | None = None) -> Measurement:
    return measure_command(sys.executable, "-m", "curate", *arguments, env=env)


def get_release_env() -> dict[str, str]:
    """Return variables that make `run_curate` use the checkout at CURATE_RELEASE."""
    directory = Path(os.environ.get("CURATE_RELEASE", ""))
    if not (directory.is_absolute() and (directory / "curate").is_dir()):
        sys.exit("Set CURATE_RELEASE to the absolute path of a checkout of the last release")
    return {"PYTHONPATH": str(directory)}


def create_cold_cache_env() -> dict[str, str]:
    """Return variables that point the numba and curate caches at empty directories."""
    directory = Path(tempfile.mkdtemp(dir=Path.cwd()))
    return {"NUMBA_CACHE_DIR": str(directory / "numba"), "CURATE_CACHE": str(directory / "curate")}


@contextmanager
def use_temporary_directory() -> Iterator[None]:
    """Change to a temporary directory. Exits if `DATA` is missing."""
    if not DATA.is_dir():
        sys.exit(f"The benchmark data is not at {DATA}; set CURATE_DATA (docs/benchmarks.md)")
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        yield
