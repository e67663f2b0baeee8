"""One output for each starting row: the likeliest word at each step, or a random one."""

from collections.abc import Callable

import numpy as np

from cwvae_tf.decoding.drafts import Drafts, Output
from cwvae_tf.text.vocabulary import END


def write(drafts: Drafts, choose: Callable[[np.ndarray], np.ndarray]) -> list[Output]:
    outputs = {}
    while len(drafts):
        log_probs = drafts.predict()
        words = choose(log_probs)
        scores = drafts.scores + log_probs[np.arange(len(words)), words]
        for row in np.flatnonzero(words == END):
            outputs[drafts.origin[row]] = drafts.finished(row, scores[row])
        going = np.flatnonzero(words != END)
        drafts.extend(going, words[going], scores[going])
    return [outputs[row] for row in range(drafts.count)]


def greedy(drafts: Drafts) -> list[Output]:
    return write(drafts, lambda log_probs: log_probs.argmax(axis=1))


def sample(drafts: Drafts, uniform: np.ndarray, temperature: float = 1.0) -> list[Output]:
    """`uniform` (starting rows, max_words + 1) holds all the randomness: one number in [0, 1) for each word."""

    def choose(log_probs: np.ndarray) -> np.ndarray:
        cumulative = np.exp((log_probs - log_probs.max(axis=1, keepdims=True)) / temperature).cumsum(axis=1)
        point = (1 - uniform[drafts.origin, drafts.words.shape[1] - 1]) * cumulative[:, -1]
        return (cumulative >= point[:, None].astype(cumulative.dtype)).argmax(axis=1)

    return write(drafts, choose)
