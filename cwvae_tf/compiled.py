"""A trained model as compiled functions of NumPy arrays, for decoding and scoring."""

from typing import Any

import numpy as np
from keras import ops

from cwvae_tf.backend import Tensor, compile_rows
from cwvae_tf.layers.basics import Encoded
from cwvae_tf.layers.words import previous_words
from cwvae_tf.models.base import EventModel, Forced


def take_encoded(encoded: dict[str, Encoded], rows: np.ndarray) -> dict[str, Encoded]:
    """Rows of an encoding, perhaps repeated: an event is encoded once, however many samples are drawn for it."""
    return {name: Encoded(*(array[rows] for array in parts)) for name, parts in encoded.items()}


class CompiledModel:
    def __init__(self, model: EventModel) -> None:
        self.model, self.max_words = model, model.config.max_words
        self.batch_size = int(np.clip(2**21 // model.shape.output_words, 32, 512))  # Bounds the size of the logits.
        self.encode = compile_rows(model, model.encode)
        self.start = compile_rows(model, model.start)
        self.step = compile_rows(model, self._step)
        self.log_weight = compile_rows(model, self._log_weight)
        self.posteriors = compile_rows(model, self._posteriors)

    def noise_shape(self, length: int) -> tuple[int, int]:
        return self.model.draws(length), self.model.config.latent_size

    def _step(self, condition: Any, state: Any, previous: Tensor) -> tuple[Tensor, Any]:
        logits, state = self.model.step(condition, state, previous)
        return ops.log_softmax(logits), state

    def _force(self, encoded: dict[str, Encoded], target: Tensor, noise: Tensor) -> Forced:
        return self.model.force(encoded, self.model.embed(previous_words(target)), target, noise)

    def _log_weight(self, encoded: dict[str, Encoded], target: Tensor, noise: Tensor) -> Tensor:
        """log [p(y | z, x) p(z | x) / q(z | x, y)] at one draw of z from the posterior, (B,)."""
        forced = self._force(encoded, target, noise)
        nll = self.model.predictor.nll(forced.features, self.model.embedding, target)
        return sum(latent.log_ratio() for latent in forced.latents.values()) - nll

    def _posteriors(self, encoded: dict[str, Encoded], target: Tensor, noise: Tensor) -> dict[str, dict[str, Tensor]]:
        """Each latent's KL, and its posterior in the units of its prior, in which the prior is N(0, I)."""
        return {
            name: {
                "kl": latent.kl(),
                "mean": (latent.posterior.mean() - latent.prior.mean()) / latent.prior.stddev(),
                "scale": latent.posterior.stddev() / latent.prior.stddev(),
            }
            for name, latent in self._force(encoded, target, noise).latents.items()
        }
