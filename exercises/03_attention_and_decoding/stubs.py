"""Lesson 03: Attention and decoding. Fill these in, then run `pytest exercises/03_attention_and_decoding`."""

import numpy as np


def dot_attention(query: np.ndarray, states: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The softmax over real words of each state's dot product with the query, divided by sqrt(H).

    query (B, H), states (B, X, H), mask (B, X), true at real words -> (B, X). (7 minutes)
    """
    raise NotImplementedError


def nucleus(probabilities: np.ndarray, mass: float) -> np.ndarray:
    """Keep the fewest likeliest words that together have at least `mass`. Give the others 0, and renormalise.

    probabilities (V,) -> (V,), with the words in the same places. (8 minutes)
    """
    raise NotImplementedError


def beam_step(scores: np.ndarray, log_probs: np.ndarray, width: int) -> list[tuple[int, int]]:
    """The `width` best ways to go on, best first, each as (number of the hypothesis, id of the next word).

    scores (D,) is each hypothesis's log-probability so far, and log_probs (D, V) that of each next word. (7 minutes)
    """
    raise NotImplementedError
