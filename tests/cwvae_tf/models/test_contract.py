"""The properties that every model must have."""

import itertools
import json
import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose
from scipy import special

import cwvae_tf
from cwvae_tf import backend
from cwvae_tf.backend import gradients
from cwvae_tf.config import MODELS
from cwvae_tf.config.presets import make_config
from cwvae_tf.config.shapes import DataShape
from cwvae_tf.inference.beam import beam_search
from cwvae_tf.inference.compiled import CompiledModel, take_encoded
from cwvae_tf.inference.hypotheses import Drafts
from cwvae_tf.layers.latents import GaussianHead
from cwvae_tf.layers.words import previous_words
from cwvae_tf.models import build_model
from cwvae_tf.text.vocabulary import END, START
from cwvae_tf.training import fit

BATCH = {
    "event": np.array([[4, 8, 5, 3], [7, 3, 0, 0], [6, 6, 3, 0]], "int32"),
    "target": np.array([[5, 3, 0, 0, 0], [4, 6, 6, 5, 3], [6, 4, 3, 0, 0]], "int32"),
    "context": np.array([[8, 3, 0, 0, 0, 0], [4, 5, 6, 7, 8, 3], [7, 7, 3, 0, 0, 0]], "int32"),
}
SIZES = {"embedding_size": 6, "hidden_size": 7, "latent_size": 2, "inferer_size": 8, "max_words": 3}
VARIANTS = {name: {"model": name} for name in MODELS}
VARIANTS["cwvae-eq2-untied"] = {"model": "cwvae", "z_sees_target": True, "tie_embeddings": False}


def each(names):
    return [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]


@pytest.fixture(scope="module", params=each(VARIANTS))
def compiled(request):
    config = make_config({"preset": "tiny", "word_dropout": 0.5} | SIZES | VARIANTS[request.param])
    model = build_model(config, DataShape(9, 7, context="learned" if config.model == "cwvae" else "none"))
    random = np.random.default_rng(0)
    for weight in model.trainable_weights:  # Far from the near-uniform start, so that mistakes show.
        weight.assign(0.4 * random.standard_normal(weight.shape))
    return CompiledModel(model)


def batch_for(model):
    return {name: ids for name, ids in BATCH.items() if name != "context" or model.config.model == "cwvae"}


def noise_for(compiled, rows=3, length=5):
    return np.random.default_rng(1).standard_normal((rows, *compiled.noise_shape(length)), "float32")


def step_by_step(compiled, batch, noise):
    """log p(next word) at each position of the target, (B, Y, V), from the generation path."""
    condition, state = compiled.start(compiled.encode({"event": batch["event"]}), noise)
    steps = []
    for previous in np.array(previous_words(batch["target"])).T:
        log_probs, state = compiled.step(condition, state, previous)
        steps.append(log_probs)
    return np.stack(steps, axis=1)


def test_padding_and_other_rows_change_nothing(compiled):
    model, noise = compiled.model, noise_for(compiled)
    terms = backend.compile_rows(model, model.terms)
    alone = {name: ids[2:, :3] for name, ids in batch_for(model).items()}
    together = terms(batch_for(model), noise)
    for name, value in terms(alone, noise[2:, : model.draws(3)]).items():
        assert_allclose(value[0], together[name][2], rtol=1e-4, atol=1e-5, err_msg=name)


def test_step_by_step_decoding_gives_the_teacher_forced_logits(compiled):
    model, batch = compiled.model, {name: BATCH[name] for name in ("event", "target")}

    def teacher_forced(batch, noise):
        """Also the noise that makes generation draw the very latents that the posterior drew."""
        target = batch["target"]
        forced = model.force(model.encode(batch), model.embed(previous_words(target)), target, noise)
        same = [(z.sample - z.source.mean()) / z.source.stddev() for z in forced.latents.values()]
        return ops.log_softmax(model.predictor.logits(forced.features, model.embedding)), same

    expected, same = backend.compile_rows(model, teacher_forced)(batch, noise_for(compiled))
    noise = np.concatenate([each.reshape(3, -1, 2) for each in same], axis=1) if same else noise_for(compiled)
    assert_allclose(step_by_step(compiled, batch, noise), expected, atol=1e-4)


def test_closed_form_kl_agrees_with_monte_carlo(compiled):
    model = compiled.model

    def both(encoded, target, noise):
        latents = model.force(encoded, model.embed(previous_words(target)), target, noise).latents
        return [(z.kl(), -z._replace(informed=None).log_ratio()) for z in latents.values()]

    rows = np.zeros(4_096, int)
    encoded = take_encoded(compiled.encode(batch_for(model)), rows)
    found = backend.compile_rows(model, both)(encoded, BATCH["target"][rows], noise_for(compiled, len(rows)))
    assert len(found) == {"cwvae": 2, "vrnmt": 1}.get(
        model.config.model, model.config.model.startswith(("cvae", "var"))
    )
    for closed, sampled in found:
        assert closed.mean() > 0.05
        assert abs(closed.mean() - sampled.mean()) < 4 * (closed - sampled).std() / np.sqrt(len(rows))


def test_importance_sampling_agrees_with_sampling_from_the_prior(compiled):
    """Both estimate p(y | x). One uses the posterior and teacher forcing, the other the generation path alone."""
    batch = {name: BATCH[name][np.zeros(8_192, int), :width] for name, width in (("event", 4), ("target", 2))}
    noise = noise_for(compiled, 8_192, length=2)
    log_probs = step_by_step(compiled, batch, noise)
    from_prior = special.logsumexp(log_probs[:, 0, 5] + log_probs[:, 1, END])
    original = compiled.model.get_weights()
    for name, layer in vars(compiled.model).items():  # Posteriors as wide as any prior keep the weights bounded.
        if name.endswith("posterior") and compiled.model.config.model != "variational-seq2seq":
            linear = getattr(layer, "head", layer).linear
            linear.set_weights([0.2 * np.array(linear.kernel), np.array([0, 0, 1.5, 1.5])])
    weights = compiled.log_weight(compiled.encode(batch), batch["target"], noise)
    compiled.model.set_weights(original)
    assert special.logsumexp(weights) == pytest.approx(from_prior, abs=0.15)


def test_every_weight_gets_a_gradient_even_at_extreme_variances(compiled):
    model, batch = compiled.model, batch_for(compiled.model)
    original = model.get_weights()
    heads = [layer for layer in model._flatten_layers() if isinstance(layer, GaussianHead)]

    def loss():
        return model.compute_loss(
            y_pred=model.terms(batch, noise_for(compiled)) | {"kl_weight": ops.ones(3)}, training=False
        )

    for weight, gradient in zip(model.trainable_weights, gradients(model, loss), strict=True):
        assert np.abs(gradient).max() > 0, weight.path
    for signs in ([1, -1], [-1, 1]) if model.config.model in ("cvae", "variational-seq2seq", "vrnmt", "cwvae") else ():
        for head, sign in zip(heads, itertools.cycle(signs)):
            head.linear.bias.assign([0, 0, 1e3 * sign, 1e3 * sign])
        assert all(np.isfinite(gradient).all() for gradient in gradients(model, loss))
        assert np.isfinite(loss())
    model.set_weights(original)


def test_a_wide_beam_equals_exhaustive_search(compiled):
    outputs = [words for length in (1, 2, 3) for words in itertools.product((4, 5, 6), repeat=length)]
    targets = np.array([[*words, END, 0, 0][:4] for words in outputs], "int32")
    batch = {"event": BATCH["event"][np.zeros(len(outputs), int)], "target": targets}
    log_probs = step_by_step(compiled, batch, 0 * noise_for(compiled, len(outputs), 4))
    scores = (np.take_along_axis(log_probs, targets[..., None], -1)[..., 0] * (targets > 0)).sum(axis=1)
    start = compiled.start(compiled.encode({"event": BATCH["event"]}), 0 * noise_for(compiled, 3, 4))
    found = beam_search(Drafts(compiled.step, *start, max_words=3), width=27)[0]
    assert [output.ids for output in found] == [outputs[row] for row in np.argsort(-scores)[:27]]
    assert_allclose([output.log_prob for output in found], np.sort(scores)[::-1][:27], atol=1e-4)


WORDS = ["red", "green", "blue", "black", "white"]
PAIRS = {f"{a} {b}": f"{b} and {a}" if a < b else a for a, b in itertools.permutations(WORDS, 2)}
NEW_PROCESS = """
import json, sys, cwvae_tf
run = cwvae_tf.load("run")
outputs = run.generate("red blue", 5, decoding="sample", temperature=3)
print(json.dumps([outputs, run.log_likelihood("red blue", "red")]))
"""
TRAINED_IN_CI = ("cvae+att+rec", "vrnmt", "variational-seq2seq")  # The toy world's test trains the CWVAE.


@pytest.mark.parametrize(
    "name", [pytest.param(m, marks=() if m in TRAINED_IN_CI else pytest.mark.slow) for m in MODELS]
)
def test_training(name, tmp_path, monkeypatch):
    """One run is stopped, resumed, overfitted, saved and reloaded: compiling it is what takes the time."""
    rows = [f"{event},{target},{split}" for event, target in PAIRS.items() for split in ["train"] * 60 + ["dev"]]
    (tmp_path / "pairs.csv").write_text("\n".join(["event,target,split", *rows]))
    settings = {"data": "pairs.csv", "model": name, "preset": "tiny", "batch_size": 20, "epochs": 6, "patience": 6}
    settings |= {"dropout": 0, "encoder_dropout": 0, "word_dropout": 0.1, "encoder_layers": 1, "learning_rate": 0.02}
    settings |= {"kl_midpoint": 150, "kl_steepness": 0.03, "free_bits": 8 if name == "variational-seq2seq" else 0}
    models, real_validate = [], fit.validate

    def validate(model, dev):
        models.append(model)
        if len(models) == 3:
            raise KeyboardInterrupt
        return real_validate(model, dev)

    monkeypatch.setattr(fit, "validate", validate)
    with pytest.raises(KeyboardInterrupt):
        cwvae_tf.train_model("run", score=False, **settings)
    run = cwvae_tf.train_model("run", resume=True, score=False)

    assert {event: run.generate(event, decoding="greedy")[0] for event in PAIRS} == PAIRS

    history = np.genfromtxt("run/history.csv", delimiter=",", names=True)
    if run.model.latent_names:
        schedule = special.expit(0.03 * (np.arange(6 * 60) - 150)).reshape(6, 60).mean(axis=1)
        assert_allclose(history["kl_weight"], schedule, rtol=1e-4)

    script = subprocess.run([sys.executable, "-c", NEW_PROCESS], capture_output=True, text=True, check=True)
    outputs, log_likelihood = json.loads(script.stdout)
    assert outputs == run.generate("red blue", 5, decoding="sample", temperature=3)
    assert log_likelihood == pytest.approx(run.log_likelihood("red blue", "red"), rel=1e-4)

    plain = keras.saving.load_model("run/model.keras", compile=False)
    assert all(map(np.array_equal, plain.get_weights(), run.model.get_weights()))


def test_validation_has_full_kl_weight_and_no_word_dropout(compiled):
    model, batch = compiled.model, batch_for(compiled.model)
    model.steps.assign(10.0)  # The KL weight is about 0.1 here, and word dropout has reached its cap.
    config = model.config
    model.config = replace(config, word_dropout=0.0)
    noise = noise_for(compiled)
    without = model.terms(batch, noise)["nll"]
    model.config = config
    assert_allclose(model.terms(batch, noise)["nll"], without)
    terms = model(batch)
    extras = sum(weight * np.mean(terms[name]) for name, weight in model.extra_weights().items())
    loss = float(model.compute_loss(y_pred=terms, training=False))
    assert loss == pytest.approx(float(np.mean(terms["neg_elbo"]) + extras), 1e-5)
    assert float(model.steps) == 10


def test_generation_starts_from_the_event_alone(compiled):
    noise, first = noise_for(compiled), np.full(3, START, "int32")
    found = [
        compiled.step(*compiled.start(compiled.encode({"event": BATCH["event"], "target": target}), noise), first)[0]
        for target in (BATCH["target"], BATCH["target"][::-1])
    ]
    assert_allclose(*found)
    assert not np.allclose(found[0][0], found[0][1], atol=1e-3)
    if compiled.model.config.model == "cwvae":  # Unless it is given the story.
        told = compiled.step(*compiled.start(compiled.encode(BATCH), noise), first)[0]
        assert not np.allclose(told, found[0], atol=1e-3)
