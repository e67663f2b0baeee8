"""VRNMT (Su et al. 2018): an attention decoder with a new latent at every step."""

from typing import Any

import keras
from keras import ops

from cwvae_tf.backend import Distribution, Layer, Tensor, scan
from cwvae_tf.config import Config, DataShape
from cwvae_tf.config.models import register_model
from cwvae_tf.layers.basics import Encoded, dense, join, swap_time
from cwvae_tf.layers.cells import GRUCell, State
from cwvae_tf.layers.decoder import Condition, Decoder, Readout
from cwvae_tf.layers.latents import GaussianHead
from cwvae_tf.models.base import EventModel, TeacherForced
from cwvae_tf.text import PAD


class StepInferer(Layer):
    """A tanh layer, then a Gaussian."""

    def __init__(self, input_size: int, size: int, latent_size: int, **options: Any) -> None:
        super().__init__((None, None, latent_size), **options)
        self.mix, self.head = dense(input_size, size, "tanh"), GaussianHead(size, latent_size, "log_variance")

    def call(self, *inputs: Tensor) -> Distribution:
        """Vectors that are (..., input_size) when joined -> a Gaussian over (..., Z)."""
        return self.head(self.mix(join(*inputs)))


@register_model("vrnmt")
class VRNMT(EventModel):
    """The prior of z_j sees the previous word, the previous state and the context. The posterior also sees y_j."""

    latent_names = ("z",)

    def __init__(self, config: Config, shape: DataShape, encoder: Any = None) -> None:
        super().__init__(config, shape, GRUCell, encoder)
        size, word_size, z_size = config.hidden_size, config.embedding_size, config.latent_size
        self.prior = StepInferer(word_size + 3 * size, config.inferer_size, z_size)
        self.posterior = StepInferer(2 * word_size + 3 * size, config.inferer_size, z_size)
        self.decoder = Decoder(GRUCell(size), word_size, 2 * size, "attention")
        self.from_latent = dense(z_size, 3 * size, use_bias=False)
        self.readout = Readout(word_size, size, 2 * size)
        self.predictor = self.make_predictor(word_size, shape.output_words)

    def draws(self, length: Any) -> Any:
        """K is Y: one for each word."""
        return length

    def advance(self, state: State, word: Tensor, context: Tensor, z: Tensor) -> State:
        """One step, from word (B, E), context (B, 2H) and z (B, Z)."""
        gate_inputs = self.decoder.from_word(word) + self.decoder.from_context(context) + self.from_latent(z)
        return self.decoder.cell(state, gate_inputs) | {"context": context}

    def teacher_force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> TeacherForced:
        """Training: each of z (B, Y, Z) comes from its posterior."""
        condition, first = self.decoder.start(encoded["event"])

        def step(state: State, inputs: tuple[Tensor, Tensor, Tensor]) -> State:
            word, answer, step_noise = inputs
            context = self.decoder.attend(condition, state)
            z = self.latent_type.draw(self.posterior(word, state["hidden"], context, answer), step_noise)
            return self.advance(state, word, context, z)

        answers = self.embed(target)
        states = scan(step, first, (swap_time(words), swap_time(answers), swap_time(noise)))
        states = keras.tree.map_structure(swap_time, states)
        # A distribution cannot leave a compiled loop, so both are made here, for all steps at once.
        seen = words, ops.concatenate([first["hidden"][:, None], states["hidden"][:, :-1]], axis=1), states["context"]
        prior, posterior = self.prior(*seen), self.posterior(*seen, answers)
        z = self.latent_type.drawn(posterior, prior, noise, mask=ops.not_equal(target, PAD))
        return TeacherForced(self.readout(words, states), {"z": z})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        """The noise (B, Y, N) travels in the state, and each step uses up its first row."""
        condition, state = self.decoder.start(encoded["event"])
        return condition, state | {"noise": noise}

    def step(self, condition: Condition, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """Generation: previous (B,) -> logits (B, V) and the next state, with this step's z from its prior."""
        word, context, noise = self.embed(previous), self.decoder.attend(condition, state), state["noise"]
        z = self.latent_type.draw(self.prior(word, state["hidden"], context), noise[:, 0])
        state = self.advance(state, word, context, z) | {"noise": ops.roll(noise, -1, axis=1)}
        return self.predictor(self.readout(word, state), embedding=self.embedding), state
