"""A CVAE with a bag-of-words loss (Zhao et al. 2017): z alone must predict the target's words, so it cannot collapse.

python -m cwvae_tf.train --plugin examples/bag_of_words.py --model bow-cvae --data toy --set free_bits=0
"""

from dataclasses import dataclass

import cwvae_tf
from cwvae_tf import DataShape, Tensor, layers, models
from keras import ops


@dataclass(frozen=True)
class BagConfig(cwvae_tf.Config):
    """Our settings, and the weight of the new term."""

    bag_weight: float = cwvae_tf.between(0.3, 0)


@cwvae_tf.register_model("bow-cvae", like="cvae+att")
class BagOfWordsCVAE(models.CVAE):
    """The new term is logged, drawn and added to the loss under its name."""

    config_class = BagConfig
    config: BagConfig

    def __init__(self, config: BagConfig, shape: DataShape) -> None:
        super().__init__(config, shape)
        self.bag_hidden = layers.dense(config.latent_size, config.hidden_size, "tanh")
        self.bag_predictor = self.make_predictor(config.hidden_size, shape.output_words)

    def extra_terms(self, batch: dict[str, Tensor], forced: models.TeacherForced, training: bool) -> dict[str, Tensor]:
        """-log p(word | z) for each word of the target, whatever its place, summed: (B,)."""
        target, hidden = batch["target"], self.bag_hidden(forced.latents["z"].sample)
        at_every_place = hidden[:, None] * ops.ones_like(target, "float32")[:, :, None]  # (B, Y, H)
        bag = self.bag_predictor.nll(at_every_place, self.embedding, target, training)
        return super().extra_terms(batch, forced, training) | {"bag_of_words": bag}

    def extra_weights(self) -> dict[str, float]:
        """Its weight in the loss."""
        return super().extra_weights() | {"bag_of_words": self.config.bag_weight}
