"""Arguments that several lessons' checks share. Every axis has a size of its own, so that a mix-up shows."""

import numpy as np


def padded_ids(random: np.random.Generator) -> np.ndarray:
    """(3, 5): rows of 2, 4 and 5 ids from 3 to 8, in a random order, and 0 for padding."""
    return random.integers(3, 9, (3, 5)) * (np.arange(5) < random.permutation([2, 4, 5])[:, None])


def gaussian(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A mean and a scale, (3, 4) each."""
    return random.normal(size=(3, 4)), random.uniform(0.3, 2, (3, 4))
