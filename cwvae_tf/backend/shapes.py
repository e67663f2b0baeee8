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


def in_one_pass(function: Callable[[Any], Any], parts: dict[str, Any]) -> dict[str, Any]:
    """`function` of each part. Parts of one shape go through it as one batch, since a GPU's time goes by the call."""
    groups: dict[Any, list[str]] = {}
    for name, part in parts.items():
        groups.setdefault(name if None in tuple(part.shape) else tuple(part.shape), []).append(name)
    found: dict[str, Any] = {}
    for names in groups.values():
        whole = function(ops.concatenate([parts[name] for name in names], axis=0))
        pieces = zip(*(ops.split(each, len(names), axis=0) for each in keras.tree.flatten(whole)), strict=True)
        found |= {name: keras.tree.pack_sequence_as(whole, piece) for name, piece in zip(names, pieces, strict=True)}
    return found
