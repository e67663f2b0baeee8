"""Does a latent add diversity that plain sampling would not? The stored curves, compared at equal precision."""

from collections.abc import Sequence

import numpy as np

from cwvae_tf.scoring.bootstrap import Blocks, Difference, block_draws, resampled, summary
from cwvae_tf.studies.design import Row, Section
from cwvae_tf.studies.store import Store

LATENT = "latent"  # The point at which z is drawn and the words are greedy. Any other is named by its temperature.
Curve = dict[str, dict[str, list[list[Blocks]]]]  # point -> "precision" or "distinct2" -> cell -> seed


def curve_of(section: Section, store: Store, rows: Sequence[Row], seeds: int | None = None) -> Curve:
    """A cell for each of these rows and each relation. Nothing, unless each has a run with a curve."""
    results = [store.seeds(section, row, relation, seeds) for row in rows for relation in section.trained_relations]
    cells = [[result["tradeoff"] for result in cell if "tradeoff" in result] for cell in results]
    if not (cells and all(cells)):
        return {}
    return {
        point: {score: [[seed[point][score] for seed in cell] for cell in cells] for score in scores}
        for point, scores in cells[0][0].items()
    }


def points(curve: Curve, times_drawn: np.ndarray, seed: int = 0) -> dict[str, np.ndarray]:
    """Each point's precision and distinct2 in each resample, (2, resamples). All points meet the same seeds."""
    return {
        point: np.stack([resampled(cells, times_drawn, np.random.default_rng(seed)) for cells in scores.values()])
        for point, scores in curve.items()
    }


def at_equal_precision(latent: Curve, sampled: Curve) -> Difference:
    """The distinct2 of a model's drawn latent, minus that of another sampled at the temperature that is as precise.

    That one's curve is taken as straight between its temperatures, and as flat beyond them.
    """
    times_drawn = block_draws(np.random.default_rng(0))
    precision, diversity = points(latent, times_drawn, seed=1)[LATENT]
    theirs = points(sampled, times_drawn, seed=2)
    hottest_first = np.stack([theirs[name] for name in sorted(theirs.keys() - {LATENT}, key=float, reverse=True)])
    rising = np.maximum.accumulate(hottest_first[:, 0])  # A colder point that is less precise is no help.
    matched = [np.interp(each, rising[:, n], hottest_first[:, 1, n]) for n, each in enumerate(precision)]
    return summary(diversity - matched)
