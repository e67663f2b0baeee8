"""Lesson 12: what each answer is called with, and the mistakes that are known by name."""

import numpy as np

from cwvae_tf.course.exercises import Exercise

from .solutions import split_by_source, unknown_share


def for_split_by_source(random: np.random.Generator) -> tuple:
    sources = random.permutation(np.repeat(["east", "hub", "north", "south", "west"], [1, 3, 1, 2, 9])).tolist()
    return sources, 0.25 if sources[0] == "west" else 0.27  # Exactly two sources' rows, or just over


def for_unknown_share(random: np.random.Generator) -> tuple:
    words = [f"word{number}" for number in range(14)]
    train, dev = ([" ".join(random.choice(words, random.integers(1, 8))) for _ in range(rows)] for rows in (7, 5))
    return train, dev, 2


EXERCISES = [
    Exercise(
        split_by_source,
        for_split_by_source,
        {
            "this splits rows: a source must stay on one side": lambda sources, share: list(
                range(int(np.ceil(share * len(sources))))
            ),
            "these are the rows to train on": lambda sources, share: sorted(
                set(range(len(sources))) - set(split_by_source(sources, share))
            ),
        },
    ),
    Exercise(
        unknown_share,
        for_unknown_share,
        {
            "off by one: a word seen exactly `min_count` times is known": lambda train, dev, least: unknown_share(
                train, dev, least + 1
            ),
            "each word was counted once: count its repeats too": lambda train, dev, least: unknown_share(
                train, list(set(" ".join(dev).split())), least
            ),
            "dev went into the vocabulary: count the words of train alone": lambda train, dev, least: unknown_share(
                train + dev, dev, least
            ),
        },
    ),
]
