"""Lesson 06: Posterior collapse. Fill these in, then run `pytest exercises/06_posterior_collapse`."""

import numpy as np


def units_in_use(q_mean: np.ndarray, p_mean: np.ndarray, p_scale: np.ndarray, threshold: float) -> list[int]:
    """Which dimensions are active, in rising order. All three arrays are (B, Z), and each row has its own prior.

    Active: the posterior mean, in the units of its prior, has a variance over rows above `threshold`. (5 minutes)
    """
    raise NotImplementedError


def ramp(steps: np.ndarray, start: int, end: int) -> np.ndarray:
    """A KL weight for each of steps (N,): 0 up to `start`, 1 from `end` on, and a straight line between. (3 minutes)"""
    raise NotImplementedError


def floor_each_dimension(kl: np.ndarray, floor: float) -> float:
    """Free bits as Kingma et al. 2016 have them: each dimension has a floor of its own.

    kl (B, Z) -> average each dimension over the batch, raise it to at least `floor`, and add them up. (4 minutes)
    """
    raise NotImplementedError
