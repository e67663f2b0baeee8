"""Small helpers that the layers share."""

from typing import NamedTuple

import keras
from keras import ops

from cwvae_tf.backend import Tensor


class Encoded(NamedTuple):
    """A sequence as vectors."""

    states: Tensor  # (B, T, width), zero at padding
    mask: Tensor  # (B, T), true at real tokens
    summary: Tensor  # (B, width)


def dense(inputs: int, outputs: int, activation: str | None = None, use_bias: bool = True) -> keras.layers.Dense:
    """A Dense layer with its weights already made: (..., inputs) -> (..., outputs)."""
    layer = keras.layers.Dense(outputs, activation, use_bias)
    layer.build((None, inputs))
    return layer


def join(*vectors: Tensor) -> Tensor:
    """(..., a) and (..., b) -> (..., a + b)."""
    return ops.concatenate(vectors, axis=-1)


def swap_time(tensor: Tensor) -> Tensor:
    """(B, T, ...) <-> (T, B, ...). Loops run along the first axis."""
    return ops.transpose(tensor, [1, 0, *range(2, len(tensor.shape))])


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """(..., T) -> weights that sum to 1 over real positions. `ops.softmax` would warn where T is 1."""
    return ops.exp(ops.log_softmax(ops.where(mask, scores, -1e9), axis=-1))


def masked_mean(vectors: Tensor, mask: Tensor) -> Tensor:
    """(B, T, width) -> (B, width), over real positions only."""
    weights = ops.expand_dims(ops.cast(mask, vectors.dtype), -1)
    return ops.sum(vectors * weights, axis=1) / ops.sum(weights, axis=1)


def last_real(vectors: Tensor, mask: Tensor) -> Tensor:
    """(B, T, width) -> (B, width): the vector at each row's last real position."""
    real = ops.cast(mask, vectors.dtype)
    is_last = real - ops.pad(real[:, 1:], [[0, 0], [0, 1]])
    return ops.sum(vectors * ops.expand_dims(is_last, -1), axis=1)
