"""One block of a GPT-2 or a Llama model, computed from the layers that keras-hub has loaded.

keras-hub's own `call` takes no positions, so it cannot read several targets after one prompt. On a CPU it also spends
much of each step on copies of its cache.
"""

import keras
from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.backend.layer import sublayers

Memory = tuple[Tensor, Tensor]  # The keys and the values of the P positions so far, each (B, K, P, D).


def project(x: Tensor, layer: keras.Layer) -> Tensor:
    """x (B, T, inputs) -> (B * T, outputs), through one of attention's four matrices, with all its heads at once."""
    width = x.shape[-1]
    y = ops.matmul(ops.reshape(x, (-1, width)), ops.reshape(layer.kernel, (width, -1)))
    return y if layer.bias is None else y + ops.reshape(layer.bias, (-1,))


def rotated(x: Tensor, turn: Tensor | None) -> Tensor:
    """Rotary positions (Su et al. 2021) for x (B, heads, T, D). `turn` is each position's cosines, then its sines."""
    if turn is None:
        return x
    (first, second), (cos, sin) = ops.split(x, 2, axis=-1), ops.split(turn[:, None], 2, axis=-1)
    return ops.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)


class Block:
    """Attention, then a feed-forward layer. Each of K heads of keys serves one or more heads of queries, of size D."""

    def __init__(self, loaded: keras.Layer) -> None:
        self.layers = {layer.name.replace("layernorm", "layer_norm"): layer for _, layer in sublayers(loaded)}
        self.width, self.key_heads, self.head_size = self.layers["key"].kernel.shape

    def turn(self, positions: Tensor) -> Tensor | None:
        """positions (B, T) -> what `rotated` takes, (B, T, D): where each one turns (1, 0). GPT-2 has none."""
        rotary = getattr(self.layers["self_attention"], "rotary_embedding_layer", None)
        unit = ops.cast(ops.arange(self.head_size) < self.head_size // 2, "float32")
        return rotary and rotary(ops.ones_like(positions, "float32")[..., None] * unit, positions=positions)

    def attend(self, x: Tensor, turn: Tensor | None, bias: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """bias (B, T, P + T) is added to the scores, and is far below zero where a position may not look."""
        (rows, new, _), size, heads = ops.shape(x), self.head_size, self.width // self.head_size

        def by_head(name: str, count: int) -> Tensor:
            return ops.transpose(ops.reshape(project(x, self.layers[name]), (rows, new, count, size)), (0, 2, 1, 3))

        keys = ops.concatenate([memory[0], rotated(by_head("key", self.key_heads), turn)], axis=2)
        values = ops.concatenate([memory[1], by_head("value", self.key_heads)], axis=2)
        queries = ops.reshape(rotated(by_head("query", heads), turn), (rows, self.key_heads, -1, size))
        scores = ops.einsum("bkqd,bkpd->bkqp", queries, keys) * size**-0.5
        weights = ops.softmax(scores + ops.tile(bias, (1, heads // self.key_heads, 1))[:, None])
        read = ops.reshape(ops.einsum("bkqp,bkpd->bkqd", weights, values), (rows, heads, new, size))
        read = ops.reshape(ops.transpose(read, (0, 2, 1, 3)), (rows, new, self.width))
        return ops.reshape(project(read, self.layers["attention_output"]), (rows, new, self.width)), (keys, values)

    def __call__(self, x: Tensor, turn: Tensor | None, bias: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """x (B, T, H) -> the next block's x, and the memory with T more positions."""
        layers = self.layers
        read, memory = self.attend(layers["self_attention_layer_norm"](x), turn, bias, memory)
        x = x + read
        normal = layers["feedforward_layer_norm"](x)
        hidden = layers["feedforward_intermediate_dense"](normal)
        if "feedforward_gate_dense" in layers:  # Llama's. GPT-2's first matrix has its activation in it.
            hidden *= ops.silu(layers["feedforward_gate_dense"](normal))
        return x + layers["feedforward_output_dense"](hidden), memory
