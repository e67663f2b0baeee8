"""Known answers for the loss and its schedules."""

import numpy as np
import pytest
from keras import ops

from cwvae_tf.config import Config
from cwvae_tf.config.presets import make_config
from cwvae_tf.config.shapes import DataShape
from cwvae_tf.models import build_model, schedules
from cwvae_tf.training.checkpoint import Progress
from cwvae_tf.training.fit import record_epoch

pytestmark = pytest.mark.both_backends


def tiny(model, context="none", **settings):
    return build_model(make_config({"model": model, "preset": "tiny"} | settings), DataShape(9, 7, 10, context))


def loss(model, training=True, **terms):
    terms = {name: ops.convert_to_tensor(values, "float32") for name, values in terms.items()}
    return float(model.compute_loss(y_pred=terms, training=training))


def test_lambda_scales_only_the_reconstructor():
    model = tiny("cvae+rec", reconstruction_weight=0.1, free_bits=0)
    assert loss(model, nll=[9, 11], kl_z=[2, 4], kl_weight=[0.5, 0.5], reconstruction=[20, 40]) == pytest.approx(14.5)


def test_free_bits_floor_the_batch_mean_of_the_informative_latent():
    model = tiny("cwvae", "learned", free_bits=2)
    terms = {"nll": [10, 10], "kl_z": [1, 1], "kl_weight": [1, 1], "kl_context": [5, 5]}
    assert loss(model, kl_aware=[0, 3], **terms) == pytest.approx(10 + 2 + 1 + 0.5)
    assert loss(model, kl_aware=[0, 6], **terms) == pytest.approx(10 + 3 + 1 + 0.5)
    assert loss(model, training=False, kl_aware=[0, 3], **terms) == pytest.approx(10 + 1.5 + 1 + 0.5)


def test_the_context_term_runs_from_z_c_to_the_aware_latent():
    model = tiny("cwvae", "learned")
    for inferer, scale in ((model.context_posterior, 1.0), (model.aware_posterior, 2.0)):
        inferer.head.linear.set_weights([np.zeros((8, 8)), np.repeat([0, np.log(np.expm1(scale))], 4)])
    batch = dict.fromkeys(["event", "target", "context"], np.array([[4, 3]], "int32"))
    expected = 4 * (np.log(2) + 1 / 8 - 1 / 2)
    assert float(model.terms(batch, ops.zeros((1, 2, 4)))["kl_context"][0]) == pytest.approx(expected, rel=1e-3)


def test_word_dropout_acts_in_training_from_the_second_epoch():
    model = tiny("seq2seq", word_dropout=0.3, dropout=0, encoder_dropout=0)
    batch = {"event": np.array([[4, 3]] * 50, "int32"), "target": np.array([[5, 6, 3]] * 50, "int32")}
    assert np.ptp(model(batch, training=True)["nll"]) < 1e-5
    model.steps.assign(100.0)
    assert np.ptp(model(batch, training=True)["nll"]) > 1e-3


def test_schedules():
    steps = ops.convert_to_tensor([0.0, 25.0, 50.0, 99.0, 125.0])
    cyclical = Config(kl_schedule="cyclical", kl_cycle=100)
    assert np.array(schedules.kl_weight(cyclical, steps)).tolist() == [0, 0.5, 1, 1, 0.5]
    assert np.array(schedules.kl_weight(Config(kl_schedule="constant"), steps)).tolist() == [1] * 5
    assert np.array(schedules.word_dropout_rate(Config(word_dropout=0.1), steps, 25)) == pytest.approx(
        [0, 0.05, 0.1, 0.1, 0.1]
    )
    assert [schedules.warm_up_steps(config) for config in (Config(kl_midpoint=1_000), cyclical)] == [1_460, 50]


@pytest.mark.parametrize(("model", "best", "last"), [("seq2seq", 1, 3), ("cvae", 5, 7)])
def test_early_stopping_starts_after_the_warm_up(model, best, last):
    """The warm-up takes 43 steps, so it ends in epoch 5. Dev gets worse all along."""
    progress, model = Progress(), tiny(model, epochs=20, patience=2)
    while not progress.finished:
        record_epoch(progress, model, {"dev_neg_elbo": 10.0 + len(progress.history)})
    assert (progress.best_epoch, len(progress.history)) == (best, last)


@pytest.mark.parametrize(("model", "best"), [("variational-seq2seq", 3), ("cwvae", 1)])
def test_a_kl_that_only_regularises_has_no_say_in_which_epoch_is_kept(model, best):
    progress, model = Progress(), tiny(model, epochs=3, kl_schedule="constant")
    for nll, kl in ((9.0, 1.0), (8.0, 3.0), (7.0, 5.0)):
        record_epoch(progress, model, {"dev_nll": nll, "dev_neg_elbo": nll + kl})
    assert progress.best_epoch == best


def test_paper_sizes():
    model = build_model(make_config({"data": "descript", "preset": "paper"}), DataShape(4_464, 4_464))
    assert model.count_params() == pytest.approx(10.4e6, rel=0.1)
    assert (model.config.free_bits, model.config.word_dropout, model.config.learning_rate) == (0, 0.1, 0.001)
