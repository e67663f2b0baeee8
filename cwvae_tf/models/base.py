"""What every model shares: its loss, and the small surface that decoding and scoring are written against."""

from typing import Any, NamedTuple

import keras
from keras import ops

from cwvae_tf.backend import Tensor, map_parts
from cwvae_tf.backend.model import ConfiguredModel
from cwvae_tf.config import Config, DataShape
from cwvae_tf.layers import Encoded, Encoder, GRUCell, Latent, WordPredictor, drop_words, previous_words
from cwvae_tf.layers.cells import Cell, State
from cwvae_tf.layers.decoder import Condition
from cwvae_tf.layers.words import WordEmbedding
from cwvae_tf.models import schedules
from cwvae_tf.text import PAD

Terms = dict[str, Tensor]  # Parts of the loss by name, one value for each row: (B,).


class TeacherForced(NamedTuple):
    """The result of teacher forcing."""

    features: Tensor  # (B, Y, width): what each target word is predicted from
    latents: dict[str, Latent]


class EventModel(ConfiguredModel):
    """p(target | event). A subclass makes a `decoder` and a `predictor`, and overrides what differs.

    All sampling of latents comes from `noise`, which is standard normal, (B, K, N). Latent i takes `noise[:, i]`.
    """

    config_class: type[Config] = Config  # A subclass of it adds settings.
    latent_names: tuple[str, ...] = ()
    latent_type: type[Latent] = Latent
    encodes: tuple[str, ...] = ("event",)  # The parts of a batch that go through the encoder.
    judged_by = "neg_elbo"  # The term that bounds -log p(target | event). Its lowest on dev marks the best epoch.

    def __init__(
        self, config: Config, shape: DataShape, cell: type[Cell] = GRUCell, encoder: Any = None, embedding: Any = None
    ) -> None:
        super().__init__(config, shape)
        word_size, size, depth = config.embedding_size, config.hidden_size, config.encoder_layers
        self.embedding = embedding or WordEmbedding(shape.input_words, word_size, config.tie_embeddings)
        self.encoder = encoder or Encoder(cell, word_size, size, depth, config.encoder_dropout)
        self.dropout = keras.layers.Dropout(config.dropout)
        self.random = keras.random.SeedGenerator(config.seed)
        self.steps = self.add_weight((), "zeros", trainable=False)
        names = ["neg_elbo", "nll", *(f"kl_{name}" for name in self.latent_names), *self.extra_weights()]
        self.trackers = [keras.metrics.Mean(name) for name in names + ["kl_weight"] * bool(self.latent_names)]

    # What a model may override. As it stands, it has no latent.

    def teacher_force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> TeacherForced:
        """Draw the latents from their posteriors, and run the decoder over the true previous `words` (B, Y, E)."""
        return TeacherForced(self.features(words, self.decoder(*self.start(encoded, noise), words)), {})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Condition, State]:
        """Get ready to generate, with latents from their priors. Both results are any nest of tensors (B, ...)."""
        return self.decoder.start(encoded["event"])

    def features(self, word: Tensor, state: State) -> Tensor:
        """What the word after `word` (..., E) is predicted from: (..., width)."""
        return self.decoder.features(state)

    def extra_terms(self, batch: dict[str, Tensor], forced: TeacherForced, training: bool) -> Terms:
        """Terms of the training loss beyond the ELBO, each (B,)."""
        return {}

    def extra_weights(self) -> dict[str, float]:
        """The weight in the loss of each extra term."""
        return {}

    def draws(self, length: Any) -> Any:
        """K: how many latent vectors a target of this length takes."""
        return len(self.latent_names)

    def informative_latents(self) -> tuple[str, ...]:
        """The latents that can tell the decoder something. Only these get free bits."""
        return self.latent_names

    # Written once, for all models.

    def make_predictor(self, feature_size: int, words: int) -> WordPredictor:
        """A softmax from (..., feature_size) to the first `words` of the vocabulary."""
        config = self.config
        return WordPredictor(feature_size, words, config.embedding_size, config.tie_embeddings, config.dropout)

    def noise_shape(self, length: Any) -> tuple[Any, int]:
        """(K, N), for targets of this length."""
        return self.draws(length), self.latent_type.noise_size(self.config)

    def embed(self, ids: Tensor, training: bool = False) -> Tensor:
        """ids (...) -> (..., E)."""
        return self.dropout(self.embedding(ids), training=training)

    def encode(self, batch: dict[str, Tensor], training: bool = False) -> dict[str, Encoded]:
        """Each part of the batch that the model `encodes`: ids (B, T) -> states (B, T, 2H) and a summary (B, 2H)."""
        return map_parts(
            lambda ids: self.encoder(self.embed(ids, training), ops.not_equal(ids, PAD), training=training),
            {name: batch[name] for name in self.encodes if name in batch},
        )

    def step(self, condition: Condition, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """One step of generation: the previous word's id (B,) -> logits (B, V) and the next state."""
        word = self.embed(previous)
        state = self.decoder.step(condition, state, word)
        return self.predictor(self.features(word, state), embedding=self.embedding), state

    def terms(self, batch: dict[str, Tensor], noise: Tensor, training: bool = False) -> Terms:
        """Each part of the loss, summed over the tokens of each row: (B,)."""
        target, previous = batch["target"], previous_words(batch["target"])
        if training and self.config.word_dropout:
            rate = schedules.word_dropout_rate(self.config, self.steps, self.shape.steps_per_epoch)
            previous = drop_words(previous, rate, keras.random.uniform(ops.shape(previous), seed=self.random))
        forced = self.teacher_force(self.encode(batch, training), self.embed(previous, training), target, noise)
        terms = {"nll": self.predictor.nll(forced.features, self.embedding, target, training)}
        terms |= {f"kl_{name}": latent.kl() for name, latent in forced.latents.items()}
        terms["neg_elbo"] = sum(terms.values())
        return terms | self.extra_terms(batch, forced, training)

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Terms:
        """Ids, event (B, X) and target (B, Y) -> the `terms` at fresh noise, and the KL weight: each (B,)."""
        rows, length = ops.shape(batch["target"])
        terms = self.terms(batch, keras.random.normal((rows, *self.noise_shape(length)), seed=self.random), training)
        if self.latent_names:
            weight = schedules.kl_weight(self.config, self.steps) if training else 1.0
            terms["kl_weight"] = weight * ops.ones_like(terms["nll"])
        if training:
            self.steps.assign_add(1.0)
        return terms

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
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
        return sum(self.losses, loss)  # And those of Keras's regularisers, if a layer has any.

    def compute_metrics(self, x: Any, y: Any, y_pred: Terms, sample_weight: Any = None) -> Terms:
        """The running mean of each term, for Keras's logs."""
        for tracker in self.trackers:
            if tracker.name in y_pred:
                tracker.update_state(y_pred[tracker.name])
        return self.get_metrics_result()
