"""Lesson 09: Pretraining on stories. Fill these in, then run `pytest exercises/09_pretraining`."""

import numpy as np


def every_window(sentences: list[str]) -> list[tuple[str, str, str]]:
    """A (context, event, target) for every run of five sentences in a row, overlaps included.

    The context is the first three, joined with spaces. (4 minutes)
    """
    raise NotImplementedError


def pretraining_loss(neg_elbo: np.ndarray, story: tuple, aware: tuple, weight: float) -> float:
    """The batch's mean of -ELBO plus the weighted context term. neg_elbo is (B,).

    `story` is q(z_c) and `aware` is q(z_c'), each as (mean, scale), two arrays (B, Z). (7 minutes)
    """
    raise NotImplementedError


def carry_rows(old: np.ndarray, old_words: list[str], new: np.ndarray, new_words: list[str]) -> np.ndarray:
    """A copy of the embeddings `new` (V2, E), where each word that `old` (V1, E) knows has its old row. (5 minutes)"""
    raise NotImplementedError
