"""The released names that have since moved, in one table, and the import hook that keeps each of them working.

Nothing in the library uses an old name. An old module is the very module that took its place, with the old names
added. A method that is overridden or replaced under its old name is so under the new one too.
"""

import sys
from collections import Counter, UserDict
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

STUDIES = "cards claims design dispatch hardware pages panels picture schedule ship store text worker"
DIAGRAMS = {
    "drawing": "text row graph",
    "diagrams.overview": "COURSE DATA SCORING TABLE STUDY OWN_DATA",
    "diagrams.sequences": "SEQ2SEQ ATTENTION BEAM",
    "diagrams.cvae": "CVAE_GRAPH CVAE COLLAPSE",
    "diagrams.variants": "RECONSTRUCTION",
    "diagrams.cwvae": "AWARE SEMANTIC CWVAE INFERER BASELINES STAGES",
}

# Old module: today's. One that maps to nothing is a folder that is gone.
MODULES = {
    "backend.allocator": "config.allocator",
    "compiled": "inference.compiled",
    "decoding": "",
    "decoding.beam": "inference.beam",
    "decoding.drafts": "inference.hypotheses",
    "decoding.methods": "inference.methods",
    "decoding.request": "config.request",
    "decoding.sampling": "inference.sampling",
    "diagnostics": "inference.diagnostics",
    "evaluation": "runs.evaluation",
    "experiments": "",
    **{f"experiments.{name}": f"studies.{name}" for name in STUDIES.split()},
    "folder": "runs.folder",
    "judging": "",
    **{f"judging.{name}": f"studies.judging.{name}" for name in ("outputs", "pairs", "study")},
    "layers.gaussian": "layers.latents",
    "likelihood": "inference.likelihood",
    "plotting": "training.curves",
    "presets": "config.presets",
    "probes": "runs.probes",
    "queries": "runs.queries",
    "run": "runs.run",
    "shapes": "config.shapes",
    "spreadsheet": "reports.spreadsheet",
}

# The rest is by today's module. Old name: today's, in that module or as `module:name`. Or else what makes it.
NAMES: dict[str, dict[str, str | Callable[[Any], Any]]] = {
    "course.diagrams": {
        name: f"course.{module}:{name}" for module, names in DIAGRAMS.items() for name in names.split()
    },
    "course.display": {"LEFT": "reports.tables:LEFT", "cell_html": lambda module: cell_html},
    "generate": {"MAX_REMARKS": "runs.remarks:MAX_REMARKS"},
    "runs.queries": {"remarks": "runs.remarks:remarks"},
    "inference.compiled": {"take_encoded": "inference.hypotheses:take"},
    "inference.hypotheses": {"Drafts": "Hypotheses"},
    "inference.methods": {
        "Ids": "inference.hypotheses:Ids",
        "in_groups": "inference.events:in_groups",
        "decode_batch": lambda m: lambda events, request: [
            [output.ids for output in outputs] for outputs in m.best_outputs(events, request)
        ],
        "decode": lambda m: lambda model, events, request: (
            pair
            for rows, batch in m.in_batches(model, events, request)
            for pair in zip(rows, m.decode_batch(batch, request), strict=True)
        ),
        "commonest_first": lambda m: lambda outputs: [output.ids for output in m.by_frequency(outputs)],
        "rerank": lambda m: lambda events, request: [
            [output.ids for output in outputs[: request.n]] for outputs in m.by_reranking(events, request)
        ],
    },
    "layers.basics": {"Layer": lambda module: with_old_layer_names(resolve_name("cwvae_tf.backend:Layer"))},
    "layers.latents": {"gaussian": "diagonal_gaussian"},
    "models": {"FAMILIES": lambda module: Families()},
    "models.base": {"Forced": "TeacherForced"},
    "runs.probes": {"drafts_of": "hypotheses_of"},
    "scoring.bleu": {"numbered_ngrams": lambda module: numbered_ngrams},
    "train": {"PRETRAINING": "studies.demonstration:PRETRAINING"},
    "studies.panels": {"notes": "studies.notes:notes"},
    "studies.text": {
        "markdown": lambda m: lambda rows, text_columns=1: m.render_table(rows, "markdown", text_columns)
    },
}  # fmt: skip
# Class: old method or property, and today's.
METHODS = {
    "config.request": {"Request": {"heat": "sampling_temperature"}},
    "inference.events": {"Events": {"drafts": "hypotheses"}},
    "layers.attention": {"AdditiveAttention": {"read": "call"}},
    "layers.cells": {"LSTMCell": {"step": "call"}, "GRUCell": {"step": "call"}},
    "layers.decoder": {"Decoder": {"force": "call"}},
    "layers.inferer": {"AttentionBasedInferer": {"distribution": "call"}},
    "layers.latents": {"GaussianHead": {"distribution": "call"}},
    "layers.words": {"WordPredictor": {"logits": "call"}},
    "models.base": {"EventModel": {"force": "teacher_force"}},
    "models.vrnmt": {"StepInferer": {"distribution": "call"}},
}
# Function or method: old argument, and today's.
ARGUMENTS = {
    "inference.beam": {"beam_search": ("drafts", "hypotheses")},
    "inference.sampling": dict.fromkeys(("write", "greedy", "sample"), ("drafts", "hypotheses")),
    "inference.hypotheses": {"take": ("encoded", "arrays")},
    "layers.cells": dict.fromkeys(("LSTMCell.call", "GRUCell.call"), ("drive", "gate_inputs")),
    "layers.decoder": {"Decoder.advance": ("drive", "gate_inputs")},
}
# Class: old attribute, and today's. Keras stores a layer under the first attribute in the alphabet that leads to
# it, so `drive` is also still the key of these weights in every run folder.
ATTRIBUTES = {"layers.encoder": {"Recurrent": ("drive", "to_gates")}}


class Families(UserDict):
    """`FAMILIES`: the class behind each of our models, by its name without options. Setting one replaces it."""

    def __init__(self) -> None:
        self.registry = resolve_name("cwvae_tf.config.registry:MODEL_REGISTRY")
        self.twelve = resolve_name("cwvae_tf.config.registry:MODELS")
        self.data = {name: self.registry[name].model_class for name in self.twelve if "+" not in name}

    def __setitem__(self, family: str, model_class: type) -> None:
        self.data[family] = model_class
        for name in (name for name in self.twelve if name.partition("+")[0] == family):
            self.registry[name] = self.registry[name]._replace(model_class=model_class)


def cell_html(value: Any, digits: int) -> str:
    """One cell of `course.table`."""
    page = resolve_name("cwvae_tf.course.display:table_html")([{"": value}], digits)
    return page[page.index("<td") : page.rindex("</tr>")]


def numbered_ngrams(sentence: Sequence[Any], order: int) -> tuple[frozenset, ...]:
    """For n = 1 to `order`, the set of (n-gram, which occurrence)."""
    counts = (Counter(zip(*[sentence[start:] for start in range(n + 1)], strict=False)) for n in range(order))
    return tuple(frozenset((ngram, k) for ngram in each for k in range(each[ngram])) for each in counts)


def with_old_layer_names(base: Any) -> type:
    """A cell, a head or a decoder that was written without `call`, `gate_size` or `features` gets them."""

    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        for name in ("distribution", "force", "read", "logits", "step"):
            if hasattr(self, name):
                return getattr(self, name)(*args, **kwargs)
        raise NotImplementedError(f"{type(self).__name__} has no `call`.")

    base.call, base.features = call, lambda self, state: state["hidden"]
    base.drive_size = forwarded("gate_size")
    return base


def forwarded(new: str) -> property:
    """An attribute that reads and writes another."""
    return property(lambda self: getattr(self, new), lambda self, value: setattr(self, new, value))


def keep_argument(function: Callable[..., Any], old: str, new: str) -> Callable[..., Any]:
    """The function, which also takes one of its arguments by its old name."""

    @wraps(function)
    def renaming(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{new if name == old else name: value for name, value in kwargs.items()})

    renaming.renamed = {old: new}  # type: ignore[attr-defined]
    return renaming


class Relinked:
    """A class's method under today's name. It gives way to whatever is later assigned to the old name."""

    def __init__(self, owner: Any, old: str, new: str) -> None:
        self.owner, self.old, self.new = owner, old, new
        self.method, self.old_method = vars(owner).get(new), vars(owner).get(old)

    def __get__(self, instance: Any, cls: type) -> Any:
        if cls is self.owner and self.old in getattr(instance, "__dict__", ()):
            return vars(instance)[self.old]
        assigned = vars(self.owner).get(self.old)
        if method := self.method if assigned is self.old_method else assigned:
            return method.__get__(instance, cls) if hasattr(method, "__get__") else method
        return getattr(super(self.owner, cls if instance is None else instance), self.new)


def keep_method(owner: Any, old: str, new: str) -> None:
    """In `owner` and in every subclass, the nearest definition under either name answers to both."""

    def link(cls: type) -> None:
        def defined(each: type, name: str) -> Any:
            found = vars(each).get(name)
            return found.method if isinstance(found, Relinked) else found

        nearest = next(each for each in cls.__mro__ if defined(each, old) or defined(each, new))
        for name, other in ((old, new), (new, old)):
            if not defined(nearest, name):
                setattr(cls, name, defined(nearest, other))
        setattr(cls, new, Relinked(cls, old, new))

    def init_subclass(cls: type) -> None:
        super(owner, cls).__init_subclass__()
        link(cls)

    link(owner)
    owner.__init_subclass__ = classmethod(init_subclass)


def add_old_names(module: ModuleType) -> None:
    """Apply the table to one of today's modules, just after it has run."""
    key = module.__name__.removeprefix("cwvae_tf.")
    for path, (old, new) in ARGUMENTS.get(key, {}).items():
        owner, _, name = path.rpartition(".")
        holder = getattr(module, owner) if owner else module
        setattr(holder, name, keep_argument(getattr(holder, name), old, new))
    for owner, names in METHODS.get(key, {}).items():
        [(old, new)] = names.items()
        keep_method(getattr(module, owner), old, new)
    for owner, (old, new) in ATTRIBUTES.get(key, {}).items():
        setattr(getattr(module, owner), old, forwarded(new))
    for old, today in NAMES.get(key, {}).items():
        if callable(today):
            setattr(module, old, today(module))
        else:
            setattr(module, old, resolve_name(f"cwvae_tf.{today}") if ":" in today else getattr(module, today))


class WithOldNames(SourceFileLoader):
    """Loads one of today's modules."""

    def exec_module(self, module: ModuleType) -> None:
        """Run it, and then add its old names."""
        super().exec_module(module)
        add_old_names(module)


class OldPaths:
    """Python asks this finder first about every import. It is also the loader of the old modules."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        """An answer for a module in the table, and none for any other."""
        package, _, key = name.partition(".")
        if package == "cwvae_tf" and key in MODULES:
            return ModuleSpec(name, self, is_package=not MODULES[key])  # type: ignore[arg-type]
        if package == "cwvae_tf" and any(key in table for table in (NAMES, METHODS, ARGUMENTS, ATTRIBUTES)):
            spec = PathFinder.find_spec(name, path)
            assert spec and spec.origin
            spec.loader = WithOldNames(name, spec.origin)
            return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's usual empty module will do."""

    def exec_module(self, module: ModuleType) -> None:
        """Put today's module in the place of the old one."""
        if today := MODULES[module.__name__.removeprefix("cwvae_tf.")]:
            sys.modules[module.__name__] = import_module(f"cwvae_tf.{today}")

    def get_code(self, name: str) -> Any:
        """What `python -m OLD.PATH` runs."""
        spec: Any = find_spec(f"cwvae_tf.{MODULES[name.removeprefix('cwvae_tf.')]}")
        return spec.loader.get_code(spec.name)


def install() -> None:
    """Put the finder in place, once."""
    if not any(isinstance(finder, OldPaths) for finder in sys.meta_path):
        sys.meta_path.insert(0, OldPaths())
