"""Lesson 02: Seq2Seq. Fill these in, then run `pytest exercises/02_seq2seq`."""

import numpy as np


def final_state(vectors: np.ndarray, ids: np.ndarray, w: np.ndarray, u: np.ndarray) -> np.ndarray:
    """Run h = tanh(x @ w + h @ u) from left to right, from h = 0. Return h after each row's last real word.

    vectors (B, T, E), ids (B, T) with 0 for padding, w (E, H), u (H, H) -> (B, H). (8 minutes)
    """
    raise NotImplementedError


def bigram_nll(log_probs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The loss of a decoder that remembers one word: log_probs[a, b] is log p(next word is b | last word was a).

    log_probs (V, V) and target (B, Y) -> (B,). Id 0 is padding. Id 2 is <start>, which `target` lacks. (8 minutes)
    """
    raise NotImplementedError


def perplexity(nll: np.ndarray, target: np.ndarray) -> float:
    """One perplexity for the whole batch, from each row's summed loss (B,) and the ids (B, Y). (4 minutes)"""
    raise NotImplementedError
