"""Scores of outputs against items. Those made of BLEU run from 0 to 100, and shares from 0 to 1."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from cwvae_tf.scoring.bleu import References, pairwise_bleu
from cwvae_tf.scoring.items import Item, Outputs, without_to
from cwvae_tf.text.tokens import Tokens, tokenize
from data_prep.toy import true_distribution

Scores = dict[str, float]


def item_bleu(references: Sequence[Tokens], outputs: Sequence[Tokens]) -> float:
    """The mean BLEU-2 of an item's outputs, each against all its references."""
    return fmean(map(References(references, order=2).bleu, outputs)) if outputs else 0.0


def distinct(outputs: Outputs, n: int) -> float:
    """Distinct n-grams over all generated tokens (Li et al. 2016)."""
    sentences = [output for group in outputs for output in group]
    ngrams = {sentence[start : start + n] for sentence in set(sentences) for start in range(len(sentence) - n + 1)}
    return len(ngrams) / max(1, sum(map(len, sentences)))


def diversity(outputs: Outputs) -> Scores:
    """Distinct-1 and distinct-2 over all outputs, and the share of outputs that repeat another for the same item."""
    repeats = sum(len(group) - len(set(group)) for group in outputs)
    duplicates = repeats / max(1, sum(map(len, outputs)))
    return {"distinct1": distinct(outputs, 1), "distinct2": distinct(outputs, 2), "duplicates": duplicates}


def if_then_scores(items: Sequence[Item], outputs: Outputs) -> Scores:
    """The mean BLEU-2 over items, as written and with a leading "to" dropped from both sides, and the diversity."""
    plain, stripped = [], []
    for item, group in zip(items, outputs, strict=True):
        plain.append(item_bleu(item.references, group))
        bare = [without_to(reference) for reference in item.references], [without_to(output) for output in group]
        stripped.append(plain[-1] if bare == (item.references, group) else item_bleu(*bare))
    return {"bleu": fmean(plain), "bleu_without_to": fmean(stripped)} | diversity(outputs)


def first_output_scores(items: Sequence[Item], outputs: Outputs) -> Scores:
    """The mean BLEU-4 over pairs: an event's first output meets each of its targets, repeats included."""
    firsts = (group[0] if group else () for group in outputs)
    rows = (pairwise_bleu([first], item.references)[0] for item, first in zip(items, firsts, strict=True))
    return {"greedy_bleu": fmean(value for row in rows for value in row)}


def precision_and_recall(references: Sequence[Tokens], outputs: Sequence[Tokens]) -> tuple[float, float]:
    """Is each output near some reference? Is each reference near some output? (Kiyomaru et al., 6.3)"""
    bleu = np.array(pairwise_bleu(outputs or [()], references))
    return float(bleu.max(axis=1).mean()), float(bleu.max(axis=0).mean())


def precision_recall_scores(items: Sequence[Item], outputs: Outputs, n: int) -> Scores:
    """F comes from the two means. A system that never gives `n` outputs has no score at `n`."""
    if max(map(len, outputs)) < n:
        return {}
    both = [precision_and_recall(item.distinct_references, group) for item, group in zip(items, outputs, strict=True)]
    precision, recall = map(float, np.mean(both, axis=0))
    f = 2 * precision * recall / (precision + recall) if precision else 0.0
    return {f"precision@{n}": precision, f"recall@{n}": recall, f"f@{n}": f} | (diversity(outputs) if n == 10 else {})


def toy_scores(items: Sequence[Item], outputs: Outputs) -> Scores:
    """The share of outputs that can happen in the toy world, and the share of what can happen that was written."""
    valid, coverage = [], []
    for item, group in zip(items, outputs, strict=True):
        possible = set(map(tokenize, true_distribution(item.event, item.context)))
        valid += [output in possible for output in group] or [False]
        coverage.append(len(possible & set(group)) / len(possible))
    return {"valid": fmean(valid), "coverage": fmean(coverage)}
