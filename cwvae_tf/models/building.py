"""From a config to a model."""

import random

import numpy as np

from cwvae_tf.config import Config, DataShape
from cwvae_tf.config.registry import MODEL_REGISTRY
from cwvae_tf.models.base import EventModel


def build_model(config: Config, shape: DataShape) -> EventModel:
    """A new model. The same config gives the same starting weights, and the caller's random state is left alone."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        random.seed(config.seed)  # Keras's initialisers and dropout layers take their seeds from it.
        np.random.seed(config.seed)
        model = MODEL_REGISTRY[config.model].model_class(config, shape)
        model.build()
        return model
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
