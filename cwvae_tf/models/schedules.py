"""What changes as training goes on. `step` is a tensor: a Python number would be frozen into the compiled step."""

import math

from keras import ops

from cwvae_tf.backend import Tensor
from cwvae_tf.config import Config

WORD_DROPOUT_PER_EPOCH = 0.05


def kl_weight(config: Config, step: Tensor) -> Tensor:
    """The weight of the KL in the loss, from 0 to 1, in the shape of `step`."""
    if config.kl_schedule == "sigmoid":  # Kiyomaru et al., 4.3
        return ops.sigmoid(config.kl_steepness * (step - config.kl_midpoint))
    if config.kl_schedule == "cyclical":  # Up from 0 in the first half of each cycle, then 1.
        return ops.minimum(1.0, 2.0 * ops.mod(step, config.kl_cycle) / config.kl_cycle)
    return ops.ones_like(step)


def warm_up_steps(config: Config) -> int:
    """The first step at which the KL weight is 0.99 or more."""
    if config.kl_schedule == "sigmoid":
        return math.ceil(config.kl_midpoint + math.log(99) / config.kl_steepness)
    return math.ceil(0.99 * config.kl_cycle / 2) if config.kl_schedule == "cyclical" else 0


def word_dropout_rate(config: Config, step: Tensor, steps_per_epoch: int) -> Tensor:
    """0 in the first epoch, then rising each epoch to the setting `word_dropout`, in the shape of `step`."""
    return ops.minimum(config.word_dropout, WORD_DROPOUT_PER_EPOCH * ops.floor(step / steps_per_epoch))
