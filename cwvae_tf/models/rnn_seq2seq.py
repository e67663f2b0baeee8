"""Du et al.'s two baselines without attention: the decoder learns of the event only through its first state."""

import keras
from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.config import Config
from cwvae_tf.layers.basics import Encoded
from cwvae_tf.layers.cells import GRUCell, State
from cwvae_tf.layers.decoder import Condition, Decoder
from cwvae_tf.layers.gaussian import GaussianHead, Latent, gaussian, reparameterize
from cwvae_tf.layers.inferer import as_sequence
from cwvae_tf.models.base import EventModel, Forced
from cwvae_tf.shapes import DataShape


@keras.saving.register_keras_serializable("cwvae_tf")
class RNNSeq2Seq(EventModel):
    """A BiGRU encoder, and a GRU decoder started from its summary (Sap et al. 2019)."""

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape, GRUCell)
        size = config.hidden_size
        self.decoder = Decoder(GRUCell(size), config.embedding_size, 2 * size, "none")
        self.predictor = self.make_predictor(size, shape.output_words)

    def force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> Forced:
        return Forced(self.decoder.force(*self.start(encoded, noise), words)["hidden"], {})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        return self.decoder.start(encoded["event"])


@keras.saving.register_keras_serializable("cwvae_tf")
class VariationalSeq2Seq(EventModel):
    """That summary becomes a Gaussian q(z | x), pulled towards N(0, I) (Bowman et al. 2016).

    Here z carries the event, not the target. So generation draws from q(z | x) too, and N(0, I) only regularises.
    """

    latent_names = ("z",)

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape, GRUCell)
        size = config.hidden_size
        self.posterior = GaussianHead(2 * size, config.latent_size, "log_variance")
        self.decoder = Decoder(GRUCell(size), config.embedding_size, config.latent_size, "none")
        self.predictor = self.make_predictor(size, shape.output_words)

    def infer(self, event: Encoded, noise: Tensor) -> Latent:
        posterior = self.posterior.distribution(event.summary)
        z = reparameterize(posterior, noise[:, 0])
        return Latent(posterior, gaussian(ops.zeros_like(z), ops.ones_like(z)), z, informed=posterior)

    def force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> Forced:
        z = self.infer(encoded["event"], noise)
        return Forced(self.decoder.force(*self.decoder.start(as_sequence(z.sample)), words)["hidden"], {"z": z})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        return self.decoder.start(as_sequence(self.infer(encoded["event"], noise).sample))
