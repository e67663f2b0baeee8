"""Lesson 06: the solutions. stubs.py says what each function is for."""

import numpy as np


def units_in_use(q_mean: np.ndarray, p_mean: np.ndarray, p_scale: np.ndarray, threshold: float) -> list[int]:
    moved = (q_mean - p_mean) / p_scale
    return np.flatnonzero(moved.var(axis=0) > threshold).tolist()


def ramp(steps: np.ndarray, start: int, end: int) -> np.ndarray:
    return np.clip((steps - start) / (end - start), 0, 1)


def floor_each_dimension(kl: np.ndarray, floor: float) -> float:
    return float(np.maximum(kl.mean(axis=0), floor).sum())
