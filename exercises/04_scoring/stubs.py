"""Lesson 04: Scoring many right answers. Fill these in, then run `pytest exercises/04_scoring`."""

import numpy as np


def clipped_matches(output: list[str], references: list[list[str]], n: int) -> int:
    """How many of the output's n-grams match.

    Each counts at most as often as it occurs in the reference that has it most often. (8 minutes)
    """
    raise NotImplementedError


def recall_curve(bleu: np.ndarray) -> np.ndarray:
    """bleu (N outputs, M references) -> (N,): the recall of the first output, the first two, and so on. (5 minutes)"""
    raise NotImplementedError


def distinct_within(outputs: list[list[str]]) -> float:
    """Distinct-1 of each event's own list of outputs, averaged over events. Split an output at spaces. (5 minutes)"""
    raise NotImplementedError


def event_gain(scores: np.ndarray) -> float:
    """scores[i, j] is the score of the outputs for event i against the references of event j.

    (N, N) -> the mean score with the right event, minus the mean score with a wrong one. (4 minutes)
    """
    raise NotImplementedError
