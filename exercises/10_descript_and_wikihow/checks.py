"""Lesson 10: what each answer is called with, and the mistakes that are known by name."""

import numpy as np

from cwvae_tf.course.exercises import Exercise

from .solutions import sign_flip_p, standard_error


def for_standard_error(random: np.random.Generator) -> tuple:
    return (random.normal(10, 1, (5, 3)),)


def for_sign_flip_p(random: np.random.Generator) -> tuple:
    first = random.integers(5, 30, 32)  # Whole scores for 32 events give exact means, and so true ties.
    return first, first + random.integers(-3, 3, 32), random.choice([-1, 1], (200, 32))


EXERCISES = [
    Exercise(
        standard_error,
        for_standard_error,
        {
            "this is the spread of single runs: divide by sqrt(seeds)": lambda scores: scores.std(axis=1, ddof=1),
            "divided by n, not n - 1: pass `ddof=1`": lambda scores: scores.std(axis=1) / np.sqrt(scores.shape[1]),
        },
    ),
    Exercise(
        sign_flip_p,
        for_sign_flip_p,
        {
            "one-sided: compare absolute values": lambda first, second, signs: (
                signs @ (first - second) >= (first - second).sum()
            ).mean(),
            "the other tail: count the rows that are at least as far from 0": lambda first, second, signs: (
                1 - sign_flip_p(first, second, signs)
            ),
        },
    ),
]
