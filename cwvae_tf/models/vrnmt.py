"""VRNMT (Su et al. 2018): an attention decoder with a new latent at every step."""

from typing import Any

import keras
from keras import ops

from cwvae_tf.backend import Distribution, Tensor, scan
from cwvae_tf.config import Config
from cwvae_tf.layers.basics import Encoded, Layer, dense, join, swap_time
from cwvae_tf.layers.cells import GRUCell, State
from cwvae_tf.layers.decoder import Condition, Decoder, Readout
from cwvae_tf.layers.gaussian import GaussianHead, Latent, reparameterize
from cwvae_tf.models.base import EventModel, Forced
from cwvae_tf.shapes import DataShape
from cwvae_tf.text.vocabulary import PAD


class StepInferer(Layer):
    """A tanh layer, then a Gaussian."""

    def __init__(self, input_size: int, size: int, latent_size: int) -> None:
        super().__init__()
        self.mix = dense(input_size, size, "tanh")
        self.head = GaussianHead(size, latent_size, "log_variance")

    def distribution(self, *inputs: Tensor) -> Distribution:
        return self.head.distribution(self.mix(join(*inputs)))


@keras.saving.register_keras_serializable("cwvae_tf")
class VRNMT(EventModel):
    """The prior of z_j sees the previous word, the previous state and the context. The posterior also sees y_j."""

    latent_names = ("z",)

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape, GRUCell)
        size, word_size = config.hidden_size, config.embedding_size
        self.prior = StepInferer(word_size + 3 * size, config.inferer_size, config.latent_size)
        self.posterior = StepInferer(2 * word_size + 3 * size, config.inferer_size, config.latent_size)
        self.decoder = Decoder(GRUCell(size), word_size, 2 * size, "attention")
        self.from_latent = dense(config.latent_size, 3 * size, use_bias=False)
        self.readout = Readout(word_size, size, 2 * size)
        self.predictor = self.make_predictor(word_size, shape.output_words)

    def draws(self, length: Any) -> Any:
        return length

    def advance(self, state: State, word: Tensor, context: Tensor, z: Tensor) -> State:
        drive = self.decoder.from_word(word) + self.decoder.from_context(context) + self.from_latent(z)
        return self.decoder.cell.step(state, drive) | {"context": context}

    def force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> Forced:
        condition, first = self.decoder.start(encoded["event"])

        def step(state: State, inputs: tuple[Tensor, Tensor, Tensor]) -> State:
            word, answer, step_noise = inputs
            context = self.decoder.attend(condition, state)
            posterior = self.posterior.distribution(word, state["hidden"], context, answer)
            return self.advance(state, word, context, reparameterize(posterior, step_noise))

        answers = self.embed(target)
        states = scan(step, first, (swap_time(words), swap_time(answers), swap_time(noise)))
        states = keras.tree.map_structure(swap_time, states)
        # A distribution cannot leave a compiled loop, so both are made here, for all steps at once.
        before = ops.concatenate([first["hidden"][:, None], states["hidden"][:, :-1]], axis=1)
        prior = self.prior.distribution(words, before, states["context"])
        posterior = self.posterior.distribution(words, before, states["context"], answers)
        z = Latent(posterior, prior, reparameterize(posterior, noise), mask=ops.not_equal(target, PAD))
        return Forced(self.readout(words, states), {"z": z})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        condition, state = self.decoder.start(encoded["event"])
        return condition, state | {"noise": noise}

    def step(self, condition: Condition, state: State, previous: Tensor) -> tuple[Tensor, State]:
        word, context, noise = self.embed(previous), self.decoder.attend(condition, state), state["noise"]
        z = reparameterize(self.prior.distribution(word, state["hidden"], context), noise[:, 0])
        state = self.advance(state, word, context, z) | {"noise": ops.roll(noise, -1, axis=1)}
        return self.predictor.logits(self.readout(word, state), self.embedding), state
