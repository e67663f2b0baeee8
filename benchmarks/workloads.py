"""The data that both sides work on."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from cwvae_tf.config.shapes import DataShape
from cwvae_tf.text.batching import Pairs
from cwvae_tf.training.plan import Plan, make_plan
from data_prep import Record

TRAINING: dict[str, dict[str, Any]] = {
    "descript": {"data": "descript", "model": "cvae+att+rec"},
    "event2mind": {"data": "event2mind", "relation": "xIntent", "model": "cwvae"},
}
TIMED_BATCHES = 50  # One whole pool of the library's batching by length, so its rare long batches count too.
WARM_UP_BATCHES = 3


def training_workload(name: str) -> tuple[Plan, DataShape, list[Record]]:
    """A paper-size plan, and a fixed random sample of its training pairs to time."""
    plan = make_plan(TRAINING[name] | {"preset": "paper"})
    train, size = plan.corpus.splits["train"], plan.config.batch_size
    shape = DataShape(len(plan.vocabulary), plan.vocabulary.output_size, math.ceil(len(train) / size))
    return plan, shape, [train[row] for row in np.random.default_rng(0).permutation(len(train))[: TIMED_BATCHES * size]]


def test_events(plan: Plan) -> Pairs:
    events = dict.fromkeys(record.event for record in plan.corpus.splits["test"])
    return Pairs([Record(event, "") for event in events], plan.vocabulary)


def write_synthetic_pairs(path: Path, pairs: int, words: int, mean_length: float) -> None:
    """Synthetic rows of five-letter words with Zipf's frequencies. Like Wikihow's, they have up to 39 words."""
    random = np.random.default_rng(0)
    spellings = np.array([f"w{number:04x}" for number in range(words)], dtype=object)
    odds = 1 / np.arange(10, words + 10)
    with path.open("w") as stream:
        stream.write("event,target,split\n")
        for start in range(0, pairs + 1_000, 1_000):
            lengths = np.minimum(39, 1 + random.negative_binomial(3, 3 / (2 + mean_length), 2_000))
            drawn = np.split(random.choice(spellings, lengths.sum(), p=odds / odds.sum()), lengths.cumsum()[:-1])
            split = "train" if start < pairs else "dev"
            stream.writelines(
                f"{' '.join(x)},{' '.join(y)},{split}\n" for x, y in zip(drawn[::2], drawn[1::2], strict=True)
            )
