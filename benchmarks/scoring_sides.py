"""Both turns at scoring Event2Mind test predictions. Each starts with empty caches, in a process of its own."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import data_prep
from cwvae_tf.scoring.metrics import item_bleu
from cwvae_tf.scoring.neighbours import Neighbours
from cwvae_tf.scoring.protocols import by_relation, make_tasks, scored_items
from cwvae_tf.text.tokens import Tokens


def prepare(folder: str) -> dict[str, float]:
    """Ten varied outputs for each item, from the neighbour vote."""
    corpus, rows = data_prep.load("event2mind"), []
    for task in make_tasks(corpus, "test"):
        neighbours = Neighbours(scored_items("if-then", by_relation(corpus.splits["train"])[task.relation]), k=50)
        rows += zip([item.references for item in task.items], neighbours.vote(task.items, 10), strict=True)
    Path(folder, "predictions.json").write_text(json.dumps(rows))
    return {}


def timed(folder: str, score: Callable[[Sequence[Tokens], Sequence[Tokens]], float]) -> dict[str, float]:
    stored = json.loads(Path(folder, "predictions.json").read_text())
    rows = [[list(map(tuple, sentences)) for sentences in row] for row in stored]
    start = time.perf_counter()
    bleu = fmean(score(references, outputs) for references, outputs in rows)
    return {"seconds": time.perf_counter() - start, "work": len(rows), "bleu": bleu}


def ours(folder: str) -> dict[str, float]:
    return timed(folder, item_bleu)


def nltk(folder: str) -> dict[str, float]:
    from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

    smoothing = SmoothingFunction().method1
    return timed(
        folder, lambda refs, outs: 100 * fmean(sentence_bleu(refs, out, (0.5, 0.5), smoothing) for out in outs)
    )
