"""A frozen Transformer from keras-hub, with low-rank adapters (LoRA; Hu et al. 2022) as its only trained weights."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import keras
import numpy as np
from keras import ops

from cwvae_tf.backend import Layer, Tensor
from cwvae_tf.backend.layer import sublayers
from cwvae_tf.pretrained.base import find_base, from_extra
from cwvae_tf.pretrained.block import Block, Memory
from data_prep.errors import InputError, blame

Cache = list[Memory]  # One for each block
NEVER = -1e9  # A logit whose probability is zero


class LowRank(Layer):
    """Makes a frozen Dense layer compute x W + x A B. Keras's own LoRA forms the whole matrix A B at every call."""

    def __init__(self, frozen: keras.layers.Dense, rank: int) -> None:
        super().__init__()
        (inputs, outputs), normal = frozen.kernel.shape, keras.initializers.RandomNormal
        self.down = self.add_weight((inputs, rank), normal(stddev=inputs**-0.5), name="down")
        self.up = self.add_weight((rank, outputs), normal(stddev=1e-4), name="up")
        frozen.call = partial(self.call, frozen)

    def call(self, frozen: keras.layers.Dense, x: Tensor, training: bool = False) -> Tensor:
        """x (B, T, inputs) -> (B, T, outputs), in place of the frozen layer's own `call`."""
        flat = ops.reshape(x, (-1, self.down.shape[0]))
        y = ops.matmul(flat, frozen.kernel) + ops.matmul(ops.matmul(flat, self.down), self.up)
        y = ops.reshape(y, (*ops.shape(x)[:2], self.up.shape[1]))
        return frozen.activation(y if frozen.bias is None else y + frozen.bias)


class LanguageModel(Layer):
    """A model of the GPT-2 or the Llama family, adapted in its feed-forward layers. Only the adapters are saved."""

    def __init__(self, base: str, rank: int, **options: Any) -> None:
        super().__init__(**options)
        hub, folder = from_extra("keras_hub"), find_base(base)
        with blame(folder, Exception, advice="keras-hub cannot load it as a base model."):
            backbone = hub.models.Backbone.from_preset(str(folder), dtype="float32")
        if not isinstance(backbone, hub.models.GPT2Backbone | hub.models.LlamaBackbone):
            raise InputError(f"{base} is a {type(backbone).__name__}. A base must be of the GPT-2 or the Llama family.")
        backbone.trainable = False
        self.width, self.frozen_weights = backbone.hidden_dim, list(backbone.weights)
        # Keras saves each layer that it finds, but not one in here.
        self.parts = SimpleNamespace(backbone=backbone, blocks=[Block(each) for each in backbone.transformer_layers])
        inner = (layer for block in backbone.transformer_layers for _, layer in sublayers(block))
        self.adapters = [LowRank(layer, rank) for layer in inner if isinstance(layer, keras.layers.Dense)]

    @property
    def tables(self) -> tuple[Tensor, Tensor]:
        """The tokens' input vectors and their output vectors, each (V, H). In a small model they are the same."""
        embedding = self.parts.backbone.token_embedding
        is_tied = embedding.tie_weights
        return embedding.embeddings, embedding.embeddings if is_tied else ops.transpose(embedding.reverse_embeddings)

    def empty_cache(self, rows: Any) -> Cache:
        """That of no position."""
        block = self.parts.blocks[0]
        nothing = ops.zeros((rows, block.key_heads, 0, block.head_size))
        return [(nothing, nothing)] * len(self.parts.blocks)

    def read(self, x: Tensor, positions: Tensor, may_see: Tensor, cache: Cache) -> tuple[Tensor, Cache]:
        """Token vectors (B, T, H) at positions (B, T) -> the last block's states, and the cache with T more positions.

        may_see (B, T, P + T) says which tokens each attends to. GPT-2 adds a vector for each position, and Llama
        turns its queries and keys by it.
        """
        if table := getattr(self.parts.backbone, "position_embedding", None):
            x = x + ops.take(table.position_embeddings, positions, axis=0)
        turn, bias, longer = self.parts.blocks[0].turn(positions), ops.where(may_see, 0.0, NEVER), []
        for block, memory in zip(self.parts.blocks, cache, strict=True):
            x, memory = block(x, turn, bias, memory)
            longer.append(memory)
        return self.parts.backbone.layer_norm(x), longer

    def extend(self, x: Tensor, cache: Cache, is_token: Tensor) -> tuple[Tensor, Cache]:
        """`read` T more positions of a text, given the cache. is_token (B, P + T) is false at padding, in front."""
        past, places = ops.shape(cache[0][0])[2], ops.arange(ops.shape(is_token)[1])
        positions = ops.maximum(ops.cumsum(ops.cast(is_token, "int32"), axis=1)[:, past:] - 1, 0)
        return self.read(x, positions, ops.logical_and(is_token[:, None], places <= places[past:, None]), cache)

    def call(self, x: Tensor) -> Tensor:
        """Token vectors (B, T, H), with any padding at the end -> the last block's states (B, T, H)."""
        return self.extend(x, self.empty_cache(ops.shape(x)[0]), ops.ones(ops.shape(x)[:2], "bool"))[0]

    def fingerprint(self) -> np.ndarray:
        """A few of the base's weights, which tell it from any other."""
        return np.array(self.tables[0][:64, 0])

    def save_own_variables(self, store: Any) -> None:
        """Not the base model, but what recognises it."""
        store["fingerprint"] = self.fingerprint()

    def load_own_variables(self, store: Any) -> None:
        """Note whether the adapters were trained on this base. Keras would bury an error that was raised here."""
        self.is_same_base = np.allclose(store["fingerprint"], self.fingerprint(), atol=1e-3)
