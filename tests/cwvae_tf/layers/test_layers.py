"""Each layer against Keras's own, SciPy, or the paper's equations written out in loops."""

import sys

import keras
import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose
from scipy import special, stats

from cwvae_tf import backend
from cwvae_tf.backend import gradients
from cwvae_tf.layers.attention import AdditiveAttention
from cwvae_tf.layers.basics import Encoded
from cwvae_tf.layers.cells import GRUCell, LSTMCell
from cwvae_tf.layers.encoder import Encoder
from cwvae_tf.layers.inferer import AttentionBasedInferer
from cwvae_tf.layers.latents import GaussianHead, Latent, diagonal_gaussian
from cwvae_tf.layers.words import WordEmbedding, WordPredictor, drop_words, previous_words

pytestmark = pytest.mark.both_backends


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype("float32")


def randomise(layer):
    layer.set_weights([0.5 * normal(*weight.shape, seed=n) for n, weight in enumerate(layer.weights)])
    return layer


@pytest.mark.parametrize(("cell", "reference"), [(LSTMCell, keras.layers.LSTM), (GRUCell, keras.layers.GRU)])
def test_the_encoder_equals_keras_on_unpadded_rows(cell, reference):
    encoder, lengths, vectors = randomise(Encoder(cell, 3, 4, layers=1, dropout=0)), [5, 2], normal(2, 5, 3)
    oracle = keras.layers.Bidirectional(reference(4, return_sequences=True))
    oracle.build((None, None, 3))
    for ours, theirs in ((encoder.forwards[0], oracle.forward_layer), (encoder.backwards[0], oracle.backward_layer)):
        kernel, bias = ours.to_gates.get_weights()
        bias = bias + np.repeat([0, 1, 0, 0], 4) if cell is LSTMCell else np.stack([bias, 0 * bias])
        theirs.set_weights([kernel, np.array(ours.cell.kernel), bias])
    encoded = encoder(vectors, np.arange(5) < np.array(lengths)[:, None])
    for row, length in enumerate(lengths):
        [expected] = np.array(oracle(vectors[row : row + 1, :length]))
        assert_allclose(encoded.states[row, :length], expected, atol=1e-5)
        assert_allclose(encoded.summary[row], [*expected[-1, :4], *expected[0, 4:]], atol=1e-5)


def test_attention():
    attention, query, states = randomise(AdditiveAttention(2, 3, 4)), normal(1, 2), normal(1, 5, 3)
    w, (u, b), v = np.array(attention.query.kernel), attention.keys.get_weights(), np.array(attention.v)
    weights = special.softmax([v @ np.tanh(query[0] @ w + state @ u + b) for state in states[0, :3]])
    context = attention(query, attention.keys(states), states, np.arange(5)[None] < 3)
    assert_allclose(context[0], weights @ states[0, :3], atol=1e-5)


def test_the_inferer_follows_equations_7_to_11():
    inferer, a, b = randomise(AttentionBasedInferer(3, 5, 4, 2)), normal(1, 6, 3), normal(1, 7, 5)
    found = inferer(Encoded(a, np.arange(6)[None] < 4, None), Encoded(b, np.arange(7)[None] < 3, None))
    a, b, w_a, w_b = a[0, :4], b[0, :3], np.array(inferer.project_a.kernel), np.array(inferer.project_b.kernel)
    from_a = np.mean([special.softmax([(i @ w_a) @ (t @ w_b) for i in a]) @ a for t in b], axis=0)
    from_b = np.mean([special.softmax([(t @ w_a) @ (i @ w_b) for i in b]) @ b for t in a], axis=0)
    (w, bias), (w_out, bias_out) = inferer.mix.get_weights(), inferer.head.get_weights()
    mean, spread = np.split(np.tanh(np.concatenate([from_a, from_b]) @ w + bias) @ w_out + bias_out, 2)
    assert_allclose(found.mean()[0], mean, atol=1e-5)
    assert_allclose(found.stddev()[0], np.log1p(np.exp(spread)), atol=2e-4)


def test_a_latent_by_hand():
    head = GaussianHead(1, 1, "log_variance")
    head.set_weights([np.zeros((1, 2)), np.array([1.0, np.log(4)])])
    z = ops.convert_to_tensor([[0.5]])
    latent = Latent(head(ops.zeros((1, 1))), diagonal_gaussian(ops.zeros((1, 1)), ops.ones((1, 1))), z)
    assert_allclose(latent.kl(), [0.5 * (4 + 1 - 1 - np.log(4))], rtol=1e-5)
    assert_allclose(latent.log_ratio(), [stats.norm.logpdf(0.5) - stats.norm.logpdf(0.5, 1, 2)], rtol=1e-5)


@pytest.mark.parametrize("tied", [False, True])
def test_the_loss_sums_over_real_tokens(tied):
    embedding, predictor = WordEmbedding(9, 3, tied), randomise(WordPredictor(4, 7, 3, tied, dropout=0))
    features, ids = normal(2, 3, 4), np.array([[5, 6, 3], [3, 0, 0]], "int32")
    log_probs = special.log_softmax(np.array(predictor(features, embedding=embedding)), axis=-1)
    expected = [-log_probs[0, [0, 1, 2], [5, 6, 3]].sum(), -log_probs[1, 0, 3]]
    assert log_probs.shape == (2, 3, 7)
    assert_allclose(predictor.nll(features, embedding, ids), expected, rtol=1e-5)


@pytest.mark.parametrize("words", [7, 20_000])
def test_the_gradient_of_the_softmax_loss(words):
    """On TensorFlow, a large vocabulary is scored in chunks of tokens: here two, the second one short."""
    layer = keras.Layer()
    features, kernel, bias = (layer.add_weight(shape, "random_normal") for shape in ((100, 3, 4), (words, 4), (words,)))
    ids, scale = np.array([[5, 6, 3], [4, 3, 2]] * 49 + [[3, 0, 0]] * 2, "int32"), normal(100, 3)

    def plain():
        logits = ops.matmul(features, ops.transpose(kernel)) + bias
        return ops.sum(scale * (ids > 0) * ops.sparse_categorical_crossentropy(ids, logits, from_logits=True))

    found = gradients(layer, lambda: ops.sum(scale * backend.cross_entropy(features + 0, kernel, bias, ids, ids > 0)))
    for ours, theirs in zip(found, gradients(layer, plain), strict=True):
        assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


def test_shifting_and_word_dropout_spare_the_markers():
    previous = previous_words(np.array([[7, 8, 3, 0, 0]], "int32"))
    assert np.array(previous).tolist() == [[2, 7, 8, 3, 0]]
    assert np.array(drop_words(previous, 0.5, np.array([[0.1, 0.1, 0.9, 0.9, 0.1]]))).tolist() == [[2, 1, 8, 3, 0]]


@pytest.mark.parametrize("has_private_parts", [True, False])
def test_our_adam_takes_the_steps_of_keras_adam(has_private_parts, monkeypatch):
    if not has_private_parts:  # As if a later Keras had renamed a method that only we still call.
        real = keras.optimizers.Adam._get_variable_index

        def for_keras_only(self, variable):
            if sys._getframe(1).f_globals["__name__"].startswith("cwvae_tf"):
                raise AttributeError
            return real(self, variable)

        monkeypatch.setattr(keras.optimizers.Adam, "_get_variable_index", for_keras_only)
    results = []
    for adam in (backend.Adam, keras.optimizers.Adam):
        weight, optimizer = keras.Variable(normal(3, 4)), adam(0.1, global_clipnorm=2.0)
        for step in range(5):
            optimizer.apply([ops.convert_to_tensor(normal(3, 4, seed=step))], [weight])
        results.append(np.array(weight))
    assert_allclose(*results, atol=1e-5)
