"""Lesson 08: what each answer is called with, and the mistakes that are known by name."""

import numpy as np
from cwvae_tf.exercises.samples import padded_ids

from cwvae_tf.course.exercises import Exercise

from .solutions import draw_both, max_pooled_context, stepwise_kl


def for_max_pooled_context(random: np.random.Generator) -> tuple:
    return random.dirichlet(np.ones(4), (3, 5)), random.normal(size=(3, 4, 6)), padded_ids(random) != 0


def for_draw_both(random: np.random.Generator) -> tuple:
    return tuple(random.normal(size=shape) for shape in [(3, 5), (5, 8), (9, 8), (3, 2, 4)])


def for_stepwise_kl(random: np.random.Generator) -> tuple:
    return random.exponential(size=(3, 5, 4)), padded_ids(random)


EXERCISES = [
    Exercise(
        max_pooled_context,
        for_max_pooled_context,
        {
            "padding counted: only real readers take part": lambda weights, states, real: (weights @ states).max(
                axis=1
            ),
            "padding counted: a 0 there beats every negative value": lambda weights, states, real: (
                weights @ states * real[..., None]
            ).max(axis=1),
            "the weights were pooled first: that works only for a mean": lambda weights, states, real: (
                (weights * real[..., None]).max(axis=1)[:, None] @ states
            )[:, 0],
        },
    ),
    Exercise(
        draw_both,
        for_draw_both,
        {
            "z was drawn given the mean of z_c': it must see the sample": lambda event, first, second, noise: np.hstack(
                [
                    draw_both(event, first, second, noise)[:, :4],
                    draw_both(event, first, second, noise * [[0], [1]])[:, 4:],
                ]
            ),
            "one noise was used twice: each latent has its own": lambda event, first, second, noise: draw_both(
                event, first, second, noise[:, [0, 0]]
            ),
            "joined the other way round: `second` reads z_c' first": lambda event, first, second, noise: draw_both(
                event, first, np.roll(second, 4, axis=0), noise
            ),
        },
    ),
    Exercise(
        stepwise_kl,
        for_stepwise_kl,
        {
            "padding counted: there is no latent after the end": lambda kl, target: stepwise_kl(kl, target + 1),
            "mean for sum: the steps of a pair add up": lambda kl, target: kl.sum(axis=2)[target != 0].mean(),
            "mean for sum: the dimensions add up": lambda kl, target: stepwise_kl(kl, target) / kl.shape[2],
            "this is the batch's total: average over its pairs": lambda kl, target: stepwise_kl(kl, target) * len(kl),
        },
    ),
]
