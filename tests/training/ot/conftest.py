import pytest
from toy_loans import write_loan_files

from curate.cli import run_command


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A directory with the toy files, their pair tables, and the default and paper models."""
    directory = tmp_path_factory.mktemp("toy")
    write_loan_files(directory)
    lexicons = [f"--lexicon={code}={directory / code}.tsv" for code in ("ar", "sw")]
    commands = [
        *(
            f"gather {directory}/{s}.list --pair ar-sw -o {directory}/{s}.tsv".split()
            for s in ("train", "test")
        ),
        *(
            [
                *f"train ot {directory}/train.tsv --preset {p} -o {directory}/{p}.model".split(),
                *lexicons,
            ]
            for p in ("default", "paper")
        ),
    ]
    for command in commands:
        assert run_command(command) == 0
    return directory
