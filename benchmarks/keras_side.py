"""The library's turn at each piece of work."""

import json
import resource
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import cwvae_tf
from benchmarks.workloads import TRAINING, WARM_UP_BATCHES, test_events, training_workload
from cwvae_tf import backend
from cwvae_tf.config.request import Request
from cwvae_tf.inference.compiled import CompiledModel
from cwvae_tf.inference.methods import decode
from cwvae_tf.models import build_model
from cwvae_tf.text.batching import Pairs
from cwvae_tf.training import fit, initial
from cwvae_tf.training.checkpoint import save_checkpoint
from cwvae_tf.training.plan import make_plan

BEAM_TRAINING_BATCHES = 200  # Enough for outputs of a natural length, which is what sets the cost of a search.


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def train(name: str) -> dict[str, float]:
    plan, shape, records = training_workload(name)
    model, config = build_model(plan.config, shape), plan.config
    fit.compile_model(model)
    pairs = Pairs(records, plan.vocabulary, fixed_shapes=backend.FIXED_SHAPES)
    pairs.shapes = fit.encode(plan, model, "train").shapes  # As in a whole epoch
    batches = pairs.shuffled(config.batch_size, config.length_pool, seed=[0])

    def timed(batches: list[np.ndarray]) -> float:
        start = time.perf_counter()
        fit.fit_batches(model, pairs, batches, [])
        return time.perf_counter() - start

    one_of_each_shape = list({pairs.batch(rows)["event"].shape: rows for rows in batches}.values())
    warm_up = one_of_each_shape if backend.FIXED_SHAPES else batches[:WARM_UP_BATCHES]
    compiling = timed(warm_up) - timed(warm_up)
    return {"seconds": timed(batches), "work": len(pairs), "compile": compiling, "weights": model.count_params()}


def named_weights(model: Any) -> dict[str, np.ndarray]:
    """A CWVAE's weights under the names of the PyTorch model's parts."""
    decoder, attention, [forward], [backward] = (
        model.decoder,
        model.decoder.attention,
        model.encoder.forwards,
        model.encoder.backwards,
    )
    layers = {
        "readout": model.readout.mix,
        "forward.to_gates": forward.to_gates,
        "backward.to_gates": backward.to_gates,
    }
    layers |= {"decoder.bridge": decoder.bridge, "decoder.query": attention.query, "decoder.keys": attention.keys}
    layers |= {name: getattr(decoder, name) for name in ("from_word", "from_latent", "from_context")}
    for name in ("aware_posterior", "aware_prior", "z_posterior", "z_prior"):
        inferer = getattr(model, name)
        layers |= {f"{name}.{part}": getattr(inferer, part) for part in ("project_a", "project_b", "mix")}
        layers[f"{name}.head"] = inferer.head.linear
    weights = {
        f"{name}.{kind}": w
        for name in layers
        for kind, w in zip(("weight", "bias"), layers[name].weights, strict=False)
    }
    weights |= {"cell": decoder.cell.kernel, "forward.cell": forward.cell.kernel, "backward.cell": backward.cell.kernel}
    weights |= {"embedding.weight": model.embedding.table, "decoder.v.weight": np.array(attention.v)[:, None]}
    weights |= {"predictor.weight": np.array(model.predictor.kernel).T, "predictor.bias": model.predictor.bias}
    return {name: np.array(weight) for name, weight in weights.items()}


def prepare_beam(folder: str) -> dict[str, float]:
    plan, shape, _ = training_workload("event2mind")
    model = build_model(replace(plan.config, kl_schedule="constant"), shape)
    pairs = fit.encode(plan, model, "train")
    initial.start_from_frequencies(model, pairs)
    fit.compile_model(model)
    fit.fit_batches(model, pairs, pairs.shuffled(64, 50, seed=[0])[:BEAM_TRAINING_BATCHES], [])
    model.save(Path(folder, "model.keras"))
    np.savez(Path(folder, "weights.npz"), **named_weights(model))
    return {}


def beam(folder: str) -> dict[str, float]:
    plan, shape, _ = training_workload("event2mind")
    model, events = build_model(plan.config, shape), test_events(plan)
    model.load_weights(Path(folder, "model.keras"))
    compiled, times = CompiledModel(model), [time.perf_counter()]
    list(decode(compiled, Pairs(plan.corpus.splits["dev"][:1], plan.vocabulary), Request()))
    times.append(time.perf_counter())
    found = dict(decode(compiled, events, Request()))
    times.append(time.perf_counter())
    Path(folder, "outputs.json").write_text(json.dumps([found[row] for row in range(len(events))]))
    return {"seconds": times[2] - times[1], "work": len(events), "compile": times[1] - times[0]}


def memory(path: str) -> dict[str, float]:
    """Wikihow's paper settings: all the data loaded, then the epoch's two largest batches, others and a checkpoint."""
    settings = {"data": path, "model": "cvae+att+rec", "preset": "paper", "batch_size": 400}
    plan = make_plan(settings, out=Path(path).with_suffix(""))
    with plan.folder.locked():
        model, pairs, progress = fit.begin(plan)
        batches = pairs.shuffled(400, plan.config.length_pool, seed=[0])
        largest = sorted(batches, key=lambda rows: sum(ids.size for ids in pairs.batch(rows).values()))[-2:]
        fit.fit_batches(model, pairs, [*batches[:2], *largest, *batches[2:4]], [])
        save_checkpoint(plan.folder, model, progress)
    return {"gigabytes": peak_gigabytes(), "pairs": len(pairs), "words": len(plan.vocabulary)}


def one_epoch(path: str) -> dict[str, float]:
    """From the file to a finished run folder, at the `tiny` preset: with a small model, any cost of size shows."""
    start = time.perf_counter()
    cwvae_tf.train_model(Path(path).with_suffix(""), score=False, data=path, model="cvae", preset="tiny", epochs=1)
    return {"seconds": time.perf_counter() - start, "gigabytes": peak_gigabytes()}


def whole_run(folder: str) -> dict[str, float]:
    start = time.perf_counter()
    cwvae_tf.train_model(Path(folder, "whole"), **TRAINING["descript"], preset="paper", patience=16)
    return {"seconds": time.perf_counter() - start}
