import numpy as np
import pytest
from scipy import special, stats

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


@pytest.mark.parametrize("rows", [2, 10, 3_000])
def test_mutual_information_lies_between_0_and_the_kl_even_where_both_are_tiny(rows):
    for seed in range(3 if rows > 100 else 40):
        random = np.random.default_rng(seed)
        means, scales = 0.03 * random.standard_normal((rows, 8)), np.exp(0.01 * random.standard_normal((rows, 8)))
        kl = np.mean(np.sum((means**2 + scales**2 - 1) / 2 - np.log(scales), axis=1))
        assert 0 < mutual_information(means, scales, random) <= kl


@pytest.mark.parametrize(("gap", "scale"), [(0.05, 1.0), (0.8, 0.6), (0.0, 0.5)])
def test_mutual_information_agrees_with_an_integral(gap, scale):
    """Two rows, both far from the prior, so the KL is no guide."""
    z, means, scales = np.linspace(-9, 15, 9_001), np.array([[3 - gap], [3 + gap]]), np.array([[1.0], [scale]])
    densities = stats.norm.pdf(z, means, scales)
    exact = special.rel_entr(densities, densities.mean(axis=0)).mean(axis=0).sum() * (z[1] - z[0])
    assert mutual_information(means, scales, np.random.default_rng(0)) == pytest.approx(exact, rel=0.07)


def test_the_importance_estimate_is_the_log_of_the_mean_weight():
    assert importance_estimate(np.log([[0.1, 0.3]]) - 1_000) == pytest.approx(np.log(0.2) - 1_000)
