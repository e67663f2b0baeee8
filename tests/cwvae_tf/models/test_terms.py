"""Each term of the loss against the same number reached one word at a time, and the latents against their equations."""

import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose
from scipy import special, stats

from cwvae_tf import layers, tfd
from cwvae_tf.testing.subject import BATCH, PAIRS, Subject, subject_config
from cwvae_tf.text import START


def built(name, **settings):
    subject = Subject(subject_config(name, {"encoder_layers": 1} | settings))
    subject.build()
    return subject


@pytest.fixture(scope="module")
def cwvae():
    return built("cwvae", z_sees_target=True)


def test_the_nll_and_the_reconstruction_word_by_word():
    """The third row has no padding here, and has some in the batch."""
    model = built("seq2seq+att+rec").model
    event, target = (BATCH[part][2, :3] for part in ("event", "target"))

    def word_by_word(decoder, predictor, source, ids):
        (condition, state), states, total = decoder.start(source), [], 0.0
        for previous, word in zip([START, *ids], ids, strict=False):
            state = decoder.step(condition, state, model.embed(np.array([previous])))
            total -= special.log_softmax(np.array(predictor(state["hidden"], embedding=model.embedding))[0])[word]
            states.append(state["hidden"])
        return total, layers.Encoded(ops.stack(states, axis=1), np.ones((1, len(ids)), bool), states[-1])

    nll, written = word_by_word(model.decoder, model.predictor, model.encode({"event": event[None]})["event"], target)
    reconstruction, _ = word_by_word(model.reconstructor, model.event_predictor, written, event)
    terms = {name: float(values[2]) for name, values in model(PAIRS).items()}
    assert terms == pytest.approx({"nll": nll, "neg_elbo": nll, "reconstruction": reconstruction}, rel=1e-4)


def test_the_elbo_has_every_kl_and_no_extra_term(cwvae):
    terms = cwvae.model(BATCH)
    assert min(np.min(terms[name]) for name in ("kl_aware", "kl_z", "kl_context")) > 0.01
    assert_allclose(terms["neg_elbo"], terms["nll"] + terms["kl_aware"] + terms["kl_z"], rtol=1e-5)


def test_each_call_draws_fresh_standard_normal_noise(cwvae, monkeypatch):
    drawn = []

    def terms(self, batch, noise, training):
        drawn.append(np.ravel(noise))
        return {"nll": ops.zeros(500)}

    monkeypatch.setattr(type(cwvae.model), "terms", terms)
    for _ in range(2):
        cwvae.model({name: ids[[0] * 500] for name, ids in BATCH.items()})
    assert stats.kstest(np.concatenate(drawn), "norm").pvalue > 0.001
    assert abs(np.corrcoef(*drawn)[0, 1]) < 0.1


def test_each_latent_has_its_own_noise(cwvae):
    noise = cwvae.noise()
    for index, latent in enumerate(cwvae.teacher_force(BATCH, noise).latents.values()):
        assert_allclose(
            (latent.sample - latent.posterior.mean()) / latent.posterior.stddev(), noise[:, index], atol=1e-3
        )


def test_by_equation_2_the_posterior_of_z_reads_the_target(cwvae):
    batch = {"event": BATCH["event"][[0, 0]], "target": BATCH["target"][:2]}
    assert not np.allclose(*cwvae.teacher_force(batch, cwvae.noise(2)).latents["z"].posterior.mean(), atol=1e-3)


def test_the_variational_baseline_is_pulled_towards_a_standard_normal():
    subject = built("variational-seq2seq")
    latent = subject.teacher_force(PAIRS, subject.noise()).latents["z"]
    mean, scale = np.array(latent.posterior.mean()), np.array(latent.posterior.stddev())
    assert_allclose(latent.kl(), np.sum((mean**2 + scale**2 - 1) / 2 - np.log(scale), axis=1), rtol=1e-4)


def gaussian(mean, rows=1):
    return layers.diagonal_gaussian(ops.full((rows, 1), mean), ops.ones((rows, 1)))


def test_an_importance_weight_uses_what_generation_draws_from():
    latent = layers.Latent(gaussian(0.0), gaussian(5.0), ops.ones((1, 1)), informed=gaussian(1.0))
    assert_allclose(latent.log_ratio(), [0.5], rtol=1e-5)


def test_a_kl_without_a_formula_is_estimated_from_the_sample():
    prior = tfd.Independent(tfd.Logistic(ops.zeros((2, 1)), 1.0), 1)
    latent = layers.Latent.drawn(gaussian(1.0, rows=2), prior, ops.array([[0.5], [-2.0]]))
    z = np.array([1.5, -1.0])
    assert_allclose(latent.kl(), stats.norm.logpdf(z, 1) - stats.logistic.logpdf(z), rtol=1e-4)
    with pytest.raises(TypeError, match="no diagonal Gaussian"):
        layers.Latent.draw(prior, ops.zeros((2, 1)))
