"""PyTorch's turn at each piece of work."""

import json
import time
from pathlib import Path

import numpy as np
import torch

from benchmarks import torch_beam, torch_models
from benchmarks.workloads import WARM_UP_BATCHES, test_events, training_workload
from cwvae_tf.text.batching import Pairs

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BEAM_BATCH = 64


def train(name: str, compiled: bool = False) -> dict[str, float]:
    plan, shape, records = training_workload(name)
    model = (torch_models.CWVAE if plan.config.model == "cwvae" else torch_models.CVAE)(plan.config, shape).to(DEVICE)
    for decoder in model.modules() if compiled else ():
        if isinstance(decoder, torch_models.Decoder):  # A whole model would be unrolled anew for each pair of lengths.
            decoder.step = torch.compile(decoder.step, dynamic=True)
    optimizer = torch.optim.Adam(model.parameters(), plan.config.learning_rate, fused=True)
    pairs = Pairs(records, plan.vocabulary)
    batches = np.arange(len(pairs)).reshape(-1, plan.config.batch_size)

    def timed(batches: np.ndarray) -> float:
        start = time.perf_counter()
        for batch in map(pairs.batch, batches):
            optimizer.zero_grad()
            loss = model(*(torch.from_numpy(batch[part]).long().to(DEVICE) for part in ("event", "target")))
            loss.backward()
            optimizer.step()
        loss.item()  # Wait for the device.
        return time.perf_counter() - start

    timed(batches[:WARM_UP_BATCHES])
    with torch.compiler.set_stance("fail_on_recompile"):  # No compiling may hide in the time.
        seconds = timed(batches)
    return {"seconds": seconds, "work": len(pairs), "weights": sum(p.numel() for p in model.parameters())}


def train_compiled(name: str) -> dict[str, float]:
    """With `torch.compile` on each decoder's step. It cannot compile the encoders' packed sequences."""
    return train(name, compiled=True)


def beam(folder: str) -> dict[str, float]:
    plan, shape, _ = training_workload("event2mind")
    model, events = torch_models.CWVAE(plan.config, shape).eval(), test_events(plan)
    torch_beam.load_weights(model, dict(np.load(Path(folder, "weights.npz"))))
    start, found = time.perf_counter(), {}
    for rows in events.by_length(np.arange(len(events)), BEAM_BATCH):
        ids = torch.from_numpy(events.batch(rows)["event"]).long()
        found |= dict(zip(rows, torch_beam.beam_search(model, ids, 10, plan.config.max_words), strict=True))
    seconds = time.perf_counter() - start
    theirs = json.loads(Path(folder, "outputs.json").read_text())
    return {
        "seconds": seconds,
        "work": len(events),
        "agreement": float(np.mean([found[r] == theirs[r] for r in found])),
    }
