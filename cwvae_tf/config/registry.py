"""Models, decoding methods, tokenisers and metrics by name. Ours are registered just as a user's are."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from data_prep.errors import InputError, choose

KIYOMARU_MODELS = tuple(base + extra for base in ("seq2seq", "cvae") for extra in ("", "+att", "+rec", "+att+rec"))
DU_MODELS = ("rnn-seq2seq", "variational-seq2seq", "vrnmt", "cwvae")
MODELS = KIYOMARU_MODELS + DU_MODELS
# Our models beyond the papers, by the module that registers them when they are first asked for.
MORE_MODELS = dict.fromkeys(("rnn-seq2seq+att", "cwvae+story", "story-first"), "cwvae_tf.models")
MORE_MODELS |= dict.fromkeys(("commonsense", "commonsense+latent"), "cwvae_tf.pretrained")
DECODINGS = ("beam", "greedy", "sample", "latent", "consensus", "rerank", "diverse", "nucleus")
PLUGIN_ADVICE = "If it is your own, give --plugin FILE, or in Python import the file that registers it."
LABS = "cwvae_tf.exercises."  # A student's class and a lab's reference part take turns under one name.

Thing = TypeVar("Thing")


class Registry(dict[str, Any]):
    """Things of one kind. The names in `ours` are known from the start, so a typo is found before Keras loads."""

    def __init__(self, kind: str, ours: Sequence[str] = ()) -> None:
        super().__init__(dict.fromkeys(ours))
        self.kind, self.ours = kind, ours
        self.modules: dict[str, str] = {}  # Where each name was registered.

    def choose(self, name: str) -> str:
        """The registered spelling of `name`, whatever its letter case."""
        try:
            return choose(self.kind, name, self)
        except InputError as error:
            raise InputError(f"{error} {PLUGIN_ADVICE}") from None

    def add(self, name: str, thing: Any, module: str) -> None:
        """A module may register a name again, as when a notebook's cell is run twice. Another module may not."""
        if not isinstance(name, str) or not re.fullmatch(r"[a-z0-9][a-z0-9_+@-]*", name):
            raise InputError(f"A {self.kind} needs a name of lower-case letters, digits, -, _ or +, not {name!r}.")
        is_ours = name in self.ours and not module.startswith("cwvae_tf.")
        if any(each.startswith(LABS) for each in (module, self.modules.get(name, ""))):
            self.modules[name] = module
        if is_ours or self.modules.setdefault(name, module) != module:
            owner = "cwvae_tf" if is_ours else self.modules[name]
            raise InputError(f"{owner} already has a {self.kind} called {name!r}. Give yours another name.")
        self[name] = thing

    def decorator(self, name: str) -> Callable[[Thing], Thing]:
        """A decorator that adds a function or a class under `name`."""
        if callable(name):
            raise InputError(f'A {self.kind} is registered under a name: write ("my-name") after the decorator.')

        def register(thing: Thing) -> Thing:
            self.add(name, thing, thing.__module__)
            return thing

        return register

    def added(self) -> list[str]:
        """The names that are not ours."""
        return [name for name in self if name not in self.ours]


class ModelEntry(NamedTuple):
    """A registered model."""

    model_class: Any
    like: str  # The one of our twelve whose presets and options it has
    config_class: Any


MODEL_REGISTRY = Registry("model", (*MODELS, *MORE_MODELS))  # Of `ModelEntry`
DECODING_REGISTRY = Registry("decoding", DECODINGS)
TOKENIZER_REGISTRY = Registry("tokenizer", ("words", "unicode"))
METRIC_REGISTRY = Registry("metric")


def register_decoding(name: str) -> Callable[[Thing], Thing]:
    """Name a decoding method, `method(events, request)`, which gives each event's list of `Output`, best first."""
    return DECODING_REGISTRY.decorator(name)


def register_tokenizer(name: str) -> Callable[[Thing], Thing]:
    """Name a subclass of `cwvae_tf.text.Tokenizer`, for the setting `tokenizer`."""
    return TOKENIZER_REGISTRY.decorator(name)


def register_metric(name: str) -> Callable[[Thing], Thing]:
    """Add `metric(item, outputs)`, a number for one item and its ten outputs, to every report."""
    return METRIC_REGISTRY.decorator(name)
