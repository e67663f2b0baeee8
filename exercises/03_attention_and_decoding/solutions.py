"""Lesson 03: the solutions. stubs.py says what each function is for."""

import numpy as np


def dot_attention(query: np.ndarray, states: np.ndarray, mask: np.ndarray) -> np.ndarray:
    scores = (states * query[:, None]).sum(axis=-1) / np.sqrt(query.shape[-1])
    weights = np.exp(scores - scores.max(axis=1, keepdims=True)) * mask
    return weights / weights.sum(axis=1, keepdims=True)


def nucleus(probabilities: np.ndarray, mass: float) -> np.ndarray:
    order = np.argsort(-probabilities)
    before = np.cumsum(probabilities[order]) - probabilities[order]
    kept = probabilities.copy()
    kept[order[before >= mass]] = 0
    return kept / kept.sum()


def beam_step(scores: np.ndarray, log_probs: np.ndarray, width: int) -> list[tuple[int, int]]:
    totals = scores[:, None] + log_probs
    best = np.argsort(-totals, axis=None)[:width]
    return [divmod(int(place), log_probs.shape[1]) for place in best]
