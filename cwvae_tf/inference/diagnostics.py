"""Is a latent in use? All of these are 0 for one that has collapsed.

A conditional prior moves with the event, and a collapsed posterior moves with it. So posteriors are measured in
the units of their own prior: what is left is what the latent knows beyond the event.
"""

from collections import defaultdict

import numpy as np
from scipy import special

from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.vocabulary import PAD

ACTIVE_VARIANCE = 0.01
MUTUAL_INFORMATION_ROWS, MUTUAL_INFORMATION_DRAWS = 1_000, 4_000


def active_units(means: np.ndarray) -> int:
    """The dimensions in which the posterior mean (rows, Z) varies from row to row (Burda et al. 2016)."""
    return int((means.var(axis=0) > ACTIVE_VARIANCE).sum())


def mutual_information(means: np.ndarray, scales: np.ndarray, random: np.random.Generator) -> float:
    """How much z tells of which row it came from, in nats. Posteriors are (rows, Z), in the units of their priors.

    Each draw of z gives KL(q(row | z) || uniform), which lies between 0 and log(rows). The true mean of those is
    below the mean KL to the prior, so an estimate that sampling error takes past that bound is set to it.
    """
    means, scales = np.asarray(means, "float64"), np.asarray(scales, "float64")
    kl = np.mean(np.sum((means**2 + scales**2 - 1) / 2 - np.log(scales), axis=1))
    rows = random.permutation(len(means))[:MUTUAL_INFORMATION_ROWS]
    means, scales, each = means[rows], scales[rows], MUTUAL_INFORMATION_DRAWS // len(rows)
    z = np.concatenate(means + scales * random.standard_normal((each, *means.shape)))  # (draws, Z)
    log_q = (
        z @ (means / scales**2).T - z**2 @ (0.5 / scales**2).T - np.sum((means / scales) ** 2 / 2 + np.log(scales), 1)
    )
    return float(min(kl, np.mean(special.kl_div(special.softmax(log_q, axis=1), 1 / len(rows)).sum(axis=1))))


def latent_diagnostics(model: CompiledModel, pairs: Pairs, seed: int = 0) -> dict[str, float]:
    """Each latent's KL, and a Gaussian's active units and mutual information. For VRNMT, those two are per token."""
    random = np.random.default_rng(seed)
    found: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for batch in pairs.in_order(model.batch_size):
        target = batch["target"]
        noise = random.standard_normal((len(target), *model.noise_shape(target.shape[1])), "float32")
        for name, parts in model.posteriors(model.encode(batch), target, noise).items():
            for part, values in parts.items():
                found[name][part].append(values[target != PAD] if values.ndim == 3 else values)
    scores = {"kl": 0.0}
    for name, parts in found.items():
        scores[f"kl_{name}"] = float(np.concatenate(parts["kl"]).mean())
        scores["kl"] += scores[f"kl_{name}"]
        if "mean" in parts:
            means, scales = np.concatenate(parts["mean"]), np.concatenate(parts["scale"])
            scores[f"active_units_{name}"] = active_units(means)
            scores[f"mutual_information_{name}"] = mutual_information(means, scales, random)
    return scores
