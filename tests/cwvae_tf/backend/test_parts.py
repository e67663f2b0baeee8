import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose

from cwvae_tf import backend
from cwvae_tf.backend import gradients
from cwvae_tf.config.presets import make_config
from cwvae_tf.config.shapes import DataShape
from cwvae_tf.models import build_model

pytestmark = pytest.mark.skipif(keras.backend.backend() != "tensorflow", reason="only TensorFlow cuts batches up")

BATCH = {
    "event": np.array([[4, 8, 5, 3], [7, 3, 0, 0], [6, 6, 3, 0]], "int32"),
    "target": np.array([[5, 3, 0, 0, 0], [4, 6, 6, 5, 3], [6, 4, 3, 0, 0]], "int32"),
}


@pytest.mark.parametrize(("name", "context"), [("seq2seq+att+rec", "none"), ("cwvae", "inherited")])
def test_unequal_parts_make_one_step_down_the_whole_batch_s_gradient(name, context, monkeypatch):
    config = make_config({"model": name, "preset": "tiny", "dropout": 0, "encoder_layers": 1, "free_bits": 0})
    model = build_model(config, DataShape(9, 7, context=context))
    monkeypatch.setattr(keras.random, "normal", lambda shape, seed: keras.ops.ones(shape))

    def loss():
        model.steps.assign(15.0)  # The KL weight is rising fast here.
        return model.compute_loss(y_pred=model(BATCH, training=True))

    expected_loss = float(loss())
    expected = [np.array(w) - g for w, g in zip(model.trainable_weights, gradients(model, loss), strict=True)]
    model.steps.assign(15.0)
    model.compile(keras.optimizers.SGD(1.0), jit_compile=False)
    monkeypatch.setattr(backend.chosen, "count_parts", lambda batch, config: 2)
    monkeypatch.setattr(type(model), "train_step", lambda self, batch: pytest.fail("the batch was not cut"))
    logs = model.fit(backend.feed(lambda: [BATCH], BATCH), steps_per_epoch=1, shuffle=False, verbose=0).history

    assert logs["loss"] == pytest.approx([expected_loss], rel=1e-5)
    assert (float(model.steps), int(model.optimizer.iterations)) == (16, 1)
    for weight, value in zip(model.trainable_weights, expected, strict=True):
        assert_allclose(weight, value, atol=1e-5, err_msg=weight.path)


@pytest.mark.parametrize(("rows", "width", "parts"), [(64, 40, 1), (400, 8, 1), (400, 40, 6), (2, 2_000, 2)])
def test_only_large_batches_of_long_rows_are_cut(rows, width, parts):
    batch = dict.fromkeys(BATCH, np.zeros((rows, width)))
    assert backend.chosen.count_parts(batch, make_config({"data": "wikihow", "preset": "paper"})) == parts
