"""Greedy decoding, sampling and beam search as whole compiled loops, so that a GPU is not stopped at every word.

They give what those of `sampling.py` and `beam.py` do, which are the ones to read first.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from cwvae_tf.backend import Tensor, compile_rows
from cwvae_tf.inference import beam, sampling
from cwvae_tf.inference.hypotheses import Arrays, Hypotheses, Output, take
from cwvae_tf.models.base import EventModel
from cwvae_tf.text import END, PAD, START


def has_fixed_state(hypotheses: Hypotheses) -> bool:
    """Whether a step leaves the state's shapes as they were. XLA cannot loop over a cache that grows."""
    condition, state, words = take((hypotheses.condition, hypotheses.state, hypotheses.words), np.arange(1))
    before, after = map(keras.tree.flatten, (state, hypotheses.step(condition, state, words[:, -1])[1]))
    return [array.shape for array in before] == [array.shape for array in after]


def rows_of(arrays: Arrays, rows: Tensor) -> Arrays:
    """`take`, for tensors."""
    return keras.tree.map_structure(lambda array: ops.take(array, rows, axis=0), arrays)


def as_output(words: np.ndarray, score: float) -> Output:
    """From a row of ids that has markers and padding."""
    return Output(tuple(words[words > END].tolist()), float(score))


def draw(temperature: Tensor, top_p: float, log_probs: Tensor, uniform: Tensor) -> Tensor:
    """log_probs (B, V) and a number in [0, 1) for each row -> a word's id (B,)."""
    weights = ops.exp((log_probs - ops.max(log_probs, axis=1, keepdims=True)) / temperature)
    if top_p < 1:
        ordered = ops.flip(ops.sort(weights, axis=1), axis=1)
        mass = ops.cumsum(ordered, axis=1)
        least = ops.max(ops.where(mass >= top_p * mass[:, -1:], ordered, 0.0), axis=1, keepdims=True)
        weights = ops.where(weights >= least, weights, 0.0)
    cumulative = ops.where(weights > 0, ops.cumsum(weights, axis=1), -1.0)  # Rounding must not pick a barred word.
    point = (1 - uniform[:, None]) * ops.max(cumulative, axis=1, keepdims=True)
    return ops.argmax(ops.cast(cumulative >= point, "int32"), axis=1)


class DeviceLoops:
    """A loop is compiled when it is first needed. A model whose state grows is decoded word by word, as on a CPU."""

    def __init__(self, model: EventModel) -> None:
        self.model, self.length = model, model.config.max_words + 1
        self.loops: dict[tuple[Any, ...], Callable[..., Any]] = {}
        self.is_fixed: bool | None = None

    def can_run(self, hypotheses: Hypotheses) -> bool:
        """`has_fixed_state`, found once."""
        self.is_fixed = has_fixed_state(hypotheses) if self.is_fixed is None else self.is_fixed
        return self.is_fixed

    def run(self, loop: Callable[..., Any], settings: tuple[Any, ...], hypotheses: Hypotheses, *more: Any) -> Any:
        """Each starting row's ids and scores, from `loop(*settings, condition, state, *more)`."""
        if (key := (loop, *settings)) not in self.loops:
            self.loops[key] = compile_rows(self.model, partial(loop, *settings), xla=True)
        return zip(*self.loops[key](hypotheses.condition, hypotheses.state, *more), strict=True)

    def greedy(self, hypotheses: Hypotheses) -> list[Output]:
        """The likeliest word at each step."""
        if not self.can_run(hypotheses):
            return sampling.greedy(hypotheses)
        unused = np.zeros((len(hypotheses), self.length), "float32")
        return [as_output(*row) for row in self.run(self.write, (0.0,), hypotheses, unused, unused[:, :1])]

    def sample(self, hypotheses: Hypotheses, uniform: np.ndarray, temperature: float, top_p: float) -> list[Output]:
        """A random word at each step."""
        if not self.can_run(hypotheses):
            return sampling.sample(hypotheses, uniform, temperature, top_p)
        temperatures = np.full((len(hypotheses), 1), temperature, "float32")  # As data, so that one loop serves all
        found = self.run(self.write, (top_p,), hypotheses, uniform.astype("float32"), temperatures)
        return [as_output(*row) for row in found]

    def beam_search(self, hypotheses: Hypotheses, width: int) -> list[list[Output]]:
        """Up to `width` outputs for each starting row, best first."""
        if not self.can_run(hypotheses):
            return beam.beam_search(hypotheses, width)
        beams = self.run(self.search, (width,), hypotheses)
        return [[as_output(*row) for row in zip(*found, strict=True) if row[1] > -np.inf] for found in beams]

    def predict(self, condition: Arrays, state: Arrays, words: Tensor, written: Tensor) -> tuple[Tensor, Arrays]:
        """`Hypotheses.predict`. words (B, max_words + 2) begin with the start marker and `written` words."""
        logits, state = self.model.step(condition, state, ops.take(words, written, axis=1))
        ids = ops.arange(self.model.shape.output_words)
        first, last = END + ops.cast(written < 1, "int32"), ops.where(written < self.length - 1, ops.max(ids), END)
        return ops.where(ops.logical_and(first <= ids, ids <= last), ops.log_softmax(logits), -np.inf), state

    def begun(self, rows: Any) -> Tensor:
        """Rows of ids that hold only the start marker."""
        return ops.pad(ops.full((rows, 1), START, "int32"), [[0, 0], [0, self.length]], constant_values=PAD)

    def extended(self, words: Tensor, written: Tensor, word: Tensor) -> Tensor:
        """`words` with one more in each row."""
        return ops.where(ops.equal(ops.arange(self.length + 1), written + 1), word[:, None], words)

    def write(self, top_p: float, condition: Arrays, state: Arrays, uniform: Tensor, temperature: Tensor) -> Any:
        """One output for each row: ids (B, max_words + 2) and scores (B,). A `top_p` of 0 is greedy."""

        def step(written: Tensor, state: Arrays, words: Tensor, scores: Tensor, going: Tensor) -> Any:
            log_probs, state = self.predict(condition, state, words, written)
            point = ops.take(uniform, written, axis=1)
            word = draw(temperature, top_p, log_probs, point) if top_p else ops.argmax(log_probs, axis=1)
            scores += ops.where(going, ops.take_along_axis(log_probs, word[:, None], axis=1)[:, 0], 0.0)
            word = ops.where(going, word, PAD)
            return written + 1, state, self.extended(words, written, word), scores, word > END

        zeros = ops.zeros_like(uniform[:, 0])
        start = ops.array(0, "int32"), state, self.begun(ops.shape(zeros)[0]), zeros, zeros < 1
        return ops.while_loop(lambda *values: ops.any(values[-1]), step, start)[2:4]

    def search(self, width: int, condition: Arrays, state: Arrays) -> Any:
        """Each row's best outputs: ids (B, width, max_words + 2) and scores (B, width), -inf where there are fewer."""
        count, size = ops.shape(keras.tree.flatten(state)[0])[0], self.model.shape.output_words
        condition, state = rows_of((condition, state), ops.arange(count * width) // width)

        def in_beams(rows: Tensor) -> Tensor:
            return ops.reshape(rows, (count, width, self.length + 1))

        def step(written: Tensor, state: Arrays, words: Tensor, scores: Tensor, done: Tensor, best: Tensor) -> Any:
            log_probs, state = self.predict(condition, state, words, written)
            longer = ops.reshape(log_probs, (count, width, size)) + scores[:, :, None]
            best, kept = ops.top_k(ops.concatenate([best, longer[:, :, END]], axis=1), width)
            done = ops.take_along_axis(ops.concatenate([done, in_beams(words)], axis=1), kept[:, :, None], axis=1)
            longer = ops.where(ops.arange(size) > END, longer, -np.inf)
            scores, places = ops.top_k(ops.reshape(longer, (count, width * size)), width)
            parents = ops.reshape(places // size + width * ops.arange(count)[:, None], (-1,))
            state, words = rows_of((state, words), parents)
            return (
                written + 1,
                state,
                self.extended(words, written, ops.reshape(places % size, (-1,))),
                scores,
                done,
                best,
            )

        def can_improve(
            written: Tensor, state: Arrays, words: Tensor, scores: Tensor, done: Tensor, best: Tensor
        ) -> Any:
            return ops.any(scores[:, 0] > best[:, -1])

        words, none = self.begun(count * width), ops.full((count, width), -np.inf, "float32")
        start = ops.array(0, "int32"), state, words, ops.where(ops.arange(width) < 1, 0.0, none), in_beams(words), none
        return ops.while_loop(can_improve, step, start)[4:]
