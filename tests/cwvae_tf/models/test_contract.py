"""Our models pass the check that anyone's must, and have some properties beyond it."""

import itertools

import numpy as np
import pytest
from keras import ops
from scipy import special

from cwvae_tf.backend import gradients
from cwvae_tf.backend.layer import sublayers
from cwvae_tf.config import MODELS
from cwvae_tf.layers import GaussianHead
from cwvae_tf.testing import check_model
from cwvae_tf.testing.subject import BATCH, Subject, subject_config
from cwvae_tf.text import END, START

NAMES = (*MODELS, "rnn-seq2seq+att")
VARIANTS = {name: (name, {}) for name in NAMES}
VARIANTS["cwvae-eq2-untied"] = ("cwvae", {"z_sees_target": True, "tie_embeddings": False})
WITH_LATENTS = ("cvae", "variational-seq2seq", "vrnmt", "cwvae")
SIZES = {"embedding_size": 6, "hidden_size": 7, "latent_size": 2, "inferer_size": 8}


def built(name):
    subject = Subject(subject_config(name, SIZES))
    subject.build()
    return subject


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.both_backends] * (name == "cwvae")) for name in VARIANTS]
)
def test_the_properties_that_need_no_training(name):
    model, settings = VARIANTS[name]
    check_model(model, train=False, **settings)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name != "vrnmt")) for name in NAMES],
)
def test_all_the_properties(name):
    check_model(name)


@pytest.mark.parametrize("name", WITH_LATENTS)
def test_importance_sampling_agrees_with_sampling_from_the_prior(name):
    """Both estimate p(y | x). One uses the posterior and teacher forcing, the other the generation path alone."""
    subject = built(name)
    batch = {part: BATCH[part][np.zeros(8_192, int), :width] for part, width in (("event", 4), ("target", 2))}
    noise = subject.noise(8_192, length=2)
    for path, layer in sublayers(subject.model):
        if isinstance(layer, GaussianHead):  # Posteriors that are wider than any prior keep the weights bounded.
            bias = [0, 0, 1.5, 1.5] if "posterior" in path else [0.5, -0.5, 0, 0]
            layer.linear.set_weights([0.2 * np.array(layer.linear.kernel), np.array(bias)])
    log_probs = subject.step_by_step(batch, noise)
    weights = subject.compiled.log_weight(subject.compiled.encode(batch), batch["target"], noise)
    from_prior = special.logsumexp(log_probs[:, 0, 5] + log_probs[:, 1, END])
    assert special.logsumexp(weights) == pytest.approx(from_prior, abs=0.1)


@pytest.mark.parametrize("name", WITH_LATENTS)
def test_the_loss_and_its_gradients_are_finite_at_extreme_variances(name):
    subject = built(name)
    model = subject.model

    def loss():
        terms = model.terms(subject.batch, subject.noise()) | {"kl_weight": ops.ones(3)}
        return model.compute_loss(y_pred=terms, training=False)

    heads = [layer for _, layer in sublayers(model) if isinstance(layer, GaussianHead)]
    assert heads
    for signs in ([1, -1], [-1, 1]):
        for head, sign in zip(heads, itertools.cycle(signs)):
            head.linear.bias.assign([0, 0, 1e3 * sign, 1e3 * sign])
        assert all(np.isfinite(gradient).all() for gradient in gradients(model, loss))
        assert np.isfinite(loss())


@pytest.mark.parametrize(
    ("name", "latent"), [("cvae", "z"), ("cwvae", "aware"), ("vrnmt", "z"), ("variational-seq2seq", None)]
)
def test_a_posterior_reads_the_target_and_a_prior_does_not(name, latent):
    subject = built(name)
    batch = {"event": BATCH["event"][[0, 0]], "target": BATCH["target"][:2]}
    found = subject.teacher_force(batch, 0 * subject.noise(2)).latents[latent or "z"]
    q, p = (np.array(each.mean()).reshape(2, -1)[:, :2] for each in (found.posterior, found.prior))  # At the first word
    assert np.allclose(*p, atol=1e-6)
    assert np.allclose(*q, atol=1e-4) == (latent is None)


def test_a_story_changes_what_a_cwvae_writes():
    subject = built("cwvae")
    compiled, first = subject.compiled, np.full(3, START, "int32")
    told, untold = (
        compiled.step(*compiled.start(compiled.encode(batch), subject.noise()), first)[0]
        for batch in (BATCH, {"event": BATCH["event"]})
    )
    assert not np.allclose(told, untold, atol=1e-3)
