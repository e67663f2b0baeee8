"""Beam search: the likeliest distinct outputs, by plain log-probability with no length penalty."""

from bisect import insort

import numpy as np

from cwvae_tf.inference.hypotheses import Hypotheses, Output
from cwvae_tf.text.vocabulary import END


def best_of_each(groups: np.ndarray, scores: np.ndarray, width: int) -> np.ndarray:
    """The positions of the `width` highest scores of each group, by group and then best first."""
    order = np.lexsort((-scores, groups))
    rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[rank < width]


def beam_search(hypotheses: Hypotheses, width: int) -> list[list[Output]]:
    """Up to `width` outputs for each starting row, best first.

    At each step every hypothesis offers itself as finished, and the best `width` of all longer ones go on. A score
    only falls as a hypothesis grows, so one that is already below `width` finished outputs can be dropped.
    """
    finished: list[list[Output]] = [[] for _ in range(hypotheses.count)]
    to_beat = np.full(hypotheses.count, -np.inf, "float32")
    while len(hypotheses):
        scores = hypotheses.predict()
        scores += hypotheses.scores[:, None]  # (rows, V)
        for row in np.flatnonzero(scores[:, END] > to_beat[hypotheses.origin]):
            best = finished[hypotheses.origin[row]]
            insort(best, hypotheses.finished(row, scores[row, END]), key=lambda output: -output.log_prob)
            del best[width:]
            if len(best) == width:
                to_beat[hypotheses.origin[row]] = best[-1].log_prob
        scores[:, END] = -np.inf
        rows, words = contenders(scores, hypotheses.origin, to_beat, width)
        kept = best_of_each(hypotheses.origin[rows], scores[rows, words], width)
        hypotheses.extend(rows[kept], words[kept], scores[rows[kept], words[kept]])
    return finished


def contenders(scores: np.ndarray, origin: np.ndarray, to_beat: np.ndarray, width: int) -> tuple[np.ndarray, ...]:
    """The (row, word) pairs worth sorting: none below the `width`-th best word of its beam's leading hypothesis."""
    beams, leaders = np.unique(origin, return_index=True)
    place = max(0, scores.shape[1] - width)
    bar = to_beat.copy()
    bar[beams] = np.maximum(bar[beams], np.nextafter(np.partition(scores[leaders], place)[:, place], -np.inf))
    return np.divmod(np.flatnonzero(scores > bar[origin, None]), scores.shape[1])
