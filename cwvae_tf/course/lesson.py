"""A lesson's surroundings: its set-up, its data, and how large its live runs are."""

import io
import logging
import os
import shlex
import subprocess
import sys
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np

import cwvae_tf
import data_prep
from cwvae_tf.course.colours import STYLE
from cwvae_tf.course.display import warn
from data_prep.sources import MissingSource

if TYPE_CHECKING:
    from cwvae_tf.runs.run import Run

QUICK = "CWVAE_QUICK"  # Set to 1, it makes every live run and sample too small to learn from, but quick to test.
QUICK_PAIRS = 300
STAND_IN = "The synthetic toy world stands in for"


def is_quick() -> bool:
    """Whether CWVAE_QUICK is 1, which shrinks the lessons so that they can be tested."""
    return os.environ.get(QUICK) == "1"


def start() -> None:
    """Set up a lesson: the style of its charts, how arrays print, and a notice if this is a quick run."""
    matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
    np.set_printoptions(precision=3, suppress=True, linewidth=110)
    # Each model compiles its own functions. TensorFlow takes a lesson's several models for one that keeps recompiling.
    logging.getLogger("tensorflow").addFilter(lambda record: "retracing" not in record.getMessage())
    if is_quick():
        warn(f"{QUICK} is set, so everything runs at a reduced size. The outputs will not match the text.")


def size(usual: int) -> int:
    """How many of something a lesson takes: `usual`, or a twentieth of that in a quick run."""
    return max(2, usual // 20) if is_quick() else usual


def load(name: str, relation: str = "all") -> data_prep.Corpus:
    """A corpus, downloaded if need be. If it cannot be had, the toy world stands in, with a notice."""
    try:
        return data_prep.load(name, relation)
    except MissingSource as error:
        warn(
            f"{STAND_IN} {name}. The cells below still run, but where the text "
            f"speaks of {name}, your numbers will differ and say nothing about it. {error}"
        )
        return data_prep.load("toy")


def train(quiet: bool = False, **settings: Any) -> "Run":
    """`cwvae_tf.train_model` without the closing scores. The run is kept in a new folder under runs/."""
    if is_quick():
        settings |= {"epochs": 1, "max_pairs": QUICK_PAIRS}
    log = io.StringIO()
    with redirect_stdout(log) if quiet else nullcontext(), redirect_stderr(log) if quiet else nullcontext():
        return cwvae_tf.train_model(score=False, **settings)


def command(module: str, *arguments: object) -> None:
    """Run `python -m module` with this kernel's Python, and show what it prints as it goes."""
    line = ["-m", module, *map(str, arguments)]
    print(f"$ python {shlex.join(line)}", flush=True)
    with subprocess.Popen(
        [sys.executable, "-u", "-X", "utf8", *line], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        for text in process.stdout or ():
            print(text, end="", flush=True)
    if process.returncode:
        raise data_prep.InputError(f"{module} failed. The lines above say why.")
