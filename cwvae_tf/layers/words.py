"""From words to vectors and back."""

from typing import Any

import keras
from keras import ops

from cwvae_tf.backend import Layer, Tensor, cross_entropy
from cwvae_tf.layers.basics import dense
from cwvae_tf.text.vocabulary import PAD, START, UNKNOWN

# An embedding that is only read learns fastest from a wide start. One that also makes the logits needs a narrow one.
TIED_SCALE, UNTIED_SCALE = 0.1, 0.5


def previous_words(ids: Tensor) -> Tensor:
    """What a decoder reads to predict `ids` (B, T): the start marker, then `ids` without its last column."""
    return ops.pad(ids[:, :-1], [[0, 0], [1, 0]], constant_values=START)


def drop_words(ids: Tensor, rate: Tensor, uniform: Tensor) -> Tensor:
    """Word dropout (Bowman et al. 2016): hide some of ids (B, T) from the decoder, so that it leans on z."""
    return ops.where(ops.logical_and(uniform < rate, ids > START), UNKNOWN, ids)


class WordEmbedding(Layer):
    """A vector for each word. A `tied` table also makes the logits."""

    def __init__(self, words: int, size: int, tied: bool, **options: Any) -> None:
        super().__init__((None, None, size), **options)
        scale = TIED_SCALE if tied else UNTIED_SCALE
        self.table = self.add_weight((words, size), keras.initializers.RandomNormal(stddev=scale), name="table")

    def call(self, ids: Tensor) -> Tensor:
        """ids (...) -> (..., E)."""
        return ops.take(self.table, ids, axis=0)


class WordPredictor(Layer):
    """A softmax over the first `words` of the vocabulary. Tied, it scores each word by the word's own embedding."""

    def __init__(self, feature_size: int, words: int, embedding_size: int, tied: bool, dropout: float, **options: Any):
        super().__init__((None, None, words), **options)
        self.words, self.dropout = words, keras.layers.Dropout(dropout)
        self.resize = dense(feature_size, embedding_size) if tied and feature_size != embedding_size else None
        self.kernel = None if tied else self.add_weight((words, feature_size), "glorot_uniform", name="kernel")
        self.bias = self.add_weight((words,), "zeros", name="bias")

    def factors(self, features: Tensor, embedding: WordEmbedding, training: bool) -> tuple[Tensor, Tensor]:
        """Two matrices, (..., width) and (V, width), whose product, plus the bias, is the logits."""
        features = self.dropout(features, training=training)
        if self.kernel is not None:
            return features, self.kernel
        return features if self.resize is None else self.resize(features), embedding.table[: self.words]

    def call(self, features: Tensor, embedding: WordEmbedding) -> Tensor:
        """features (..., feature_size) -> logits (..., V). Keras wants a layer as a keyword: `embedding=...`."""
        features, kernel = self.factors(features, embedding, training=False)
        return ops.matmul(features, ops.transpose(kernel)) + self.bias

    def nll(self, features: Tensor, embedding: WordEmbedding, ids: Tensor, training: bool = False) -> Tensor:
        """-log p(ids), summed over each row's real tokens: (B, T, width) and (B, T) -> (B,)."""
        features, kernel = self.factors(features, embedding, training)
        return ops.sum(cross_entropy(features, kernel, self.bias, ids, ops.not_equal(ids, PAD)), axis=1)
