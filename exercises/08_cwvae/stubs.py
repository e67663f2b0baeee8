"""Lesson 08: CWVAE. Fill these in, then run `pytest exercises/08_cwvae`."""

import numpy as np


def max_pooled_context(weights: np.ndarray, states: np.ndarray, is_reader: np.ndarray) -> np.ndarray:
    """Each reader's context vector, pooled by the maximum over the real readers instead of the mean.

    Attention weights (B, I, J), the states that are read (B, J, W), is_reader (B, I) -> (B, W). (7 minutes)
    """
    raise NotImplementedError


def draw_both(event: np.ndarray, first: np.ndarray, second: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Draw z_c' with noise[:, 0], then z with noise[:, 1], and return them joined: (B, 2Z).

    Each prior is one matrix: input @ matrix gives Z means, and then Z numbers whose softplus is the scale.
    `first` (H, 2Z) reads the event (B, H). `second` (Z + H, 2Z) reads z_c' joined with the event.
    noise is (B, 2, Z). softplus(a) is log(1 + exp(a)). (10 minutes)
    """
    raise NotImplementedError


def stepwise_kl(kl: np.ndarray, target: np.ndarray) -> float:
    """VRNMT's KL term of the loss, in nats per pair, from the KL of each step and dimension.

    kl (B, Y, Z) and target (B, Y), with 0 for padding -> one number. (4 minutes)
    """
    raise NotImplementedError
