"""Lesson 09: what each answer is called with, and the mistakes that are known by name."""

import numpy as np
from cwvae_tf.exercises.samples import gaussian

from cwvae_tf.course.exercises import Exercise

from .solutions import carry_rows, every_window, pretraining_loss


def for_every_window(random: np.random.Generator) -> tuple:
    return ([f"Sentence {number}." for number in range(random.integers(6, 12))],)


def for_pretraining_loss(random: np.random.Generator) -> tuple:
    return random.uniform(2, 9, 3), gaussian(random), gaussian(random), float(random.uniform(0.05, 0.5))


def for_carry_rows(random: np.random.Generator) -> tuple:
    words = ["cake", "oven", "bake", "proud", "none", "happy", "smoke", "tart"]
    old_words, new_words = (random.permutation(words)[:size].tolist() for size in (5, 7))
    return random.normal(size=(5, 3)), old_words, random.normal(size=(7, 3)), new_words


EXERCISES = [
    Exercise(
        every_window,
        for_every_window,
        {
            "the last window is missing": lambda sentences: every_window(sentences[:-1]),
            "these windows do not overlap: start one at every sentence": lambda sentences: every_window(sentences)[::5],
        },
    ),
    Exercise(
        pretraining_loss,
        for_pretraining_loss,
        {
            "reversed KL: q(z_c), of the story, comes first": lambda loss, story, aware, weight: pretraining_loss(
                loss, aware, story, weight
            ),
            "wrong sign: in a loss, the KL is added": lambda loss, story, aware, weight: pretraining_loss(
                loss, story, aware, -weight
            ),
            "mean for sum: the KLs of the Z dimensions add up": lambda loss, story, aware, weight: pretraining_loss(
                loss, story, aware, weight / 4
            ),
        },
    ),
    Exercise(
        carry_rows,
        for_carry_rows,
        {
            "rows were copied by position: match them by word": lambda old, old_words, new, new_words: np.vstack(
                [old, new[len(old) :]]
            ),
            "new words lost their starting rows": lambda old, old_words, new, new_words: carry_rows(
                old, old_words, 0 * new, new_words
            ),
        },
    ),
]
