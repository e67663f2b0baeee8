"""The attention-based inferer, ABI (Du et al., eq. 7 to 11)."""

from typing import Any

from keras import ops

from cwvae_tf.backend import Distribution, Layer, Tensor
from cwvae_tf.layers.basics import Encoded, dense, join, masked_mean, masked_softmax
from cwvae_tf.layers.latents import GaussianHead


def as_sequence(vector: Tensor) -> Encoded:
    """A vector (B, width) counts as a sequence of length one."""
    return Encoded(ops.expand_dims(vector, 1), ops.ones_like(vector[:, :1], dtype="bool"), vector)


def pooled_context(scores: Tensor, readers: Encoded, read: Encoded) -> Tensor:
    """Each position of `readers` attends over `read`, and the context vectors are averaged: (B, width) (eq. 8, 9).

    Averaging the weights first gives the same vector as averaging the contexts, with less work.
    """
    weights = masked_mean(masked_softmax(scores, ops.expand_dims(read.mask, 1)), readers.mask)
    return ops.sum(ops.expand_dims(weights, -1) * read.states, axis=1)


class AttentionBasedInferer(Layer):
    """Two sequences attend over each other, and what they find sets a Gaussian."""

    def __init__(self, a_size: int, b_size: int, size: int, latent_size: int, **options: Any) -> None:
        super().__init__((None, latent_size), **options)
        self.project_a = dense(a_size, size, use_bias=False)
        self.project_b = dense(b_size, size, use_bias=False)
        self.mix = dense(a_size + b_size, size, "tanh")
        self.head = GaussianHead(size, latent_size, "softplus")

    def call(self, a: Encoded, b: Encoded) -> Distribution:
        """Two sequences -> a Gaussian over (B, Z). For ABI of one sequence, pass it twice."""
        scores = ops.einsum("bid,bjd->bij", self.project_a(a.states), self.project_b(b.states))  # eq. 7
        from_a = pooled_context(ops.transpose(scores, [0, 2, 1]), readers=b, read=a)
        from_b = pooled_context(scores, readers=a, read=b)
        return self.head(self.mix(join(from_a, from_b)))  # eq. 10, 11
