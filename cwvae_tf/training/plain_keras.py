"""Training by hand, with `model.compile()` and `model.fit()`: from pairs to batches, and from a model to a run."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import data_prep
from cwvae_tf import backend
from cwvae_tf.config import Config, DataShape, make_config
from cwvae_tf.config.registry import MODEL_REGISTRY, TOKENIZER_REGISTRY
from cwvae_tf.config.settings import entry_of
from cwvae_tf.models import EventModel, build_model
from cwvae_tf.runs.folder import CURVES, SEEN, Description, RunFolder
from cwvae_tf.runs.run import Run
from cwvae_tf.runs.seen import seen_in
from cwvae_tf.text import Pairs, Vocabulary, build_vocabulary
from cwvae_tf.text.batching import Batch
from cwvae_tf.training.checkpoint import save_best
from cwvae_tf.training.curves import plot_history
from cwvae_tf.training.fit import data_facts, save_history, versions
from cwvae_tf.training.plan import refuse_to_overwrite
from data_prep import Corpus, InputError
from data_prep.catalog import resolve
from data_prep.records import SPLITS, as_records


def make_vocabulary(
    pairs: Iterable[Any], size: int = Config.vocabulary_size, min_count: int = 1, tokenizer: str = "unicode"
) -> Vocabulary:
    """The `size` commonest words of the training pairs."""
    return build_vocabulary(as_records(pairs), size, min_count, (), TOKENIZER_REGISTRY.choose(tokenizer), True)


def make_model(
    model: str, vocabulary: Vocabulary, *, context: bool = False, steps_per_epoch: int = 1, **settings: Any
) -> EventModel:
    """A new model by name. With `context` it learns from stories. Word dropout rises every `steps_per_epoch`."""
    config = make_config(settings | {"model": model, "tokenizer": vocabulary.tokenizer_name})
    if context and "context" not in entry_of(config.model).model_class.encodes:
        raise InputError(f"{config.model} cannot read a context. That takes a cwvae.")
    shape = DataShape(len(vocabulary), vocabulary.output_size, steps_per_epoch, "learned" if context else "none")
    return build_model(config, shape)


def make_batches(
    pairs: Iterable[Any], vocabulary: Vocabulary, batch_size: int = 64, *, context: bool = False, seed: int = 0
) -> Any:
    """What `model.fit` and `model.evaluate` take: ids, event (B, X) and target (B, Y), in a new order each epoch."""
    if batch_size < 1:
        raise InputError(f"batch_size must be 1 or more, not {batch_size}.")
    ids = Pairs(as_records(pairs), vocabulary, context, backend.FIXED_SHAPES)

    def epoch(number: int) -> Iterator[Batch]:
        return map(ids.batch, ids.shuffled(batch_size, Config.length_pool, (seed, number)))

    return backend.feed_epochs(epoch, math.ceil(len(ids) / batch_size), ids.columns)


def history_of(model: EventModel) -> list[dict[str, float]]:
    """The epochs of the model's latest `fit`, as the rows of history.csv."""
    logs = model.history.history if getattr(model, "history", None) else {}
    epochs = len(logs.get("loss", []))
    columns = {
        name.replace("val_", "dev_"): values
        for name, values in logs.items()
        if len(values) == epochs and name not in ("val_loss", "val_kl_weight")
    }
    return [{"epoch": n + 1} | {name: float(values[n]) for name, values in columns.items()} for n in range(epochs)]


def save_run(
    out: str | Path, model: EventModel, vocabulary: Vocabulary, data: str | Path | None = None, relation: str = "all"
) -> Run:
    """Store a model that was trained by hand as a run, which every command opens. `data` is what it is scored on."""
    if (len(vocabulary), vocabulary.output_size) != (model.shape.input_words, model.shape.output_words):
        raise InputError("This is not the vocabulary that the model was made with.")
    if MODEL_REGISTRY[model.config.model].model_class is not type(model):
        raise InputError(f"{model.config.model} is not the name of this {type(model).__name__}. See register_model.")
    if vocabulary.is_open and not data:
        raise InputError("A pretrained model's tokens do not name its relations. Give `data`, such as run.config.data.")
    seen: set[str] = set()
    if data:
        corpus = data_prep.load(data, relation, columns=model.config.columns, split_by=model.config.split_by)
        facts, seen = data_facts(corpus), seen_in(corpus)
    else:
        markers = [word[len("<rel:") : -1] for word in vocabulary.words if word.startswith("<rel:")]
        facts = data_facts(Corpus("pairs of one's own", {split: [] for split in SPLITS}, "own")) | {
            "relations": markers
        }
    config = replace(model.config, data=resolve(data) if data else "", relation=relation)
    folder, history = RunFolder(Path(out).expanduser()), history_of(model)
    with folder.locked():
        refuse_to_overwrite(folder)
        folder.create(Description(config, model.shape, facts, versions()), vocabulary)
        save_best(folder, model)
        if seen:
            folder.write_json(SEEN, sorted(seen))
        if history:
            save_history(folder, history)
        with folder.replacing(CURVES) as path:  # With it the run counts as finished, so --resume leaves it alone.
            plot_history(history, len(history)).savefig(path)
    return Run.load(folder)
