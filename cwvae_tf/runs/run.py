"""A run: a trained model as it is stored in a folder. Generate from it, ask how likely a target is, and score it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from cwvae_tf.config.request import Decoding
from cwvae_tf.models import EventModel, build_model
from cwvae_tf.reports.progress import if_stopped
from cwvae_tf.runs.evaluation import NO_SCORES, evaluate
from cwvae_tf.runs.folder import MODEL, Description, RunFolder
from cwvae_tf.runs.queries import corpus_for
from cwvae_tf.runs.trained import TrainedModel
from cwvae_tf.scoring.protocols import Metrics
from cwvae_tf.text import Vocabulary

MOST_TO_UNPACK = 2**28  # Bytes. A small file must not be able to fill the disk.


def read_weights(model: EventModel, path: Path) -> None:
    """Compressed weights, as a shipped model has, are unpacked first. Keras would start again at each seek back."""
    with ZipFile(path) as archive:
        weights = archive.getinfo("model.weights.h5")
        if weights.compress_size < weights.file_size <= MOST_TO_UNPACK:
            with TemporaryDirectory() as folder:
                model.load_weights(archive.extract(weights, folder))
        else:
            model.load_weights(path)


class Run(TrainedModel):
    """What `cwvae_tf.load` and `cwvae_tf.train_model` return."""

    def __init__(self, folder: RunFolder, description: Description, vocabulary: Vocabulary, model: EventModel) -> None:
        super().__init__(description, vocabulary, model)
        self.folder = folder

    def __repr__(self) -> str:
        return f"<Run {self.folder.path.name}: {self.config.model}, trained on {self.description.data['name']}>"

    @classmethod
    def load(cls, folder: RunFolder) -> "Run":
        """The model is built from run.json and only numbers are read into it, so a run folder cannot run code."""
        description, vocabulary = folder.description(), folder.vocabulary()
        model = build_model(description.config, description.shape)
        with folder.reading_weights(MODEL, description.config.model):
            read_weights(model, folder.path / MODEL)
        return cls(folder, description, vocabulary, model)

    @if_stopped(NO_SCORES)
    def evaluate(
        self,
        split: str = "test",
        *,
        decoding: Decoding | None = None,
        relation: str | None = None,
        data: str | Path | None = None,
        context: bool = False,
        limit: int = 0,
        metrics: Metrics = (),
        columns: str | None = None,
    ) -> dict[str, Any]:
        """The report that `python -m cwvae_tf.evaluate --json` prints, with any `metrics` of one's own added."""
        corpus = corpus_for(self.description, data, relation, columns)
        return evaluate(self, corpus, split, decoding, context, limit, metrics=metrics)
