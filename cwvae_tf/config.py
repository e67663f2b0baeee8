"""Every setting of a run. `presets.py` fills them in for a model and a corpus."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from data_prep.errors import InputError, choose

KIYOMARU_MODELS = tuple(base + extra for base in ("seq2seq", "cvae") for extra in ("", "+att", "+rec", "+att+rec"))
DU_MODELS = ("rnn-seq2seq", "variational-seq2seq", "vrnmt", "cwvae")
MODELS = KIYOMARU_MODELS + DU_MODELS
PRESETS = ("tiny", "lesson", "paper")
DECODINGS = ("beam", "greedy", "sample", "latent", "consensus", "rerank")
KL_SCHEDULES = ("sigmoid", "cyclical", "constant")
COLLAPSED_KL = 0.1  # Nats. A latent with less tells the decoder next to nothing.


def one_of(default: str, choices: tuple[str, ...]) -> Any:
    return field(default=default, metadata={"choices": choices})


def between(default: float, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Config:
    """The defaults are those of the `lesson` preset. docs/settings.md explains each field."""

    data: str = "toy"
    relation: str = "all"
    model: str = one_of("cwvae", MODELS)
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

    decoding: str = one_of("beam", DECODINGS)
    max_words: int = between(25, 1, 200)

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, checked(name, getattr(self, name)))


SETTINGS = {setting.name: setting for setting in fields(Config)}
# Settings that fix the shapes of the weights, so that `init` must agree on them.
ARCHITECTURE = (
    "model", "embedding_size", "hidden_size", "latent_size", "inferer_size", "encoder_layers", "tie_embeddings",
    "z_sees_target",
)  # fmt: skip


def checked(name: str, value: Any) -> Any:
    """The value of a setting in its own type. Text, as typed after `--set`, is converted."""
    setting, text = SETTINGS[name], str(value)
    if setting.type is bool:
        return choose(f"value of {name}", text, ("true", "false")) == "true"
    if setting.type is str:
        return choose(name, text, setting.metadata["choices"]) if setting.metadata else text
    low, high = setting.metadata["range"]
    try:
        number = int(text) if setting.type is int else float(text)
    except ValueError:
        number = math.nan
    if not (low <= number <= high and number < math.inf):
        kind = "a whole number" if setting.type is int else "a number"
        bounds = f"of {low} or more" if high == math.inf else f"from {low} to {high}"
        raise InputError(f"{name} must be {kind} {bounds}, not {value!r}.")
    return number


def checked_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that were given (`None` is not), under their proper names and in their proper types."""
    named = {choose("setting", key.replace("-", "_"), SETTINGS): value for key, value in settings.items()}
    return {name: checked(name, value) for name, value in named.items() if value is not None}


def read_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """What was typed after `--set`."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as dropout=0.3, not {assignment!r}.")
        settings[key.strip().lower()] = value.strip()
    return settings
