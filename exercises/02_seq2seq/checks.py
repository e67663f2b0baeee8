"""Lesson 02: what each answer is called with, and the mistakes that are known by name."""

import numpy as np
from cwvae_tf.exercises.samples import padded_ids

from cwvae_tf.course.exercises import Exercise

from .solutions import bigram_nll, final_state, perplexity


def for_final_state(random: np.random.Generator) -> tuple:
    return random.normal(size=(3, 5, 2)), padded_ids(random), random.normal(size=(2, 4)), random.normal(size=(4, 4))


def for_bigram_nll(random: np.random.Generator) -> tuple:
    return np.log(random.dirichlet(np.ones(9), 9)), padded_ids(random)


def for_perplexity(random: np.random.Generator) -> tuple:
    return random.uniform(2, 9, 3), padded_ids(random)


EXERCISES = [
    Exercise(
        final_state,
        for_final_state,
        {
            "padding counted: a short row's state went on changing": lambda vectors, ids, w, u: final_state(
                vectors, ids + 1, w, u
            ),
            "padding wiped the state: a short row should keep it": lambda vectors, ids, w, u: (
                final_state(vectors, ids, w, u) * (ids[:, -1:] != 0)
            ),
            "no memory: the previous state is not used": lambda vectors, ids, w, u: final_state(vectors, ids, w, 0 * u),
        },
    ),
    Exercise(
        bigram_nll,
        for_bigram_nll,
        {
            "target not shifted: each word is predicted from itself": lambda log_probs, target: (
                -(log_probs[target, target] * (target != 0)).sum(axis=1)
            ),
            "padding counted: leave out the places where the target is 0": lambda log_probs, target: (
                -log_probs[np.insert(target[:, :-1], 0, 2, axis=1), target].sum(axis=1)
            ),
            "mean for sum: a sentence's loss is the sum over its words": lambda log_probs, target: (
                bigram_nll(log_probs, target) / (target != 0).sum(axis=1)
            ),
            "the first word is left out: it is predicted from <start>": lambda log_probs, target: (
                bigram_nll(log_probs, target) + log_probs[2, target[:, 0]]
            ),
            "wrong sign: the loss is minus the log-probability": lambda log_probs, target: (
                -bigram_nll(log_probs, target)
            ),
        },
    ),
    Exercise(
        perplexity,
        for_perplexity,
        {
            "padding counted: divide by the real tokens only": lambda nll, target: np.exp(nll.sum() / target.size),
            "this averages rows: pool all the tokens first": lambda nll, target: np.exp(
                nll / (target != 0).sum(axis=1)
            ).mean(),
            "this gives each row the same weight: give it to each token": lambda nll, target: np.exp(
                (nll / (target != 0).sum(axis=1)).mean()
            ),
            "this is the loss per token: `exp` is missing": lambda nll, target: np.log(perplexity(nll, target)),
        },
    ),
]
