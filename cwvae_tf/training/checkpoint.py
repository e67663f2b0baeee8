"""A checkpoint: one `.keras` file with all that training needs to go on as if it had never stopped."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import keras
import numpy as np

from cwvae_tf.config.allocator import release_freed_memory
from cwvae_tf.models import EventModel, build_model
from cwvae_tf.runs.folder import CHECKPOINT, MODEL, RunFolder

PROGRESS_MEMBER = "progress.json"


@dataclass
class Progress:
    """How far training has come."""

    history: list[dict[str, float]] = field(default_factory=list)  # One row for each finished epoch.
    batch: int = 0  # Batches done of the epoch after those.
    seconds: float = 0.0  # Time spent on those batches.
    sums: list[float] = field(default_factory=list)  # The running metrics of those batches.
    best_epoch: int = 0
    finished: bool = False


def unsaved_variables(model: EventModel) -> list[keras.Variable]:
    """The random generators, whose state Keras does not save."""
    return [variable for variable in model.variables if variable.name == "seed_generator_state"]


def save_model(model: EventModel, path: Path) -> None:
    """Keras builds the whole file in memory, which would otherwise come on top of what the steps have left behind."""
    release_freed_memory()
    model.save(path)


def save_best(folder: RunFolder, model: EventModel) -> None:
    """Make this the model that the run generates from."""
    with folder.replacing(MODEL) as path:
        save_model(model, path)


def drop_optimizer(folder: RunFolder, kept: EventModel) -> None:
    """Leave a finished run with its model alone, in about a sixth of the space. Adam keeps two numbers for a weight."""
    bare = build_model(kept.config, kept.shape)
    bare.set_weights(kept.get_weights())
    save_best(folder, bare)
    (folder.path / CHECKPOINT).unlink(missing_ok=True)


def save_checkpoint(folder: RunFolder, model: EventModel, progress: Progress) -> None:
    """The progress goes inside the file, which is a zip, so that one rename replaces both."""
    random_state = [np.array(variable).tolist() for variable in unsaved_variables(model)]
    with folder.replacing(CHECKPOINT) as path:
        save_model(model, path)
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(PROGRESS_MEMBER, json.dumps({"progress": asdict(progress), "random": random_state}))


def load_checkpoint(folder: RunFolder, model: EventModel) -> Progress:
    """Restore a compiled model and its optimiser."""
    with folder.reading_weights(CHECKPOINT, model.config.model):
        with zipfile.ZipFile(folder.path / CHECKPOINT) as archive:
            stored = json.loads(archive.read(PROGRESS_MEMBER))
        model.load_weights(folder.path / CHECKPOINT)
        for variable, value in zip(unsaved_variables(model), stored["random"], strict=True):
            variable.assign(np.array(value, variable.dtype))
        return Progress(**stored["progress"])
