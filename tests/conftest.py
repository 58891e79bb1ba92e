import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from curate.cli import run_command

SHARED_DATA_DIRECTORY = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def isolated_cache(tmp_path_factory):
    """Use one temporary cache for all tests instead of the user's."""
    os.environ["CURATE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("CURATE_LANGUAGES", None)


@pytest.fixture
def curate(tmp_path, monkeypatch, capsys):
    """A function that runs a command in an empty directory and asserts its exit status."""
    monkeypatch.chdir(tmp_path)
    # Otherwise the messages would depend on the machine's speed.
    monkeypatch.setattr("curate.cli.console._PROGRESS_DELAY_SECONDS", 3600)

    def run(*arguments, status=0):
        capsys.readouterr()
        result = CommandResult(
            run_command([str(argument) for argument in arguments]), *capsys.readouterr()
        )
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture(scope="session")
def shared():
    if not SHARED_DATA_DIRECTORY.is_dir():
        pytest.skip("needs the benchmark data in ../shared/data")
    return SHARED_DATA_DIRECTORY
