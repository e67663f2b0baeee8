"""Is one system really better than another? A paired bootstrap over test events and over seeds.

Events are dealt into a fixed number of blocks, and a result keeps each block's score instead of each item's. That
keeps it small, and keeps all the pairs and relations of an event together when blocks are drawn again.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cwvae_tf.scoring.items import Outputs
from cwvae_tf.scoring.protocols import Task
from data_prep.records import event_key

BLOCKS = 40
RESAMPLES = 10_000
# The scores that the papers' claims are judged on.
BLOCK_SCORES = ("bleu", "bleu_without_to", "distinct2", "precision@10", "recall@10")
# Any other score is a mean over items, and gets blocks. So does distinct2, as that of the block's own outputs.
NOT_MEANS = ("distinct1", "duplicates", "f@5", "f@10")

Blocks = dict[str, list[float]]  # "totals" and "counts", each with a number for every block


class Difference(NamedTuple):
    """One side's score minus the other's on the real test set, with its interval over the resamples."""

    mean: float
    low: float  # The 95% interval
    high: float


def block_of(event: str) -> int:
    """The number of an event's block. It comes from a hash, so it is the same for every system and on every machine."""
    return zlib.crc32(event_key(event).encode()) % BLOCKS


def in_blocks(events: Iterable[str], totals: Iterable[float], counts: Iterable[float]) -> Blocks:
    """Sum each row's total and count into its event's block. A block's score is its total over its count."""
    blocks = [block_of(event) for event in events]
    sums = (np.bincount(blocks, list(values), BLOCKS) for values in (totals, counts))
    return {"totals": next(sums).round(3).tolist(), "counts": next(sums).astype(int).tolist()}


def task_blocks(task: Task, outputs: Outputs) -> dict[str, Blocks]:
    """The blocks of each of a task's scores, but for `NOT_MEANS` and any score that some block's items lack."""
    members = defaultdict(list)
    for index, item in enumerate(task.items):
        members[block_of(item.event)].append(index)
    groups = list(members.values())
    scores = [task.score([task.items[i] for i in group], [outputs[i] for i in group]) for group in groups]
    events, items = [task.items[group[0]].event for group in groups], [len(group) for group in groups]
    pairs = [sum(len(task.items[index].references) for index in group) for group in groups]
    found = {}
    for name in scores[0]:
        if name not in NOT_MEANS and all(name in score for score in scores):
            sizes = pairs if name == "greedy_bleu" else items  # That one is a mean over pairs.
            found[name] = in_blocks(events, (n * score[name] for n, score in zip(sizes, scores, strict=True)), sizes)
    return found


def block_draws(random: np.random.Generator, blocks: int = BLOCKS) -> np.ndarray:
    """How often each block is drawn in each resample, after a first row that is the real test set."""
    return np.vstack([np.ones(blocks), random.multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)])


def summary(differences: np.ndarray) -> Difference:
    """From a difference for each row of `block_draws`."""
    return Difference(float(differences[0]), *map(float, np.nanpercentile(differences[1:], [2.5, 97.5])))


def resampled(cells: Sequence[Sequence[Blocks]], times_drawn: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A system's score in each resample. Row 0 of `times_drawn` (resamples, blocks) is the real test set."""
    means = []
    for seeds in cells:
        totals, counts = (times_drawn @ np.array([seed[part] for seed in seeds]).T for part in ("totals", "counts"))
        picks = random.integers(len(seeds), size=totals.shape)
        picks[0] = np.arange(len(seeds))
        scores = np.divide(totals, counts, out=np.full(totals.shape, np.nan), where=counts > 0)
        means.append(np.take_along_axis(scores, picks, axis=1).mean(axis=1))
    return np.mean(means, axis=0)


def paired_bootstrap(first: Sequence[Sequence[Blocks]], second: Sequence[Sequence[Blocks]]) -> Difference:
    """first - second. A side is the mean of its cells (relations or models), and a cell has one entry for each seed.

    Both sides meet the same draw of blocks, and each cell draws its own seeds. With one seed, the interval
    shows only the luck of the test set, and not that of training.
    """
    random = np.random.default_rng(0)
    times_drawn = block_draws(random)
    return summary(resampled(first, times_drawn, random) - resampled(second, times_drawn, random))
