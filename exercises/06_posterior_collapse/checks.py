"""Lesson 06: what each answer is called with, and the mistakes that are known by name."""

import numpy as np

from cwvae_tf.course.exercises import Exercise

from .solutions import floor_each_dimension, ramp, units_in_use


def for_units_in_use(random: np.random.Generator) -> tuple:
    p_mean, p_scale = 3 * random.normal(size=(40, 6)), np.tile([0.1, 0.1, 1, 1, 8, 8], (40, 1))
    moved = random.normal(size=(40, 6)) * [1, 0.003, 0.2, 0.03, 1, 0.03] + [0, 0, 0, 2, 0, 0]
    return p_mean + p_scale * moved, p_mean, p_scale, float(random.choice([0.01, 0.1]))


def for_ramp(random: np.random.Generator) -> tuple:
    return np.arange(0, 600, 50), int(random.integers(60, 200)), int(random.integers(300, 500))


def for_floor_each_dimension(random: np.random.Generator) -> tuple:
    return random.exponential([0.05, 0.4, 1.0, 3.0], (7, 4)), 0.5


EXERCISES = [
    Exercise(
        units_in_use,
        for_units_in_use,
        {
            "the prior's mean moves with the event: subtract it first": lambda q, p, scale, threshold: units_in_use(
                q, 0 * p, 1 + 0 * scale, threshold
            ),
            "a mean far from the prior's is not enough: take the variance over rows": lambda q, p, scale, threshold: (
                np.flatnonzero((((q - p) / scale) ** 2).mean(axis=0) > threshold).tolist()
            ),
            "not in the prior's units: divide by its scale": lambda q, p, scale, threshold: units_in_use(
                q, p, 1 + 0 * scale, threshold
            ),
            "variance for scale: divide by the standard deviation itself": lambda q, p, scale, threshold: units_in_use(
                q, p, scale**2, threshold
            ),
        },
    ),
    Exercise(
        ramp,
        for_ramp,
        {
            "the weight must stay between 0 and 1": lambda steps, start, end: (steps - start) / (end - start),
            "it reaches 1 too late: the rise takes end - start steps": lambda steps, start, end: ramp(
                steps, start, start + end
            ),
        },
    ),
    Exercise(
        floor_each_dimension,
        for_floor_each_dimension,
        {
            "the floor came before the mean over the batch": lambda kl, floor: np.maximum(kl, floor).mean(axis=0).sum(),
            "this is one floor for the total, as in the library": lambda kl, floor: max(kl.mean(axis=0).sum(), floor),
            "mean for sum: the dimensions add up": lambda kl, floor: floor_each_dimension(kl, floor) / kl.shape[1],
        },
    ),
]
