"""Lesson 10: Wikihow and Descript in full. Fill these in, then run `pytest exercises/10_descript_and_wikihow`."""

import numpy as np


def standard_error(scores: np.ndarray) -> np.ndarray:
    """scores (models, seeds) -> (models,): the standard error of each model's mean. (3 minutes)"""
    raise NotImplementedError


def sign_flip_p(first: np.ndarray, second: np.ndarray, signs: np.ndarray) -> float:
    """A two-sided permutation test of two systems' scores (N,) on the same N events.

    Each row of signs (R, N) holds +1 and -1, and multiplies the N differences. Return the share of rows whose
    mean difference is at least as far from 0 as the real one. (6 minutes)
    """
    raise NotImplementedError
