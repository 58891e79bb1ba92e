"""Fault injection: signals, full disks, corrupt files and concurrent commands."""

import errno
import json
import os
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import EN_JA, read_tsv_rows, run_python, write_file, write_pair_list
from toy_bitext import write_corpus

from curate.core.atomic import stage_output

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and locks")

GATHER = ("gather", "list.tsv", "--pair", "en-ja")
EXPORT = ("export", "pairs.tsv", "--format", "datapackage", "-o", "out/set")
# Runs a command, and sends it a signal just before its nth rename of a staged file.
SIGNAL_INJECTION_SCRIPT = """
import os, signal, sys
from curate.cli import main
signal_number, remaining = int(sys.argv.pop(1)), [int(sys.argv.pop(1))]
def handle_audit_event(event, arguments):
    if event == "os.rename" and ".curate-partial" in str(arguments):
        remaining[0] -= 1
        if not remaining[0]:
            os.kill(os.getpid(), signal_number)
sys.addaudithook(handle_audit_event)
signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored under nohup
main()
"""


def read_directory(directory):
    files = (file for file in Path(directory).rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files}


@pytest.fixture
def previous_export(curate):
    """The contents of an export in out/, whose input table has since changed."""
    write_pair_list("list.tsv", EN_JA)
    curate(*GATHER, "-o", "pairs.tsv")
    curate(*EXPORT)
    write_pair_list("list.tsv", EN_JA[:3])
    curate(*GATHER, "-o", "pairs.tsv")
    return read_directory("out")


@pytest.mark.parametrize(("name", "rename"), [("SIGINT", 1), ("SIGTERM", 3)])
def test_interrupted_command_commits_outputs_atomically(curate, previous_export, name, rename):
    signal_number = getattr(signal, name).value
    assert (
        run_python(
            "-c", SIGNAL_INJECTION_SCRIPT, str(signal_number), str(rename), *EXPORT
        ).returncode
        == 128 + signal_number
    )
    interrupted = read_directory("out")
    curate(*EXPORT)
    assert interrupted == read_directory("out") != previous_export


@pytest.mark.parametrize("rename", [1, 2, 4])
def test_rerun_recovers_from_sigkill(curate, previous_export, rename):
    assert run_python("-c", SIGNAL_INJECTION_SCRIPT, "9", str(rename), *EXPORT).returncode == -9
    (staging_directory,) = Path("out").glob(".*")
    os.utime(staging_directory, (0, 0))
    curate(*EXPORT)
    assert not staging_directory.exists()
    assert json.loads(Path("out/set.manifest.json").read_bytes())["kept"] == 3
    assert len(Path("out/set/pairs.csv").read_text("utf-8").splitlines()) == 4


def test_full_disk_preserves_previous_output(curate, previous_export, monkeypatch):
    def raise_disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    assert "out/set: cannot be written: No space left" in curate(*EXPORT, status=1).err
    assert read_directory("out") == previous_export


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_stdout_prints_one_line_error(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("wb") as full_device:
        command = [sys.executable, "-m", "curate", "fetch"]
        process = subprocess.run(command, stdout=full_device, stderr=subprocess.PIPE, check=False)
    assert (process.returncode, process.stderr.count(b"\n")) == (1, 1)


def test_concurrent_commands_share_empty_cache(curate, tmp_path):
    files = write_corpus("t", ["sw", "ar"])

    def run_mining(name):
        arguments = ("mine-bitext", *map(str, files), "--pair", "ar-sw", "-o", name)
        return run_python("-m", "curate", *arguments, CURATE_CACHE=str(tmp_path / "cache"))

    with ThreadPoolExecutor() as pool:
        for process in pool.map(run_mining, ["a.tsv", "b.tsv"]):
            assert process.returncode == 0, process.stderr.decode()
    assert read_tsv_rows("a.tsv") == read_tsv_rows("b.tsv") != []


def test_concurrent_writes_to_one_directory(tmp_path):
    def write_repeatedly(name):
        for iteration in range(300):
            with stage_output(tmp_path / name) as path:
                path.write_text(str(iteration))

    with ThreadPoolExecutor() as pool:
        list(pool.map(write_repeatedly, "abcd"))
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == dict.fromkeys(
        "abcd", "299"
    )


def test_corrupt_cache_does_not_change_pronunciations(curate, monkeypatch, tmp_path):
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "cache"))
    command = ("lexicon", "sw", "--words", write_file("words.txt", "chai\n"))
    expected = curate(*command).out
    (file,) = Path("cache").iterdir()
    assert "ʃai".encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace("ʃai".encode(), "ʃei".encode()))
    assert curate(*command).out == expected


def test_rejects_corrupt_or_incomplete_model(curate):
    files = write_corpus("t", ["sw", "en"])
    curate("word-align", *files, "--save", "whole")
    data = bytearray(Path("whole").read_bytes())
    data[data.rindex(b"PK\x01\x02") + 8] ^= 1  # marks a member as encrypted
    Path("flipped").write_bytes(data)
    with zipfile.ZipFile("whole") as original, zipfile.ZipFile("short", "w") as incomplete:
        for name in original.namelist()[:-1]:
            incomplete.writestr(name, original.read(name))
    for name in ("flipped", "short"):
        assert "damaged" in curate("word-align", *files, "--load", name, status=1).err


def test_closed_stdout_fails_only_without_output_file(curate):
    write_pair_list("list.tsv", EN_JA)

    def run_with_closed_stdout(*arguments):
        command = ["sh", "-c", '"$@" >&-', "sh", sys.executable, "-m", "curate", *arguments]
        return subprocess.run(command, stderr=subprocess.PIPE, check=False)

    process = run_with_closed_stdout(*GATHER)
    assert (process.returncode, process.stderr.count(b"\n")) == (1, 1)
    assert run_with_closed_stdout(*GATHER, "-o", "pairs.tsv").returncode == 0
    assert len(read_tsv_rows("pairs.tsv")) == len(EN_JA)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_non_utf8_file_name_prints_one_line_error(curate):
    name = os.fsdecode(b"caf\xe9")
    write_pair_list(f"{name}.tsv", EN_JA)
    stderr = curate("gather", f"{name}.tsv", "--pair", "en-ja", "-o", "pairs.tsv", status=2).err
    assert stderr.startswith("Error: 'caf\\xe9.tsv' is not UTF-8")
    for file in write_corpus("corpus/t", ["sw", "ar"]):
        file.rename(file.with_stem(name))
    stderr = curate("mine-bitext", "corpus", "--pair", "ar-sw", "-o", "mined.tsv", status=1).err
    assert "not UTF-8" in stderr.splitlines()[-1]
