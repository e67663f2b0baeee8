"""Lesson 05: the solutions. stubs.py says what each function is for."""

import numpy as np


def elbo_gap(prior: np.ndarray, likelihood: np.ndarray, q: np.ndarray) -> float:
    posterior = prior * likelihood / (prior * likelihood).sum()
    return float((q * np.log(q / posterior)).sum())


def gaussian_kl(q_mean: np.ndarray, q_scale: np.ndarray, p_mean: np.ndarray, p_scale: np.ndarray) -> np.ndarray:
    each = np.log(p_scale / q_scale) + (q_scale**2 + (q_mean - p_mean) ** 2) / (2 * p_scale**2) - 0.5
    return each.sum(axis=1)


def latents_for_generating(prior_output: np.ndarray, posterior_output: np.ndarray, noise: np.ndarray) -> np.ndarray:
    mean, log_variance = np.split(prior_output, 2, axis=1)
    return mean + np.exp(0.5 * log_variance) * noise


def effective_samples(log_weights: np.ndarray) -> np.ndarray:
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    return weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
