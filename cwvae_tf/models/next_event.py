"""The eight models of Kiyomaru et al. 2019: seq2seq or CVAE, each with or without attention and reconstruction."""

import keras
from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.config import Config
from cwvae_tf.layers.basics import Encoded, join, last_real
from cwvae_tf.layers.cells import LSTMCell, State
from cwvae_tf.layers.decoder import Condition, Decoder
from cwvae_tf.layers.gaussian import GaussianHead, Latent, reparameterize
from cwvae_tf.layers.words import previous_words
from cwvae_tf.models.base import EventModel, Forced, Terms
from cwvae_tf.shapes import DataShape
from cwvae_tf.text.vocabulary import PAD


@keras.saving.register_keras_serializable("cwvae_tf")
class Seq2Seq(EventModel):
    """A BiLSTM encoder and an LSTM decoder. Sizes follow the paper's text, not the authors' larger program."""

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape, LSTMCell)
        size, word_size, attends = config.hidden_size, config.embedding_size, "+att" in config.model
        latent_size = config.latent_size * len(self.latent_names)
        self.decoder = Decoder(LSTMCell(size), word_size, 2 * size, "attention" if attends else "summary", latent_size)
        self.predictor = self.make_predictor(size, shape.output_words)
        if self.reconstructs:
            self.reconstructor = Decoder(LSTMCell(size), word_size, size, "attention" if attends else "none")
            self.event_predictor = self.make_predictor(size, shape.input_words)

    @property
    def reconstructs(self) -> bool:
        return "+rec" in self.config.model

    def force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> Forced:
        return Forced(self.decoder.force(*self.decoder.start(encoded["event"]), words)["hidden"], {})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        return self.decoder.start(encoded["event"])

    def extra_terms(self, batch: dict[str, Tensor], forced: Forced, training: bool) -> Terms:
        """-log p(x | y): write the event again from the decoder's states. Generic targets make that hard."""
        if not self.reconstructs:
            return {}
        mask = ops.not_equal(batch["target"], PAD)
        source = Encoded(forced.features, mask, summary=last_real(forced.features, mask))
        words = self.embed(previous_words(batch["event"]), training)
        states = self.reconstructor.force(*self.reconstructor.start(source), words)
        return {"reconstruction": self.event_predictor.nll(states["hidden"], self.embedding, batch["event"], training)}

    def extra_weights(self) -> dict[str, float]:
        """Eq. 5 as printed also scales the decoder's term by lambda. The authors' program does not, nor do we."""
        return {"reconstruction": self.config.reconstruction_weight} if self.reconstructs else {}


@keras.saving.register_keras_serializable("cwvae_tf")
class CVAE(Seq2Seq):
    """The same decoder, also fed a latent z that says which of the possible next events is meant."""

    latent_names = ("z",)
    encodes = ("event", "target")

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape)
        self.posterior = GaussianHead(4 * config.hidden_size, config.latent_size, "log_variance")
        self.prior = GaussianHead(2 * config.hidden_size, config.latent_size, "log_variance")

    def force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> Forced:
        x, y = encoded["event"], encoded["target"]
        posterior = self.posterior.distribution(join(y.summary, x.summary))  # eq. 6
        prior = self.prior.distribution(x.summary)  # eq. 7
        z = reparameterize(posterior, noise[:, 0])
        states = self.decoder.force(*self.decoder.start(x, z), words)
        return Forced(states["hidden"], {"z": Latent(posterior, prior, z)})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        x = encoded["event"]
        return self.decoder.start(x, reparameterize(self.prior.distribution(x.summary), noise[:, 0]))
