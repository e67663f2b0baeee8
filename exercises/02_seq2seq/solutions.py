"""Lesson 02: the solutions. stubs.py says what each function is for."""

import numpy as np


def final_state(vectors: np.ndarray, ids: np.ndarray, w: np.ndarray, u: np.ndarray) -> np.ndarray:
    state = np.zeros((len(ids), len(u)))
    for step in range(ids.shape[1]):
        new = np.tanh(vectors[:, step] @ w + state @ u)
        state = np.where(ids[:, step, None] != 0, new, state)
    return state


def bigram_nll(log_probs: np.ndarray, target: np.ndarray) -> np.ndarray:
    previous = np.column_stack([np.full(len(target), 2), target[:, :-1]])
    return -(log_probs[previous, target] * (target != 0)).sum(axis=1)


def perplexity(nll: np.ndarray, target: np.ndarray) -> float:
    return float(np.exp(nll.sum() / (target != 0).sum()))
