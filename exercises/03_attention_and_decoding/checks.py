"""Lesson 03: what each answer is called with, and the mistakes that are known by name."""

import numpy as np
from cwvae_tf.exercises.samples import padded_ids

from cwvae_tf.course.exercises import Exercise

from .solutions import beam_step, dot_attention, nucleus


def for_dot_attention(random: np.random.Generator) -> tuple:
    return random.normal(size=(3, 4)), random.normal(size=(3, 5, 4)), padded_ids(random) != 0


def for_nucleus(random: np.random.Generator) -> tuple:
    if random.random() < 0.5:  # The mass is met exactly.
        return random.permutation([0.5, 0.25, 0.125, 0.0625, 0.0625]), 0.75
    return random.dirichlet(np.full(9, 2.0)), float(random.uniform(0.6, 0.8))


def for_beam_step(random: np.random.Generator) -> tuple:
    return -random.uniform(0, 3, 3), np.log(random.dirichlet(np.ones(7), 3)), 4


EXERCISES = [
    Exercise(
        dot_attention,
        for_dot_attention,
        {
            "padding counted: it gets some of the attention": lambda query, states, mask: dot_attention(
                query, states, mask | True
            ),
            "masked after the softmax: the rows no longer sum to 1": lambda query, states, mask: (
                dot_attention(query, states, mask | True) * mask
            ),
            "padding counted: a score of 0 still has weight exp(0)": lambda query, states, mask: dot_attention(
                query, states * mask[..., None], mask | True
            ),
            "the scores were not divided by sqrt(H)": lambda query, states, mask: dot_attention(
                2 * query, states, mask
            ),
        },
    ),
    Exercise(
        nucleus,
        for_nucleus,
        {
            "not renormalised: the result must sum to 1": lambda p, mass: p * (nucleus(p, mass) > 0),
            "one word short: keep the word that crosses `mass` too": lambda p, mass: nucleus(
                p, np.cumsum(np.sort(p)[::-1])[(nucleus(p, mass) > 0).sum() - 2] - 1e-9
            ),
            "sorted: each word must stay in its own place": lambda p, mass: np.sort(nucleus(p, mass))[::-1],
        },
    ),
    Exercise(
        beam_step,
        for_beam_step,
        {
            "the hypotheses' scores so far were left out": lambda scores, log_probs, width: beam_step(
                0 * scores, log_probs, width
            ),
            "these are the worst: a higher log-probability is better": lambda scores, log_probs, width: beam_step(
                -scores, -log_probs, width
            ),
        },
    ),
]
