"""The recurrent decoder of every model. Kiyomaru's reconstructor is one too, reading the first decoder's states."""

from functools import partial
from typing import Literal

import keras
from keras import ops

from cwvae_tf.backend import Tensor, scan
from cwvae_tf.layers.attention import AdditiveAttention
from cwvae_tf.layers.basics import Encoded, Layer, dense, join, swap_time
from cwvae_tf.layers.cells import Cell, State

Condition = dict[str, Tensor]  # What a decoder is told once. It stays the same at every step, unlike its State.


class Decoder(Layer):
    """s_j = cell(s_{j-1}, [previous word, context, z]), started from the summary of its source.

    The context is attention over the source, or the source's summary, or nothing. A linear map of joined inputs
    is the sum of a map of each, so each input has its own, and only attention's is computed inside the loop.
    """

    def __init__(
        self,
        cell: Cell,
        word_size: int,
        source_size: int,
        context: Literal["attention", "summary", "none"],
        latent_size: int = 0,
    ) -> None:
        super().__init__()
        self.cell, self.context = cell, context
        self.bridge = dense(source_size, cell.size, "tanh")
        self.from_word = dense(word_size, cell.drive_size)
        if context != "none":
            self.from_context = dense(source_size, cell.drive_size, use_bias=False)
        if context == "attention":
            self.attention = AdditiveAttention(cell.size, source_size, cell.size)
        if latent_size:
            self.from_latent = dense(latent_size, cell.drive_size, use_bias=False)

    def start(self, source: Encoded, z: Tensor = None) -> tuple[Condition, State]:
        state = self.cell.start(self.bridge(source.summary))
        condition = {"drive": ops.zeros_like(state["hidden"][:, :1]) if z is None else self.from_latent(z)}
        if self.context == "summary":
            condition["drive"] += self.from_context(source.summary)
        if self.context == "attention":
            condition |= {
                "keys": self.attention.keys(source.states),
                "states": source.states,
                "mask": source.mask,
            }
            state["context"] = ops.zeros_like(source.summary)
        return condition, state

    def attend(self, condition: Condition, state: State) -> Tensor:
        return self.attention.read(state["hidden"], condition["keys"], condition["states"], condition["mask"])

    def advance(self, condition: Condition, state: State, drive: Tensor) -> State:
        """One step, given the drive (B, G) of everything but attention."""
        if self.context != "attention":
            return self.cell.step(state, drive)
        context = self.attend(condition, state)
        return self.cell.step(state, drive + self.from_context(context)) | {"context": context}

    def step(self, condition: Condition, state: State, word: Tensor) -> State:
        """Generation: one step from the previous word's vector (B, E)."""
        return self.advance(condition, state, self.from_word(word) + condition["drive"])

    def force(self, condition: Condition, state: State, words: Tensor) -> State:
        """Teacher forcing: the same steps from all the true previous words (B, Y, E). States get an axis Y."""
        drives = self.from_word(swap_time(words)) + condition["drive"]
        return keras.tree.map_structure(swap_time, scan(partial(self.advance, condition), state, drives))


class Readout(Layer):
    """Bahdanau's g: one tanh layer over the previous word, the decoder's state and the context."""

    def __init__(self, word_size: int, hidden_size: int, context_size: int) -> None:
        super().__init__()
        self.mix = dense(word_size + hidden_size + context_size, word_size, "tanh")

    def call(self, word: Tensor, state: State) -> Tensor:
        return self.mix(join(word, state["hidden"], state["context"]))
