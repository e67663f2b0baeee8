"""Each probe agrees with what training or decoding computes by another route."""

import numpy as np
import pytest

import cwvae_tf
from cwvae_tf import probes
from cwvae_tf.layers.words import previous_words

EVENT, TARGET = "bake the cake", "let it cool"
pytestmark = pytest.mark.xdist_group("probes")


@pytest.fixture(scope="module")
def cvae():
    return cwvae_tf.load("descript-cvae")


def test_the_likelihood_at_the_posterior_mean_is_the_training_loss_without_noise(cvae):
    latent = probes.latents_of(cvae, EVENT, [TARGET])["z"]
    noise = np.array((latent.posterior.mean() - latent.prior.mean()) / latent.prior.stddev())[:, None]
    terms = cvae.model.terms(probes.batch_of(cvae, EVENT, [TARGET]), np.zeros_like(noise))
    assert probes.log_likelihood_at(cvae, EVENT, TARGET, noise) == pytest.approx(-np.array(terms["nll"]), abs=1e-3)
    assert np.array(latent.kl()) == pytest.approx(np.array(terms["kl_z"]))


def test_zero_noise_and_the_likeliest_words_give_the_greedy_output(cvae):
    [greedy] = cvae.generate(EVENT, decoding="greedy")
    assert probes.write_from(cvae, EVENT, np.zeros((1, 1, 32))) == [greedy]
    *written, last = greedy.split()
    following = probes.next_words(cvae, EVENT, " ".join(written))
    assert next(iter(following)) == last
    assert sum(following.values()) == pytest.approx(1, abs=1e-4)


def test_an_attention_map_gives_the_contexts_of_teacher_forcing():
    run = cwvae_tf.load("descript-attention")
    model, batch = run.model, probes.batch_of(run, EVENT, [TARGET])
    event = model.encode(batch)["event"]
    states = model.decoder(*model.decoder.start(event), model.embed(previous_words(batch["target"])))
    contexts = probes.attention_map(run, EVENT, TARGET) @ np.array(event.states)[0, :4]
    assert contexts == pytest.approx(np.array(states["context"])[0, :4], abs=1e-4)


def test_a_model_without_attention_has_no_map():
    with pytest.raises(cwvae_tf.InputError, match="has no attention"):
        probes.attention_map(cwvae_tf.load("descript"), EVENT, TARGET)
