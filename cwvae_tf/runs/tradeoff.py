"""Precision against diversity. Any model can buy one with the other, so a fair comparison needs the whole curve."""

import math
from typing import Any

from cwvae_tf.runs.trained import TrainedModel
from cwvae_tf.scoring.bootstrap import task_blocks
from cwvae_tf.scoring.protocols import make_tasks
from data_prep import Corpus, Record

TEMPERATURES = (0.001, 0.2, 0.4, 0.6, 0.8, 1.0)
CURVE_ITEMS, OUTPUTS = 400, 10


def tradeoff(run: TrainedModel, corpus: Corpus, split: str) -> dict[str, dict[str, Any]]:
    """Ten outputs for each of a fixed sample of items: sampled at each temperature, and from draws of any latent.

    Each of these points has the blocks of its `precision` (the protocol's `bleu` or `precision@10`) and `distinct2`.
    """
    tasks = [task for task in make_tasks(corpus, split) if task.n == OUTPUTS]
    items = [item for task in tasks for item in task.items]
    task = tasks[0]._replace(items=items[:: math.ceil(len(items) / CURVE_ITEMS)])
    queries = [Record(item.event, "", item.relation) for item in task.items]
    requests = {str(value): run.request("sample", OUTPUTS, temperature=value) for value in TEMPERATURES}
    if run.model.latent_names:
        requests["latent"] = run.request("latent", OUTPUTS)
    points = {}
    for name, request in requests.items():
        blocks = task_blocks(task, run.write(queries, request, items[0].tokenizer))
        points[name] = {"precision": blocks.get("bleu") or blocks["precision@10"], "distinct2": blocks["distinct2"]}
    return points
