import json
import os
from pathlib import Path
from threading import Thread

import pytest
from helpers import EN_JA, parse_tsv_rows, run_python, write_file, write_pair_list
from toy_bitext import write_corpus

from curate import api
from curate.errors import UsageError

GATHER = ("gather", "list.tsv", "--pair", "en-ja")


@pytest.fixture(autouse=True)
def pair_list(curate):
    write_pair_list("list.tsv", EN_JA)


def test_output_defaults_to_stdout(curate):
    result = curate(*GATHER)
    assert len(parse_tsv_rows(result.out)) == len(EN_JA)
    assert "40 of 40 kept" in result.err


def test_output_bytes_are_independent_of_directory(curate):
    for directory in ("a", "b/c"):
        curate(*GATHER, "-o", f"{directory}/pairs.tsv")
        curate("align", f"{directory}/pairs.tsv", "-o", f"{directory}/aligned.tsv")
    for file in Path("a").iterdir():
        assert file.read_bytes() == Path("b/c", file.name).read_bytes()


def test_manifest_propagates_licences_across_stages(curate):
    curate(*GATHER, "--licence", "CC-BY-4.0", "-o", "pairs.tsv")
    curate("pronounce", "pairs.tsv", "-o", "p.tsv")
    curate("split", "p.tsv", "--seed", "7", "-o", "s.tsv")
    manifest = json.loads(Path("s.tsv.manifest.json").read_text("utf-8"))
    assert [source["licence"] for source in manifest["sources"]] == ["CC-BY-4.0", "BSD-2-Clause"]
    assert [step["command"] for step in manifest["history"]] == ["gather", "pronounce"]
    assert (manifest["seed"], list(manifest["inputs"])) == (7, ["p.tsv"])


def test_output_cannot_overwrite_input_or_directory(curate):
    original_bytes = Path("list.tsv").read_bytes()
    Path("link.tsv").symlink_to("list.tsv")
    write_file("folder/mine.txt", "mine")
    for output in ("list.tsv", "./folder/../list.tsv", "link.tsv", "folder", "."):
        curate(*GATHER, "-o", output, status=2)
    write_pair_list("x.rejected.tsv", EN_JA)
    curate("gather", "x.rejected.tsv", "--pair", "en-ja", "-o", "x.tsv", status=2)
    assert Path("list.tsv").read_bytes() == original_bytes


def test_output_cannot_overwrite_file_in_input_directory(curate):
    files = write_corpus("text/t", ["sw", "ar"])
    command = ("mine-bitext", "text", "--pair", "ar-sw", "-o")
    curate(*command, files[0], status=2)
    curate(*command, "text/m.tsv")
    assert "Wrote" in curate(*command, "text/m.tsv").err


def test_backs_up_user_file_at_sidecar_path(curate):
    write_file("pairs.rejected.tsv", "mine")
    assert "pairs.rejected.tsv.old" in curate(*GATHER, "-o", "pairs.tsv").err
    assert "Moved" not in curate(*GATHER, "--filter", "-o", "pairs.tsv").err
    assert Path("pairs.rejected.tsv.old").read_text() == "mine"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_named_pipe_input_matches_file_input(curate):
    files = write_corpus("t", ["sw", "en"])
    for file in files:
        os.mkfifo(pipe := Path(f"pipe{file.suffix}"))
        Thread(target=pipe.write_bytes, args=[file.read_bytes()], daemon=True).start()
    curate("word-align", "pipe.sw", "pipe.en", "--shard-lines", "100", "-o", "links")
    assert (
        Path("links").read_text()
        == curate("word-align", *files, "--shard-lines", "100", "-o", "-").out
    )


def test_api_validates_arguments_like_commands():
    outcome = api.gather("list.tsv", "en-ja")
    corrections_path = write_file("c.tsv", "donor\trecipient\tdecision\nbus\tバス\treject\n")
    with pytest.raises(UsageError, match="replace the input"):
        api.export(outcome.kept, corrections_path, corrections=corrections_path)
    with pytest.raises(UsageError, match="expected a DataFrame"):
        api.align(outcome)
    assert len(api.export(outcome.kept, "loans.tsv", kinds="loan").kept) == len(EN_JA)


def test_brackets_in_messages_are_not_parsed_as_markup(curate):
    assert "[/bas/] [basi].tsv" in curate("split", "[/bas/] [basi].tsv", status=1).err


def test_help_does_not_import_slow_modules():
    result = run_python("-X", "importtime", "-m", "curate", "--help")
    imported = {line.split("|")[-1].strip() for line in result.stderr.decode().splitlines()}
    assert b"mine-bitext" in result.stdout
    assert "typer" in imported
    assert imported.isdisjoint({"numpy", "pandas", "numba", "pyarrow", "scipy", "epitran"})


def test_commands_work_in_the_c_locale(tmp_path):
    write_corpus("نص", ["sw", "ar"])
    write_file(
        "وصفة.toml",
        """pair = "ar-sw"
        steps = [
          { command = "mine-bitext", paths = ["نص.sw", "نص.ar"], output = "ذ.tsv" },
          { command = "align", output = "aligned.tsv" },
          { command = "train mlp", preset = "paper", output = "mlp.model" },
          { command = "predict", word = ["كِتَاب"], output = "answers.tsv" },
          { command = "export", format = "cldf", output = "set" },
          { command = "report", model = ["mlp.model"], output = "report.html" },
        ]""",
    )
    c_locale_env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = run_python(
        "-m", "curate", "run", "وصفة.toml", **c_locale_env, CURATE_CACHE=str(tmp_path)
    )
    assert result.returncode == 0, result.stderr.decode()
    assert "كِتَاب\t1\tkitabu" in result.stdout.decode()


def test_secondary_output_cannot_overwrite_input_or_primary_output(curate):
    files = write_corpus("t", ["sw", "en"])
    curate("word-align", *files, "--save", "nowhere/../t.sw", status=2)
    curate("word-align", *files, "--save", "same", "-o", "same", status=2)
    curate(*GATHER, "-o", "pairs.tsv")
    curate("split", "pairs.tsv", "-o", "pairs.tsv.manifest.json", status=2)


def test_warns_if_table_differs_from_manifest(curate):
    curate(*GATHER, "-o", "pairs.tsv")
    assert "has changed" not in curate("split", "pairs.tsv", "-o", "s.tsv").err
    write_file("pairs.tsv", Path("pairs.tsv").read_text("utf-8").replace("bus", "boss"))
    assert "pairs.tsv has changed" in curate("split", "pairs.tsv", "-o", "s.tsv").err
