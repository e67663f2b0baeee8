"""Diagonal Gaussians as TensorFlow Probability distributions, and a latent variable drawn from one."""

from typing import Literal, NamedTuple

from keras import ops

from cwvae_tf.backend import Distribution, Tensor, tfd
from cwvae_tf.layers.basics import Layer, dense

# Scales stay within these bounds, so that KL terms and their gradients are finite in float32.
MIN_SCALE = 1e-4
MAX_LOG_VARIANCE = 16.0


def gaussian(mean: Tensor, scale: Tensor) -> Distribution:
    """`Independent` makes the last axis one variable, so `log_prob` and the KL sum over it."""
    return tfd.Independent(tfd.Normal(mean, scale), reinterpreted_batch_ndims=1)


def reparameterize(distribution: Distribution, noise: Tensor) -> Tensor:
    """Turn standard normal noise into a sample that gradients can pass through. Zero noise gives the mean."""
    return distribution.mean() + distribution.stddev() * noise


class GaussianHead(Layer):
    """A linear map to a mean and a spread: a log variance (Kiyomaru eq. 6, 7) or a softplus scale (Du eq. 11)."""

    def __init__(self, input_size: int, size: int, spread: Literal["log_variance", "softplus"]) -> None:
        super().__init__()
        self.spread = spread
        self.linear = dense(input_size, 2 * size)

    def distribution(self, features: Tensor) -> Distribution:
        mean, spread = ops.split(self.linear(features), 2, axis=-1)
        if self.spread == "softplus":
            return gaussian(mean, ops.softplus(spread) + MIN_SCALE)
        return gaussian(mean, ops.exp(0.5 * ops.clip(spread, -MAX_LOG_VARIANCE, MAX_LOG_VARIANCE)))


class Latent(NamedTuple):
    """One latent variable of a batch, drawn from its posterior."""

    posterior: Distribution
    prior: Distribution
    sample: Tensor  # (B, Z), or (B, Y, Z) for a latent at every step
    mask: Tensor = None  # (B, Y), for a latent at every step
    informed: Distribution = None  # What generation draws from, where that is not the prior

    @property
    def source(self) -> Distribution:
        return self.prior if self.informed is None else self.informed

    def per_row(self, values: Tensor) -> Tensor:
        return values if self.mask is None else ops.sum(ops.where(self.mask, values, 0.0), axis=1)

    def kl(self) -> Tensor:
        """KL(posterior || prior) in closed form, (B,)."""
        return self.per_row(tfd.kl_divergence(self.posterior, self.prior))

    def log_ratio(self) -> Tensor:
        """log p(z) - log q(z) at the sample, (B,): this latent's part of an importance weight."""
        return self.per_row(self.source.log_prob(self.sample) - self.posterior.log_prob(self.sample))
