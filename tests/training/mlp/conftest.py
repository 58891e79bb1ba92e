import pandas as pd
import pytest
from helpers import EN_JA

from curate import api


@pytest.fixture(scope="package")
def loans():
    return api.gather(pd.DataFrame(EN_JA, columns=["donor", "recipient"]), "en-ja").kept


@pytest.fixture(scope="package")
def models(loans, tmp_path_factory):
    """A directory with the default and the paper model, each trained on 40 loans."""
    directory = tmp_path_factory.mktemp("models")
    for preset, epochs in (("default", 15), ("paper", 600)):
        api.train_mlp(loans, preset=preset, settings={"epochs": epochs}).model.save(
            directory / preset
        )
    return directory
