"""One step of an LSTM and of a GRU.

The equations are those of `keras.layers.LSTMCell` and `GRUCell`, with one change for speed: a cell takes
`gate_inputs`, its input already multiplied by the input weights. That product does not depend on the state, so the
caller computes it for all steps at once, outside the loop.
"""

from typing import Any

from keras import ops

from cwvae_tf.backend import Layer, Tensor

State = dict[str, Tensor]


class LSTMCell(Layer):
    """A state of `hidden` and `memory`, each (B, H). The forget gate starts out open, so gradients reach far back."""

    def __init__(self, size: int, **options: Any) -> None:
        super().__init__((None, size), **options)
        self.size, self.gate_size = size, 4 * size
        self.kernel = self.add_weight((size, 4 * size), "orthogonal", name="kernel")

    def start(self, hidden: Tensor) -> State:
        """The first state, from hidden (B, H)."""
        return {"hidden": hidden, "memory": ops.zeros_like(hidden)}

    def call(self, state: State, gate_inputs: Tensor) -> State:
        """gate_inputs (B, 4H) -> the next state."""
        write, forget, new, show = ops.split(gate_inputs + ops.matmul(state["hidden"], self.kernel), 4, axis=-1)
        memory = ops.sigmoid(forget + 1.0) * state["memory"] + ops.sigmoid(write) * ops.tanh(new)
        return {"hidden": ops.sigmoid(show) * ops.tanh(memory), "memory": memory}


class GRUCell(Layer):
    """A state of `hidden` (B, H) alone."""

    def __init__(self, size: int, **options: Any) -> None:
        super().__init__((None, size), **options)
        self.size, self.gate_size = size, 3 * size
        self.kernel = self.add_weight((size, 3 * size), "orthogonal", name="kernel")

    def start(self, hidden: Tensor) -> State:
        """The first state, from hidden (B, H)."""
        return {"hidden": hidden}

    def call(self, state: State, gate_inputs: Tensor) -> State:
        """gate_inputs (B, 3H) -> the next state."""
        keep_x, reset_x, new_x = ops.split(gate_inputs, 3, axis=-1)
        keep_h, reset_h, new_h = ops.split(ops.matmul(state["hidden"], self.kernel), 3, axis=-1)
        new = ops.tanh(new_x + ops.sigmoid(reset_x + reset_h) * new_h)
        return {"hidden": new + ops.sigmoid(keep_x + keep_h) * (state["hidden"] - new)}


Cell = LSTMCell | GRUCell
