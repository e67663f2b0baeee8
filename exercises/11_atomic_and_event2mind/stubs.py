"""Lesson 11: ATOMIC and Event2Mind in full. Fill these in, then run `pytest exercises/11_atomic_and_event2mind`."""

import numpy as np


def pooled_perplexity(perplexities: np.ndarray, tokens: np.ndarray) -> float:
    """The perplexity of all relations' test tokens together, from each one's perplexity and count (R,). (5 minutes)"""
    raise NotImplementedError


def kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Cohen's kappa of two raters' votes (N,), true for yes: (agreement - chance) / (1 - chance).

    Chance is how often they would agree if each voted at random, at their own rate of yes. (6 minutes)
    """
    raise NotImplementedError
