"""Consensus, or minimum Bayes risk: prefer the candidate that is most like all the others."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from cwvae_tf.scoring.bleu import References, pairwise_bleu

Candidate = TypeVar("Candidate", bound=tuple)


def rank_by_consensus(
    candidates: Sequence[Candidate], order: int, weights: Sequence[float] | None = None
) -> list[Candidate]:
    """The distinct candidates by their mean BLEU against the others. A repeat of a candidate counts as another."""
    distinct = {candidate: index for index, candidate in enumerate(dict.fromkeys(candidates))}
    which, weight = [distinct[candidate] for candidate in candidates], np.ones(len(candidates))
    if weights is not None:
        weight = np.asarray(weights, "float64")
    bleu = np.array(pairwise_bleu(list(distinct), list(distinct), order))[np.ix_(which, which)]
    np.fill_diagonal(bleu, 0.0)
    return list(dict.fromkeys(candidates[index] for index in np.argsort(-(bleu @ weight).round(9), kind="stable")))


def rank_by_samples(
    candidates: Sequence[Candidate], samples: Sequence[Candidate], order: int, references: int
) -> list[Candidate]:
    """The candidates by their expected BLEU, with the samples standing in for an item's `references` right answers."""
    items = [References(samples[start : start + references], order) for start in range(0, len(samples), references)]
    return sorted(candidates, key=lambda candidate: -round(sum(item.bleu(candidate) for item in items), 9))
