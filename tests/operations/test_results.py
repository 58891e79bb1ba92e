import json
import pickle
from typing import get_type_hints

import pandas as pd
import pytest
from helpers import EN_JA, write_file

from curate import api


@pytest.fixture(scope="module")
def pairs():
    return api.gather(pd.DataFrame(EN_JA[:8], columns=["donor", "recipient"]), "en-ja").kept


@pytest.fixture(scope="module")
def mlp(pairs):
    return api.train_mlp(pairs[:5], preset="paper").model


@pytest.fixture(scope="module")
def ot_model(tmp_path_factory):
    lexicon = write_file(
        tmp_path_factory.mktemp("ot") / "ar.tsv", "كتاب\tk i t aː b\nخبر\tx a b a r\n"
    )
    words = pd.DataFrame({"donor": ["كتاب", "خبر"], "recipient": ["kitabu", "habari"]})
    table = api.gather(words, "ar-sw").kept.assign(split="train")
    return api.train_ot(table, preset="small", lexicons={"ar": lexicon})[0], table


def test_results_behave_as_dicts_and_declare_every_key(pairs, mlp, ot_model, tmp_path):
    tableaux = write_file(
        tmp_path / "t.csv", "Input,Output,Frequency,A,B\nab,a,1,0,1\nab,ab,0,1,0\n"
    )
    ratings = pd.DataFrame({"word": "cup", "form": ["カップ", "クプ"], "rating": [5, 1]})
    for result in (
        api.evaluate(mlp, pairs, errors=True),
        api.evaluate(mlp, pairs[:5]),
        api.evaluate(*ot_model, split="train", errors=True, baselines=True),
        api.compare({"a": mlp, "b": mlp}, pairs),
        api.judge(mlp, ratings),
        api.cross_validate_mlp(pairs, 2, preset="paper", settings={"epochs": 1}),
        api.fit_tableaux(tableaux, sigma=1),
    ):
        assert json.loads(json.dumps(result)) == result == pickle.loads(pickle.dumps(result))
        assert set(result) <= set(get_type_hints(type(result)))
        assert all(getattr(result, key) is result[key] for key in result)
        assert len(repr(result)) < 120
        assert result._repr_html_().startswith("<table>")


def test_missing_key_raises_attribute_error():
    with pytest.raises(AttributeError, match="ModelScores has no 'errors'; keys: words"):
        _ = api.ModelScores(words=1).errors


def test_html_is_escaped_and_truncated(pairs, mlp):
    grammar = api.TableauxFit(
        weights={"<b>": 1.0}, ranking=[["<b>"], ["B"]], predictions=[{"<b>": "<b>"}] * 60
    )
    for result in (grammar, api.compare({"<b>": mlp, "b": mlp}, pairs)):
        assert "<b>" not in result._repr_html_()
        assert "&lt;b&gt;" in result._repr_html_()
    assert "10 more rows" in grammar._repr_html_()


def test_explanation_is_str_with_html_display(mlp, ot_model):
    model, _ = ot_model
    text = api.explain(model, "كتاب")
    assert isinstance(text, str) and "Derivation" in text
    assert text._repr_html_() == api.explain(model, "كتاب", format="html")
    assert pickle.loads(pickle.dumps(text))._repr_html_() == text._repr_html_()
    assert api.explain(mlp, "cup")._repr_html_().startswith("<pre>cup")
