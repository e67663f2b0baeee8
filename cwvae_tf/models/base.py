"""What every model shares: its loss, and the small surface that decoding and scoring are written against."""

from dataclasses import asdict
from typing import Any, NamedTuple

import keras
from keras import ops

from cwvae_tf.backend import Model, Tensor
from cwvae_tf.config import Config
from cwvae_tf.layers.basics import Encoded
from cwvae_tf.layers.cells import Cell, State
from cwvae_tf.layers.decoder import Condition, Decoder
from cwvae_tf.layers.encoder import Encoder
from cwvae_tf.layers.gaussian import Latent
from cwvae_tf.layers.words import WordEmbedding, WordPredictor, drop_words, previous_words
from cwvae_tf.models import schedules
from cwvae_tf.shapes import DataShape
from cwvae_tf.text.vocabulary import PAD

Terms = dict[str, Tensor]  # Parts of the loss by name, one value for each row: (B,).


class Forced(NamedTuple):
    """The result of teacher forcing."""

    features: Tensor  # (B, Y, width): what each target word is predicted from
    latents: dict[str, Latent]


class EventModel(Model):
    """p(target | event). A subclass says how to `force` a known target, and how to `start` on an unknown one.

    All sampling of latents is driven by `noise`, standard normal of shape (B, K, Z), where K is `draws(Y)`.
    """

    decoder: Decoder
    predictor: WordPredictor
    latent_names: tuple[str, ...] = ()
    encodes: tuple[str, ...] = ("event",)  # The parts of a batch that go through the encoder.

    def __init__(self, config: Config, shape: DataShape, cell: type[Cell]) -> None:
        super().__init__(name=config.model.replace("+", "_"))
        self.config, self.shape = config, shape
        self.embedding = WordEmbedding(shape.input_words, config.embedding_size, config.tie_embeddings)
        self.encoder = Encoder(
            cell, config.embedding_size, config.hidden_size, config.encoder_layers, config.encoder_dropout
        )
        self.dropout = keras.layers.Dropout(config.dropout)
        self.random = keras.random.SeedGenerator(config.seed)
        self.steps = self.add_weight((), "zeros", trainable=False, name="steps")
        names = ["neg_elbo", "nll", *(f"kl_{name}" for name in self.latent_names), *self.extra_weights()]
        self.trackers = [keras.metrics.Mean(name) for name in names + ["kl_weight"] * bool(self.latent_names)]

    # The surface that each model fills in.

    def force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> Forced:
        """Draw the latents from their posteriors, and run the decoder over the true previous `words` (B, Y, E)."""
        raise NotImplementedError

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        """Get ready to generate. `encoded` has no target, so the latents come from their priors."""
        raise NotImplementedError

    def features(self, word: Tensor, state: State) -> Tensor:
        return state["hidden"]

    def extra_terms(self, batch: dict[str, Tensor], forced: Forced, training: bool) -> Terms:
        """Terms of the training loss beyond the ELBO. `extra_weights` gives the weight of each."""
        return {}

    def extra_weights(self) -> dict[str, float]:
        return {}

    def draws(self, length: Any) -> Any:
        """How many latent vectors a target of this length takes."""
        return len(self.latent_names)

    def informative_latents(self) -> tuple[str, ...]:
        """The latents that can tell the decoder something. Only these get free bits."""
        return self.latent_names

    # Written once, for all models.

    def make_predictor(self, feature_size: int, words: int) -> WordPredictor:
        config = self.config
        return WordPredictor(feature_size, words, config.embedding_size, config.tie_embeddings, config.dropout)

    def embed(self, ids: Tensor, training: bool = False) -> Tensor:
        return self.dropout(self.embedding(ids), training=training)

    def encode(self, batch: dict[str, Tensor], training: bool = False) -> dict[str, Encoded]:
        return {
            name: self.encoder(self.embed(batch[name], training), ops.not_equal(batch[name], PAD), training=training)
            for name in self.encodes
            if name in batch
        }

    def step(self, condition: Condition, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """One step of generation: the previous word's id (B,) -> logits (B, V) and the next state."""
        word = self.embed(previous)
        state = self.decoder.step(condition, state, word)
        return self.predictor.logits(self.features(word, state), self.embedding), state

    def terms(self, batch: dict[str, Tensor], noise: Tensor, training: bool = False) -> Terms:
        """Each part of the loss, summed over the tokens of each row."""
        target, previous = batch["target"], previous_words(batch["target"])
        if training and self.config.word_dropout:
            rate = schedules.word_dropout_rate(self.config, self.steps, self.shape.steps_per_epoch)
            previous = drop_words(previous, rate, keras.random.uniform(ops.shape(previous), seed=self.random))
        forced = self.force(self.encode(batch, training), self.embed(previous, training), target, noise)
        terms = {"nll": self.predictor.nll(forced.features, self.embedding, target, training)}
        terms |= {f"kl_{name}": latent.kl() for name, latent in forced.latents.items()}
        terms["neg_elbo"] = sum(terms.values())
        return terms | self.extra_terms(batch, forced, training)

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Terms:
        rows, length = ops.shape(batch["target"])
        noise = keras.random.normal((rows, self.draws(length), self.config.latent_size), seed=self.random)
        terms = self.terms(batch, noise, training)
        if self.latent_names:
            weight = schedules.kl_weight(self.config, self.steps) if training else 1.0
            terms["kl_weight"] = weight * ops.ones_like(terms["nll"])
        if training:
            self.steps.assign_add(1.0)
        return terms

    def compute_loss(
        self,
        x: Any = None,
        y: Any = None,
        y_pred: Any = None,
        sample_weight: Any = None,
        training: bool = True,
    ) -> Tensor:
        """NLL + w * KL + the extra terms. This is the one place where rows are averaged."""
        mean = {name: ops.mean(values) for name, values in y_pred.items()}
        loss = mean["nll"] + sum(weight * mean[name] for name, weight in self.extra_weights().items() if name in mean)
        if self.latent_names:
            kl = sum(mean[f"kl_{name}"] for name in self.latent_names)
            if training:  # Free bits: below the floor, lowering the KL earns nothing.
                informative = sum(mean[f"kl_{name}"] for name in self.informative_latents())
                kl += ops.relu(self.config.free_bits - informative)
            loss += mean["kl_weight"] * kl
        return loss

    def compute_metrics(self, x: Any, y: Any, y_pred: Terms, sample_weight: Any = None) -> Terms:
        for tracker in self.trackers:
            if tracker.name in y_pred:
                tracker.update_state(y_pred[tracker.name])
        return self.get_metrics_result()

    def build(self, input_shape: Any = None) -> None:
        """The layers made their weights when they were constructed."""

    def get_config(self) -> dict[str, Any]:
        return {"config": asdict(self.config), "shape": asdict(self.shape)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "EventModel":
        """Each subclass chooses its own cell, so it takes only these two."""
        return cls(Config(**config["config"]), DataShape(**config["shape"]))  # type: ignore[call-arg]
