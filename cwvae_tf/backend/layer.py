"""What makes our layers and models ordinary Keras ones: a config, a name in saved files, and shapes in `summary()`."""

import inspect
from collections.abc import Iterator
from typing import Any

import keras
from typing_extensions import Self


def register_for_saving(cls: type) -> None:
    """Let `keras.saving.load_model` find a class, under the name of the package or file that defines it."""
    keras.saving.register_keras_serializable(cls.__module__.partition(".")[0])(cls)


def sublayers(layer: keras.Layer, prefix: str = "") -> Iterator[tuple[str, keras.Layer]]:
    """Every layer inside `layer`, with the attributes that lead to it, such as `encoder.forwards[0].cell`."""

    def inside(value: Any, path: str) -> Iterator[tuple[str, keras.Layer]]:
        if isinstance(value, keras.Layer):
            yield path, value
            yield from sublayers(value, f"{path}.")
        elif isinstance(value, dict | list | tuple):
            for key, part in value.items() if isinstance(value, dict) else enumerate(value):
                yield from inside(part, f"{path}[{key!r}]")

    for name, value in vars(layer).items():
        is_tracking = name == "_layers" or name.startswith("_self_")  # Keras's and TensorFlow's own lists of layers
        if isinstance(value, keras.Layer) or not is_tracking:
            yield from inside(value, prefix + name)


class Layer(keras.Layer):
    """A Keras layer that makes its weights in `__init__`. `output_shape` is what `summary()` shows for it."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        """Note the arguments for `get_config`. Keras does so itself only if all are plain values."""
        layer = super().__new__(cls, *args, **kwargs)
        layer._arguments = lambda: inspect.signature(layer.__init__).bind(*args, **kwargs)
        return layer

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        register_for_saving(cls)

    def __init__(self, output_shape: tuple[int | None, ...] | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.built = type(self).build is Layer.build  # A subclass with its own `build` gets it called as usual.
        if output_shape:
            self.output_shape = output_shape

    def build(self, input_shape: Any = None) -> None:
        """There is nothing left to make."""

    def get_config(self) -> dict[str, Any]:
        """The constructor's arguments. One that is a layer, or a layer's class, is described in turn."""
        bound = self._arguments()
        config = {"name": self.name} if "name" in bound.signature.parameters else {}
        for name, parameter in bound.signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                config |= bound.kwargs | super().get_config()
            elif isinstance(value := bound.arguments.get(name, parameter.default), type):
                config[name] = {"class": keras.saving.get_registered_name(value)}
            elif name != "name":
                config[name] = value
        return {name: keras.saving.serialize_keras_object(value) for name, value in config.items()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """A new layer like the one that gave `config`, with new weights."""

        def restored(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            if list(value) == ["class"]:
                return keras.saving.get_registered_object(value["class"])
            return keras.saving.deserialize_keras_object(value)

        return cls(**{name: restored(value) for name, value in config.items()})
