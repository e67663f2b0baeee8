"""Every setting of a run. `presets.py` fills them in for a model and a corpus."""

import math
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, get_type_hints

from cwvae_tf.config.registry import (
    DECODING_REGISTRY,
    MODEL_REGISTRY,
    MODELS,
    MORE_MODELS,
    TOKENIZER_REGISTRY,
    Registry,
)
from data_prep.errors import InputError, choose
from data_prep.splits import SPLIT_METHODS

PRESETS = ("tiny", "lesson", "paper")
KL_SCHEDULES = ("sigmoid", "cyclical", "constant")
COLLAPSED_KL = 0.1  # Nats. A latent with less tells the decoder next to nothing.


def one_of(default: Any, choices: Collection[Any]) -> Any:
    """Declare a setting that is one of a few words or numbers."""
    return field(default=default, metadata={"choices": choices})


def between(default: float, low: float, high: float = math.inf) -> Any:
    """Declare a setting that is a number within limits."""
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Config:
    """A run's settings, which docs/settings.md explains. The defaults are `lesson`'s. A model's subclass adds more."""

    data: str = "toy"
    relation: str = "all"
    model: str = one_of("cwvae", MODEL_REGISTRY)
    preset: str = one_of("lesson", PRESETS)
    embeddings: str = ""
    init: str = ""
    seed: int = between(0, 0, 2**31 - 1)
    max_pairs: int = between(0, 0)
    vocabulary_size: int = between(15_000, 1)
    min_count: int = between(1, 1)

    embedding_size: int = between(128, 1, 4_096)
    hidden_size: int = between(128, 1, 4_096)
    latent_size: int = between(32, 1, 4_096)
    inferer_size: int = between(64, 1, 4_096)
    encoder_layers: int = between(1, 1, 8)
    tie_embeddings: bool = True
    z_sees_target: bool = False

    dropout: float = between(0.2, 0, 0.95)
    encoder_dropout: float = between(0.2, 0, 0.95)
    word_dropout: float = between(0.0, 0, 1)
    reconstruction_weight: float = between(0.5, 0)
    context_weight: float = between(0.1, 0)
    kl_schedule: str = one_of("sigmoid", KL_SCHEDULES)
    kl_midpoint: int = between(300, 0)
    kl_steepness: float = between(0.01, 1e-6)
    kl_cycle: int = between(1_000, 2)
    free_bits: float = between(2.0, 0)

    epochs: int = between(10, 1)
    patience: int = between(3, 1)
    batch_size: int = between(64, 1)
    length_pool: int = between(50, 1)
    learning_rate: float = between(0.003, 0)
    cosine_decay: bool = True
    clip_norm: float = between(5.0, 0)
    frequency_bias: bool = True
    checkpoint_seconds: float = between(120.0, 0)

    decoding: str = one_of("beam", DECODING_REGISTRY)
    max_words: int = between(25, 1, 200)
    tokenizer: str = one_of("words", TOKENIZER_REGISTRY)
    columns: str = ""
    split_by: str = one_of("hash", SPLIT_METHODS)
    count_events_once: bool = True
    keep_optimizer: bool = True
    passes: int = between(1, 1, 1_000)

    def __post_init__(self) -> None:
        for name, setting in settings_of(type(self)).items():
            object.__setattr__(self, name, setting.checked(name, getattr(self, name)))

    @property
    def like(self) -> str:
        """The one of our twelve models whose presets and options, such as `+att`, this model has."""
        return like_of(self.model)

    def fixed_vocabulary(self) -> Any:
        """The `Vocabulary` of a model that brings its own. With None, it is made from the training data."""
        return None


SETTINGS = {setting.name: setting for setting in fields(Config)}
# `train` has a flag for each of these.
FLAGS = ("data", "columns", "relation", "model", "preset", "embeddings", "init", "epochs", "seed")
# What runs and results that do not store a setting were made with.
EARLIER_SETTINGS = {"tokenizer": "words", "split_by": "rank", "count_events_once": False}
# Settings that fix the shapes of the weights, so that `init` must agree on them.
ARCHITECTURE = (
    "model", "embedding_size", "hidden_size", "latent_size", "inferer_size", "encoder_layers", "tie_embeddings",
    "z_sees_target",
)  # fmt: skip


type_hints = cache(get_type_hints)  # They are slow to read, and a table makes thousands of configs.


class Setting(NamedTuple):
    """What a setting accepts."""

    kind: type
    limits: Mapping[str, Any]  # "choices", "range" or nothing

    def checked(self, name: str, value: Any) -> Any:
        """The value in the setting's own type. Text, as typed after `--set`, is converted."""
        (kind, limits), text = self, str(value)
        if kind is bool:
            return choose(f"value of {name}", text, ("true", "false")) == "true"
        if isinstance(limits.get("choices"), Registry):
            return limits["choices"].choose(text)
        if "choices" in limits:
            return kind(choose(name, text, [str(choice) for choice in limits["choices"]]))
        if kind is str:
            return text
        low, high = limits.get("range", (-math.inf, math.inf))
        try:
            number = kind(text)
        except ValueError:
            number = math.nan
        if not (low <= number <= high and math.isfinite(number)):
            bounds = f" from {low} to {high}" if high < math.inf else f" of {low} or more" * (low > -math.inf)
            raise InputError(
                f"{name} must be {'a whole number' if kind is int else 'a number'}{bounds}, not {value!r}."
            )
        return number


def settings_of(config_class: type) -> dict[str, Setting]:
    """The settings of `Config` or a subclass. One of ours that is given another default keeps its limits."""
    types, found = type_hints(config_class), {}
    for each in fields(config_class):
        if types[each.name] not in (bool, int, float, str):
            raise InputError(f"The setting {each.name} must be a bool, int, float or str, so that it can be typed.")
        found[each.name] = Setting(types[each.name], each.metadata or SETTINGS.get(each.name, each).metadata)
    return found


def entry_of(model: str) -> Any:
    """A model's entry in the registry. That of one of our twelve is None until Keras has loaded."""
    if model in MORE_MODELS and not MODEL_REGISTRY[model]:
        import_module(MORE_MODELS[model])
    return MODEL_REGISTRY.get(model)


def like_of(model: str) -> str:
    """The one of our twelve that a registered model starts from. Each of those is like itself."""
    return entry.like if (entry := entry_of(model)) else model


def require_latent(model: str, decoding: object, has_latent: bool | None = None) -> None:
    """Refuse to draw a latent that is not there. Of our twelve, that is known before the model is made."""
    if has_latent is None:
        has_latent = model not in MODELS or not model.startswith(("seq2seq", "rnn-seq2seq"))
    if decoding == "latent" and not has_latent:
        raise InputError(f"{model} has no latent to draw. Use sample for varied outputs.")


def config_class_of(model: str) -> type[Config]:
    """`Config`, or the subclass that holds this model's own settings."""
    return entry.config_class if (entry := entry_of(MODEL_REGISTRY.choose(model))) else Config


def stored_config(stored: Mapping[str, Any]) -> Config:
    """The config that `dataclasses.asdict` was given. A setting that came later is as things were before it."""
    config_class = config_class_of(stored["model"])
    if stored["model"] not in MODELS and (lost := [name for name in stored if name not in settings_of(config_class)]):
        raise InputError(f"It has the setting {lost[0]}, which {stored['model']} no longer declares. Put it back.")
    return config_class(**{**EARLIER_SETTINGS, **stored})


def checked(name: str, value: Any) -> Any:
    """The value of one of our settings in its own type."""
    return settings_of(Config)[name].checked(name, value)


def checked_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that were given (`None` is not), under their proper names and in their proper types.

    Where they name no model, a setting that any registered model declares will do.
    """
    model = next((value for key, value in settings.items() if key.lower() == "model"), None)
    classes = dict.fromkeys(
        map(config_class_of, [model] if model else [MODELS[0], *filter(MODEL_REGISTRY.get, MODEL_REGISTRY)])
    )
    known = ChainMap(*map(settings_of, classes))
    named = {choose("setting", key.replace("-", "_"), known): value for key, value in settings.items()}
    return {name: known[name].checked(name, value) for name, value in named.items() if value is not None}


def read_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """What was typed after `--set`."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as dropout=0.3, not {assignment!r}.")
        settings[key.strip().lower()] = value.strip()
    return settings
