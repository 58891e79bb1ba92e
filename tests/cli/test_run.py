import gzip
from pathlib import Path

import pytest
from helpers import EN_JA, read_tsv_column, read_tsv_rows, write_file, write_pair_list

RECIPE = """pair = "en-ja"
seed = 1

[[steps]]
command = "gather"
source = "list.tsv"
output = "pairs.tsv"

[[steps]]
command = "split"
test = 0.2
output = "split.tsv"

[[steps]]
command = "train mlp"
preset = "paper"
output = "paper.model"

[[steps]]
command = "evaluate"
output = "scores.json"

[[steps]]
command = "export"
format = "parquet"
output = "data.parquet"
"""


@pytest.fixture
def run_recipe(curate):
    write_pair_list("mine/list.tsv", EN_JA)
    write_file("mine/small.toml", RECIPE)

    def run_and_get_skipped_flags():
        summary = curate("run", "mine/small.toml", "--workdir", "work").out
        return ["unchanged" in line for line in summary.splitlines() if "work/processed" in line]

    return run_and_get_skipped_flags


def test_recipe_chains_steps_and_prints_summary(curate, run_recipe):
    summary = curate("run", "mine/small.toml", "--workdir", "work").out
    assert "40 of 40 rows" in summary
    assert "work/processed/small/data.parquet" in summary
    assert "accuracy" in summary.lower()
    assert len(read_tsv_rows("work/processed/small/split.tsv")) == len(EN_JA)


def test_skips_only_unchanged_steps(run_recipe):
    assert run_recipe() == [False] * 5
    assert run_recipe() == [True] * 5
    write_file("mine/small.toml", RECIPE.replace("0.2", "0.3"))
    assert run_recipe() == [True, False, False, False, False]
    Path("work/processed/small/data.parquet").write_text("damaged")
    assert run_recipe() == [True, True, True, True, False]
    write_pair_list("mine/list.tsv", EN_JA[1:])
    assert run_recipe() == [False] * 5
    write_file("languages/ja.toml", 'epenthetic = "u"')
    assert run_recipe() == [False] * 5


@pytest.mark.parametrize(
    ("original", "replacement", "expected_message"),
    [
        ("test =", "tset =", "small.toml:11: step 2: unknown option 'tset'; did you mean 'test'?"),
        ("seed =", "sead =", "small.toml:2: unknown option 'sead'; did you mean 'seed'?"),
        ('"export"', '"exprot"', "did you mean 'export'?"),
        ('"data.parquet"', '"../data.parquet"', "a plain file name"),
        ('output = "split.tsv"', "", "split needs `output`"),
        ('"parquet"', '"parqet"', "did you mean 'parquet'?"),
        ('"paper"', '"papr"', "small.toml:16: step 3: Invalid value for '--preset'"),
        ('command = "split"', 'comand = "split"', "small.toml:10: step 2: unknown option 'comand'"),
        ('preset = "paper"', 'lexicon = { en = "lost.tsv" }', "lost.tsv: there is no such file"),
        ('format = "parquet"', 'examples = "false"', "true or false, without quotes"),
        ('"list.tsv"', r'"C:\Users\list.tsv"', "single quotes"),
        ('pair = "en-ja"', "", "gather needs `pair`"),
    ],
)
def test_invalid_recipe_fails_before_first_step(
    curate, run_recipe, original, replacement, expected_message
):
    write_file("mine/small.toml", RECIPE.replace(original, replacement))
    assert expected_message in curate("run", "mine/small.toml", status=1).err
    assert not Path("processed").exists()


def test_unknown_recipe_is_usage_error(curate):
    assert "'jp' is not an ISO 639 language code" in curate("run", "en-jp", status=2).err
    assert "neither a file, a language such as tr" in curate("run", "mine.toml", status=2).err


def test_recipe_fetches_jmdict_if_not_installed(curate, monkeypatch):
    monkeypatch.setattr("curate.datasets.gather.jmdict.is_installed", lambda: False)
    assert "curate fetch jmdict" in curate("gather", "jmdict", "--pair", "en-ja", status=1).err
    readings = "<r_ele><reb>バス</reb></r_ele><r_ele><reb>バース</reb><re_inf>sk</re_inf></r_ele>"
    entry = f"<JMdict><entry>{readings}<sense><gloss>bus</gloss></sense></entry></JMdict>"
    write_file("mirror/JMdict_e.gz", "").write_bytes(gzip.compress(entry.encode()))
    monkeypatch.setenv("CURATE_MIRROR", "mirror")
    step = '{ command = "gather", source = "jmdict", output = "pairs.tsv" }'
    curate(
        "run", write_file("words.toml", f'pair = "en-ja"\nsteps = [{step}]'), "--workdir", "work"
    )
    assert read_tsv_column("work/processed/words/pairs.tsv", "recipient") == ["バス"]
    assert "edrdg" in Path("work/processed/words/pairs.tsv.manifest.json").read_text("utf-8")
