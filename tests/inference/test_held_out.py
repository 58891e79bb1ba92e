"""Evaluation never reports a model's training words as held out."""

import pandas as pd
import pytest
from helpers import EN_JA

from curate import api
from curate.errors import DataError


@pytest.fixture(scope="module")
def table():
    return api.align(
        api.gather(pd.DataFrame(EN_JA, columns=["donor", "recipient"]), "en-ja").kept
    ).kept


def train_model(table, seed=0):
    return api.train_mlp(table, preset="paper", seed=seed).model


def test_table_split_after_training_has_no_held_out_words(table, tmp_path):
    train_model(table).save(tmp_path / "model")
    split = api.split(table, test=0.3).kept
    scores = api.evaluate(tmp_path / "model", split)
    assert scores["words"] == scores["accuracy"] == 0 < scores["training_accuracy"]
    assert scores["seen_in_training"] == (split["split"] == "test").sum()
    with pytest.raises(DataError, match="trained on every word"):
        api.compare({"a": tmp_path / "model", "b": train_model(table, 1)}, split)


def test_scores_only_unseen_words_unless_split_is_train(table):
    scores = api.evaluate(train_model(table[:30]), table.assign(donor=table["donor"].str.title()))
    assert (scores["words"], scores["seen_in_training"]) == (10, 30)
    split = api.split(table).kept
    scores = api.evaluate(train_model(split), split, split="train")
    assert scores["words"] == scores["seen_in_training"] == (split["split"] == "train").sum()


def test_signature_distinguishes_models_data_and_seeds(table):
    def get_signature_fields(model):
        signature = api.evaluate(model, table[30:])["signature"]
        return dict(part.split(":") for part in signature.split("|"))

    base_fields = get_signature_fields(train_model(table[:30]))
    assert get_signature_fields(train_model(table[:30])) == base_fields
    for other_model, changed_field in (
        (train_model(table[:30], 1), "seed"),
        (train_model(table[:29]), "trained-on"),
    ):
        assert {
            name
            for name, value in get_signature_fields(other_model).items()
            if value != base_fields[name]
        } == {
            "model",
            changed_field,
        }
