"""A CVAE whose latent is one of `latent_size` classes, trained with the straight-through Gumbel-softmax estimator.

python -m cwvae_tf.train --plugin examples/categorical_latent.py --model categorical-cvae --data toy
"""

from typing import Any

import cwvae_tf
from cwvae_tf import Config, DataShape, Tensor, layers, models, tfd
from keras import ops


class CategoricalHead(layers.Layer):
    """A linear map to a distribution over one-hot vectors. TFP knows the KL between two of them."""

    def __init__(self, input_size: int, classes: int, **options: Any) -> None:
        super().__init__((None, classes), **options)
        self.linear = layers.dense(input_size, classes)

    def call(self, features: Tensor) -> Any:
        """features (B, input_size) -> a distribution over (B, Z)."""
        return tfd.OneHotCategorical(logits=self.linear(features), dtype="float32")


class CategoricalLatent(layers.Latent):
    """A draw is a true one-hot sample, so the ELBO and importance weights are exact. Only its gradient is relaxed."""

    @staticmethod
    def draw(distribution: Any, noise: Tensor) -> Tensor:
        """noise (B, Z) -> one-hot (B, Z). Zero noise gives the likeliest class."""
        gumbel = -ops.log(-tfd.Normal(0.0, 1.0).log_cdf(noise))  # Normal to uniform, and uniform to Gumbel
        soft = ops.softmax(distribution.logits + gumbel)
        hard = ops.one_hot(ops.argmax(soft, axis=-1), soft.shape[-1])
        return hard + (soft - ops.stop_gradient(soft))


@cwvae_tf.register_model("categorical-cvae", like="cvae+att")
class CategoricalCVAE(models.CVAE):
    """The decoder reads the one-hot vector where it would read a Gaussian z."""

    latent_type = CategoricalLatent

    def __init__(self, config: Config, shape: DataShape) -> None:
        posterior = CategoricalHead(4 * config.hidden_size, config.latent_size)
        prior = CategoricalHead(2 * config.hidden_size, config.latent_size)
        super().__init__(config, shape, posterior=posterior, prior=prior)
