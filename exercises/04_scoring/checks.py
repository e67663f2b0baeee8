"""Lesson 04: what each answer is called with, and the mistakes that are known by name."""

import numpy as np

from cwvae_tf.course.exercises import Exercise

from .solutions import clipped_matches, distinct_within, event_gain, recall_curve


def for_clipped_matches(random: np.random.Generator) -> tuple:
    output, *references = (random.choice(["the", "cake"], length).tolist() for length in (14, 4, 5, 6))
    return output, references, int(random.integers(1, 3))


def for_recall_curve(random: np.random.Generator) -> tuple:
    return (random.uniform(0, 100, (5, 3)),)


def for_distinct_within(random: np.random.Generator) -> tuple:
    words = ["to", "eat", "bake", "share", "rest", "be", "kind"]
    return ([[" ".join(random.choice(words, random.integers(1, 5))) for _ in range(3)] for _ in range(4)],)


def for_event_gain(random: np.random.Generator) -> tuple:
    return (random.uniform(0, 10, (4, 4)) + 5 * np.eye(4),)


EXERCISES = [
    Exercise(
        clipped_matches,
        for_clipped_matches,
        {
            "not clipped: a repeated n-gram was counted every time": lambda output, references, n: clipped_matches(
                output, [[w for words in references * 20 for w in [*words, ""]]], n
            ),
            "the references' counts were added: take the highest": lambda output, references, n: clipped_matches(
                output, [[w for words in references for w in [*words, ""]]], n
            ),
        },
    ),
    Exercise(
        recall_curve,
        for_recall_curve,
        {
            "precision and recall swapped: each reference looks for its best output": lambda bleu: (
                np.cumsum(bleu.max(axis=1)) / np.arange(1, len(bleu) + 1)
            ),
            "each output stands alone here: the earlier ones still count": lambda bleu: bleu.mean(axis=1),
        },
    ),
    Exercise(
        distinct_within,
        for_distinct_within,
        {
            "the events were pooled: score each event's list by itself": lambda outputs: distinct_within(
                [[text for group in outputs for text in group]]
            ),
            "each output was scored alone: pool the outputs of one event": lambda outputs: distinct_within(
                [[text] for group in outputs for text in group]
            ),
        },
    ),
    Exercise(
        event_gain,
        for_event_gain,
        {
            "the control includes the right events: leave the diagonal out": lambda scores: (
                np.diag(scores).mean() - scores.mean()
            ),
            "wrong sign: right minus wrong": lambda scores: -event_gain(scores),
        },
    ),
]
