"""Lesson 01: Events as data. Fill these in, then run `pytest exercises/01_events_as_data`."""

import numpy as np


def count_answers(pairs: list[tuple[str, str]]) -> dict[str, int]:
    """How many different targets each event has. `pairs` holds (event, target), in any order. (3 minutes)"""
    raise NotImplementedError


def pad_rows(rows: list[list[int]]) -> np.ndarray:
    """B lists of ids -> (B, T) integers, where T is the longest length. Short rows end in 0s. (4 minutes)"""
    raise NotImplementedError


def mean_over_words(values: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """values (B, T) and ids (B, T) -> (B,): each row's mean over its real tokens. Id 0 is padding. (4 minutes)"""
    raise NotImplementedError


def leaked_share(train: list[str], test: list[str]) -> float:
    """The share of `test` entries, repeats counted, whose event is also in `train`.

    Events that differ only in letter case or in the amount of space between or around words are the same. (5 minutes)
    """
    raise NotImplementedError
