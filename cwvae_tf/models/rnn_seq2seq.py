"""Du et al.'s two baselines, whose decoder learns of the event only through its first state, and one with attention."""

from typing import Any

from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.config import Config, DataShape
from cwvae_tf.config.models import register_model
from cwvae_tf.layers import Decoder, Encoded, GaussianHead, GRUCell, Latent, diagonal_gaussian
from cwvae_tf.layers.decoder import Condition, Readout, State
from cwvae_tf.layers.inferer import as_sequence
from cwvae_tf.models.base import EventModel, TeacherForced


@register_model("rnn-seq2seq")
class RNNSeq2Seq(EventModel):
    """A BiGRU encoder, and a GRU decoder started from its summary (Sap et al. 2019)."""

    def __init__(self, config: Config, shape: DataShape, encoder: Any = None) -> None:
        super().__init__(config, shape, GRUCell, encoder)
        size = config.hidden_size
        self.decoder = Decoder(GRUCell(size), config.embedding_size, 2 * size, "none")
        self.predictor = self.make_predictor(size, shape.output_words)


@register_model("rnn-seq2seq+att")
class AttentionSeq2Seq(EventModel):
    """Not in the paper: the CWVAE without its latents. It tells what attention gains from what they gain."""

    def __init__(self, config: Config, shape: DataShape, encoder: Any = None) -> None:
        super().__init__(config, shape, GRUCell, encoder)
        size, word_size = config.hidden_size, config.embedding_size
        self.decoder = Decoder(GRUCell(size), word_size, 2 * size, "attention")
        self.readout = Readout(word_size, size, 2 * size)
        self.predictor = self.make_predictor(word_size, shape.output_words)

    def features(self, word: Tensor, state: State) -> Tensor:
        """Bahdanau's readout, (..., E)."""
        return self.readout(word, state)


@register_model("variational-seq2seq")
class VariationalSeq2Seq(EventModel):
    """That summary becomes a Gaussian q(z | x), pulled towards N(0, I) (Bowman et al. 2016)."""

    latent_names = ("z",)
    judged_by = "nll"  # It generates from q(z | x), so the KL is no part of its likelihood.

    def __init__(self, config: Config, shape: DataShape, encoder: Any = None) -> None:
        super().__init__(config, shape, GRUCell, encoder)
        size = config.hidden_size
        self.posterior = GaussianHead(2 * size, config.latent_size, "log_variance")
        self.decoder = Decoder(GRUCell(size), config.embedding_size, config.latent_size, "none")
        self.predictor = self.make_predictor(size, shape.output_words)

    def infer(self, event: Encoded, noise: Tensor) -> Latent:
        """z (B, Z), from the event alone."""
        posterior = self.posterior(event.summary)
        prior = diagonal_gaussian(ops.zeros_like(posterior.mean()), ops.ones_like(posterior.mean()))
        return self.latent_type.drawn(posterior, prior, noise[:, 0], informed=posterior)

    def teacher_force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> TeacherForced:
        """Training: the decoder starts from z (B, Z)."""
        z = self.infer(encoded["event"], noise)
        states = self.decoder(*self.decoder.start(as_sequence(z.sample)), words)
        return TeacherForced(self.features(words, states), {"z": z})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        """z carries the event, not the target. So generation draws from q(z | x) too, and N(0, I) only regularises."""
        return self.decoder.start(as_sequence(self.infer(encoded["event"], noise).sample))
