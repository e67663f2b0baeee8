"""PyTorch at its fastest on a GPU: each training step is captured as a CUDA graph, and then only replayed.

A graph needs fixed shapes, so this rival is given the library's own batches, and does not pack its sequences. Its
backward direction then reads the padding too, which spares it some work.
"""

import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

from benchmarks import torch_models
from benchmarks.workloads import WARM_UP_BATCHES, training_workload
from cwvae_tf.text.batching import Pairs
from cwvae_tf.text.vocabulary import PAD


def encode_padded(rnn: nn.RNNBase, vectors: Tensor, ids: Tensor) -> torch_models.Encoded:
    states, last = rnn(vectors)
    hidden = last[0] if isinstance(last, tuple) else last
    return torch_models.Encoded(states, ids != PAD, torch.cat([hidden[-2], hidden[-1]], -1))


def captured(model: nn.Module, optimizer: torch.optim.Optimizer, ids: Tensor) -> Callable[[Tensor], None]:
    """A training step for batches of this shape: events and targets, (2, B, T)."""
    ids, graph = ids.cuda(), torch.cuda.CUDAGraph()

    def step() -> None:
        model(*ids).backward()
        optimizer.step()

    with torch.device("cuda"), torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda.synchronize()
        for _ in range(WARM_UP_BATCHES):
            step()
            optimizer.zero_grad()
        with torch.cuda.graph(graph, stream=stream):
            step()
    torch.cuda.synchronize()
    optimizer.zero_grad()

    def replay(batch: Tensor) -> None:
        ids.copy_(batch, non_blocking=True)
        graph.replay()

    return replay


def train(name: str) -> dict[str, float]:
    torch.set_float32_matmul_precision("high")  # TF32, which XLA uses too
    torch_models.encode = encode_padded
    plan, shape, records = training_workload(name)
    config, pairs = plan.config, Pairs(records, plan.vocabulary, fixed_shapes=True)
    model = (torch_models.CWVAE if config.model == "cwvae" else torch_models.CVAE)(config, shape).cuda()
    optimizer = torch.optim.Adam(model.parameters(), config.learning_rate, fused=True, capturable=True)
    batches = pairs.shuffled(config.batch_size, config.length_pool, seed=[0])

    def tensors() -> list[Tensor]:
        return [torch.stack(list(map(torch.from_numpy, pairs.batch(rows).values()))).long() for rows in batches]

    steps = {size: captured(model, optimizer, ids) for size, ids in {ids.shape: ids for ids in tensors()}.items()}
    start = time.perf_counter()
    for ids in tensors():
        steps[ids.shape](ids)
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    if not all(weight.isfinite().all() for weight in model.parameters()):
        raise RuntimeError("The captured steps have not trained the model properly.")
    return {"seconds": seconds, "work": len(pairs), "weights": sum(p.numel() for p in model.parameters())}
