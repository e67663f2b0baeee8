"""Lesson 01: what each answer is called with, and the mistakes that are known by name."""

from collections import Counter

import numpy as np
from cwvae_tf.exercises.samples import padded_ids

from cwvae_tf.course.exercises import Exercise

from .solutions import count_answers, leaked_share, mean_over_words, pad_rows


def for_count_answers(random: np.random.Generator) -> tuple:
    events, targets = ["bakes", "runs", "naps"], ["happy", "tired", "proud", "none", "full"]
    return ([(events[random.integers(3)], targets[random.integers(5)]) for _ in range(20)],)


def for_pad_rows(random: np.random.Generator) -> tuple:
    return ([random.integers(4, 50, length).tolist() for length in random.permutation([2, 5, 3])],)


def for_mean_over_words(random: np.random.Generator) -> tuple:
    return random.normal(size=(3, 5)), padded_ids(random)


def for_leaked_share(random: np.random.Generator) -> tuple:
    train = [
        "Bake a cake",
        "walk  the dog",
        "pay the bill",
        "go home",
        "read",
        "sleep",
        "go home",
        "go home",
        "go home",
    ]
    test = ["bake a cake", " walk the dog", "go home", "go home", "wash up", "bake", "gohome"]
    return train, test + ["sing"] * int(random.integers(4))


EXERCISES = [
    Exercise(
        count_answers,
        for_count_answers,
        {
            "repeats counted: a target that two people gave is one answer": lambda pairs: dict(
                Counter(event for event, _ in pairs)
            ),
        },
    ),
    Exercise(
        pad_rows,
        for_pad_rows,
        {
            "padding in front: it goes after the words": lambda rows: pad_rows([row[::-1] for row in rows])[:, ::-1],
            "rows were cut: T is the longest length": lambda rows: np.array(
                [row[: min(map(len, rows))] for row in rows]
            ),
        },
    ),
    Exercise(
        mean_over_words,
        for_mean_over_words,
        {
            "padding counted: its values are in the mean": lambda values, ids: values.mean(axis=1),
            "padding counted: divide by each row's number of words, not by T": lambda values, ids: (
                values * (ids != 0)
            ).mean(axis=1),
            "this is the sum: divide it by the number of words": lambda values, ids: (values * (ids != 0)).sum(axis=1),
        },
    ),
    Exercise(
        leaked_share,
        for_leaked_share,
        {
            "letter case and spacing hid two leaks": lambda train, test: np.mean([event in train for event in test]),
            "spacing hid a leak": lambda train, test: np.mean(
                [event.lower() in map(str.lower, train) for event in test]
            ),
            "repeats in `test` were dropped: count every entry": lambda train, test: leaked_share(
                train, list(set(test))
            ),
            "train and test swapped: the share is of test": lambda train, test: leaked_share(test, train),
        },
    ),
]
