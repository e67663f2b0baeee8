"""Lesson 04: the solutions. stubs.py says what each function is for."""

from collections import Counter

import numpy as np


def clipped_matches(output: list[str], references: list[list[str]], n: int) -> int:
    def count(words: list[str]) -> Counter:
        return Counter(tuple(words[start : start + n]) for start in range(len(words) - n + 1))

    return sum(min(times, max(count(words)[gram] for words in references)) for gram, times in count(output).items())


def recall_curve(bleu: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(bleu, axis=0).mean(axis=1)


def distinct_within(outputs: list[list[str]]) -> float:
    words = [" ".join(group).split() for group in outputs]
    return float(np.mean([len(set(group)) / len(group) for group in words]))


def event_gain(scores: np.ndarray) -> float:
    is_right = np.eye(len(scores), dtype=bool)
    return float(scores[is_right].mean() - scores[~is_right].mean())
