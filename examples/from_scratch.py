"""A whole model on `EventModel`: a GRU decoder that is told z only once, through its first state.

python -m cwvae_tf.train --plugin examples/from_scratch.py --model sentence-cvae --data toy
"""

from typing import Any

import cwvae_tf
import keras
from cwvae_tf import Config, DataShape, Tensor, layers, models


class GRUDecoder(layers.Layer):
    """Keras's own GRU, behind the four methods of a decoder. Its state is one tensor, and it has no condition."""

    def __init__(self, size: int, **options: Any) -> None:
        super().__init__((None, None, size), **options)
        self.bridge, self.gru = keras.layers.Dense(size, "tanh"), keras.layers.GRU(size, return_sequences=True)

    def start(self, source: layers.Encoded, z: Tensor) -> tuple[Any, Tensor]:
        """The first state (B, H), from the event's summary and z (B, Z)."""
        return (), self.bridge(layers.join(source.summary, z))

    def call(self, condition: Any, state: Tensor, words: Tensor) -> Tensor:
        """All the previous words (B, Y, E) -> a state for each, (B, Y, H)."""
        return self.gru(words, initial_state=state)

    def step(self, condition: Any, state: Tensor, word: Tensor) -> Tensor:
        """One word (B, E) -> the next state (B, H)."""
        return self.gru.cell(word, [state])[0]

    def features(self, state: Tensor) -> Tensor:
        """The next word is predicted from the state as it is."""
        return state


@cwvae_tf.register_model("sentence-cvae")
class SentenceCVAE(models.EventModel):
    """The base class gives it an embedding, a BiGRU encoder, the loss, and `step`."""

    latent_names = ("z",)  # Each gets a term in the loss, here `kl_z`, and its own row of the noise.
    encodes = ("event", "target")  # The posterior needs the target as vectors too.

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape)
        size = config.hidden_size
        self.prior = layers.GaussianHead(2 * size, config.latent_size, "softplus")
        self.posterior = layers.GaussianHead(4 * size, config.latent_size, "softplus")
        self.decoder = GRUDecoder(size)
        self.predictor = self.make_predictor(size, shape.output_words)

    def teacher_force(
        self, encoded: dict[str, layers.Encoded], words: Tensor, target: Tensor, noise: Tensor
    ) -> models.TeacherForced:
        """Training: `words` (B, Y, E) are the true previous words, and z comes from the posterior."""
        x, y = encoded["event"], encoded["target"]
        z = layers.Latent.drawn(self.posterior(layers.join(x.summary, y.summary)), self.prior(x.summary), noise[:, 0])
        return models.TeacherForced(self.decoder(*self.decoder.start(x, z.sample), words), {"z": z})

    def start(self, encoded: dict[str, layers.Encoded], noise: Tensor) -> tuple[Any, Any]:
        """Generation: there is no target, and z comes from the prior."""
        x = encoded["event"]
        return self.decoder.start(x, layers.Latent.draw(self.prior(x.summary), noise[:, 0]))
