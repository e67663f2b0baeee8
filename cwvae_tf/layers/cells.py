"""One step of an LSTM and of a GRU.

The equations are those of `keras.layers.LSTMCell` and `GRUCell`, with one change for speed: a cell takes
`drive`, its input already multiplied by the input weights. That product does not depend on the state, so the
caller computes it for all steps at once, outside the loop.
"""

from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.layers.basics import Layer

State = dict[str, Tensor]


class LSTMCell(Layer):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size, self.drive_size = size, 4 * size
        self.kernel = self.add_weight((size, 4 * size), "orthogonal", name="kernel")

    def start(self, hidden: Tensor) -> State:
        return {"hidden": hidden, "memory": ops.zeros_like(hidden)}

    def step(self, state: State, drive: Tensor) -> State:
        """drive (B, 4H). The forget gate starts out open (the + 1), so that early gradients reach far back."""
        write, forget, new, show = ops.split(drive + ops.matmul(state["hidden"], self.kernel), 4, axis=-1)
        memory = ops.sigmoid(forget + 1.0) * state["memory"] + ops.sigmoid(write) * ops.tanh(new)
        return {"hidden": ops.sigmoid(show) * ops.tanh(memory), "memory": memory}


class GRUCell(Layer):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size, self.drive_size = size, 3 * size
        self.kernel = self.add_weight((size, 3 * size), "orthogonal", name="kernel")

    def start(self, hidden: Tensor) -> State:
        return {"hidden": hidden}

    def step(self, state: State, drive: Tensor) -> State:
        """drive (B, 3H)."""
        keep_x, reset_x, new_x = ops.split(drive, 3, axis=-1)
        keep_h, reset_h, new_h = ops.split(ops.matmul(state["hidden"], self.kernel), 3, axis=-1)
        new = ops.tanh(new_x + ops.sigmoid(reset_x + reset_h) * new_h)
        return {"hidden": new + ops.sigmoid(keep_x + keep_h) * (state["hidden"] - new)}


Cell = LSTMCell | GRUCell
