"""The bidirectional encoder of both papers."""

from typing import Any

import keras
from keras import ops

from cwvae_tf.backend import Layer, Tensor, scan
from cwvae_tf.layers.basics import Encoded, dense, join, last_real, swap_time
from cwvae_tf.layers.cells import Cell


class Recurrent(Layer):
    """A cell run over a sequence in one direction."""

    def __init__(self, cell: Cell, input_size: int, reverse: bool, **options: Any) -> None:
        super().__init__((None, None, cell.size), **options)
        self.cell, self.reverse = cell, reverse
        self.to_gates = dense(input_size, cell.gate_size)

    def call(self, vectors: Tensor, real: Tensor) -> Tensor:
        """vectors (T, B, width) and real (T, B, 1), which is 1 at tokens and 0 at padding -> (T, B, H).

        Padding gives the gates no input, and with none a zero state stays zero. So the backward direction reaches
        a row's last word just as if it had started there.
        """
        zeros = ops.zeros((ops.shape(vectors)[1], self.cell.size))
        return scan(self.cell, self.cell.start(zeros), self.to_gates(vectors) * real, self.reverse)["hidden"] * real


class Encoder(Layer):
    """Stacked bidirectional layers. Any layer with the same `call` can take its place in a model."""

    def __init__(self, cell: type[Cell], input_size: int, size: int, layers: int, dropout: float, **options: Any):
        super().__init__((None, None, 2 * size), **options)
        widths = [input_size] + [2 * size] * (layers - 1)
        self.forwards = [Recurrent(cell(size), width, reverse=False) for width in widths]
        self.backwards = [Recurrent(cell(size), width, reverse=True) for width in widths]
        self.dropout = keras.layers.Dropout(dropout)

    def call(self, vectors: Tensor, is_token: Tensor, training: bool = False) -> Encoded:
        """vectors (B, T, E) and is_token (B, T) -> states (B, T, 2H), and both directions' last states (B, 2H)."""
        states, real = swap_time(vectors), swap_time(ops.cast(is_token, "float32"))[:, :, None]
        for depth, (forward, backward) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = self.dropout(states, training=training) if depth else states
            ahead, behind = forward(inputs, real), backward(inputs, real)
            states = join(ahead, behind)
        return Encoded(swap_time(states), is_token, join(last_real(swap_time(ahead), is_token), behind[0]))
