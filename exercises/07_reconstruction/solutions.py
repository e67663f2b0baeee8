"""Lesson 07: the solutions. stubs.py says what each function is for."""

import numpy as np


def events_left(counts: np.ndarray) -> np.ndarray:
    p = counts / counts.sum(axis=0)
    return np.exp(-(p * np.log(p)).sum(axis=0))


def rerank(forward: np.ndarray, backward: np.ndarray, weight: float) -> list[int]:
    return np.argsort(forward + weight * backward).tolist()


def unbeaten(precision: np.ndarray, recall: np.ndarray) -> list[int]:
    return [n for n in range(len(recall)) if not ((precision > precision[n]) & (recall > recall[n])).any()]
