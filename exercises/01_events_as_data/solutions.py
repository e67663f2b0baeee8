"""Lesson 01: the solutions. stubs.py says what each function is for."""

from collections import Counter

import numpy as np


def count_answers(pairs: list[tuple[str, str]]) -> dict[str, int]:
    return dict(Counter(event for event, _ in set(pairs)))


def pad_rows(rows: list[list[int]]) -> np.ndarray:
    ids = np.zeros((len(rows), max(map(len, rows))), int)
    for number, row in enumerate(rows):
        ids[number, : len(row)] = row
    return ids


def mean_over_words(values: np.ndarray, ids: np.ndarray) -> np.ndarray:
    mask = ids != 0
    return (values * mask).sum(axis=1) / mask.sum(axis=1)


def leaked_share(train: list[str], test: list[str]) -> float:
    known = {tuple(event.lower().split()) for event in train}
    return sum(tuple(event.lower().split()) in known for event in test) / len(test)
