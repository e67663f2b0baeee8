"""The properties that a model has before any training. Each check compares two routes to the same number."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest import mock

import keras
import numpy as np
from keras import ops

from cwvae_tf import backend
from cwvae_tf.inference import Hypotheses, beam_search
from cwvae_tf.inference.hypotheses import take
from cwvae_tf.layers import Latent, previous_words
from cwvae_tf.layers.latents import is_gaussian
from cwvae_tf.testing.subject import BATCH, MAX_WORDS, OUTPUT_WORDS, PAIRS, Subject, close, require
from cwvae_tf.text import END, PAD

DRAWS = 4_096


def rows_are_independent(subject: Subject) -> None:
    """The third row in its batch, then alone with its padding, and then alone without."""
    model, noise = subject.model, subject.noise()
    together = model.terms(subject.batch, noise)
    cases = {
        "when it is computed again. Randomness must come from `noise`, or be off unless `training`": (slice(3), None),
        "with the other rows of its batch. Look for a sum, a mean or a softmax over axis 0": (slice(2, 3), None),
        "with its padding. Look for a mask that is missing, in attention or in a sum over tokens": (slice(2, 3), 3),
    }
    for cause, (rows, width) in cases.items():
        batch = {name: ids[rows, :width] for name, ids in subject.batch.items()}
        found = model.terms(batch, noise[rows, : model.draws(batch["target"].shape[1])])
        changed = [name for name in found if name != "neg_elbo" and not close(found[name][-1], together[name][2])]
        require(not changed, f"A row's {' and '.join(changed)} changes {cause}.")


def replaying(latents: dict[str, Latent]) -> Callable[[Any, Any], Any]:
    """A `draw` that gives generation the samples that training had, and sees what it meant to draw them from."""
    queue = [
        (name, latent, index)
        for name, latent in latents.items()
        for index in ([np.s_[:]] if latent.mask is None else [np.s_[:, t] for t in range(latent.mask.shape[1])])
    ]

    def draw(distribution: Any, noise: Any) -> Any:
        require(queue, "Generation draws more latents than teacher_force gives.")
        name, latent, index = queue.pop(0)
        same = close(distribution.log_prob(latent.sample[index]), latent.source.log_prob(latent.sample)[index])
        require(same, f"Generation does not draw {name} from the prior that teacher_force gives.")
        return latent.sample[index]

    return draw


def steps_match_teacher_forcing(subject: Subject) -> None:
    """Generation is made to use the very latents that the posteriors drew."""
    model, noise = subject.model, subject.noise()
    forced = subject.teacher_force(PAIRS, noise)
    expected = np.array(ops.log_softmax(model.predictor(forced.features, embedding=model.embedding)))
    latents = forced.latents.values()
    if all(is_gaussian(latent.source) for latent in latents):  # Then the noise that gives a sample is known.
        same = [np.array((z.sample - z.source.mean()) / z.source.stddev()) for z in latents]
        for index, each in enumerate(same):  # A latent at every step has all the rows of the noise.
            noise[:, index if each.ndim == 2 else slice(None), : each.shape[-1]] = each
        found = subject.step_by_step(PAIRS, noise)
    else:
        with mock.patch.object(model.latent_type, "draw", staticmethod(replaying(forced.latents))):
            condition, state = model.start(model.encode({"event": PAIRS["event"]}), ops.convert_to_tensor(noise))
            steps = []
            for previous in ops.unstack(previous_words(PAIRS["target"]), axis=1):
                logits, state = model.step(condition, state, previous)
                steps.append(ops.log_softmax(logits))
        found = np.stack(steps, axis=1)
    for position, is_real in enumerate(PAIRS["target"].T != PAD):
        causes = "`step` does not carry on the state or the cache that teacher forcing has"
        if position == 0:
            causes = "teacher forcing sees the word that it predicts, or `start` sets out differently"
            causes += ", as with a latent that is not drawn from its prior at noise[:, i]" * bool(latents)
        agree = close(found[is_real, position], expected[is_real, position])
        require(agree, f"The logits first differ at word {position + 1} of the target. Perhaps {causes}.")


def kl_matches_monte_carlo(subject: Subject) -> str | None:
    """The mean of log q - log p over many draws is the KL only if the draws are the posterior's."""
    model, rows = subject.model, np.zeros(DRAWS, int)
    if not model.latent_names:
        return "it has no latent"

    def measured(batch: Any, noise: Any) -> dict[str, Any]:
        found = {}
        for index, (name, latent) in enumerate(subject.teacher_force(batch, noise).latents.items()):
            found[name] = {"kl": latent.kl(), "sampled": -latent._replace(informed=None).log_ratio()}
            own = noise if latent.mask is not None else noise[:, index]
            is_plain = is_gaussian(latent.prior) and is_gaussian(latent.posterior)  # It may use only its first numbers.
            from_prior = latent.draw(latent.prior, own[..., : latent.sample.shape[-1]] if is_plain else own)
            for side, sample in (("posterior", latent.sample), ("prior", from_prior)):
                try:
                    mean, variance = getattr(latent, side).mean(), getattr(latent, side).variance()
                except NotImplementedError:
                    continue
                error = ops.cast(sample, "float32") - mean
                found[name] |= {f"mean of its {side}": error, f"variance of its {side}": error**2 - variance}
        return found

    def is_zero_on_average(values: np.ndarray) -> bool:
        return bool(np.all(abs(values.mean(axis=0)) <= 6 * values.std(axis=0) / np.sqrt(DRAWS) + 5e-3))

    for name, found in backend.compile_rows(model, measured)(take(subject.batch, rows), subject.noise(DRAWS)).items():
        kl, sampled = found.pop("kl"), found.pop("sampled")
        for what, errors in found.items():
            require(is_zero_on_average(errors), f"Draws of {name} do not have the {what}. Look at how they are drawn.")
        cause = f"The KL of {name} is {kl.mean():.3f}, but log q - log p has the mean {sampled.mean():.3f} over draws"
        require(is_zero_on_average(kl - sampled), f"{cause} of the posterior. Is it KL(posterior || prior), summed?")
    return None


def every_weight_has_a_gradient(subject: Subject) -> None:
    """Of the whole loss. Then of each latent's sample, through which the NLL trains its posterior."""
    model, names = subject.model, subject.weight_names()

    def without_gradient(loss: Callable[[], Any]) -> list[str]:
        found = backend.gradients(model, loss)
        named = [(names.get(id(w), ""), gradient) for w, gradient in zip(model.trainable_weights, found, strict=True)]
        broken = [name for name, gradient in named if not np.isfinite(gradient).all()]
        require(not broken, f"The gradient is not finite for {', '.join(broken[:6])}.")
        return [name for name, gradient in named if not gradient.any()]

    def loss() -> Any:
        terms = model.terms(subject.batch, subject.noise()) | {"kl_weight": ops.ones(3)}
        return model.compute_loss(y_pred=terms, training=False)

    def square_of(name: str) -> Any:
        sample = subject.teacher_force(subject.batch, subject.noise()).latents[name].sample
        return ops.sum(ops.square(ops.cast(sample, "float32") + 0.5))

    idle = without_gradient(loss)
    cause = "A layer was replaced after it was made, and Keras still holds it. Pass yours to super().__init__ instead."
    require("" not in idle, f"No gradient reaches {idle.count('')} weights that no attribute leads to. {cause}")
    shown = ", ".join(idle[:8]) + f" and {len(idle) - 8} more" * (len(idle) > 8)
    require(not idle, f"No gradient reaches {shown}. The loss does not use them, or a gradient is stopped on the way.")
    for name in model.latent_names:
        is_felt = len(without_gradient(partial(square_of, name))) < len(model.trainable_weights)
        require(is_felt, f"Only the KL trains the posterior of {name}. Gradients must pass through its sample.")


def validation_is_the_plain_elbo(subject: Subject) -> None:
    """Early in the warm-up, and with word dropout at its cap."""
    model = subject.model
    model.steps.assign(10.0)
    try:
        terms = model(subject.batch)
        require(float(model.steps) == 10, "Validation moves the count of training steps.")
        plain = [model.terms(subject.batch, subject.noise())["nll"] for _ in range(2)]
        model.steps.assign(0.0)
        plain.append(model.terms(subject.batch, subject.noise())["nll"])
    finally:
        model.steps.assign(0.0)
    require(close(plain, plain[2]), "Words or units are dropped although `training` is false.")
    kl = sum(np.mean(terms[f"kl_{name}"]) for name in model.latent_names)
    extras = sum(weight * np.mean(terms[name]) for name, weight in model.extra_weights().items())
    loss, expected = float(model.compute_loss(y_pred=terms, training=False)), np.mean(terms["nll"]) + kl + extras
    expected += sum(map(float, model.losses))
    require(close(loss, expected), f"The loss on dev is {loss:.3f}, but NLL + KL + the extra terms is {expected:.3f}.")


def generation_reads_the_event_alone(subject: Subject) -> None:
    """Two events, each with two targets and with the same noise."""
    compiled, rows = subject.compiled, [0, 0, 1, 1]
    batch = {"event": BATCH["event"][rows], "target": BATCH["target"][[0, 1, 0, 1]]}
    condition, state = compiled.start(compiled.encode(batch), subject.noise(1)[[0] * 4])
    sizes = {np.shape(array)[:1] for array in keras.tree.flatten([condition, state])}
    require(sizes == {(4,)}, "Every tensor that `start` gives must have the rows of the batch as its first axis.")
    first = compiled.step(condition, state, np.array(previous_words(batch["target"]))[:, 0])[0]
    require(close(first[0], first[1]), "`start` reads the target, which generation does not have.")
    require(not close(first[0], first[2]), "The first word's logits are the same for two events.")


def wide_beam_is_exhaustive(subject: Subject) -> None:
    """Three words can be written, and an output has up to three. A beam of 27 then drops no hypothesis."""
    words = range(END + 1, OUTPUT_WORDS)
    outputs = [ids for length in range(1, MAX_WORDS + 1) for ids in itertools.product(words, repeat=length)]
    targets = np.array([[*ids, END, PAD, PAD][: MAX_WORDS + 1] for ids in outputs], "int32")
    batch, noise = {"event": BATCH["event"][[1] * len(outputs)], "target": targets}, 0 * subject.noise(len(outputs), 4)
    log_probs = np.take_along_axis(subject.step_by_step(batch, noise), targets[..., None], axis=-1)[..., 0]
    exact = dict(zip(outputs, (log_probs * (targets != PAD)).sum(axis=1), strict=True))
    condition, state = subject.compiled.start(subject.compiled.encode({"event": BATCH["event"]}), noise[:3])
    found = beam_search(Hypotheses(subject.compiled.step, condition, state, MAX_WORDS), width=27)[1]
    scores = [output.log_prob for output in found]
    agree = close(scores, sorted(exact.values())[::-1][:27]) and close(scores, [exact[output.ids] for output in found])
    require(agree, "Beam search scores an output differently. All that `step` remembers must be in the state.")


def checks(subject: Subject) -> Iterator[tuple[str, Callable[[], str | None]]]:
    """Each property, and the function that checks it."""
    for wanted, check in {
        "Padding and other rows do not change a row's result": rows_are_independent,
        "Decoding step by step gives the teacher-forced logits": steps_match_teacher_forcing,
        "Each KL agrees with a Monte Carlo estimate": kl_matches_monte_carlo,
        "Every weight gets a gradient": every_weight_has_a_gradient,
        "Validation has KL weight 1 and no dropout": validation_is_the_plain_elbo,
        "Generation reads the event, and not the target": generation_reads_the_event_alone,
        "A wide beam equals exhaustive search": wide_beam_is_exhaustive,
    }.items():
        yield wanted, partial(check, subject)
