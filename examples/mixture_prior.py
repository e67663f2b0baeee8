"""A CVAE whose prior is a mixture of Gaussians. TFP has no formula for its KL, so `Latent.kl` estimates it.

python -m cwvae_tf.train --plugin examples/mixture_prior.py --model mixture-cvae --data toy --set components=8
"""

from dataclasses import dataclass
from typing import Any

import cwvae_tf
from cwvae_tf import DataShape, Tensor, layers, models, tfd
from keras import ops


@dataclass(frozen=True)
class MixtureConfig(cwvae_tf.Config):
    """Our settings, and one more."""

    components: int = cwvae_tf.between(5, 1, 100)


class MixturePrior(layers.Layer):
    """p(z | x): the event sets a weight, a mean and a scale for each of M components."""

    def __init__(self, input_size: int, size: int, components: int, **options: Any) -> None:
        super().__init__((None, size), **options)
        self.components, self.size = components, size
        self.linear = layers.dense(input_size, components * (1 + 2 * size))

    def call(self, summary: Tensor) -> Any:
        """summary (B, 2H) -> a distribution over (B, Z)."""
        each = ops.reshape(self.linear(summary), (-1, self.components, 1 + 2 * self.size))
        mean, spread = ops.split(each[:, :, 1:], 2, axis=-1)  # (B, M, Z)
        gaussians = layers.diagonal_gaussian(mean, ops.softplus(spread) + 1e-4)
        return tfd.MixtureSameFamily(tfd.Categorical(logits=each[:, :, 0]), gaussians)


class MixtureLatent(layers.Latent):
    """The posterior is one Gaussian. The prior first picks a component, so a draw takes more noise."""

    @staticmethod
    def noise_size(config: Any) -> int:
        """Z numbers for the Gaussian, and M for the choice of component."""
        return config.latent_size + config.components

    @staticmethod
    def draw(distribution: Any, noise: Tensor) -> Tensor:
        """noise (B, Z + M) -> (B, Z). Zero noise gives the mean of the likeliest component."""
        size = distribution.event_shape[0]
        if not isinstance(distribution, tfd.MixtureSameFamily):
            return layers.reparameterize(distribution, noise[:, :size])
        gumbel = -ops.log(-tfd.Normal(0.0, 1.0).log_cdf(noise[:, size:]))
        chosen = ops.argmax(distribution.mixture_distribution.logits + gumbel, axis=1)  # The Gumbel-max trick
        samples = layers.reparameterize(distribution.components_distribution, noise[:, None, :size])  # (B, M, Z)
        return ops.sum(ops.one_hot(chosen, samples.shape[1])[:, :, None] * samples, axis=1)


@cwvae_tf.register_model("mixture-cvae", like="cvae+att")
class MixtureCVAE(models.CVAE):
    """Everything but the prior is the library's CVAE."""

    config_class, latent_type = MixtureConfig, MixtureLatent

    def __init__(self, config: MixtureConfig, shape: DataShape) -> None:
        prior = MixturePrior(2 * config.hidden_size, config.latent_size, config.components)
        super().__init__(config, shape, prior=prior)
