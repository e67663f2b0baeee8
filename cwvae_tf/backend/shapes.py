"""XLA compiles a function anew for each shape. So shapes are rounded up, and none depends on a value."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import ops


def cross_entropy(features: Any, kernel: Any, bias: Any, words: Any, mask: Any) -> Any:
    """-log softmax(features kernel' + bias)[words], and 0 at padding."""
    logits = ops.matmul(features, ops.transpose(kernel)) + bias
    chosen = ops.sum(ops.where(ops.equal(words[..., None], ops.arange(kernel.shape[0])), logits, 0.0), axis=-1)
    return ops.where(mask, ops.logsumexp(logits, axis=-1) - chosen, 0.0)


def with_few_shapes(function: Callable[..., Any]) -> Callable[..., Any]:
    """Call `function` with its rows repeated up to a power of two, and drop the results of the repeats.

    A size that is already compiled for arrays of these widths serves in its place, if it is up to four times that.
    """
    compiled: set[tuple[int, str]] = set()

    def call(*arrays: Any) -> Any:
        flat = keras.tree.flatten(arrays)
        rows, widths = len(flat[0]), repr([array.shape[1:] for array in flat])
        size = max(16, 1 << (rows - 1).bit_length())
        size = next((size * times for times in (1, 2, 4) if (size * times, widths) in compiled), size)
        compiled.add((size, widths))
        filled = np.arange(size) % rows if size > rows else slice(None)
        results = function(*keras.tree.map_structure(lambda array: array[filled], arrays))
        return keras.tree.map_structure(lambda result: np.asarray(result)[:rows], results)

    return call
