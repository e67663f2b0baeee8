"""A CVAE with a Transformer decoder. Its state is a cache of keys and values, which grows by a column each step.

python -m cwvae_tf.train --plugin examples/transformer_decoder.py --model transformer-cvae --data toy
"""

from dataclasses import dataclass
from typing import Any

import cwvae_tf
import keras
from cwvae_tf import DataShape, Tensor, layers, models
from keras import ops


@dataclass(frozen=True)
class TransformerConfig(cwvae_tf.Config):
    """`hidden_size` must be even, and a multiple of `heads`."""

    blocks: int = cwvae_tf.between(2, 1, 24)
    heads: int = cwvae_tf.between(4, 1, 32)


class Block(layers.Layer):
    """Attention over the earlier words, attention over the event, and a feed-forward layer."""

    def __init__(self, size: int, heads: int, **options: Any) -> None:
        super().__init__(**options)
        self.heads, self.norms = heads, [keras.layers.LayerNormalization() for _ in range(3)]
        self.project, self.mix = layers.dense(size, 3 * size, use_bias=False), layers.dense(size, size)
        self.cross_attention = keras.layers.MultiHeadAttention(heads, size // heads, use_bias=False)
        self.widen, self.narrow = layers.dense(size, 2 * size, "gelu"), layers.dense(2 * size, size)

    def call(self, x: Tensor, cache: Tensor, event: Tensor, is_token: Tensor) -> tuple[Tensor, Tensor]:
        """New positions x (B, T, H), and the keys and values of the P before (B, P, 2H) -> both, brought up to date."""
        (rows, new, size), past = ops.shape(x), ops.shape(cache)[1]
        projected = self.project(self.norms[0](x))
        cache = ops.concatenate([cache, projected[:, :, size:]], axis=1)
        parts = [projected[:, :, :size], *ops.split(cache, 2, axis=-1)]
        query, key, value = (ops.reshape(part, (rows, -1, self.heads, size // self.heads)) for part in parts)
        is_earlier = ops.arange(past + new) <= past + ops.arange(new)[:, None]  # (T, P + T)
        x += self.mix(ops.reshape(ops.dot_product_attention(query, key, value, mask=is_earlier), (rows, new, size)))
        x += self.cross_attention(self.norms[1](x), event, attention_mask=is_token[:, None])
        return x + self.narrow(self.widen(self.norms[2](x))), cache


class TransformerDecoder(layers.Layer):
    """The four methods of a decoder. z is added to every word's vector."""

    def __init__(self, config: TransformerConfig, **options: Any) -> None:
        super().__init__((None, None, config.hidden_size), **options)
        self.size, self.norm = config.hidden_size, keras.layers.LayerNormalization()
        self.from_word = layers.dense(config.embedding_size, self.size)
        self.from_latent = layers.dense(config.latent_size, self.size, use_bias=False)
        self.blocks = [Block(self.size, config.heads) for _ in range(config.blocks)]

    def start(self, source: layers.Encoded, z: Tensor) -> tuple[Any, Any]:
        """What stays the same at every step, and a state with empty caches (B, 0, 2H)."""
        empty = ops.zeros((ops.shape(z)[0], 0, 2 * self.size))
        return (source.states, source.mask, self.from_latent(z)), {"caches": [empty] * len(self.blocks)}

    def call(self, condition: Any, state: Any, words: Tensor) -> Any:
        """Any number of new words (B, T, E) at once. Teacher forcing gives it all of them."""
        (event, is_token, z), caches = condition, list(state["caches"])
        positions = ops.cast(ops.shape(caches[0])[1] + ops.arange(ops.shape(words)[1]), "float32")
        angles = positions[:, None] * 100 ** -ops.linspace(0.0, 1.0, self.size // 2)
        x = self.from_word(words) + z[:, None] + layers.join(ops.sin(angles), ops.cos(angles))
        for depth, block in enumerate(self.blocks):
            x, caches[depth] = block(x, caches[depth], event, is_token)
        return {"caches": caches, "output": self.norm(x)}

    def step(self, condition: Any, state: Any, word: Tensor) -> Any:
        """Generation gives it one word (B, E)."""
        state = self(condition, state, word[:, None])
        return state | {"output": state["output"][:, 0]}

    def features(self, state: Any) -> Tensor:
        """(B, H) after `step`, and (B, Y, H) after `call`."""
        return state["output"]


@cwvae_tf.register_model("transformer-cvae", like="cvae")
class TransformerCVAE(models.CVAE):
    """The encoder, the latent, the loss and every decoding method are the library's."""

    config_class = TransformerConfig

    def __init__(self, config: TransformerConfig, shape: DataShape) -> None:
        super().__init__(config, shape, decoder=TransformerDecoder(config))
