"""The eight models of Kiyomaru et al. 2019: seq2seq or CVAE, each with or without attention and reconstruction."""

from typing import Any

from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.config import KIYOMARU_MODELS, Config, DataShape
from cwvae_tf.config.models import register_model
from cwvae_tf.layers import Decoder, Encoded, GaussianHead, LSTMCell, join, last_real, previous_words
from cwvae_tf.layers.decoder import Condition, Context, State
from cwvae_tf.models.base import EventModel, TeacherForced, Terms
from cwvae_tf.text import PAD


class Seq2Seq(EventModel):
    """A BiLSTM encoder and an LSTM decoder, or those passed in. Sizes follow the paper, not the authors' program."""

    def __init__(self, config: Config, shape: DataShape, encoder: Any = None, decoder: Any = None) -> None:
        super().__init__(config, shape, LSTMCell, encoder)
        size, word_size = config.hidden_size, config.embedding_size
        z_size = config.latent_size * len(self.latent_names)
        context: Context = "attention" if "+att" in config.like else "summary"
        self.decoder = decoder or Decoder(LSTMCell(size), word_size, 2 * size, context, z_size)
        self.predictor = self.make_predictor(size, shape.output_words)
        if self.reconstructs:
            context = "attention" if "+att" in config.like else "none"
            self.reconstructor = Decoder(LSTMCell(size), word_size, size, context)
            self.event_predictor = self.make_predictor(size, shape.input_words)

    @property
    def reconstructs(self) -> bool:
        """Whether it has the option `+rec`."""
        return "+rec" in self.config.like

    def extra_terms(self, batch: dict[str, Tensor], forced: TeacherForced, training: bool) -> Terms:
        """-log p(x | y), (B,): write the event again from the decoder's states. Generic targets make that hard."""
        if not self.reconstructs:
            return {}
        mask = ops.not_equal(batch["target"], PAD)
        source = Encoded(forced.features, mask, summary=last_real(forced.features, mask))
        words = self.embed(previous_words(batch["event"]), training)
        features = self.reconstructor.features(self.reconstructor(*self.reconstructor.start(source), words))
        return {"reconstruction": self.event_predictor.nll(features, self.embedding, batch["event"], training)}

    def extra_weights(self) -> dict[str, float]:
        """Eq. 5 as printed also scales the decoder's term by lambda. The authors' program does not, nor do we."""
        return {"reconstruction": self.config.reconstruction_weight} if self.reconstructs else {}


class CVAE(Seq2Seq):
    """The same decoder, also fed a latent z that says which of the possible next events is meant."""

    latent_names = ("z",)
    encodes = ("event", "target")

    def __init__(self, config: Config, shape: DataShape, posterior: Any = None, prior: Any = None, **parts: Any):
        super().__init__(config, shape, **parts)
        size, z_size = config.hidden_size, config.latent_size
        self.posterior = posterior or GaussianHead(4 * size, z_size, "log_variance")
        self.prior = prior or GaussianHead(2 * size, z_size, "log_variance")

    def teacher_force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> TeacherForced:
        """Training: z (B, Z) comes from the posterior, which has seen the target."""
        x, y = encoded["event"], encoded["target"]
        posterior, prior = self.posterior(join(y.summary, x.summary)), self.prior(x.summary)  # eq. 6, 7
        z = self.latent_type.drawn(posterior, prior, noise[:, 0])
        states = self.decoder(*self.decoder.start(x, z.sample), words)
        return TeacherForced(self.features(words, states), {"z": z})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        """Generation: z (B, Z) comes from the prior."""
        x = encoded["event"]
        return self.decoder.start(x, self.latent_type.draw(self.prior(x.summary), noise[:, 0]))


for name in KIYOMARU_MODELS:
    register_model(name)(CVAE if name.startswith("cvae") else Seq2Seq)
