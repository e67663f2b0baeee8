"""The one door for models, ours and a user's."""

from collections.abc import Callable

from cwvae_tf.config.registry import MODEL_REGISTRY, MODELS, ModelEntry, Thing
from cwvae_tf.config.settings import Config, config_class_of, like_of, settings_of
from data_prep.errors import InputError

PLAINEST = "rnn-seq2seq"  # Its presets assume nothing of a model.


def register_model(name: str, like: str | None = None) -> Callable[[Thing], Thing]:
    """Name a subclass of `EventModel`, so that every command and function can train, load and score it.

    `like` is the model whose presets and options, such as `+att`, it starts from. The default is the plain form of
    the nearest registered class that it inherits from. Settings of its own go in its `config_class`.
    """
    if callable(name):
        raise InputError('A model is registered under a name: write @register_model("my-model").')

    def register(model_class: Thing) -> Thing:
        if not isinstance(model_class, type) or not hasattr(model_class, "teacher_force"):
            raise InputError(f"The model {name!r} must be a subclass of cwvae_tf.models.EventModel.")
        parent = name if name in MODELS else MODEL_REGISTRY.choose(like or nearest_registered(model_class))
        config_class = getattr(model_class, "config_class", Config)
        config_class = config_class_of(parent) if config_class is Config else config_class
        if not issubclass(config_class, Config) or "__dataclass_fields__" not in vars(config_class):
            raise InputError(f"The config_class of {name} must be a @dataclass(frozen=True) that inherits from Config.")
        settings_of(config_class)  # A setting of an unusable type is refused now.
        MODEL_REGISTRY.add(name, ModelEntry(model_class, like_of(parent), config_class), model_class.__module__)
        return model_class

    return register


def nearest_registered(model_class: type) -> str:
    """The name of the nearest ancestor that has one. Of a family's names the shortest, which has no options."""
    for ancestor in model_class.__mro__[1:]:
        if names := [name for name, entry in MODEL_REGISTRY.items() if entry and entry.model_class is ancestor]:
            return min(names, key=len)
    return PLAINEST
