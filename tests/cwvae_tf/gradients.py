import keras
import numpy as np


def gradients(layer, loss):
    """The gradient of `loss()` for each trainable weight of `layer`, on either backend."""
    weights = layer.trainable_weights
    if keras.backend.backend() == "jax":
        import jax

        def pure(values):
            with keras.StatelessScope(list(zip(weights, values, strict=True))):
                return loss()

        return [np.array(gradient) for gradient in jax.jit(jax.grad(pure))([weight.value for weight in weights])]
    import tensorflow as tf

    with tf.GradientTape() as tape:
        value = loss()
    found = tape.gradient(value, [weight.value for weight in weights], unconnected_gradients="zero")
    return [np.array(tf.convert_to_tensor(gradient)) for gradient in found]
