"""Lesson 11: what each answer is called with, and the mistakes that are known by name."""

import numpy as np

from cwvae_tf.course.exercises import Exercise

from .solutions import kappa, pooled_perplexity


def for_pooled_perplexity(random: np.random.Generator) -> tuple:
    return random.uniform(5, 40, 4), random.integers(500, 9000, 4)


def for_kappa(random: np.random.Generator) -> tuple:
    first = random.random(40) < 0.8
    return first, first ^ (random.random(40) < 0.25)


EXERCISES = [
    Exercise(
        pooled_perplexity,
        for_pooled_perplexity,
        {
            "this is the plain mean: average the logs, weighted by tokens": lambda values, tokens: values.mean(),
            "weighted, but average the logs and not the perplexities": lambda values, tokens: np.average(
                values, weights=tokens
            ),
            "each relation counts the same here: weight them by tokens": lambda values, tokens: np.exp(
                np.log(values).mean()
            ),
        },
    ),
    Exercise(
        kappa,
        for_kappa,
        {
            "this is the raw agreement: take chance away": lambda first, second: (first == second).mean(),
            "chance lacks a term: they also agree when both say no": lambda a, b: (
                ((a == b).mean() - a.mean() * b.mean()) / (1 - a.mean() * b.mean())
            ),
            "chance is not a half: it follows from each rater's rate of yes": lambda first, second: (
                2 * (first == second).mean() - 1
            ),
        },
    ),
]
