"""Additive attention (Bahdanau et al. 2015)."""

from typing import Any

import keras
from keras import ops

from cwvae_tf.backend import Layer, Tensor
from cwvae_tf.layers.basics import dense, masked_softmax


class AdditiveAttention(Layer):
    """score_i = v . tanh(W query + U state_i). The keys U state_i are the same at every step of a decoder."""

    def __init__(self, query_size: int, state_size: int, size: int, **options: Any) -> None:
        super().__init__((None, state_size), **options)
        self.query = dense(query_size, size, use_bias=False)
        self.keys = dense(state_size, size)
        self.v = self.add_weight((size,), keras.initializers.RandomNormal(stddev=size**-0.5), name="v")

    def weigh(self, query: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """query (B, H), keys (B, X, size), mask (B, X) -> weights (B, X) that sum to 1 over real tokens."""
        scores = ops.sum(self.v * ops.tanh(keys + ops.expand_dims(self.query(query), 1)), axis=-1)
        return masked_softmax(scores, mask)

    def call(self, query: Tensor, keys: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """The context vector (B, width): the mean of states (B, X, width) under those weights."""
        return ops.sum(ops.expand_dims(self.weigh(query, keys, mask), -1) * states, axis=1)
