"""Lesson 07: Reconstruction. Fill these in, then run `pytest exercises/07_reconstruction`."""

import numpy as np


def events_left(counts: np.ndarray) -> np.ndarray:
    """How generic each target is: exp(entropy of p(event | target)), the number of events that it leaves open.

    counts (events, targets) says how often each pair was seen. None is 0. -> (targets,). (6 minutes)
    """
    raise NotImplementedError


def rerank(forward: np.ndarray, backward: np.ndarray, weight: float) -> list[int]:
    """The indices of N candidates, best first, by log p(y | x) + weight * log p(x | y).

    forward (N,) is the decoder's NLL of each, and backward (N,) the reconstructor's. (3 minutes)
    """
    raise NotImplementedError


def unbeaten(precision: np.ndarray, recall: np.ndarray) -> list[int]:
    """The indices, rising, of the systems that no other beats on both scores at once. Two (N,). (5 minutes)"""
    raise NotImplementedError
