"""What `tiny`, `lesson` and `paper` mean for each model and corpus. Later entries override earlier ones."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cwvae_tf.config.registry import KIYOMARU_MODELS
from cwvae_tf.config.settings import Config, checked_settings, config_class_of, like_of, settings_of
from data_prep.catalog import LOADERS
from data_prep.errors import InputError

NEXT_EVENT_CORPORA = ("descript", "descript-unseen", "wikihow")

# Facts of a corpus, whatever the preset. A word seen once stands in for the unknown words of dev and test.
CORPUS: dict[str, dict[str, Any]] = {
    "wikihow": {"min_count": 2},
    "event2mind": {"min_count": 2},
    "atomic": {"min_count": 2},
    "stories": {"min_count": 2},
}

TINY: dict[str, Any] = {
    "embedding_size": 16, "hidden_size": 24, "latent_size": 4, "inferer_size": 8, "vocabulary_size": 2_000,
    "epochs": 2, "learning_rate": 0.01, "kl_midpoint": 20, "kl_steepness": 0.2, "free_bits": 0.5,
}  # fmt: skip

# The hidden background is worth 0.67 nats. A latent that holds much more hides true outcomes from beam search.
LESSON_TOY: dict[str, Any] = {
    "embedding_size": 48, "hidden_size": 64, "latent_size": 8, "inferer_size": 32, "dropout": 0.0,
    "encoder_dropout": 0.0, "learning_rate": 0.006, "kl_midpoint": 100, "kl_steepness": 0.03, "free_bits": 0.7,
    "epochs": 6,
}  # fmt: skip
LESSON: dict[str, dict[str, Any]] = {
    "toy": LESSON_TOY | {"epochs": 10},
    "toy-stories": LESSON_TOY,
    "toy-unseen": LESSON_TOY | {"epochs": 20},
    "descript": {"epochs": 8, "dropout": 0.3},
    "descript-unseen": {"epochs": 8, "dropout": 0.3},
    "wikihow": {"epochs": 6, "dropout": 0.3},
    "event2mind": {"epochs": 5, "batch_size": 128, "free_bits": 1.0, "dropout": 0.3},
    "atomic": {"epochs": 3, "batch_size": 128, "free_bits": 1.0},
    "stories": {"epochs": 2, "batch_size": 128, "free_bits": 1.0, "dropout": 0.1, "vocabulary_size": 10_000},
}

# On a small file of one's own, the steps are small and many, and the KL warms up before the model has overfitted.
FEW_PAIRS, STEPS_IN_AN_EPOCH = 2_000, 12
LESSON_FEW: dict[str, Any] = {"batch_size": 16, "epochs": 30, "patience": 5, "kl_midpoint": 20, "kl_steepness": 0.2}

# The papers' own loss and optimiser, without what `lesson` adds to them.
PAPER: dict[str, Any] = {
    "embedding_size": 300, "vocabulary_size": 30_000, "tie_embeddings": False, "free_bits": 0.0, "epochs": 16,
    "learning_rate": 0.001, "cosine_decay": False, "frequency_bias": False, "clip_norm": 0.0, "kl_midpoint": 1_000,
}  # fmt: skip
PAPER_KIYOMARU: dict[str, Any] = {
    "hidden_size": 256,
    "latent_size": 256,
    "dropout": 0.0,
    "encoder_dropout": 0.5,
}
# Du et al. do not say how the softmax starts. From a zero bias, `rnn-seq2seq` learns to ignore the event.
PAPER_DU: dict[str, Any] = {
    "hidden_size": 300, "latent_size": 40, "inferer_size": 100, "dropout": 0.3, "frequency_bias": True,
}  # fmt: skip
PAPER_WIKIHOW: dict[str, Any] = {"batch_size": 400, "kl_midpoint": 10_000}
PAPER_STORIES: dict[str, Any] = {"max_pairs": 192_316}  # Du et al.'s count. The whole collections give far more.


def preset_settings(preset: str, model: str, data: str) -> dict[str, Any]:
    """What a preset changes of `Config`'s defaults. A user's model gets those of the model that it is like."""
    model = like_of(model)
    is_kiyomaru = model in KIYOMARU_MODELS
    settings: dict[str, Any] = {"encoder_layers": 2 if is_kiyomaru else 1} | CORPUS.get(data, {})
    if data not in LOADERS:
        settings |= {"tokenizer": "unicode"}
    if preset == "tiny":
        return settings | TINY
    if preset == "lesson":
        return settings | LESSON.get(data, {})
    settings |= PAPER | (PAPER_KIYOMARU if is_kiyomaru else PAPER_DU)
    if model.startswith("cvae"):
        settings |= {"word_dropout": 0.1}
    return settings | {"wikihow": PAPER_WIKIHOW, "stories": PAPER_STORIES}.get(data, {})


def declared_defaults(config_class: type[Config]) -> dict[str, Any]:
    """The defaults that a model's own config class states. They win over every preset."""
    subclasses = config_class.__mro__[: config_class.__mro__.index(Config)]
    names = [name for name in settings_of(config_class) if any(name in vars(each) for each in subclasses)]
    return {name: getattr(config_class, name) for name in names}


def for_few_pairs(config: Config, given: Mapping[str, Any], pairs: int) -> Config:
    """The config with enough steps for a small file, whatever its size. What a user or a model has set stays."""
    if config.data in LOADERS or config.preset != "lesson" or pairs >= FEW_PAIRS:
        return config
    chosen = declared_defaults(type(config)) | dict(given)
    config = replace(config, **{name: value for name, value in LESSON_FEW.items() if name not in chosen})
    passes = math.ceil(STEPS_IN_AN_EPOCH / math.ceil(pairs / config.batch_size))
    return config if "passes" in chosen else replace(config, passes=passes)


def make_config(settings: Mapping[str, Any]) -> Config:
    """A full config: the given settings over their preset. The default model is that of the corpus's paper."""
    given = checked_settings(settings)
    model = given.get("model", "cvae+att+rec" if given.get("data") in NEXT_EVENT_CORPORA else "cwvae")
    config_class = config_class_of(model)
    if foreign := [name for name in given if name not in settings_of(config_class)]:
        raise InputError(f"{model} has no setting {foreign[0]}. Name the model that has it with --model.")
    chosen = declared_defaults(config_class) | given | {"model": model}
    preset = preset_settings(chosen.get("preset", Config.preset), model, chosen.get("data", Config.data))
    return config_class(**(preset | chosen))
