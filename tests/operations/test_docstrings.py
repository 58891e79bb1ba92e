import doctest
import inspect
import pydoc
import re
from pathlib import Path

import pandas as pd
import pytest

from curate import api

FUNCTION_NAMES = [name for name in api.__all__ if inspect.isfunction(getattr(api, name))]


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"api": api, "pd": pd, "Path": Path}
    test = doctest.DocTestParser().get_doctest(getattr(api, name).__doc__, namespace, name, None, 0)
    assert any(f"api.{name}(" in example.source for example in test.examples)
    output = []
    result = doctest.DocTestRunner(verbose=False).run(test, out=output.append)
    assert result.failed == 0, "".join(output)


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_docstring_has_all_sections_and_parameters(name):
    function = getattr(api, name)
    headings = re.findall(r"^(\w+)\n-+$", function.__doc__, re.M)
    assert headings == ["Parameters", "Returns", "Raises", "Examples"]
    section = function.__doc__.partition("Parameters\n")[2].partition("\n\n")[0]
    documented_names = re.findall(r"^(\w+) : [^,\n].*\n    \S", section, re.M)
    assert documented_names == list(inspect.signature(function).parameters)
    assert not re.search(r"Annotated|Option\(|ForwardRef|--[a-z]", pydoc.render_doc(function))


def test_option_text_is_shared_with_command_help(curate):
    text = "Override a setting of the preset, such as epochs=20."
    assert text in api.train_mlp.__doc__
    assert text in " ".join(curate("train", "mlp", "--help").out.split())
