"""Outputs in the making: what greedy decoding, sampling and beam search all extend, one word at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import numpy as np

from cwvae_tf.text.vocabulary import END, PAD, START, UNKNOWN

Ids = tuple[int, ...]
Arrays = Any  # Any nest of dictionaries, lists and tuples, with a row for each hypothesis in every array
Step = Callable[[Arrays, Arrays, np.ndarray], tuple[np.ndarray, Arrays]]  # -> log-probabilities and the next state


class Output(NamedTuple):
    """A finished hypothesis."""

    ids: Ids  # Without the end marker
    log_prob: float  # With it


def take(arrays: Arrays, rows: np.ndarray) -> Arrays:
    """These rows, perhaps repeated, of every array: (B, ...) -> (rows, ...)."""
    return keras.tree.map_structure(lambda array: array[rows], arrays)


class Hypotheses:
    """One row for each unfinished output. Finished rows are dropped, so they cost nothing more."""

    def __init__(self, step: Step, condition: Arrays, state: Arrays, max_words: int) -> None:
        self.step, self.condition, self.state, self.max_words = step, condition, state, max_words
        self.count = len(keras.tree.flatten(state)[0])
        self.origin = np.arange(self.count)  # The starting row that each hypothesis grew from.
        self.words = np.full((self.count, 1), START, "int32")
        self.scores = np.zeros(self.count, "float32")

    def __len__(self) -> int:
        return len(self.origin)

    def predict(self) -> np.ndarray:
        """log p(next word), (rows, V), with -inf for what may not come next. Call once before each `extend`."""
        log_probs, self.state = self.step(take(self.condition, self.origin), self.state, self.words[:, -1])
        log_probs = np.array(log_probs)
        log_probs[:, [PAD, UNKNOWN, START]] = -np.inf
        written = self.words.shape[1] - 1
        if written == 0:
            log_probs[:, END] = -np.inf
        if written == self.max_words:
            log_probs[:, END + 1 :] = -np.inf
        return log_probs

    def extend(self, rows: np.ndarray, words: np.ndarray, scores: np.ndarray) -> None:
        """Go on with these rows only, each followed by its word. A row may be named more than once."""
        self.origin, self.state, self.scores = self.origin[rows], take(self.state, rows), scores
        self.words = np.column_stack([self.words[rows], words.astype("int32")])

    def finished(self, row: int | np.integer, score: float) -> Output:
        """This row's words so far, as an output with this log-probability."""
        return Output(tuple(self.words[row, 1:].tolist()), float(score))
