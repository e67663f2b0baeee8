"""Lesson 08: the solutions. stubs.py says what each function is for."""

import numpy as np


def max_pooled_context(weights: np.ndarray, states: np.ndarray, is_reader: np.ndarray) -> np.ndarray:
    contexts = weights @ states
    return np.where(is_reader[:, :, None], contexts, -np.inf).max(axis=1)


def draw_both(event: np.ndarray, first: np.ndarray, second: np.ndarray, noise: np.ndarray) -> np.ndarray:
    def draw(output: np.ndarray, noise: np.ndarray) -> np.ndarray:
        mean, spread = np.split(output, 2, axis=1)
        return mean + np.log1p(np.exp(spread)) * noise

    aware = draw(event @ first, noise[:, 0])
    z = draw(np.hstack([aware, event]) @ second, noise[:, 1])
    return np.hstack([aware, z])


def stepwise_kl(kl: np.ndarray, target: np.ndarray) -> float:
    return float((kl.sum(axis=2) * (target != 0)).sum(axis=1).mean())
