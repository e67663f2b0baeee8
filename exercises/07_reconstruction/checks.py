"""Lesson 07: what each answer is called with, and the mistakes that are known by name."""

import numpy as np

from cwvae_tf.course.exercises import Exercise

from .solutions import events_left, rerank, unbeaten


def for_events_left(random: np.random.Generator) -> tuple:
    return (random.integers(1, 30, (3, 5)),)


def for_rerank(random: np.random.Generator) -> tuple:
    return random.uniform(2, 8, 7), random.uniform(2, 20, 7), 0.3


def for_unbeaten(random: np.random.Generator) -> tuple:
    precision = random.uniform(5, 20, 9)
    return precision, 25 - precision + random.normal(0, 3, 9)


EXERCISES = [
    Exercise(
        events_left,
        for_events_left,
        {
            "wrong direction: this is about p(target | event)": lambda counts: events_left(counts.T),
            "this is the entropy: `exp` is missing": lambda counts: np.log(events_left(counts)),
        },
    ),
    Exercise(
        rerank,
        for_rerank,
        {
            "worst first: these are losses, so lower is better": lambda forward, backward, weight: rerank(
                -forward, -backward, weight
            ),
            "the weight belongs on the reconstructor's term": lambda forward, backward, weight: rerank(
                backward, forward, weight
            ),
            "the weight was left out": lambda forward, backward, weight: rerank(forward, backward, 1.0),
        },
    ),
    Exercise(
        unbeaten,
        for_unbeaten,
        {
            "these are the best on each score: a compromise can be unbeaten too": lambda p, r: sorted(
                {int(p.argmax()), int(r.argmax())}
            ),
            "these beat nobody: look for those that nobody beats": lambda p, r: unbeaten(-p, -r),
        },
    ),
]
