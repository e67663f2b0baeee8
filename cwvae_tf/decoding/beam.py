"""Beam search: the likeliest distinct outputs, by plain log-probability with no length penalty."""

from bisect import insort

import numpy as np

from cwvae_tf.decoding.drafts import Drafts, Output
from cwvae_tf.text.vocabulary import END


def best_of_each(groups: np.ndarray, scores: np.ndarray, width: int) -> np.ndarray:
    """The positions of the `width` highest scores of each group, by group and then best first."""
    order = np.lexsort((-scores, groups))
    rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[rank < width]


def beam_search(drafts: Drafts, width: int) -> list[list[Output]]:
    """Up to `width` outputs for each starting row, best first.

    At each step every draft offers itself as finished, and the best `width` of all longer drafts go on. A score
    only falls as a draft grows, so one that is already below `width` finished outputs can be dropped.
    """
    finished: list[list[Output]] = [[] for _ in range(drafts.count)]
    to_beat = np.full(drafts.count, -np.inf, "float32")
    while len(drafts):
        scores = drafts.predict()
        scores += drafts.scores[:, None]  # (rows, V)
        for row in np.flatnonzero(scores[:, END] > to_beat[drafts.origin]):
            best = finished[drafts.origin[row]]
            insort(best, drafts.finished(row, scores[row, END]), key=lambda output: -output.log_prob)
            del best[width:]
            if len(best) == width:
                to_beat[drafts.origin[row]] = best[-1].log_prob
        scores[:, END] = -np.inf
        rows, words = contenders(scores, drafts.origin, to_beat, width)
        kept = best_of_each(drafts.origin[rows], scores[rows, words], width)
        drafts.extend(rows[kept], words[kept], scores[rows[kept], words[kept]])
    return finished


def contenders(scores: np.ndarray, origin: np.ndarray, to_beat: np.ndarray, width: int) -> tuple[np.ndarray, ...]:
    """The (row, word) pairs worth sorting: none below the `width`-th best word of its beam's leading draft."""
    beams, leaders = np.unique(origin, return_index=True)
    place = max(0, scores.shape[1] - width)
    bar = to_beat.copy()
    bar[beams] = np.maximum(bar[beams], np.nextafter(np.partition(scores[leaders], place)[:, place], -np.inf))
    return np.divmod(np.flatnonzero(scores > bar[origin, None]), scores.shape[1])
