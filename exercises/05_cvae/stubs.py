"""Lesson 05: The CVAE. Fill these in, then run `pytest exercises/05_cvae`."""

import numpy as np


def elbo_gap(prior: np.ndarray, likelihood: np.ndarray, q: np.ndarray) -> float:
    """KL(q || true posterior), in nats, for a latent with N values.

    prior (N,) is p(z | x), likelihood (N,) is p(y | x, z) for the one y that was seen, and q is (N,). (5 minutes)
    """
    raise NotImplementedError


def gaussian_kl(q_mean: np.ndarray, q_scale: np.ndarray, p_mean: np.ndarray, p_scale: np.ndarray) -> np.ndarray:
    """KL(q || p) of diagonal Gaussians, in NumPy. A scale is a standard deviation. Four (B, Z) -> (B,). (6 minutes)"""
    raise NotImplementedError


def latents_for_generating(prior_output: np.ndarray, posterior_output: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """S latents for each of B new events, from standard normal noise (S, B, Z) -> (S, B, Z).

    Each network's output is (B, 2Z): Z means, then Z log variances.
    Use only what would exist when generating. (5 minutes)
    """
    raise NotImplementedError


def effective_samples(log_weights: np.ndarray) -> np.ndarray:
    """(sum of w) ** 2 / (sum of w ** 2) for each row: log weights (B, S) -> (B,).

    The log weights may be near -1000, where `np.exp` gives 0. (6 minutes)
    """
    raise NotImplementedError
