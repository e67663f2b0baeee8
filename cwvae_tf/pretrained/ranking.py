"""Teach a model from judgements of its own outputs, as in sequence likelihood calibration (Zhao et al. 2023).

Likelihood only ever shows a model good answers. Here each question's good outputs must also become likelier than its
bad ones. Ordinary training goes on beside that, or the model could win by making every output unlikely.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Protocol

import keras
import numpy as np
from keras import ops

from cwvae_tf import backend
from cwvae_tf.backend import Tensor
from cwvae_tf.config import Config
from cwvae_tf.models import EventModel
from cwvae_tf.pretrained.commonsense import Commonsense
from cwvae_tf.pretrained.tree import as_tree, tree_log_probs
from cwvae_tf.text import Vocabulary
from data_prep import InputError, Record
from data_prep.judged_if_then import Judged

WEIGHT, LEARNING_RATE = 12.0, 0.002
QUESTIONS = 4  # A step takes this many judged questions, and as many of the training corpus.
ANSWERS = 4  # At most, for each question of the corpus


class Trained(Protocol):
    """What ranking needs of a run."""

    config: Config
    model: EventModel
    vocabulary: Vocabulary


def ranking_batch(judged: Sequence[Judged], plain: Sequence[Record], vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """A tree of all the pairs. `plain` (1, A) has rows of it, and `contests` (C, 2) a good row and then a bad one."""
    records, contests = list(plain), list[tuple[int, int]]()
    for question, good, bad in judged:
        rows = range(len(records), len(records) + len(good) + len(bad))
        contests += product(rows[: len(good)], rows[len(good) :])
        records += [question._replace(target=answer) for answer in (*good, *bad)]
    rows_of = {"plain": np.arange(len(plain), dtype="int32")[None], "contests": np.array(contests, "int32")}
    return as_tree(records, vocabulary) | rows_of


class Ranking(keras.Model):
    """The loss around a model: the NLL of the plain pairs, and `weight` times a logistic loss on the contests."""

    def __init__(self, model: Commonsense, weight: float) -> None:
        super().__init__()
        self.model, self.weight, self.built = model, weight, True

    def call(self, batch: dict[str, Tensor]) -> Tensor:
        """The loss of a `ranking_batch`."""
        log_probs = tree_log_probs(self.model, batch)
        good, bad = ops.unstack(ops.take(log_probs, batch["contests"]), 2, axis=1)
        return self.weight * ops.mean(ops.softplus(bad - good)) - ops.mean(ops.take(log_probs, batch["plain"]))

    def compute_loss(self, x: Any = None, y: Any = None, y_pred: Any = None, *args: Any, **options: Any) -> Tensor:
        """`call` has found it."""
        return y_pred


def rank(
    run: Trained,
    judged: Sequence[Judged],
    corpus: Sequence[Record],
    weight: float = WEIGHT,
    learning_rate: float = LEARNING_RATE,
    **options: Any,
) -> None:
    """Change the run's adapters, in memory, by one pass over the questions that have both good and bad outputs.

    `corpus` is the pairs for ordinary training. `options` are those of Keras's `fit`.
    """
    if not isinstance(run.model, Commonsense) or run.model.latent_names:
        raise InputError(f"Only the model commonsense can be ranked, and this is {run.config.model}.")
    if any(isinstance(each.good, str) or isinstance(each.bad, str) for each in judged):
        raise InputError("A question's good and bad outputs are two lists of texts, even if there is only one.")
    usable, draws = [each for each in judged if each.good and each.bad], random.Random(run.config.seed)
    if not usable or not corpus:
        raise InputError("Ranking needs a question with both a good and a bad output, and some pairs to train on.")
    draws.shuffle(usable)
    answers = defaultdict(list)
    for record in corpus:
        answers[record._replace(target="")].append(record)
    questions, steps = list(answers.values()), math.ceil(len(usable) / QUESTIONS)

    def batch(step: int) -> dict[str, np.ndarray]:
        drawn = draws.choices(questions, k=QUESTIONS)
        plain = [record for each in drawn for record in draws.sample(each, min(ANSWERS, len(each)))]
        return ranking_batch(usable[step * QUESTIONS :][:QUESTIONS], plain, run.vocabulary)

    def batches() -> Iterator[dict[str, np.ndarray]]:
        return map(batch, range(steps))

    rate = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=learning_rate, warmup_steps=1 + steps // 20)
    ranking = Ranking(run.model, weight)
    ranking.compile(backend.Adam(rate, global_clipnorm=1.0), jit_compile=False)
    ranking.fit(backend.feed(batches, batch(0)), shuffle=False, steps_per_epoch=steps, **options)
