"""The properties that show only in a training run. One run on 20 pairs is stopped, resumed, saved and opened again."""

import io
import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import keras
import numpy as np

from cwvae_tf.config.registry import MODEL_REGISTRY
from cwvae_tf.models import kl_weight
from cwvae_tf.runs.run import Run
from cwvae_tf.testing.subject import close, require
from cwvae_tf.training.fit import carry_out
from cwvae_tf.training.plan import make_plan

IS_CHILD = "CWVAE_CHECKING"
WORDS = ["red", "green", "blue", "black", "white"]
PAIRS = {f"{a} {b}": f"{b} and {a}" if a < b else a for a, b in itertools.permutations(WORDS, 2)}
STEPS, EPOCHS = 60, 7  # Every step has all the pairs, on average.
RECIPE = {
    "preset": "tiny", "batch_size": len(PAIRS), "epochs": EPOCHS, "dropout": 0, "encoder_dropout": 0,
    "word_dropout": 0.1, "encoder_layers": 1, "learning_rate": 0.02, "kl_midpoint": 150, "kl_steepness": 0.03,
    "free_bits": 0, "patience": 2,
}  # fmt: skip
NEW_PROCESS = """
import json, sys, cwvae_tf
from cwvae_tf.config.plugins import load_plugins
from cwvae_tf.config.registry import MODEL_REGISTRY
from cwvae_tf.testing.trained import behaviour
folder, name, like, source, class_name, sys.path[:] = json.loads(sys.argv[1])
load_plugins([source])
if name not in MODEL_REGISTRY:  # The file defines the class, and something else registered it.
    module = next(m for key, m in list(sys.modules.items()) if source in (key, vars(m).get("__file__")))
    cwvae_tf.register_model(name, like)(getattr(module, class_name))
print(json.dumps(behaviour(cwvae_tf.load(folder))))
"""


class Stopped(Exception):
    """Stands in for a lost session."""


class Interrupter(keras.callbacks.Callback):
    """Stops the run as its third epoch begins, and keeps the model as it was trained."""

    def __init__(self, is_armed: bool) -> None:
        super().__init__()
        self.is_armed = is_armed

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        """Stop here, the first time."""
        if self.is_armed and epoch == 2:
            raise Stopped


def behaviour(run: Run) -> list[Any]:
    """Samples and a likelihood, which depend on every weight that generation and teacher forcing use."""
    return [run.generate("red blue", 5, decoding="sample", temperature=3), run.log_likelihood("red blue", "red")]


class Training:
    """Call `train` first."""

    def __init__(self, folder: Path, model: str, settings: Mapping[str, Any]) -> None:
        self.folder = folder
        self.run: Any = None
        floor = {"free_bits": 8} if MODEL_REGISTRY[model].like == "variational-seq2seq" else {}  # z carries the event.
        self.settings = RECIPE | floor | dict(settings) | {"model": model, "data": folder / "pairs.csv"}

    def train(self) -> None:
        """With a stop and a resume in the middle of the warm-up."""
        rows = [f"{event},{target},{split}" for event, target in PAIRS.items() for split in ["train"] * STEPS + ["dev"]]
        (self.folder / "pairs.csv").write_text("\n".join(["event,target,split", *rows]))
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            for is_armed in (True, False):
                with suppress(Stopped):
                    self.last = Interrupter(is_armed)
                    self.run = carry_out(make_plan(self.settings, self.folder / "run", resume=True), [self.last])

    def overfits(self) -> None:
        """Greedy decoding writes every target."""
        written = dict(zip(PAIRS, self.run.generate(list(PAIRS), decoding="greedy"), strict=True))
        if wrong := [event for event, target in PAIRS.items() if written[event] != [target]]:
            last = ", ".join(f"{k[4:]} {v:.2f}" for k, v in self.run.folder.history()[-1].items() if k[:4] == "dev_")
            require(
                False,
                f"{len(wrong)} of 20 are wrong: {wrong[0]!r} gives {written[wrong[0]][0]!r}, not {PAIRS[wrong[0]]!r}. "
                f"It ended at {last}. A low nll means that generation lacks what training had, and a high one that "
                "the model did not learn: check_model takes settings, such as learning_rate=0.005 or epochs=12.",
            )

    def follows_the_schedule(self) -> str | None:
        """Each epoch's mean KL weight is the schedule's, and no early stop came within the warm-up."""
        if not self.run.model.latent_names:
            return "it has no latent"
        logged = [row["kl_weight"] for row in self.run.folder.history()]
        steps = np.arange(len(logged) * self.run.model.shape.steps_per_epoch, dtype="float32")
        expected = np.array(kl_weight(self.run.config, steps)).reshape(len(logged), -1).mean(axis=1)
        cause = "A Python number is frozen into the compiled step: compute the weight from the variable `steps`."
        require(close(logged, expected), f"Its means were {np.round(logged, 2)}, not {expected.round(2)}. {cause}")
        return None

    def reloads(self) -> str | None:
        """A class that no file defines at its top level cannot reach a new process, so it is loaded in this one."""
        model, config, trained = self.run.model, self.run.config, self.last.model
        if float(trained.steps) == float(model.steps):  # The last epoch is the one that was kept.
            same = all(map(np.array_equal, trained.get_weights(), model.get_weights()))
            require(same, "A weight is not saved. Keep every layer in an attribute, or in a list or dictionary in one.")
        module = type(model).__module__
        file = getattr(sys.modules.get(module), "__file__", None)
        is_importable = file and module != "__main__" and type(model).__qualname__ == type(model).__name__
        if is_importable:
            source = module if "." in module else str(Path(str(file)).resolve())
            task = [str(self.run.folder.path), config.model, config.like, source, type(model).__name__, sys.path]
            line = [sys.executable, "-c", NEW_PROCESS, json.dumps(task)]
            done = subprocess.run(line, capture_output=True, text=True, env=os.environ | {IS_CHILD: "1"}, check=False)
            require(not done.returncode, f"The new process failed: {done.stderr.strip().rpartition(chr(10))[2]}")
            again = json.loads(done.stdout.splitlines()[-1])
        else:
            again = behaviour(Run.load(self.run.folder))
        first = behaviour(self.run)
        cause = "Something that it uses is neither a weight nor a setting, or randomness does not come from `noise`."
        require(first[0] == again[0] and close(first[1], again[1]), f"It gave {first}, and then {again}. {cause}")
        return None if is_importable else "in this process, as no importable file defines the class"


def checks(model: str, settings: Mapping[str, Any]) -> Iterator[tuple[str, Callable[[], str | None]]]:
    """Each property, and the function that checks it."""
    with tempfile.TemporaryDirectory() as folder:
        training = Training(Path(folder), model, settings)
        yield "It trains in a compiled fit, stops and resumes", training.train
        if training.run:
            yield "It overfits 20 pairs", training.overfits
            yield "The KL weight follows its schedule, through a resume", training.follows_the_schedule
            yield "A saved run opens in a new process, and gives the same outputs", training.reloads
