"""Settings, presets and the names of things. Nothing here imports Keras, so mistakes are answered at once."""

from cwvae_tf.config.presets import make_config
from cwvae_tf.config.registry import DECODINGS, DU_MODELS, KIYOMARU_MODELS, MODELS
from cwvae_tf.config.settings import (
    ARCHITECTURE,
    COLLAPSED_KL,
    KL_SCHEDULES,
    PRESETS,
    SETTINGS,
    Config,
    between,
    checked,
    checked_settings,
    one_of,
    read_assignments,
)
from cwvae_tf.config.shapes import DataShape

__all__ = [
    "ARCHITECTURE", "COLLAPSED_KL", "DECODINGS", "DU_MODELS", "KIYOMARU_MODELS", "KL_SCHEDULES", "MODELS", "PRESETS",
    "SETTINGS", "Config", "DataShape", "between", "checked", "checked_settings", "make_config", "one_of",
    "read_assignments",
]  # fmt: skip
