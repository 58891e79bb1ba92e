import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import write_file

from curate import api
from curate.errors import UsageError, format_option
from curate.operations.options import get_option
from curate.operations.validation import load_choices

PARAMETERS_WITH_CHOICES = {
    f"{name}.{parameter.name}": parameter
    for name in api.__all__
    if inspect.isfunction(function := getattr(api, name))
    for parameter in inspect.signature(inspect.unwrap(function)).parameters.values()
    if (option := get_option(parameter)) and option.choices
}


@pytest.mark.parametrize("name", PARAMETERS_WITH_CHOICES)
def test_choices_resolve_and_include_default(name):
    parameter = PARAMETERS_WITH_CHOICES[name]
    choices = load_choices(get_option(parameter))
    assert choices and all(isinstance(choice, str) for choice in choices)
    assert not parameter.default or parameter.default in choices


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.predict("m", "bus", top=0), "top must be in [1, 100]; got 0"),
        (lambda: api.predict("m", "bus", top=1.5), "top must be an integer; got 1.5"),
        (lambda: api.donors("m", "basi", top=None), "top must be an integer; got None"),
        (lambda: api.split(None, dev=-0.1), "dev must be in [0, 1]; got -0.1"),
        (lambda: api.split(None, test=float("nan")), "test must be in [0, 1]; got nan"),
        (lambda: api.split(None, test="0.1"), "test must be a number; got '0.1'"),
        (lambda: api.cross_validate_ot(None, 1), "folds must be at least 2; got 1"),
        (lambda: api.mine_bitext([], "ar-sw", threshold=85), "threshold must be in [0, 1]; got 85"),
        (lambda: api.train_mlp(None, kinds="lone"), "'kinds': unknown kind 'lone'"),
        (lambda: api.train_mlp(None, settings={"epoch": 1}), "'settings': unknown setting 'epoch'"),
        (lambda: api.validate("pairs.tsv"), "table must be a DataFrame; got str"),
        (lambda: api.export(None, "out", "parqet"), "did you mean 'parquet'?"),
    ],
)
def test_python_error_names_keyword(call, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        call()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict m bus --top 0", "Error: --top must be in [1, 100]; got 0"),
        ("train mlp t --folds 1", "Error: --folds must be at least 2; got 1"),
        ("export t -o x --min-score 2", "Error: --min-score must be in [0, 1]; got 2.0"),
        ("train mlp t --kind lone", "Error: Invalid value for '--kind': unknown kind 'lone'"),
        ("train mlp t --set epoch=1", "Error: Invalid value for '--set': unknown setting 'epoch'"),
    ],
)
def test_command_error_names_flag(curate, command, message):
    assert message in curate(*command.split(), status=2).err


def test_stages_format_options_as_flags_only_during_command(curate, monkeypatch):
    keywords = ["lexicons", "kinds", "settings", "shard_lines"]

    def raise_usage_error(*_arguments):
        raise UsageError(" ".join(map(format_option, keywords)))

    monkeypatch.setattr("curate.cli.train_mlp.read_pairs", raise_usage_error)
    result = curate("train", "mlp", write_file("t.tsv", ""), "--folds", "2", status=2)
    assert "--lexicon --kind --set --shard-lines" in result.err
    assert list(map(format_option, keywords)) == keywords


def test_recipe_checks_bounds_before_first_step(curate):
    write_file("list.csv", "donor,recipient\nbus,バス\n")
    recipe = """pair = "en-ja"
        [[steps]]
        command = "gather"
        source = "list.csv"
        output = "pairs.tsv"
        [[steps]]
        command = "split"
        test = 10
        output = "split.tsv"
    """
    result = curate("run", write_file("r.toml", recipe), status=1)
    assert "r.toml:8: step 2: --test must be in [0, 1]; got 10" in result.err
    assert not Path("processed").exists()


def test_accepts_numpy_scalars_and_iterators():
    pairs = api.gather(pd.DataFrame({"donor": ["bus"], "recipient": ["バス"]}), "en-ja").kept
    assert len(api.split(pairs, dev=np.float32(0), seed=np.int64(1)).kept) == 1
    assert len(api.adaptations(pairs.assign(kind="name"), kinds=iter(["name"])).rows.kept) == 1


def test_type_error_names_function():
    with pytest.raises(TypeError, match=r"split\(\) got an unexpected keyword argument 'tset'"):
        api.split(None, tset=0.1)
