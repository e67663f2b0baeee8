"""A tiny base, and a model that is tuned on it."""

import pytest

import cwvae_tf
from tests.cwvae_tf.pretrained.bases import write_base
from tests.helpers import write_own_data


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return write_base(tmp_path_factory.mktemp("bases") / "llama")


@pytest.fixture(scope="session")
def tuned(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    settings = {"model": "commonsense", "base": tiny, "learning_rate": 0.02, "passes": 12, "epochs": 2, "max_words": 8}
    return cwvae_tf.train_model(folder / "run", score=False, data=write_own_data(folder / "own.csv"), **settings)
