"""A trained model as compiled functions of NumPy arrays, for decoding and scoring."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from keras import ops

from cwvae_tf.backend import FIXED_SHAPES, Tensor, compile_rows, scan, uses_gpu
from cwvae_tf.config.devices import wants_xla
from cwvae_tf.inference.beam import beam_search
from cwvae_tf.inference.device_loops import DeviceLoops
from cwvae_tf.inference.sampling import greedy, sample
from cwvae_tf.layers.basics import Encoded, swap_time
from cwvae_tf.layers.latents import is_gaussian
from cwvae_tf.layers.words import previous_words
from cwvae_tf.models.base import EventModel, TeacherForced

HOST_LOOPS = SimpleNamespace(greedy=greedy, sample=sample, beam_search=beam_search)


class CompiledModel:
    """`encode`, `start` and `step` are the model's, but `step` gives log-probabilities (B, V) and not logits."""

    def __init__(self, model: EventModel) -> None:
        self.model, self.max_words = model, model.config.max_words
        self.on_device = wants_xla(uses_gpu())  # Then whole loops are compiled, and batches are larger.
        logits = 2**23 if self.on_device else 2**21  # At most, for one step of a batch
        rows = int(np.clip(logits // model.shape.output_words, 32, 512))
        self.batch_size = 2 ** int(np.log2(rows)) if self.on_device else rows
        self.decoding_rows = max((4 if self.on_device else 2) * self.batch_size, getattr(model, "decoding_rows", 0))
        self.encode = compile_rows(model, model.encode)
        self.start = compile_rows(model, model.start)
        self.step = compile_rows(model, self._step)
        self.log_weight = compile_rows(model, self._log_weight, xla=FIXED_SHAPES)
        self.log_weights = compile_rows(model, self._log_weights, xla=FIXED_SHAPES)
        self.posteriors = compile_rows(model, self._posteriors)
        self.loops = DeviceLoops(model) if self.on_device else HOST_LOOPS

    def noise_shape(self, length: int) -> tuple[int, int]:
        """(K, N), for targets of this length."""
        return self.model.noise_shape(length)

    def _step(self, condition: Any, state: Any, previous: Tensor) -> tuple[Tensor, Any]:
        logits, state = self.model.step(condition, state, previous)
        return ops.log_softmax(logits), state

    def _teacher_force(self, encoded: dict[str, Encoded], target: Tensor, noise: Tensor) -> TeacherForced:
        return self.model.teacher_force(encoded, self.model.embed(previous_words(target)), target, noise)

    def _log_weight(self, encoded: dict[str, Encoded], target: Tensor, noise: Tensor) -> Tensor:
        """log [p(y | z, x) p(z | x) / q(z | x, y)] at one draw of z from the posterior, (B,)."""
        forced = self._teacher_force(encoded, target, noise)
        nll = self.model.predictor.nll(forced.features, self.model.embedding, target)
        return sum(latent.log_ratio() for latent in forced.latents.values()) - nll

    def _log_weights(self, batch: dict[str, Tensor], noise: Tensor) -> Tensor:
        """The same at each of many draws, without leaving the device: noise (B, draws, K, N) -> (B, draws)."""
        encoded, zeros = self.model.encode(batch), ops.zeros(ops.shape(noise)[:1])
        return swap_time(
            scan(lambda _, draw: self._log_weight(encoded, batch["target"], draw), zeros, swap_time(noise))
        )

    def _posteriors(self, encoded: dict[str, Encoded], target: Tensor, noise: Tensor) -> dict[str, dict[str, Tensor]]:
        """Each latent's KL. For Gaussians also the posterior in the units of its prior, in which that is N(0, I)."""
        found = {}
        for name, latent in self._teacher_force(encoded, target, noise).latents.items():
            q, p, found[name] = latent.posterior, latent.prior, {"kl": latent.kl()}
            if is_gaussian(q) and is_gaussian(p):
                found[name] |= {"mean": (q.mean() - p.mean()) / p.stddev(), "scale": q.stddev() / p.stddev()}
        return found
