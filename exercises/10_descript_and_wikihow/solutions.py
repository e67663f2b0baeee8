"""Lesson 10: the solutions. stubs.py says what each function is for."""

import numpy as np


def standard_error(scores: np.ndarray) -> np.ndarray:
    return scores.std(axis=1, ddof=1) / np.sqrt(scores.shape[1])


def sign_flip_p(first: np.ndarray, second: np.ndarray, signs: np.ndarray) -> float:
    differences = first - second
    return float((abs((signs * differences).mean(axis=1)) >= abs(differences.mean())).mean())
