"""log p(target | event), exact without latents and by importance sampling with them."""

import numpy as np

from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.reports.progress import progress
from cwvae_tf.text.batching import Pairs

IMPORTANCE_SAMPLES = 50


def log_weights(model: CompiledModel, pairs: Pairs, samples: int, seed: int, same_noise: bool = False) -> np.ndarray:
    """Log importance weights, (pairs, samples), whose mean is the ELBO. With `same_noise`, each pair's as if alone."""
    samples = samples if model.model.latent_names else 1
    at_once = min(samples, IMPORTANCE_SAMPLES) if model.on_device else 1
    weights, random = np.empty((len(pairs), samples)), np.random.default_rng(seed)
    with progress("Likelihoods", weights.size, "draws") as bar:
        for rows in pairs.by_length(np.arange(len(pairs)), model.batch_size):
            batch, random = pairs.batch(rows), np.random.default_rng(seed) if same_noise else random
            shape = (len(rows), *model.noise_shape(batch["target"].shape[1]))
            encoded = None if at_once > 1 else model.encode(batch)
            for first in range(0, samples, at_once):
                draws = min(at_once, samples - first)
                noise = random.standard_normal((draws, 1 if same_noise else len(rows), *shape[1:]), "float32")
                noise = np.broadcast_to(noise, (draws, *shape))
                if encoded is None:
                    weights[rows, first : first + draws] = model.log_weights(batch, noise.swapaxes(0, 1))
                else:
                    weights[rows, first] = model.log_weight(encoded, batch["target"], noise[0])
                bar.update(draws * len(rows))
    return weights


def importance_estimate(weights: np.ndarray) -> np.ndarray:
    """Log weights (..., samples) -> the log of the mean weight: tighter than the ELBO, and exact with many samples."""
    return np.logaddexp.reduce(weights, axis=-1) - np.log(weights.shape[-1])
