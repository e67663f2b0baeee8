"""Training on a batch that is too large for a laptop's memory: a few rows at a time, then one update.

The gradient of a mean over rows is the weighted mean of its parts' gradients, so the update is the same. The one
exception is the floor of free bits, which then holds for each part.
"""

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from cwvae_tf.config import Config

MEMORY_FOR_A_STEP = 640e6  # Bytes.


def count_parts(batch: dict[str, Any], config: Config) -> int:
    """From roughly what the gradient needs kept: some states for each token, and attention's for each pair of them."""
    (rows, event), (_, target) = batch["event"].shape, batch["target"].shape
    for_a_token, for_a_pair = 20 + 25 * config.encoder_layers, 2 if "+rec" in config.like else 1
    needed = 4 * rows * config.hidden_size * (for_a_token * (event + target) + for_a_pair * event * target)
    return min(rows, math.ceil(needed / MEMORY_FOR_A_STEP))


def add_to(total: list[Any], gradients: list[Any]) -> None:
    """One weight at a time, so that no third copy of all the gradients is ever held."""
    for index, gradient in enumerate(gradients):
        total[index] = gradient if total[index] is None else total[index] + gradient


def step_in_parts(model: Any, signature: dict[str, tf.TensorSpec]) -> Callable[[dict[str, Any], int], Any]:
    """A training step that takes a batch and the number of parts to cut it into."""
    [tracker] = (metric for metric in model.metrics if metric.name == "loss")

    @tf.function(input_signature=[signature, tf.TensorSpec([])], autograph=False)
    def gradients(part: dict[str, Any], share: Any) -> list[Any]:
        with tf.GradientTape() as tape:
            terms = model(part, training=True)
            loss = model.compute_loss(y_pred=terms)
            weighted = share * loss
        tracker.update_state(loss, sample_weight=tf.shape(part["target"])[0])
        model.compute_metrics(part, None, terms)
        found = tape.gradient(weighted, model.trainable_weights)
        return [None if gradient is None else tf.convert_to_tensor(gradient) for gradient in found]

    update = tf.function(lambda total: model.optimizer.apply(total, model.trainable_weights), autograph=False)

    def step(batch: dict[str, Any], parts: int) -> Any:
        total, steps = [None] * len(model.trainable_weights), model.steps.numpy()
        for first in range(parts):
            model.steps.assign(steps)  # Each call of the model counts a step, and all the parts are one step.
            part = {name: ids[first::parts] for name, ids in batch.items()}
            add_to(total, gradients(part, len(part["target"]) / len(batch["target"])))
        update(total)
        return model.get_metrics_result()

    return step
