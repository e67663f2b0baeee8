"""Lesson 11: the solutions. stubs.py says what each function is for."""

import numpy as np


def pooled_perplexity(perplexities: np.ndarray, tokens: np.ndarray) -> float:
    return float(np.exp((tokens * np.log(perplexities)).sum() / tokens.sum()))


def kappa(first: np.ndarray, second: np.ndarray) -> float:
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return float(((first == second).mean() - chance) / (1 - chance))
