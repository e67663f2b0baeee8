"""The context-aware variational autoencoder (Du et al. 2019).

z_c reads the story so far. The context-aware z_c' (`aware` here) is pulled towards it in pretraining, so that it
can stand in for the background where no story is given. The semantic latent z is drawn given z_c'.
"""

import keras

from cwvae_tf.backend import Tensor, tfd
from cwvae_tf.config import Config
from cwvae_tf.layers.basics import Encoded, join
from cwvae_tf.layers.cells import GRUCell, State
from cwvae_tf.layers.decoder import Condition, Decoder, Readout
from cwvae_tf.layers.gaussian import Latent, reparameterize
from cwvae_tf.layers.inferer import AttentionBasedInferer, as_sequence
from cwvae_tf.models.base import EventModel, Forced, Terms
from cwvae_tf.shapes import DataShape


@keras.saving.register_keras_serializable("cwvae_tf")
class CWVAE(EventModel):
    latent_names = ("aware", "z")
    encodes = ("event", "target", "context")

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape, GRUCell)
        size, word_size, latent_size = config.hidden_size, config.embedding_size, config.latent_size

        def inferer(first_size: int) -> AttentionBasedInferer:  # The second sequence is always the event.
            return AttentionBasedInferer(first_size, 2 * size, config.inferer_size, latent_size)

        self.aware_posterior, self.aware_prior = inferer(2 * size), inferer(2 * size)
        self.z_posterior, self.z_prior = (
            inferer(2 * size if config.z_sees_target else latent_size),
            inferer(latent_size),
        )
        if shape.context != "none":
            self.context_posterior = inferer(2 * size)
            self.context_posterior.trainable = shape.context == "learned"
        self.decoder = Decoder(GRUCell(size), word_size, 2 * size, "attention", 2 * latent_size)
        self.readout = Readout(word_size, size, 2 * size)
        self.predictor = self.make_predictor(word_size, shape.output_words)

    def force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> Forced:
        x, y = encoded["event"], encoded["target"]
        q_context = self.context_posterior.distribution(encoded["context"], x) if "context" in encoded else None
        q_aware = self.aware_posterior.distribution(y, x)
        aware = reparameterize(q_aware, noise[:, 0])
        # Eq. 3 and 13 give q(z) the same inputs as p(z). Eq. 2 lets it see y, which is a setting here.
        q_z = self.z_posterior.distribution(y if self.config.z_sees_target else as_sequence(aware), x)
        z = reparameterize(q_z, noise[:, 1])
        latents = {
            "aware": Latent(q_aware, self.aware_prior.distribution(x, x), aware, informed=q_context),
            "z": Latent(q_z, self.z_prior.distribution(as_sequence(aware), x), z),
        }
        states = self.decoder.force(*self.decoder.start(x, join(aware, z)), words)
        return Forced(self.features(words, states), latents)

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        """Given a story, z_c' is drawn from q(z_c) instead of its prior: the idea of the paper's Figure 1."""
        x = encoded["event"]
        if "context" in encoded:
            aware = reparameterize(self.context_posterior.distribution(encoded["context"], x), noise[:, 0])
        else:
            aware = reparameterize(self.aware_prior.distribution(x, x), noise[:, 0])
        z = reparameterize(self.z_prior.distribution(as_sequence(aware), x), noise[:, 1])
        return self.decoder.start(x, join(aware, z))

    def features(self, word: Tensor, state: State) -> Tensor:
        return self.readout(word, state)

    def extra_terms(self, batch: dict[str, Tensor], forced: Forced, training: bool) -> Terms:
        """The context-aware regulariser of pretraining, KL(q(z_c) || q(z_c')) (eq. 14)."""
        aware = forced.latents["aware"]
        return {"kl_context": tfd.kl_divergence(aware.informed, aware.posterior)} if "context" in batch else {}

    def extra_weights(self) -> dict[str, float]:
        return {"kl_context": self.config.context_weight} if self.shape.context == "learned" else {}

    def informative_latents(self) -> tuple[str, ...]:
        return self.latent_names if self.config.z_sees_target else ("aware",)
