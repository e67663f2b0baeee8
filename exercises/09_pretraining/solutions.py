"""Lesson 09: the solutions. stubs.py says what each function is for."""

import numpy as np


def every_window(sentences: list[str]) -> list[tuple[str, str, str]]:
    starts = range(len(sentences) - 4)
    return [(" ".join(sentences[n : n + 3]), sentences[n + 3], sentences[n + 4]) for n in starts]


def pretraining_loss(neg_elbo: np.ndarray, story: tuple, aware: tuple, weight: float) -> float:
    (mean, scale), (other_mean, other_scale) = story, aware
    kl = np.log(other_scale / scale) + (scale**2 + (mean - other_mean) ** 2) / (2 * other_scale**2) - 0.5
    return float((neg_elbo + weight * kl.sum(axis=1)).mean())


def carry_rows(old: np.ndarray, old_words: list[str], new: np.ndarray, new_words: list[str]) -> np.ndarray:
    known = dict(zip(old_words, old, strict=True))
    return np.array([known.get(word, row) for word, row in zip(new_words, new, strict=True)])
