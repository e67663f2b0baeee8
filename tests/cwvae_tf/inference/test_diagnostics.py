import numpy as np
import pytest

from cwvae_tf.inference.diagnostics import active_units, mutual_information
from cwvae_tf.inference.likelihood import importance_estimate


def test_active_units():
    assert active_units(np.random.default_rng(0).standard_normal((500, 4)) * [1, 0.2, 0.05, 0] + 3) == 2


def test_mutual_information_of_known_channels():
    random, ones = np.random.default_rng(0), np.ones((1_000, 1))
    assert mutual_information(0 * ones, ones, random) == pytest.approx(0, abs=1e-9)
    assert mutual_information(100.0 * (np.arange(1_000)[:, None] % 4), ones, random) == pytest.approx(np.log(4))
    gaussian_channel = 0.5 * np.log(1 + 3**2)
    assert mutual_information(3 * random.standard_normal((1_000, 1)), ones, random) == pytest.approx(
        gaussian_channel, abs=0.1
    )


def test_the_importance_estimate_is_the_log_of_the_mean_weight():
    assert importance_estimate(np.log([[0.1, 0.3]]) - 1_000) == pytest.approx(np.log(0.2) - 1_000)
