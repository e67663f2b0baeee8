"""Is a latent in use? All of these are 0 for one that has collapsed.

A conditional prior moves with the event, and a collapsed posterior moves with it. So posteriors are measured in
the units of their own prior: what is left is what the latent knows beyond the event.
"""

from collections import defaultdict

import numpy as np

from cwvae_tf.compiled import CompiledModel
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.vocabulary import PAD

ACTIVE_VARIANCE = 0.01
MUTUAL_INFORMATION_ROWS = 1_000


def active_units(means: np.ndarray) -> int:
    """The dimensions in which the posterior mean (rows, Z) varies from row to row (Burda et al. 2016)."""
    return int((means.var(axis=0) > ACTIVE_VARIANCE).sum())


def mutual_information(means: np.ndarray, scales: np.ndarray, random: np.random.Generator) -> float:
    """E[log q(z | row) - log q(z)] in nats, where q(z) is the mixture of all rows. It cannot exceed log(rows)."""
    rows = random.permutation(len(means))[:MUTUAL_INFORMATION_ROWS]
    means, scales = means[rows].astype("float64"), scales[rows].astype("float64")
    samples, log_scale = means + scales * random.standard_normal(means.shape), np.log(scales).sum(axis=1)
    log_q = np.stack([-0.5 * (((z - means) / scales) ** 2).sum(axis=1) - log_scale for z in samples])
    return float(np.mean(np.diag(log_q) - np.logaddexp.reduce(log_q, axis=1) + np.log(len(rows))))


def latent_diagnostics(model: CompiledModel, pairs: Pairs, seed: int = 0) -> dict[str, float]:
    """KL, active units and mutual information of each latent. For VRNMT, the last two are per token."""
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
        kl, means, scales = (np.concatenate(parts[part]) for part in ("kl", "mean", "scale"))
        scores["kl"] += float(kl.mean())
        scores[f"kl_{name}"] = float(kl.mean())
        scores[f"active_units_{name}"] = active_units(means)
        scores[f"mutual_information_{name}"] = mutual_information(means, scales, random)
    return scores
