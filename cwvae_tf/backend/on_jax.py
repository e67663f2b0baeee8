"""JAX compiles a function anew for each shape, so shapes are rounded up. `on_tensorflow.py` has the same names."""

from collections.abc import Callable, Iterable
from typing import Any

import jax
import keras
import numpy as np
from tensorflow_probability.substrates import jax as tfp

tfd = tfp.distributions
VERSIONS = {"jax": jax.__version__, "tensorflow_probability": tfp.__version__}
FIXED_SHAPES = True
Model = keras.Model


def uses_gpu() -> bool:
    return jax.default_backend() == "gpu"


def scan(step: Callable[[Any, Any], Any], state: Any, inputs: Any, reverse: bool = False) -> Any:
    """Run `state = step(state, inputs[t])` along the first axis, and stack every state."""
    return jax.lax.scan(lambda state, x: (step(state, x),) * 2, state, inputs, reverse=reverse)[1]


def cross_entropy(features: Any, kernel: Any, bias: Any, words: Any, mask: Any) -> Any:
    """-log softmax(features kernel' + bias)[words], and 0 at padding."""
    logits = keras.ops.matmul(features, keras.ops.transpose(kernel)) + bias
    chosen = jax.numpy.take_along_axis(logits, words[..., None], axis=-1)[..., 0]
    return jax.numpy.where(mask, jax.nn.logsumexp(logits, axis=-1) - chosen, 0.0)


@keras.saving.register_keras_serializable("cwvae_tf")
class Adam(keras.optimizers.Adam):
    """Keras's Adam, under the name by which saved files know it on both backends."""


def feed(batches: Callable[[], Iterable[dict[str, np.ndarray]]], keys: Iterable[str]) -> Any:
    """Batches for `fit` or `evaluate`."""
    return ((batch,) for batch in batches())


def compile_rows(model: keras.Model, function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function of `model`'s weights. It takes and returns nests of NumPy arrays, one row per example."""

    @jax.jit
    def pure(values: list[Any], arrays: Any) -> Any:
        with keras.StatelessScope(list(zip(model.weights, values, strict=True))):
            return function(*arrays)

    def call(*arrays: Any) -> Any:
        rows = len(jax.tree.leaves(arrays)[0])
        filled = np.arange(max(16, 1 << (rows - 1).bit_length())) % rows  # Repeat rows up to a power of two.
        results = pure([weight.value for weight in model.weights], jax.tree.map(lambda a: a[filled], arrays))
        return jax.tree.map(lambda result: np.asarray(result)[:rows], results)

    return call
