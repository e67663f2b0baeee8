"""Training: `compile`, then `fit` epoch by epoch, keeping the best epoch on dev once the KL has warmed up."""

import csv
import math
import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import keras
import numpy as np

from cwvae_tf import backend
from cwvae_tf.config import COLLAPSED_KL, Config
from cwvae_tf.config.devices import device_line, wants_xla
from cwvae_tf.config.registry import MODEL_REGISTRY
from cwvae_tf.config.settings import require_latent
from cwvae_tf.config.shapes import DataShape
from cwvae_tf.models import build_model
from cwvae_tf.models.base import EventModel
from cwvae_tf.models.schedules import warm_up_steps
from cwvae_tf.runs.folder import CHECKPOINT, CURVES, HISTORY, SEEN, Description, RunFolder
from cwvae_tf.runs.run import Run
from cwvae_tf.runs.seen import seen_by, seen_in
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.english import content_of
from cwvae_tf.training import initial
from cwvae_tf.training.callbacks import ProgressBar, Relay, Safeguard, shown_terms
from cwvae_tf.training.checkpoint import Progress, drop_optimizer, load_checkpoint, save_best
from cwvae_tf.training.curves import plot_history
from cwvae_tf.training.plan import Plan, refuse_to_overwrite
from data_prep import Corpus
from data_prep.catalog import NAMED_CORPORA
from data_prep.errors import notify

MAX_EVENTS_READ = 100_000
Callbacks = Sequence[keras.callbacks.Callback]


def compile_model(model: EventModel) -> None:
    """Give the model its config's Adam, learning-rate schedule and clipping."""
    config = model.config
    rate = config.learning_rate
    if config.cosine_decay:
        rate = keras.optimizers.schedules.CosineDecay(rate, config.epochs * model.shape.steps_per_epoch)
    optimizer = backend.Adam(rate, global_clipnorm=config.clip_norm or None)
    optimizer.build(model.trainable_variables)
    model.compile(optimizer, jit_compile=backend.FIXED_SHAPES)


def describe(plan: Plan, parent: Run | None) -> Description:
    """What run.json will say of a new run."""
    config, train = plan.config, plan.corpus.splits["train"]
    context: Any = "inherited" if parent and parent.model.shape.context != "none" else "none"
    if "context" in MODEL_REGISTRY[config.model].model_class.encodes and any(record.context for record in train):
        context = "learned"
    steps = config.passes * math.ceil(len(train) / config.batch_size)
    shape = DataShape(len(plan.vocabulary), plan.vocabulary.output_size, steps, context)
    ancestors = [*parent.description.data["pretrained_on"], parent.description.data] if parent else []
    facts = data_facts(plan.corpus, plan.vector_file, ancestors) | event_facts(plan.corpus)
    return Description(config, shape, facts, versions())


def event_facts(corpus: Corpus) -> dict[str, Any]:
    """What the training events were about, so that `generate` can tell an event that is unlike them."""
    events = {record.event for record in corpus.splits["train"]}
    has_people = corpus.name in NAMED_CORPORA or any("personx" in event.lower() for event in events)
    sample = sorted(events)[:: len(events) // MAX_EVENTS_READ + 1]
    words = {word for event in sample for word in content_of(event)}
    return {"has_people": has_people, "event_words": " ".join(sorted(words))}


def data_facts(corpus: Corpus, vector_file: str = "", ancestors: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
    """What a run remembers of its data, and of the data of the runs that it started from."""
    return {
        "name": corpus.name,
        "state": corpus.state,
        "fingerprint": corpus.fingerprint,
        "relations": corpus.relations,
        "pairs": {split: len(records) for split, records in corpus.splits.items()},
        "counts": [count._asdict() for count in corpus.counts],
        "word_vectors": vector_file,
        "pretrained_on": [{"name": seen["name"], "state": seen["state"]} for seen in ancestors],
    }


def versions() -> dict[str, str]:
    """Those of Python, of this package and of what it computes with."""
    ours = {"python": platform.python_version(), "cwvae_tf": version("cwvae-tf"), "keras": keras.__version__}
    return ours | backend.VERSIONS


def encode(plan: Plan, model: EventModel, split: str) -> Pairs:
    """One split as ids, with contexts if the model learns from them."""
    pairs = Pairs(plan.corpus.splits[split], plan.vocabulary, model.shape.context == "learned", backend.FIXED_SHAPES)
    if wants_xla(backend.uses_gpu()):
        pairs.keep_to_few_shapes(pairs.shuffled(plan.config.batch_size, plan.config.length_pool, seed=[0]))
    return pairs


def begin(plan: Plan) -> tuple[EventModel, Pairs, Progress]:
    """A compiled model, either new or as the checkpoint left it, and its training data."""
    if plan.resume and plan.folder.has(CHECKPOINT):
        model = build_model(plan.config, plan.folder.description().shape)
        compile_model(model)
        return model, encode(plan, model, "train"), load_checkpoint(plan.folder, model)
    parent = Run.load(RunFolder.find(plan.config.init)) if plan.config.init else None
    description = describe(plan, parent)
    model = build_model(plan.config, description.shape)
    require_latent(plan.config.model, plan.config.decoding, bool(model.latent_names))
    plan.folder.create(description, plan.vocabulary)
    if seen := seen_in(plan.corpus) | (seen_by(parent.folder) if parent else set()):
        plan.folder.write_json(SEEN, sorted(seen))
    train = encode(plan, model, "train")
    if plan.vectors:
        initial.start_from_vectors(model, plan.vocabulary, plan.vectors)
    if parent:
        initial.start_from_run(model, plan.vocabulary, parent.model, parent.vocabulary)
    if plan.config.frequency_bias:
        initial.start_from_frequencies(model, train)
    compile_model(model)
    return model, train, Progress()


def fit_batches(
    model: EventModel, pairs: Pairs, batches: Sequence[np.ndarray], callbacks: list[Any]
) -> dict[str, float]:
    """One pass of `fit` over these batches of rows, and the mean of each loss term."""
    data = backend.feed(lambda: map(pairs.batch, batches), pairs.columns)
    logs = model.fit(data, steps_per_epoch=len(batches), shuffle=False, verbose=0, callbacks=callbacks).history
    return {name: values[0] for name, values in logs.items()}


def validate(model: EventModel, dev: Pairs) -> dict[str, float]:
    """The mean of each loss term on dev, as `dev_...`."""
    size = model.config.batch_size
    data = backend.feed(lambda: dev.in_order(size), dev.columns)
    logs = model.evaluate(data, steps=math.ceil(len(dev) / size), verbose=0, return_dict=True)
    return {f"dev_{name}": value for name, value in logs.items() if name not in ("loss", "kl_weight")}


def record_epoch(progress: Progress, model: EventModel, row: dict[str, float]) -> None:
    """Add an epoch to the history, and decide whether it is the best and whether it is the last.

    While the KL weight is still rising, the ELBO is not what is being optimised: the newest epoch counts as best.
    """
    config, epoch = model.config, len(progress.history) + 1
    progress.history.append({"epoch": epoch, "seconds": round(progress.seconds, 1)} | row)
    progress.batch, progress.seconds, progress.sums = 0, 0.0, []
    warming_up = model.latent_names and (epoch - 1) * model.shape.steps_per_epoch < warm_up_steps(config)
    term = f"dev_{model.judged_by}"
    if epoch == 1 or warming_up or row[term] < progress.history[progress.best_epoch - 1][term]:
        progress.best_epoch = epoch
    progress.finished = epoch >= config.epochs or epoch - progress.best_epoch >= config.patience


def epoch_line(progress: Progress, epochs: int) -> str:
    """The line that is printed after an epoch. A star marks the best so far."""
    row = progress.history[-1]
    train = shown_terms({name: value for name, value in row.items() if not name.startswith(("dev_", "epoch", "sec"))})
    terms = "  ".join(f"{name} {value:.2f}" for name, value in train.items())
    best = " *" if progress.best_epoch == row["epoch"] else ""
    return (
        f"Epoch {row['epoch']}/{epochs} ({row['seconds']:.0f} s)  {terms}  | dev -ELBO {row['dev_neg_elbo']:.2f}{best}"
    )


def save_history(folder: RunFolder, history: list[dict[str, float]]) -> None:
    """Write history.csv."""
    with folder.replacing(HISTORY) as path, path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(history[-1]))
        writer.writeheader()
        writer.writerows(history)


def train_epochs(plan: Plan, model: EventModel, train: Pairs, progress: Progress, callbacks: Callbacks = ()) -> None:
    """Train until the last epoch, until dev stops improving, or until one of the user's `callbacks` says to stop."""
    config, dev, logs = plan.config, encode(plan, model, "dev"), {}
    guard, relay = Safeguard(plan.folder, progress, config.checkpoint_seconds), Relay(callbacks, model)
    guard.set_model(model)
    relay.theirs.on_train_begin()
    with guard.catching_ctrl_c():
        while not progress.finished:
            # The order depends only on the seed and the epoch, so a resumed run meets the same batches.
            epoch, relay.first = len(progress.history), progress.batch
            orders = ((config.seed, epoch * config.passes + number) for number in range(config.passes))
            batches = [rows for seed in orders for rows in train.shuffled(config.batch_size, config.length_pool, seed)]
            if len(train.shapes) > 1:  # A short last batch would be one more shape to compile, so its rows repeat.
                batches = [np.resize(rows, config.batch_size) for rows in batches]
            relay.theirs.on_epoch_begin(epoch)
            bar = ProgressBar(progress.batch, len(batches))
            logs = fit_batches(model, train, batches[progress.batch :], [bar, guard, *[relay] * bool(callbacks)])
            relay.theirs.on_test_begin()
            row = logs | validate(model, dev)
            guard.require_finite(row["dev_neg_elbo"])
            on_dev = model.get_metrics_result()
            relay.theirs.on_test_end(on_dev)
            record_epoch(progress, model, row)
            print(epoch_line(progress, config.epochs), flush=True)
            if progress.best_epoch == len(progress.history):
                save_best(plan.folder, model)
            logs |= {f"val_{name}": value for name, value in on_dev.items()}  # As Keras's callbacks know them.
            relay.theirs.on_epoch_end(epoch, logs)
            progress.finished |= model.stop_training
            save_history(plan.folder, progress.history)
            guard.save()
    relay.theirs.on_train_end(logs)


def warn_of_collapse(model: EventModel, row: dict[str, float]) -> None:
    """Warn if this epoch's KL shows that the latents tell the decoder nothing."""
    # A latent that is set by the story has no KL on dev, where every row has one. In training some rows have none.
    # So training's KL judges a model that hides stories, and any latent whose dev KL is exactly 0.
    prefix = "" if getattr(model.config, "story_dropout", 0) else "dev_"
    kl = sum(row[f"{prefix}kl_{name}"] or row[f"kl_{name}"] for name in model.informative_latents())
    if model.latent_names and kl < COLLAPSED_KL:
        notify(f"Warning: the latent has collapsed (KL {kl:.3f} nats), so the decoder ignores it. Try free_bits=2.")


def as_kept(folder: RunFolder, config: Config) -> Run:
    """A finished run, opened. It first drops its optimiser, if the config says so."""
    run = Run.load(folder)
    if not config.keep_optimizer:
        drop_optimizer(folder, run.model)
    return run


def carry_out(plan: Plan, callbacks: Callbacks = ()) -> Run:
    """Train as planned, or go on training, and return the run at its best epoch."""
    config, folder = plan.config, plan.folder
    needs_nothing = not (folder.has(CHECKPOINT) and config.keep_optimizer)
    if plan.resume and folder.is_finished and needs_nothing:  # Starting again would replace its model.
        print("This run has already finished.")
        return as_kept(folder, config)
    with folder.locked():
        if not plan.resume:
            refuse_to_overwrite(folder)  # Again, now that no other process can come between.
        model, train, progress = begin(plan)
        print(
            f"{config.model} ({config.preset} preset, {model.count_params():,} weights) on {plan.corpus.name} "
            f"({plan.corpus.state} data, {len(train):,} pairs, {len(plan.vocabulary):,} words) -> {folder.path}",
            flush=True,
        )
        print(device_line(keras.backend.backend(), backend.uses_gpu()), flush=True)
        if progress.finished:
            print("This run has already finished.")
        elif progress.history or progress.batch:
            print(f"Going on from epoch {len(progress.history) + 1}, batch {progress.batch + 1}.", flush=True)
        if not progress.finished:  # Else a callback such as CSVLogger would start its file again.
            train_epochs(plan, model, train, progress, callbacks)
        is_flat = len(progress.history) - progress.best_epoch >= config.patience
        cause = f"no gain on dev in {config.patience} epochs" if is_flat else "a callback asked for it"
        early = f"Stopped early: {cause}. " * (len(progress.history) < config.epochs)
        print(f"{early}Kept epoch {progress.best_epoch}.", flush=True)
        warn_of_collapse(model, progress.history[progress.best_epoch - 1])
        with folder.replacing(CURVES) as path:
            plot_history(progress.history, progress.best_epoch).savefig(path)
    return as_kept(folder, config)
