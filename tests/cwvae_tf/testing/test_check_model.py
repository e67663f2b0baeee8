"""Each usual mistake in a model is found, and is named with its cause."""

import keras
import pytest
from keras import ops

import cwvae_tf
from cwvae_tf import layers, models, tfd
from cwvae_tf.testing import ModelCheckError, check_model


class Unused(models.CVAE):
    def __init__(self, config, shape):
        super().__init__(config, shape)
        self.spare = [layers.dense(2, 2)]


class Replaced(models.CVAE):
    def __init__(self, config, shape):
        super().__init__(config, shape)
        self.prior = layers.GaussianHead(2 * config.hidden_size, config.latent_size, "softplus")


class Unmasked(models.Seq2Seq):
    def start(self, encoded, noise):
        event = encoded["event"]
        return self.decoder.start(event._replace(summary=ops.mean(event.states, axis=1)))


class AcrossRows(models.Seq2Seq):
    def start(self, encoded, noise):
        event = encoded["event"]
        return self.decoder.start(event._replace(summary=event.summary - 0.5 * ops.mean(event.summary, axis=0)))


class AlwaysDropping(models.Seq2Seq):
    def embed(self, ids, training=False):
        return super().embed(ids, training=True)


class Peeking(models.Seq2Seq):
    def teacher_force(self, encoded, words, target, noise):
        return super().teacher_force(encoded, self.embed(target), target, noise)


class Forgetful(models.Seq2Seq):
    def step(self, condition, state, previous):
        return super().step(condition, state, previous)[0], state


class StandardPrior(models.CVAE):
    def start(self, encoded, noise):
        return self.decoder.start(encoded["event"], noise[:, 0])


class Blind(models.Seq2Seq):
    def start(self, encoded, noise):
        return self.decoder.start(encoded["event"]._replace(summary=0 * encoded["event"].summary))


class Averaged(models.CVAE):
    def extra_terms(self, batch, forced, training):
        return {"size": ops.mean(forced.features)}

    def extra_weights(self):
        return {"size": 1.0}


class Unweighted(models.CVAE):
    def extra_terms(self, batch, forced, training):
        return {"size": ops.mean(forced.features, axis=(1, 2))}


class Crashing(models.CVAE):
    def features(self, word, state):
        return state["hiden"]


class AlwaysFloored(models.CVAE):
    def compute_loss(self, x=None, y=None, y_pred=None, sample_weight=None, training=True):
        return super().compute_loss(x, y, y_pred | {"kl_weight": 0.5 * y_pred["kl_weight"]}, None, training)


class Laplace(layers.GaussianHead):
    def call(self, features):
        gaussian = super().call(features)
        return tfd.Independent(tfd.Laplace(gaussian.mean(), gaussian.stddev()), 1)


class NotGaussian(models.CVAE):
    def __init__(self, config, shape):
        super().__init__(config, shape, posterior=Laplace(4 * config.hidden_size, config.latent_size, "softplus"))


def with_latent(**methods):
    return type("Mistaken", (models.CVAE,), {"latent_type": type("Mine", (layers.Latent,), methods)})


REVERSED_KL = with_latent(kl=lambda self: tfd.kl_divergence(self.prior, self.posterior))
VARIANCE_FOR_SCALE = with_latent(draw=staticmethod(lambda q, noise: q.mean() + q.variance() * noise))
NO_REPARAMETERISATION = with_latent(
    draw=staticmethod(lambda q, noise: ops.stop_gradient(layers.reparameterize(q, noise)))
)


def failures_of(model_class, **options):
    like = "cvae" if issubclass(model_class, models.CVAE) else "seq2seq"
    cwvae_tf.register_model("mistaken", like)(model_class)
    with pytest.raises(ModelCheckError) as caught:
        check_model(model_class, encoder_layers=1, **options)
    assert all(name in str(caught.value) for name in caught.value.failures)
    return caught.value.failures


@pytest.mark.parametrize(
    ("model_class", "check", "cause"),
    [
        (Unused, "gets a gradient", "spare[0].kernel, spare[0].bias."),
        (Replaced, "gets a gradient", "replaced after it was made"),
        (NO_REPARAMETERISATION, "gets a gradient", "Only the KL trains the posterior"),
        (Unmasked, "Padding", "nll changes with its padding"),
        (AcrossRows, "Padding", "with the other rows"),
        (AlwaysDropping, "Validation", "dropped although"),
        (AlwaysFloored, "Validation", "The loss on dev"),
        (Peeking, "step by step", "at word 1"),
        (Forgetful, "step by step", "at word 2"),
        (StandardPrior, "step by step", "not drawn from its prior"),
        (Blind, "reads the event", "same for two events"),
        (REVERSED_KL, "Monte Carlo", "KL(posterior || prior)"),
        (VARIANCE_FOR_SCALE, "Monte Carlo", "variance of its posterior"),
        (Averaged, "It builds", "size has the shape ()"),
        (Unweighted, "It builds", "size is in neither"),
        (Crashing, "It builds", "KeyError at test_check_model.py, line"),
        (NotGaussian, "It builds", "no diagonal Gaussian"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_mistake_is_named(model_class, check, cause):
    [found] = (text for name, text in failures_of(model_class, train=False).items() if check in name)
    assert cause in found


def test_a_mistake_fails_only_the_check_that_it_breaks():
    assert list(failures_of(Unused, train=False)) == ["Every weight gets a gradient"]


def test_mistakes_that_show_only_in_training():
    class Frozen(models.CVAE):
        """Its KL weight is a Python number, and it leans on a number that differs each time it is made."""

        made = 0

        def __init__(self, config, shape):
            super().__init__(config, shape)
            Frozen.made += 1
            self.offset = float(Frozen.made)

        def features(self, word, state):
            return super().features(word, state) + self.offset

        def call(self, batch, training=False):
            terms = super().call(batch, training)
            return terms | {"kl_weight": keras.ops.ones_like(terms["nll"]) * (0.1 if training else 1.0)}

    failures = failures_of(Frozen, epochs=3, learning_rate=1e-5)
    assert [name.split()[1] for name in failures] == ["overfits", "KL", "saved"]
    assert "20 are wrong" in failures["It overfits 20 pairs"]


def test_a_class_must_be_registered_first():
    with pytest.raises(cwvae_tf.InputError, match="register_model"):
        check_model(Unused)
