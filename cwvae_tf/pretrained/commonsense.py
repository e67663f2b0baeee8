"""A language model reads a prompt and writes the target after it, as COMET does (Bosselut et al. 2019)."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from keras import ops

from cwvae_tf.backend import FIXED_SHAPES, Layer, Tensor
from cwvae_tf.config import Config, DataShape, between
from cwvae_tf.config.models import register_model
from cwvae_tf.inference.diverse import SPECIFICITY
from cwvae_tf.layers import Encoded, Encoder, GaussianHead, GRUCell, dense, join, masked_mean
from cwvae_tf.models import EventModel, TeacherForced
from cwvae_tf.pretrained.base import FOLDER
from cwvae_tf.pretrained.language_model import NEVER, LanguageModel
from cwvae_tf.pretrained.subwords import SHIFT, SubwordVocabulary
from cwvae_tf.text import END, PAD, START
from data_prep import InputError


@dataclass(frozen=True)
class CommonsenseConfig(Config):
    """`base` is a name on Hugging Face, or a folder. `specificity` is the lambda of `diverse` decoding."""

    base: str = "HuggingFaceTB/SmolLM2-135M"
    lora_rank: int = between(8, 1, 256)
    specificity: float = between(SPECIFICITY, 0, 1)
    epochs: int = 3
    batch_size: int = 16
    learning_rate: float = 0.0006
    clip_norm: float = 1.0
    dropout: float = 0.0
    frequency_bias: bool = False
    decoding: str = "diverse"

    def fixed_vocabulary(self) -> SubwordVocabulary:
        """The base model's."""
        if self.embeddings or self.frequency_bias:
            raise InputError(f"{self.model} has its base model's vectors. Leave out embeddings and frequency_bias.")
        return SubwordVocabulary(self.base)


class Subword(Layer):
    """The base model's table of tokens, by our ids. Called, it embeds them; `Softmax` reads it the other way."""

    def __init__(self, language_model: LanguageModel, vocabulary: SubwordVocabulary) -> None:
        super().__init__()
        self.shared = SimpleNamespace(language_model=language_model)  # The model saves it, as its decoder.
        self.colon, self.new_line = vocabulary.colon, vocabulary.new_line

    @property
    def table(self) -> Tensor:
        """(V, H), by the base model's ids."""
        return self.shared.language_model.tables[0]

    def call(self, ids: Tensor) -> Tensor:
        """ids (...) -> (..., H)."""
        marker = ops.where(ops.equal(ids, START), self.colon, self.new_line)
        return ops.take(self.table, ops.where(ids < SHIFT, marker, ids - SHIFT), axis=0)


class Softmax(Layer):
    """The base model's own prediction of the next token. It has the two methods of a `WordPredictor`."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.words = words

    def call(self, features: Tensor, embedding: Subword) -> Tensor:
        """(..., H) -> logits (..., V), in which that of a new line has moved to the end marker."""
        table, line = embedding.shared.language_model.tables[1], embedding.new_line
        flat = ops.reshape(features, (-1, table.shape[1]))
        logits = ops.transpose(ops.matmul(table, ops.transpose(flat)))  # Cheaper than transposing the table.
        end = logits[:, line : line + 1]
        never = ops.full_like(end, NEVER)
        logits = join(*[never] * END, end, logits[:, :line], never, logits[:, line + 1 :])[:, : self.words]
        return ops.reshape(logits, (*ops.shape(features)[:-1], self.words))

    def nll(self, features: Tensor, embedding: Subword, ids: Tensor, training: bool = False) -> Tensor:
        """-log p(ids), summed over each row's real tokens: (B, Y, H) and (B, Y) -> (B,)."""
        losses = ops.sparse_categorical_crossentropy(ids, self(features, embedding=embedding), from_logits=True)
        return ops.sum(ops.where(ops.not_equal(ids, PAD), losses, 0.0), axis=1)


class AsItIs(Layer):
    """No encoder: the language model reads the prompt itself."""

    def call(self, vectors: Tensor, is_token: Tensor, training: bool = False) -> Encoded:
        """vectors (B, T, H) and is_token (B, T) -> the same, and their mean."""
        return Encoded(vectors, is_token, masked_mean(vectors, is_token))


def at(vectors: Tensor, places: Tensor) -> Tensor:
    """vectors (B, T, H) and places (B, S) -> (B, S, H), with zeros for a place that is not there."""
    return ops.matmul(ops.cast(ops.equal(places[:, :, None], ops.arange(ops.shape(vectors)[1])), "float32"), vectors)


@register_model("commonsense")
class Commonsense(EventModel):
    """Its vocabulary puts any story into the prompt, so "event" here is story, event and relation."""

    config: CommonsenseConfig
    config_class = CommonsenseConfig
    encodes: tuple[str, ...] = ("event", "context")
    decoding_rows = 200  # Hypotheses at a time. Each step reads all the weights, however few rows it has.

    def __init__(self, config: CommonsenseConfig, shape: DataShape) -> None:
        decoder = LanguageModel(config.base, config.lora_rank)
        super().__init__(config, shape, encoder=AsItIs(), embedding=Subword(decoder, config.fixed_vocabulary()))
        self.decoder, self.predictor = decoder, Softmax(shape.output_words)

    def load_weights(self, *args: Any, **options: Any) -> None:
        """As in Keras. Adapters mean nothing on another base, so that is refused."""
        super().load_weights(*args, **options)
        if not self.decoder.is_same_base:
            raise InputError(
                f"This is not the base model that the run was trained on, {self.config.base}. See {FOLDER}."
            )

    def continued(self, prompt: Encoded, words: Tensor, target: Tensor) -> Tensor:
        """The states (B, Y, H) at `words`, which follow each row's prompt with no padding between."""
        length, width = ops.sum(ops.cast(prompt.mask, "int32"), axis=1, keepdims=True), ops.shape(prompt.mask)[1]
        longest = ops.max(length[:, 0] + ops.sum(ops.cast(ops.not_equal(target, PAD), "int32"), axis=1))
        places = ops.arange(width + ops.shape(words)[1] if FIXED_SHAPES else longest)[None]
        whole = at(
            ops.concatenate([prompt.states, words], axis=1), ops.where(places < length, places, places - length + width)
        )
        return at(self.decoder(whole), length + ops.arange(ops.shape(words)[1])[None])

    def teacher_force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> TeacherForced:
        """Training: one pass over the prompt and the true previous words."""
        return TeacherForced(self.continued(encoded["event"], words, target), {})

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Any, Any]:
        """Read the prompts into a cache, with their padding moved to the front so that all go on from one place."""
        prompt = encoded["event"]
        rows, width = ops.shape(prompt.mask)
        places = ops.arange(width)[None] - width + ops.sum(ops.cast(prompt.mask, "int32"), axis=1, keepdims=True)
        _, cache = self.decoder.extend(at(prompt.states, places), self.decoder.empty_cache(rows), places >= 0)
        return ops.zeros_like(prompt.summary), {"cache": cache, "is_token": places >= 0}

    def step(self, condition: Tensor, state: Any, previous: Tensor) -> tuple[Tensor, Any]:
        """previous (B,) -> logits (B, V) and a longer cache. The condition (B, H) is added to each word's vector."""
        is_token = ops.concatenate([state["is_token"], ops.ones_like(state["is_token"][:, :1])], axis=1)
        states, cache = self.decoder.extend((self.embed(previous) + condition)[:, None], state["cache"], is_token)
        return self.predictor(states[:, 0], embedding=self.embedding), {"cache": cache, "is_token": is_token}


@register_model("commonsense+latent")
class LatentCommonsense(Commonsense):
    """A CVAE around the same decoder. z is added to each word's vector, as in Optimus (Li et al. 2020).

    Optimus infers z with BERT. Here a small BiGRU reads the base model's token vectors, which a CPU can train.
    """

    latent_names = ("z",)
    encodes = ("event", "context", "target")

    def __init__(self, config: CommonsenseConfig, shape: DataShape) -> None:
        super().__init__(config, shape)
        size, width = config.hidden_size, self.decoder.width
        self.reader = Encoder(GRUCell, width, size, 1, 0.0)
        self.posterior = GaussianHead(4 * size, config.latent_size, "log_variance")
        self.prior = GaussianHead(2 * size, config.latent_size, "log_variance")
        self.from_latent = dense(config.latent_size, width, use_bias=False)
        self.from_latent.kernel.assign(0.1 * self.from_latent.kernel)  # At first z is noise, so it starts faint.

    def read(self, part: Encoded) -> Tensor:
        """(B, 2 * hidden_size). Pretrained token vectors are short, so they are scaled to suit a new layer."""
        return self.reader(ops.normalize(part.states) * 0.5 * self.decoder.width**0.5, part.mask).summary

    def teacher_force(self, encoded: dict[str, Encoded], words: Tensor, target: Tensor, noise: Tensor) -> TeacherForced:
        """Training: z (B, Z) comes from the posterior, which has seen the target."""
        x, y = self.read(encoded["event"]), self.read(encoded["target"])
        z = self.latent_type.drawn(self.posterior(join(y, x)), self.prior(x), noise[:, 0])
        return TeacherForced(
            self.continued(encoded["event"], words + self.from_latent(z.sample)[:, None], target), {"z": z}
        )

    def start(self, encoded: dict[str, Encoded], noise: Tensor) -> tuple[Any, Any]:
        """Generation: z (B, Z) comes from the prior."""
        z = self.latent_type.draw(self.prior(self.read(encoded["event"])), noise[:, 0])
        return self.from_latent(z), super().start(encoded, noise)[1]
