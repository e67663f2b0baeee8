"""Look inside a trained run, one event at a time: its next word, its attention and its latents."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from keras import ops

from cwvae_tf.inference.hypotheses import Hypotheses, take
from cwvae_tf.inference.sampling import greedy
from cwvae_tf.layers.latents import Latent
from cwvae_tf.layers.words import previous_words
from cwvae_tf.runs.run import Run
from cwvae_tf.text.batching import Batch
from cwvae_tf.text.vocabulary import START
from data_prep import InputError


def batch_of(run: Run, event: str, targets: Sequence[str], relation: str | None = None, context: str = "") -> Batch:
    """One event with each of `targets`, as ids: event (targets, X) and target (targets, Y)."""
    query = run.query(event, relation, context)
    pairs = run.pairs([query._replace(target=target) for target in targets], bool(query.context))
    return pairs.batch(np.arange(len(targets)))


def hypotheses_of(run: Run, event: str, noise: np.ndarray | None = None, relation: str | None = None) -> Hypotheses:
    """An empty hypothesis for each row of `noise` (rows, K, N). Without noise: one, any latent at its prior mean."""
    model = run.compiled
    if noise is None:
        noise = np.zeros((1, *model.noise_shape(model.max_words + 1)))
    encoded = model.encode({"event": batch_of(run, event, [""], relation)["event"]})
    condition, state = model.start(take(encoded, np.zeros(len(noise), int)), noise.astype("float32"))
    return Hypotheses(model.step, condition, state, model.max_words)


def write_from(run: Run, event: str, noise: np.ndarray, relation: str | None = None) -> list[str]:
    """The greedy output at each row of `noise` (rows, K, N), which is a latent in the units of its prior."""
    outputs = greedy(hypotheses_of(run, event, noise, relation))
    return [run.text(output.ids) for output in outputs]


def log_likelihood_at(run: Run, event: str, target: str, noise: np.ndarray, relation: str | None = None) -> np.ndarray:
    """log p(target | event, z) at each row of `noise` (rows, K, N) -> (rows,)."""
    hypotheses, total = hypotheses_of(run, event, noise, relation), np.zeros(len(noise))
    state = hypotheses.state
    for previous, word in pairwise([START, *run.vocabulary.encode_target(target)]):
        log_probs, state = hypotheses.step(hypotheses.condition, state, np.full(len(noise), previous, "int32"))
        total += log_probs[:, word]
    return total


def next_words(run: Run, event: str, written: str = "", relation: str | None = None) -> dict[str, float]:
    """p(next word | event, what is `written` so far), likeliest first, with any latent at its prior mean."""
    hypotheses = hypotheses_of(run, event, relation=relation)
    state = hypotheses.state
    for word in [START, *run.vocabulary.encode_target(written)[:-1]]:
        log_probs, state = hypotheses.step(hypotheses.condition, state, np.array([word], "int32"))
    return {run.vocabulary.words[word]: float(np.exp(log_probs[0, word])) for word in np.argsort(-log_probs[0])}


def attention_map(run: Run, event: str, target: str, relation: str | None = None) -> np.ndarray:
    """Where the decoder looks as it writes `target`: (Y, X), end markers included. Each row sums to 1."""
    decoder = run.model.decoder
    if getattr(decoder, "context", "") != "attention":
        raise InputError(f"{run.config.model} has no attention of the kind that this draws.")
    hypotheses, rows = hypotheses_of(run, event, relation=relation), []
    condition, state = hypotheses.condition, hypotheses.state
    for word in [START, *run.vocabulary.encode_target(target)[:-1]]:
        rows.append(decoder.attention.weigh(state["hidden"], condition["keys"], condition["mask"])[0])
        _, state = hypotheses.step(condition, state, np.array([word], "int32"))
    return ops.convert_to_numpy(ops.stack(rows))[:, condition["mask"][0]]


def latents_of(
    run: Run, event: str, targets: Sequence[str], relation: str | None = None, context: str = ""
) -> dict[str, Latent]:
    """Each latent's prior and posterior, with a row for each of `targets`. Its sample is the posterior mean."""
    model, batch = run.model, batch_of(run, event, targets, relation, context)
    target = batch["target"]
    noise = ops.zeros((len(targets), *run.compiled.noise_shape(target.shape[1])))
    return model.teacher_force(model.encode(batch), model.embed(previous_words(target)), target, noise).latents
