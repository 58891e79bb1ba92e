"""Preset resolution, and the `repr` of models and training results."""

import pandas as pd
import pytest
from helpers import EN_JA, write_file

from curate import api
from curate.training.ot.pipeline import load_learner_class
from curate.training.ot.presets.learner import Learner
from curate.training.ot.settings import PRESETS


@pytest.fixture(scope="module")
def table():
    """40 usable pairs and one unpronounceable pair."""
    pairs = pd.DataFrame([*EN_JA, ("123", "ワン")], columns=["donor", "recipient"])
    return api.gather(pairs, "en-ja").kept


@pytest.mark.parametrize("preset", PRESETS)
def test_ot_preset_resolves_to_learner_class(preset):
    assert issubclass(load_learner_class(preset), Learner)


@pytest.mark.parametrize(("settings", "label"), [({}, "paper"), ({"epochs": 2}, "custom")])
def test_mlp_repr_shows_pair_preset_and_size(table, tmp_path, settings, label):
    result = api.train_mlp(table, preset="paper", settings=settings)
    expected = f"<MlpModel en-ja, preset={label}, networks=1>"
    assert repr(result) == f"<TrainingResult {expected}, kept=40, rejected=1>"
    model, _ = result
    model.save(tmp_path / "model")
    assert repr(api.load_model(tmp_path / "model")) == expected


def test_ot_repr_shows_pair_preset_and_size(table, tmp_path):
    lexicons = {
        "en": write_file(tmp_path / "en.tsv", "bus\tb ʌ s\n"),
        "ja": write_file(tmp_path / "ja.tsv", "猫\tn e k o\n"),
    }
    result = api.train_ot(table, preset="paper", uniform=True, lexicons=lexicons)
    model, _ = result
    expected = f"<OTModel en-ja, preset=paper-uniform, constraints={len(model.weights)}>"
    assert repr(result) == f"<TrainingResult {expected}, kept=40, rejected=1>"
    model.save(tmp_path / "model")
    assert repr(api.load_model(tmp_path / "model")) == expected
